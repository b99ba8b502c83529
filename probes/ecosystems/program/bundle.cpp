#include "probes/ecosystems/program/bundle.h"

#include "archives/pyinstaller.h"
#include "formats/binary/elf.h"
#include "formats/binary/pe.h"
#include "formats/binary/version_text.h"
#include "probes/ecosystems/platforms.h"
#include "probes/ecosystems/python/runtime.h"
#include "probes/runtime/proofs.h"

namespace ortvet {

namespace {

constexpr const char* kBundledRuntime = "onnxruntime/capi/";
constexpr std::size_t kMaxBundledBinding = 512 * kMiB;

/// A bundle's files, whether they are in the program or beside it.
class BundleFiles {
 public:
  static Result<BundleFiles> read(const FileSystem& files, const std::string& path) {
    BundleFiles read(files, files.real_path(path));
    auto bundle = read_bundle(read.program_);
    ORTVET_TRY(bundle);
    read.bundle_ = *std::move(bundle);
    return read;
  }

  const Bundle& bundle() const { return bundle_; }
  bool has_module(std::string_view name) const { return bundle_has_module(program_, bundle_, name); }

  /// As a user would look for it.
  std::string contents() const {
    return bundle_.is_one_file() ? path_ + "!" : absolute_path(bundle_.contents_directory, parent_of(path_));
  }

  /// The names of the files in one directory, which is empty for the top or ends with "/".
  Strings names_in(const std::string& folder) const {
    if (!bundle_.is_one_file()) return files_.list(path_in(contents(), folder));
    Strings names;
    for (const BundleEntry& entry : bundle_.entries) {
      if (entry.name.starts_with(folder))
        names.push_back(text_after(entry.name.substr(folder.size()), "", "/"));
    }
    remove_repeats(names);
    return names;
  }

  std::string runtime_version(const std::string& binding) const {
    if (!bundle_.is_one_file())
      return version_in_elf(files_.read_at(path_in(contents(), binding)), "1.").value_or("");
    const BundleEntry* entry = find_by(bundle_.entries, &BundleEntry::name, binding);
    if (entry == nullptr) return "";
    const std::string bytes = collect_bytes(writer_of(*entry), kMaxBundledBinding).value_or("");
    return version_in_elf(ArchiveSource::of_bytes(bytes).read, "1.").value_or("");
  }

  /// Leaves out the large files that have nothing to do with the runtime, such as models and torch.
  Result<UnpackedFolder> unpack(const Host& host, const Target& target, const Knowledge& knowledge) const {
    const auto is_needed = [&](const BundleEntry& entry) {
      const std::string top = text_after(entry.name, "", "/");
      const bool is_ours = top.starts_with("onnxruntime") || top.starts_with("numpy") ||
                           top.starts_with("python3") ||
                           is_in(top, {"lib-dynload", "nvidia", "base_library.zip"});
      if (entry.kind == BundleEntry::Kind::data) return is_ours;
      return entry.kind == BundleEntry::Kind::binary &&
             (is_ours || top == entry.name || top.ends_with(".libs") ||
              knowledge.accelerators.product_of(base_name(entry.name)) != nullptr);
    };
    std::uint64_t size = 0;
    for (const BundleEntry& entry : bundle_.entries) size += is_needed(entry) ? entry.size : 0;
    if (size > kMaxUnpackedBytes)
      return fail("its libraries unpack to more than {} GiB", kMaxUnpackedBytes / kGiB);
    auto folder = UnpackedFolder::make(host.variables, target.user, size);
    ORTVET_TRY(folder);
    for (const BundleEntry& entry : bundle_.entries) {
      if (is_needed(entry)) ORTVET_TRY(folder->add_file(entry.name, writer_of(entry)));
    }
    for (const BundleEntry& entry : bundle_.entries) {
      if (entry.kind != BundleEntry::Kind::link) continue;
      const std::string to(text_at(collect_bytes(writer_of(entry), 4 * kKiB).value_or(""), 0));
      const std::string inside = absolute_path(to, parent_of("/" + entry.name)).substr(1);
      ORTVET_TRY(folder->add_link(entry.name, inside));
    }
    return folder;
  }

 private:
  BundleFiles(const FileSystem& files, std::string path)
      : files_(files), path_(std::move(path)), program_(ArchiveSource::of_file(files, path_)) {}

  std::function<Result<>(const ByteSink&)> writer_of(const BundleEntry& entry) const {
    return [this, &entry](const ByteSink& sink) { return unpack_bundle_entry(program_, entry, sink); };
  }

  const FileSystem& files_;
  std::string path_;
  ArchiveSource program_;
  Bundle bundle_;
};

std::string platform_of_bundle(const FileSystem& files, const std::string& path) {
  if (const auto pe = read_pe(files.read_at(path))) return platform_name("windows", pe->architecture);
  return platform_name("linux", read_elf(files.read_at(path)).value_or({}).architecture);
}

/// The distribution is known only if the bundle has its metadata.
RuntimeCopy bundled_copy(const BundleFiles& files, const std::string& platform) {
  RuntimeCopy copy{
      .package = "onnxruntime", .path = files.contents() + "/onnxruntime", .platforms = {platform}};
  for (const std::string& name : files.names_in(kBundledRuntime)) {
    if (contains(name, "onnxruntime_providers_")) copy.provider_libraries.push_back(name);
  }
  for (const std::string& name : files.names_in("")) {
    if (name.starts_with("onnxruntime") && name.ends_with(".dist-info") && !name.starts_with("onnxruntime_e"))
      copy.version = replace_all(text_after(name, "-", ""), ".dist-info", "");
  }
  return copy;
}

}  // namespace

void describe_bundle(const LinkageScope& scope, Environment& environment) {
  const Host& host = scope.host;
  Application& application = environment.application.emplace(
      Application{Packaging::pyinstaller, platform_of_bundle(*host.files, environment.path)});
  const auto files = BundleFiles::read(*host.files, environment.path);
  if (!files) {
    application.copies = {{.package = base_name(environment.path),
                           .path = environment.path,
                           .damaged_files = {files.error().message}}};
    return;
  }
  application.launcher = {"Python", files->bundle().python_version};
  const Strings names = files->names_in(kBundledRuntime);
  const auto binding = std::ranges::find_if(
      names, [](const std::string& name) { return name.starts_with("onnxruntime_pybind11_state"); });
  if (binding == names.end() && !files->has_module("onnxruntime")) return;
  RuntimeCopy& copy = application.copies.emplace_back(bundled_copy(*files, application.platform));
  if (!is_in(files->bundle().python_library, files->names_in(""))) {
    copy.damaged_files.push_back(
        fmt::format("{} is not in {}", files->bundle().python_library, files->contents()));
  } else if (binding == names.end()) {
    copy.damaged_files.emplace_back("onnxruntime_pybind11_state is not in the bundle");
  }
  if (!copy.damaged_files.empty()) return;
  // A proof gives the version much sooner than unpacking the binding does.
  if (copy.version.empty() && !(host.may_run() && kLinux))
    copy.version = files->runtime_version(kBundledRuntime + *binding);
  environment.runtime = {.version = copy.version,
                         .binary = fmt::format("{}/{}{}", files->contents(), kBundledRuntime, *binding)};
  if (application.platform != platform_of_program(host, ""))
    environment.failure = Failure{.kind = "unsupported", .message = "it is for " + application.platform};
}

Result<OpenRuntime> open_bundle(const Host& host, const Target& target, const Knowledge& knowledge) {
  const auto files = BundleFiles::read(*host.files, target.path);
  ORTVET_TRY(files);
  const Bundle& bundle = files->bundle();
  if (!host.files->is_linux() || bundle.modules() == nullptr)
    return fail("ortvet cannot import from this bundle");
  std::optional<UnpackedFolder> unpacked;
  if (bundle.is_one_file()) {
    auto folder = files->unpack(host, target, knowledge);
    ORTVET_TRY(folder);
    unpacked = *std::move(folder);
  }
  const std::string contents = unpacked ? unpacked->path() : files->contents();
  // These are what PyInstaller's own program sets up.
  Command context = command_for(host, target);
  std::erase_if(context.variables, [](const auto& entry) { return entry.first.starts_with("PYTHON"); });
  const std::string library_path = variable(context.variables, "LD_LIBRARY_PATH");
  context.variables["LD_LIBRARY_PATH"] = contents + (library_path.empty() ? "" : ":" + library_path);
  context.variables["PYTHONHOME"] = contents;
  context.variables["PYTHONPATH"] = fmt::format(
      "{0}/base_library.zip:{0}/python{1}/lib-dynload:{0}/lib-dynload:{0}", contents, bundle.python_version);
  context.arguments = {host.files->real_path(target.path), std::to_string(bundle.modules()->offset)};
  return OpenRuntime{{host, RuntimeChild::Kind::bundle, path_in(contents, bundle.python_library), context},
                     {contents},
                     unpacked,
                     files->contents()};
}

void prove_bundle(const LinkageScope& scope, const Target& target, Environment& environment) {
  const Host& host = scope.host;
  std::string& version = environment.application.value().copies.front().version;
  const std::string binding = kBundledRuntime + base_name(environment.runtime.value().binary);
  const auto read_version = [&] {
    if (const auto files = BundleFiles::read(*host.files, target.path); files && version.empty())
      version = files->runtime_version(binding);
  };
  const auto only_read = [&](const std::string& why) {
    read_version();
    environment.runtime.value().version = version;
    environment.failure = Failure{.kind = "not-run", .message = why};
  };
  if (!kLinux) {
    only_read("ortvet imports from a bundle only on Linux");
    return;
  }
  const auto opened = open_bundle(host, target, scope.knowledge);
  if (!opened) {
    environment.failure = Failure{.kind = "start", .message = opened.error().message};
    return;
  }
  const RuntimeChild& child = opened->child;
  LinkageScope inside = scope;
  inside.process.variables = child.context().variables;
  inside.package_folders = opened->package_folders;
  // A bundle that was built on a newer system stops here.
  if (ProgramLinks links{.linkage = probe_linkage(inside, child.path())};
      !links.linkage.missing.empty() || !links.linkage.too_old.empty()) {
    opened->hide_unpacked_folder(links);
    environment.application.value().links = std::move(links);
    environment.runtime.reset();
    return;
  }
  Strings steps{"locate", "import", "limits", "session", "output"};
  if (target.with_kernels) steps.emplace_back("kernels");
  const ChildResults results = child.run(steps);
  if (!results.passed("locate")) {
    only_read("the bundle's Python lacks modules that ortvet's probe needs");
    return;
  }
  inside.process.loaded = results.proof.loaded;
  inside.runtime_version = results.runtime.version;
  auto runtime = runtime_facts(child, results, inside, target);
  if (!runtime) {
    only_read("the bundle's Python does not find onnxruntime");
    return;
  }
  if (!runtime->import.failure) runtime->telemetry = has_telemetry(*host.files, runtime->binary);
  opened->hide_unpacked_folder(*runtime);
  if (!runtime->version.empty()) version = runtime->version;
  read_version();
  environment.runtime = std::move(runtime);
}

}  // namespace ortvet
