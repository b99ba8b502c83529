#include "http/uploads.h"

#include <utility>

#include "app/model.h"
#include "platform/files.h"
#include "platform/scratch.h"

namespace ortvet {

Result<> Uploads::admits(std::int64_t size) const {
  const std::int64_t limit = std::min(kMaxBodySize, quota_);
  if (size <= limit) return {};
  Error error = too_large("the file", limit);
  error.message += limit < kMaxBodySize ? ", which is this server's upload_quota"
                                        : ", which no ONNX file can be; keep its weights in external files";
  return error;
}

Result<Model> Uploads::receive(const Request& request, const Knowledge& knowledge) {
  const auto file = anonymous_file(folder_);
  if (!file) return file.error().with_status(507);
  std::int64_t held = 0;
  const std::shared_ptr<void> give_back(nullptr, [&](void* /*nothing*/) { used_ -= held; });
  const auto hold = [&](std::int64_t size) -> Result<> {
    if (size <= held) return {};
    const std::int64_t used = used_ += size - std::exchange(held, size);
    ORTVET_TRY(admits(size));
    if (used > quota_) return fail("other uploads are using the server's upload_quota").with_status(429);
    return {};
  };
  // If the length is known, reserve the space first, so that a later upload cannot make this upload fail.
  ORTVET_TRY(hold(parse_int(request.header("content-length")).value_or(0)));
  std::int64_t size = 0;
  const auto take = [&](std::string_view bytes) -> Result<> {
    size += std::ssize(bytes);
    ORTVET_TRY(hold(size));
    const auto written = write_all(*file, bytes);
    return written ? written : written.error().with_status(507);
  };
  ORTVET_TRY(request.stream_body(take));
  const std::string name = base_name(printable(request.value("model-name").value_or("")));
  const auto model = read_open_model(*file, size, name.empty() ? "model.onnx" : name, knowledge);
  return model ? model : model.error().with_status(507);
}

}  // namespace ortvet
