#include "probes/ecosystems/named.h"

#include "probes/ecosystems/native/environment.h"

namespace ortvet {

namespace {

/// A directory with the runtime's own library in it stays that library, unless it is part of a package.
std::optional<Target> recognise_other_kind(const Host& host, const std::string& given) {
  const std::string path = absolute_path(given, host.cwd);
  const bool holds_library = library_path(host, given) != path && host.files->is_folder(path);
  for (const EcosystemProbe& ecosystem : ecosystem_probes()) {
    if (ecosystem.recognise == nullptr || (holds_library && ecosystem.kind != EnvironmentKind::node))
      continue;
    if (const auto own = ecosystem.recognise(host, path)) return Target{ecosystem.kind, *own};
  }
  return std::nullopt;
}

}  // namespace

Result<Target> resolve_named(EnvironmentKind::Known flag, const Host& host, const std::string& given) {
  const bool exists = host.has(absolute_path(given, host.cwd));
  const auto other =
      flag == EnvironmentKind::library && exists ? recognise_other_kind(host, given) : std::nullopt;
  const EcosystemProbe& ecosystem = ecosystem_probe_of(other ? other->kind : flag);
  if (other && ecosystem.resolve == nullptr) return *other;
  const auto path = ecosystem.resolve(host, given);
  ORTVET_TRY(path);
  return Target{ecosystem.kind, *path};
}

Target locate_named(EnvironmentKind::Known setting, const Host& host, const std::string& given) {
  const auto other = setting == EnvironmentKind::library ? recognise_other_kind(host, given) : std::nullopt;
  return other ? *other : Target{setting, ecosystem_probe_of(setting).locate(host, given)};
}

OtherProjects other_projects_in(const Host& host, const std::string& directory, const std::string& file) {
  OtherProjects found;
  for (const EcosystemProbe& ecosystem : ecosystem_probes()) {
    const auto names_file = [&](std::string_view part) { return contains(file, part); };
    if (ecosystem.in_project == nullptr ||
        (!file.empty() && std::ranges::none_of(split(ecosystem.project_files, " "), names_file)))
      continue;
    const ProjectEnvironments project = ecosystem.in_project(host, directory);
    if (!project.own.empty() && !found.own) found.own = {ecosystem.kind, project.own};
    for (const std::string& path : project.with_runtime) found.with_runtime.push_back({ecosystem.kind, path});
  }
  return found;
}

std::vector<Target> other_projects_around(const Host& host, const std::string& directory) {
  const std::string start = host.files->real_path(directory);
  const std::string home = host.files->real_path(home_folder(host.variables));
  // A package.json in the home directory does not belong to everything below it.
  for (std::string here = start; parent_of(here) != here && (here == start || !same_path(here, home));
       here = parent_of(here)) {
    if (OtherProjects found = other_projects_in(host, here); found.own) return std::move(found.with_runtime);
  }
  return {};
}

}  // namespace ortvet
