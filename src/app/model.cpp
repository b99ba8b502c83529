#include "app/model.h"

#include <thread>

#include "formats/onnx/model_file.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/out_of_memory.h"
#include "platform/scratch.h"

namespace ortvet {
namespace {

/// An incomplete file that changed more recently than this may still be growing.
constexpr std::chrono::nanoseconds kQuietTime = std::chrono::seconds(1);
constexpr std::chrono::seconds kMaxRereadTime{2};
constexpr std::chrono::milliseconds kRereadPause{50};

bool changed_just_now(const FileInfo& info) {
  // A file server's clock may be a little ahead of ours.
  return std::abs(wall_clock_ns() - info.changed_ns) < kQuietTime.count();
}

/// A pipe can be read only once and in order, so it is copied first.
Result<Model> load_piped_model(const std::string& path, const Knowledge& knowledge,
                               const Variables& variables) {
  const auto copy = anonymous_file(temporary_folder(variables));
  ORTVET_TRY(copy);
  std::int64_t size = 0;
  const auto copied = stream_input(path, [&](std::string_view bytes) -> Result<> {
    if (size >= kMaxModelSize) return fail("no model is this large");
    size += std::ssize(bytes);
    return write_all(*copy, bytes);
  });
  if (!copied && size < kMaxModelSize) return copied.error();
  return read_open_model(*copy, size, path == "-" ? "model.onnx" : path, knowledge);
}

/// Returns whether an external file is too short and may still be growing.
bool look_for_external_files(const std::string& path, Model& model) {
  const std::string folder = parent_of(absolute_path(path, current_folder()));
  bool is_growing = false;
  for (auto& [location, external] : model.external_files) {
    const std::string weights = fmt::format("{}/{}", folder, location);
    const auto info = file_info(weights);
    // A file that we have no permission to look at is not known to be missing.
    external.checked = info || is_absent(weights);
    if (!info || !info->regular) continue;
    external.size = info->size;
    is_growing = is_growing || (info->size < external.bytes_needed && changed_just_now(*info));
  }
  return is_growing;
}

/// Empty if another program may be writing the model or its weights.
Result<std::optional<Model>> load_model_once(const std::string& path, const Knowledge& knowledge) {
  const auto before = file_info(path);
  ORTVET_TRY(before);
  const Descriptor file = Descriptor::for_reading(path, false);
  if (!file) return system_error("cannot read " + path);
  auto model = read_open_model(file, before->size, path, knowledge);
  ORTVET_TRY(model);
  const bool is_growing = look_for_external_files(path, *model) ||
                          (model->kind == Model::Kind::damaged && changed_just_now(*before));
  if (is_growing || file_info(path).value_or({}) != *before) return std::optional<Model>();
  return std::optional(*std::move(model));
}

}  // namespace

Model summarize_model(const FileBytes& file, std::string name, const Knowledge& knowledge) {
  Model model = read_model(file, [&](OperatorUse& use) { knowledge.operators().infer_outputs(use); });
  model.name = std::move(name);
  return model;
}

Result<Model> read_open_model(const Descriptor& file, std::int64_t size, const std::string& name,
                              const Knowledge& knowledge) {
  const FileInUse in_use(name);
  Result<> all_read;
  const auto read = [&](std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    const auto got = file.read_at(offset, bytes.data(), count);
    if (!got) all_read = system_error("cannot read " + name);
    bytes.resize(got.value_or(0));
    return bytes;
  };
  Model model = summarize_model({read, static_cast<std::uint64_t>(size)}, name, knowledge);
  ORTVET_TRY(all_read);
  return model;
}

Result<Model> load_model(const std::string& path, const Knowledge& knowledge, const Variables& variables) {
  if (path == "-" || (!is_file(path) && file_info(path))) return load_piped_model(path, knowledge, variables);
  for (const auto deadline = Clock::now() + kMaxRereadTime; Clock::now() < deadline;) {
    const auto model = load_model_once(path, knowledge);
    ORTVET_TRY(model);
    if (const std::optional<Model>& whole = *model) return *whole;
    std::this_thread::sleep_for(kRereadPause);
  }
  return Model{.name = path, .kind = Model::Kind::being_written, .problem = "being written"};
}

}  // namespace ortvet
