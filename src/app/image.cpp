#include "app/image.h"

#include "app/model_files.h"
#include "archives/image/scratch_file.h"
#include "platform/files.h"
#include "platform/out_of_memory.h"
#include "platform/rooted_file_system.h"
#include "platform/scratch.h"
#include "probes/image/context.h"
#include "probes/image/scan.h"

namespace ortvet {
namespace {

/// The path, and the name after it. Both may hold colons.
std::pair<std::string, std::string> image_path_and_name(const std::string& given) {
  for (auto colon = given.find(':'); is_absent(given) && colon != std::string::npos;
       colon = given.find(':', colon + 1)) {
    const std::string path = given.substr(0, colon);
    // "app:1" is a tag, even if there is a directory named app.
    if (is_file(path) ? starts_like_image(read_head(path, 512).value_or("")) : is_file(path + "/index.json"))
      return {path, given.substr(colon + 1)};
  }
  return {given, ""};
}

Error no_such_image(const std::string& given) {
  const std::string name = given.starts_with("docker://") ? text_after(given, "://", "") : given;
  const auto is_plain = [](char c) { return is_alnum(c) || contains("._-/:@", {&c, 1}); };
  const auto ends = [&](const char* ending) { return name.ends_with(ending); };
  if (name.empty() || !is_alnum(name.front()) || !std::ranges::all_of(name, is_plain) ||
      std::ranges::any_of(std::array{".tar", ".gz", ".tgz", ".zst"}, ends))
    return fail("--image: {} does not exist", given);
  return fail(
      "--image: there is no file {0}, and ortvet pulls no image. Save it first, with `docker save {1} -o "
      "image.tar` or "
      "`skopeo copy docker://{1} oci-archive:image.tar`, and give --image image.tar",
      given, name);
}

/// A pipe can be read only once and in order, so it is copied first.
Result<ArchiveSource> copy_of_pipe(const std::string& path, const std::string& scratch_folder) {
  ScratchFile copy(scratch_folder);
  const auto take = [&](std::string_view bytes) -> Result<> {
    if (copy.size() > kMaxImageBytes) return fail("it is larger than {} GiB", kMaxImageBytes / kGiB);
    // What is no archive is refused by its start.
    if (copy.size() == 0 && bytes.size() >= 512 && !starts_like_image(bytes))
      return fail("it is not a tar archive; give what `docker save` writes");
    return copy.append(bytes);
  };
  ORTVET_TRY(stream_input(path, take));
  return copy.finish();
}

}  // namespace

Error NamedImage::unreadable(const Error& error) const {
  return fail("cannot read the image {}: {}", given_ == "-" ? "on standard input" : given_, error.message);
}

Result<NamedImage> NamedImage::open(const std::string& given, const std::string& platform, bool with_models,
                                    const Variables& variables) {
  if (kWindows) return fail("--image needs the path rules of Linux; on Windows, run ortvet in WSL");
  if (contains(platform, ",")) return fail("--image takes one --platform");
  const auto [path, name] = image_path_and_name(given);
  if (path != "-" && is_absent(path)) return no_such_image(given);
  const FileInUse in_use(path);
  NamedImage named;
  named.given_ = path;
  named.scratch_folder_ = temporary_folder(variables);
  const auto is_read_whole = [with_models](std::string_view file) {
    return is_read_whole_in_image(file) ||
           (with_models && (file.ends_with(".onnx") || file.ends_with(".ort")));
  };
  const ImageOptions options{name, platform, {named.scratch_folder_, is_read_whole}};
  auto image = [&, &file = path]() -> Result<OpenImage> {
    if (file != "-" && is_folder(file))
      return open_image_folder(
          std::make_shared<RootedFileSystem>(real_path(file) == "/" ? "" : real_path(file)), options);
    const bool is_pipe = file == "-" || !is_file(file);
    if (!is_pipe) ORTVET_TRY(read_head(file, 1));
    const auto source = is_pipe ? copy_of_pipe(file, named.scratch_folder_)
                                : ArchiveSource::of_file(*real_file_system(), file);
    ORTVET_TRY(source);
    return open_image_archive(*source, options);
  }();
  if (!image) return named.unreadable(image.error());
  named.image_ = *std::move(image);
  if (ImageConfig own = named.image_.config; own.architecture.empty() && !platform.empty()) {
    own.architecture = architecture_for_docker(host_of_image(named.image_).architecture);
    if (!own.is_for(platform))
      return named.unreadable(fail("it is for {}, and not for {}", own.platform(), platform));
  }
  return named;
}

Result<Snapshot> NamedImage::snapshot(const TargetOptions& where, const Knowledge& knowledge) const {
  ImageScope scope{.all = where.all, .preload_dlls = where.preload_dlls, .scratch_folder = scratch_folder_};
  if (where.names_any()) {
    TargetOptions named = where;
    named.all = false;
    const auto targets = scope_for(named, Fallback::shell_or_project, {}, host_of_image(image_));
    if (!targets) return fail("in the image, {}", targets.error().message);
    scope.named = targets->chosen;
  }
  auto snapshot = scan_image(
      image_, given_ == "-" ? "image" : base_name(absolute_path(given_, current_folder())), scope, knowledge);
  return snapshot ? std::move(snapshot) : unreadable(snapshot.error());
}

Result<std::vector<Model>> NamedImage::models(const Strings& paths, const Knowledge& knowledge) const {
  Strings inside;
  for (const std::string& path : paths)
    inside.push_back(absolute_path(path.substr(kInImage.size()), host_of_image(image_).cwd));
  auto models = load_models_in(*image_.files, inside, knowledge);
  if (!models) return fail("in the image, {}", models.error().message);
  if (const auto state = image_.layers != nullptr ? image_.layers->state() : Result<>(); !state)
    return unreadable(state.error());
  for (Model& model : *models) model.name.insert(0, kInImage);
  return models;
}

bool is_image_path(const std::string& given) {
  const std::string path = image_path_and_name(given).first;
  return is_folder(path) || starts_like_image(read_head(path, 512).value_or(""));
}

}  // namespace ortvet
