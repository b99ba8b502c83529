#include "fixes/installers/wheel_installer.h"

#include <set>

namespace ortvet {
namespace {

PackageSpec pinned(const Change& change) {
  return {change.name + change.extras, change.version ? "==" + change.version->str() : change.specifier,
          change.is_file_pattern};
}

}  // namespace

std::string python_in(Shell shell, const std::string& directory) {
  return shell == Shell::posix ? directory + "/bin/python"
                               : fmt::format(R"(.\{}\Scripts\python.exe)", directory);
}

Operations new_environment(const EnvironmentView& view, CreateEnvironment creation,
                           const std::vector<PackageSpec>& packages) {
  const Interpreter& python = view.python();
  const bool uses_uv = !python.ensurepip && python.uv;
  InstallTarget target{uses_uv ? "uv" : "pip", uses_uv ? python.uv.value_or("") : "", view.environment.path};
  creation.target = target;
  Operations operations;
  if (!python.ensurepip && !uses_uv && view.has_apt())
    operations.emplace_back(InstallDebianPackage{"python3-venv", view.needs_sudo()});
  operations.emplace_back(creation);
  target.python = python_in(view.shell(), creation.directory);
  if (!packages.empty()) operations.emplace_back(InstallPackages{target, packages});
  return operations;
}

InstallTarget WheelInstaller::target(const EnvironmentView& view) const {
  return {programs().front(), program(view),
          view.is_externally_managed() ? python_in(view.shell(), kNewVenv) : view.environment.path};
}

Preparation WheelInstaller::prepare(const EnvironmentView& view) const {
  const Interpreter& python = view.python();
  const auto is_site = [](const std::string& folder) { return folder.ends_with("site-packages"); };
  Preparation preparation;
  if (python.manager == "embedded" && std::ranges::none_of(python.search_path, is_site))
    preparation.notes.emplace_back(
        "First uncomment `import site` in this Python's ._pth file, or it finds no packages.");
  if (view.is_externally_managed()) {
    preparation.operations = new_environment(view, {.directory = kNewVenv, .system_site_packages = true}, {});
    preparation.notes.push_back(
        fmt::format("pip may not change this Python, so use a new environment, and run your program with {}.",
                    python_in(view.shell(), kNewVenv)));
  }
  preparation.manual = !preparation.notes.empty();
  return preparation;
}

Operations WheelInstaller::plan_removal(const EnvironmentView& view,
                                        const std::vector<const Package*>& packages) const {
  // The new environment's packages hide the system's.
  if (view.is_externally_managed()) return {};
  RemovePackages removal{target(view)};
  for (const Package* package : packages) removal.names.push_back(package->name);
  return {removal};
}

Operations WheelInstaller::plan_install(const EnvironmentView& view, const Solution& solution,
                                        const std::vector<const Change*>& changes) const {
  Operations operations;
  InstallPackages plain{.target = target(view), .no_deps = solution.restores};
  InstallPackages forced{.target = target(view), .reinstall = true, .no_deps = true};
  for (const Change* change : changes) {
    if (change->no_deps) {
      operations.emplace_back(
          InstallPackages{.target = target(view), .packages = {pinned(*change)}, .no_deps = true});
    } else if (change->replaces != nullptr && is_in(change->replaces->location, view.user_directories())) {
      // The package is in a directory on PYTHONPATH, where the installer does not look by default.
      operations.emplace_back(InstallPackages{.target = target(view),
                                              .packages = {pinned(*change)},
                                              .reinstall = true,
                                              .no_deps = true,
                                              .directory = change->replaces->location});
    } else {
      const bool is_removed =
          change->slot == kRuntime && !solution.removed.empty() && !view.is_externally_managed();
      (change->is_reinstall() && !is_removed ? forced : plain).packages.push_back(pinned(*change));
    }
  }
  if (!(solution.removed.empty() && solution.overwritten.empty()) && is_ready(view))
    plain.dry_run = plain.packages;
  const bool brings_dependencies =
      solution.from_bounds || std::ranges::any_of(solution.changes, &Change::implied);
  if (!forced.packages.empty()) operations.emplace_back(forced);
  if (brings_dependencies)
    plain.packages.insert(plain.packages.begin(), forced.packages.begin(), forced.packages.end());
  if (plain.packages.empty()) return operations;
  std::set<std::string> named;
  for (const PackageSpec& package : plain.packages) named.insert(package.str());
  for (const Constraint& bound : solution.bounds) {
    const PackageSpec limit{bound.slot, bound.specifier.str()};
    if (named.insert(limit.str()).second) plain.packages.push_back(limit);
  }
  // Otherwise a dependency whose newest release has no wheel here would be compiled.
  plain.only_binary = brings_dependencies && !solution.restores;
  operations.emplace_back(plain);
  return operations;
}

CommandLine WheelInstaller::common_arguments(const InstallPackages& operation) {
  CommandLine words;
  if (operation.no_deps) words.emplace_back("--no-deps");
  if (operation.only_binary) words = words + CommandLine{"--only-binary", ":all:"};
  if (!operation.directory.empty())
    words = words + CommandLine{"--target", {Word::Kind::path, operation.directory}};
  return words + package_words(operation.packages);
}

}  // namespace ortvet
