#include "probes/ecosystems/node/environment.h"

#include <future>

#include "probes/changes/watched_files.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/node/packages.h"
#include "probes/ecosystems/platforms.h"
#include "probes/loader/pe_loader.h"
#include "probes/projects/location.h"
#include "probes/runtime/proofs.h"

namespace ortvet {

namespace {

/// The provider that the package has built in on every system. It is tried in the same child as the CPU.
constexpr const char* kNodeBuiltInProvider = "WebGpuExecutionProvider";

/// What is known before the packages are read.
struct NodePlace {
  Project project;
  PackageJson manifest;
  std::optional<std::string> node;
  std::string platform;
};

NodePlace locate_node(const Host& host, const Target& target) {
  const Host theirs = host_for(host, target);
  const std::string directory = parent_of(target.path);
  auto manifest = read_package_json(*host.files, directory);
  const auto unreadable =
      manifest ? std::nullopt : std::optional("package.json: " + manifest.error().message);
  NodePlace place{.manifest = std::move(manifest).value_or({})};
  place.project = locate_node_project(theirs, directory, place.manifest);
  place.project.unreadable = unreadable;
  place.node = find_node(theirs, place.project, place.manifest);
  place.platform = platform_of_program(host, place.node.value_or(""));
  return place;
}

Environment describe_node(const Host& host, const Target& target, const NodePlace& place,
                          const Knowledge& knowledge) {
  Environment environment = environment_in_context(host, target, knowledge);
  NodePackages packages = read_node_packages(host, place.project, place.manifest, place.platform);
  Application& application = environment.application.emplace(std::move(packages.application));
  application.launcher = {"Node.js", "", place.node};
  // A package that is installed globally is nobody's project, and is not changed as one.
  if (!passes_through(place.project.directory, "node_modules")) {
    Project& project = environment.project.emplace(place.project);
    project.has_environment = !application.copies.empty() || application.unread_dependencies.empty();
    if (!project.unreadable) project.unreadable = packages.unreadable;
  }
  if (const auto directory = host.files->stat(place.project.directory); !directory) {
    environment.failure = Failure{.kind = "start", .message = directory.error().message};
  } else if (application.main_copy() == nullptr && packages.has_web_runtime) {
    environment.failure =
        Failure{.kind = "unsupported",
                .message = "it has only onnxruntime-web, whose WebAssembly ortvet does not judge"};
  }
  return environment;
}

/// The binding of the first copy, if that copy's files are whole.
std::optional<std::string> sound_binding(const FileSystem& files, const Environment& environment) {
  const Application& application = environment.application.value();
  if (environment.failure || application.copies.empty() || !application.copies.front().damaged_files.empty())
    return std::nullopt;
  const auto folder =
      node_native_folder(files, application.copies.front().path.value_or(""), application.platform);
  return folder ? std::optional(path_in(*folder, kNodeBinding)) : std::nullopt;
}

std::string library_beside(const FileSystem& files, const std::string& binding) {
  const Strings libraries = runtime_libraries_in(files, parent_of(binding));
  return libraries.empty() ? binding : libraries.front();
}

LinkageScope node_scope(const Host& host, const Target& target, const NodePlace& place,
                        const Knowledge& knowledge) {
  const Command context = command_for(host, target);
  return {host,
          knowledge,
          {place.node.value_or(""), kWindows ? host.architecture : architecture_in(place.platform),
           context.cwd, context.variables}};
}

/// Adds what the files show to what a child has said.
void add_node_files(const LinkageScope& scope, const std::string& binding, const RuntimeCopy& copy,
                    Runtime& runtime) {
  const FileSystem& files = *scope.host.files;
  runtime.binary = library_beside(files, binding);
  runtime.import.origin = binding;
  runtime.version = version_from_files(files, runtime.binary);
  if (runtime.version.empty()) runtime.version = text_after(copy.version, "", "-");
  runtime.vc_runtime = vc_runtime_of(files, runtime.linkage.emplace(probe_linkage(scope, binding)));
}

RuntimeChild node_child(const Host& host, const Target& target, const NodePlace& place,
                        const std::string& copy) {
  Command context = command_for(host, target);
  context.arguments = {place.node.value_or("")};
  if (const auto loader = pnp_loader(*host.files, place.project))
    context.arguments.insert(context.arguments.end(), {"--require", *loader});
  // The variable often loads the application's own code, or waits for a debugger.
  context.variables.erase("NODE_OPTIONS");
  // Reading certificates takes longer than the proof, which uses no network.
  context.variables.erase("NODE_EXTRA_CA_CERTS");
  return {host, RuntimeChild::Kind::node, copy, context};
}

Result<std::optional<User>> check_node_trust(const LinkageScope& scope, const NodePlace& place,
                                             const Application& application) {
  const FileSystem& files = *scope.host.files;
  TrustCheck trust;
  if (place.node) ORTVET_TRY(trust.add(*place.node));
  if (const auto loader = pnp_loader(files, place.project)) {
    ORTVET_TRY(trust.add(*loader));
    ORTVET_TRY(trust.add_tree(path_in(place.project.root(), ".yarn")));
  }
  for (const RuntimeCopy& copy : application.copies) {
    const std::string root = copy.path.value_or("");
    ORTVET_TRY(trust.add_tree(root));
    Strings candidates;
    if (const auto common = resolve_node_package(files, root, "onnxruntime-common", &candidates))
      ORTVET_TRY(trust.add_tree(*common));
    // Node.js takes a file of that name before the directory.
    for (const std::string& path : candidates) {
      for (const char* ending : {"", ".js"}) ORTVET_TRY(trust.add(path + ending));
    }
    if (const auto folder = node_native_folder(files, root, application.platform))
      ORTVET_TRY(add_library_trust(scope, path_in(*folder, kNodeBinding), trust));
  }
  return trust.run_as();
}

/// The oldest copy is loaded first. Where the order matters, that is the one which fails.
std::optional<JointLoad> load_together(const RuntimeChild& child, std::vector<RuntimeCopy> copies) {
  const auto is_damaged = [](const RuntimeCopy& copy) { return !copy.damaged_files.empty(); };
  if (copies.size() < 2 || std::ranges::any_of(copies, is_damaged)) return std::nullopt;
  std::ranges::stable_sort(copies, {}, [](const RuntimeCopy& copy) { return version_or_zero(copy.version); });
  ProofSetup setup;
  for (const RuntimeCopy& copy : copies) setup.copies.push_back(copy.path.value_or(""));
  const ChildResults results = child.run({"together"}, setup);
  return JointLoad{results.passed("together") ? results.ending : results.failure("together")};
}

/// One child's answers about one copy: on the CPU, and then on the built-in provider.
struct NodeAnswers {
  std::string copy;
  std::vector<ChildResults> results;
};

NodeAnswers ask_node(const RuntimeChild& child, const LinkageScope& scope, const Target& target,
                     const std::string& copy) {
  std::vector<ChildJob> jobs{{{"interpreter", "import", "limits", "session", "output"}}};
  const Provider* built_in = scope.knowledge.provider(kNodeBuiltInProvider);
  if (built_in != nullptr && find_by(target.reusable_proofs, &Proof::provider, built_in->name) == nullptr &&
      (target.only_providers.empty() || is_in(built_in->name, target.only_providers)))
    jobs.push_back({{"import", "session", "placement", "output"}, {*built_in}});
  return {copy, child.run_in_turn(jobs)};
}

Runtime prove_in_node(const RuntimeChild& child, LinkageScope scope, Target target,
                      const NodeAnswers& answers, Runtime from_files) {
  const ChildResults& results = answers.results.front();
  Runtime runtime = std::move(from_files);
  runtime.import.failure = results.failure("import");
  if (runtime.import.failure) return runtime;
  runtime.providers = results.runtime.providers;
  runtime.max_ir_version = results.runtime.max_ir_version;
  runtime.max_opset = results.runtime.max_opset;
  runtime.max_ml_opset = results.runtime.max_ml_opset;
  runtime.proofs.push_back(cpu_proof(child, results));
  if (runtime.proofs.front().failed_stage) return runtime;
  scope.runtime_version = runtime.version;
  if (answers.results.size() > 1)
    target.reusable_proofs.push_back(
        built_in_proof(*scope.knowledge.provider(kNodeBuiltInProvider), answers.results.back()));
  // Before 1.21 the binding cannot write a profile, and only a profile shows where a node ran.
  const bool has_profiles = version_or_zero(runtime.version) >= version_or_zero("1.21");
  prove_providers(has_profiles ? child
                               : RuntimeChild(scope.host, RuntimeChild::Kind::native, runtime.binary,
                                              command_for(scope.host, target)),
                  scope, target, runtime);
  return runtime;
}

}  // namespace

Environment read_node(const Host& host, const Target& target, const Knowledge& knowledge) {
  const NodePlace place = locate_node(host, target);
  Environment environment = describe_node(host, target, place, knowledge);
  if (const auto binding = sound_binding(*host.files, environment))
    add_node_files(node_scope(host, target, place, knowledge), *binding,
                   environment.application.value().copies.front(), environment.runtime.emplace());
  if (!environment.failure) environment.failure = failure_of_files_only();
  return environment;
}

Environment run_node(const ScanContext& scan, Target target) {
  const Host& host = scan.host;
  const FileSystem& files = *host.files;
  const NodePlace place = locate_node(host, target);
  const LinkageScope scope = node_scope(host, target, place, scan.knowledge);
  const auto ask = [&](const std::string& copy) {
    return ask_node(node_child(host, target, place, copy), scope, target, copy);
  };
  // Following all dependencies takes as long as the child does. The likely copy is tried in the meantime.
  std::future<NodeAnswers> early;
  if (const auto likely = resolve_node_package(files, place.project.directory, kNodePackage);
      likely && place.node && !target.was_found_unasked())
    early = std::async(std::launch::async, ask, *likely);

  Environment environment = describe_node(host, target, place, scan.knowledge);
  const auto binding = sound_binding(files, environment);
  if (!binding) return environment;
  Application& application = environment.application.value();
  if (target.was_found_unasked()) {
    const auto user = check_node_trust(scope, place, application);
    if (!user) environment.failure = Failure{.kind = "untrusted", .message = user.error().message};
    if (!user) return environment;
    target.user = *user;
    take_context(host, target, scan.knowledge, environment);
  }
  if (!place.node) {
    environment.runtime =
        prove_library(open_native(host, target, library_beside(files, *binding)), scope, target);
    return environment;
  }

  Runtime from_files;
  const std::string copy = application.copies.front().path.value_or("");
  add_node_files(scope, *binding, application.copies.front(), from_files);
  from_files.telemetry = has_telemetry(files, from_files.binary);
  NodeAnswers answers = early.valid() ? early.get() : NodeAnswers{};
  if (answers.copy != copy) answers = ask(copy);
  environment.failure = answers.results.front().failure("interpreter");
  if (environment.failure) return environment;
  application.launcher = {"Node.js", answers.results.front().python.version, place.node};
  const RuntimeChild child = node_child(host, target, place, copy);
  const Runtime& runtime =
      environment.runtime.emplace(prove_in_node(child, scope, target, answers, std::move(from_files)));
  if (!runtime.proofs.empty() && !runtime.proofs.front().failed_stage)
    application.joint_load = load_together(child, application.copies);
  return environment;
}

Result<OpenRuntime> open_node(const Host& host, const Target& target, const Environment& environment,
                              const Knowledge& /*knowledge*/) {
  const NodePlace place = locate_node(host, target);
  if (!place.node) return open_native(host, target, environment.runtime.value().binary);
  return OpenRuntime{
      node_child(host, target, place, environment.application.value().copies.front().path.value_or(""))};
}

Strings node_watched_files(const FileSystem& files, const Environment& environment) {
  Strings paths = loader_watched_files(environment);
  const Project project = environment.project.value_or(Project{parent_of(environment.path)});
  for (const std::string& directory : {project.directory, project.root()}) {
    for (const char* name :
         {"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml",
          "yarn.lock", ".pnp.cjs", ".yarn/unplugged", ".nvmrc", ".node-version", "node_modules",
          "node_modules/.package-lock.json", "node_modules/.modules.yaml"})
      add_once(paths, path_in(directory, name));
  }
  if (!environment.application) return paths;
  const Application& application = *environment.application;
  if (application.launcher && application.launcher->path) paths.push_back(*application.launcher->path);
  for (const RuntimeCopy& copy : application.copies) {
    const std::string root = copy.path.value_or("");
    paths.push_back(root);
    resolve_node_package(files, root, "onnxruntime-common", &paths);
    for (const char* pattern : {"dist", "bin", "bin/*", "bin/*/*"})
      std::ranges::copy(files.matching_paths(root, pattern), std::back_inserter(paths));
    const auto folder = node_native_folder(files, root, application.platform);
    if (!folder) continue;
    paths.push_back(*folder);
    std::ranges::copy(files.matching_paths(*folder, "*"), std::back_inserter(paths));
  }
  return paths;
}

InstallFolders node_install_folders(const FileSystem& /*files*/, const Environment& environment) {
  const std::string root = environment.project ? environment.project->root() : parent_of(environment.path);
  return {root, {path_in(root, "node_modules")}};
}

}  // namespace ortvet
