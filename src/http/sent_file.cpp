#include "http/sent_file.h"

#include "core/paths.h"

namespace ortvet {

Result<std::string> receive_whole_body(const Request& request, const std::string& name) {
  std::string body;
  const auto admit = [&](std::int64_t size) {
    return size > kMaxSentFileSize ? too_large(name, kMaxSentFileSize) : request.reservation->grow_to(size);
  };
  ORTVET_TRY(admit(parse_int(request.header("content-length")).value_or(0)));
  ORTVET_TRY(request.stream_body([&](std::string_view bytes) {
    body += bytes;
    return admit(std::ssize(body));
  }));
  if (body.empty()) return fail("the body is empty; send {} as `curl -X POST -T FILE` does", name);
  return body;
}

Result<std::optional<SentFile>> receive_sent_file(const Request& request) {
  const auto name = request.value("file");
  if (!name) return std::optional<SentFile>();
  if (request.value("model-name"))
    return fail("the body is either a model or a dependency file, so 'file' does not go with 'model-name'");
  SentFile file{base_name(printable(trim(*name)))};
  if (file.name.empty())
    return fail("'file' is empty; give the name of the file in the body, such as uv.lock");
  auto bytes = receive_whole_body(request, file.name);
  ORTVET_TRY(bytes);
  file.bytes = *std::move(bytes);
  return std::optional(std::move(file));
}

}  // namespace ortvet
