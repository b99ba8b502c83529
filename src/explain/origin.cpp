#include "explain/origin.h"

#include "checks/role.h"
#include "core/paths.h"

namespace ortvet {
namespace {

bool has_site_packages(const Interpreter& python, const std::string& directory) {
  return (python.virtual_environment && is_within(directory, python.prefix)) ||
         std::ranges::any_of(python.search_path,
                             [&](const std::string& folder) { return same_path(folder, directory); });
}

bool has_paths(const Environment& environment, const LogSetting& setting) {
  if (setting.site_packages)
    return environment.python && has_site_packages(*environment.python, *setting.site_packages);
  return !setting.interpreter || same_path(parent_of(*setting.interpreter), parent_of(environment.path)) ||
         (environment.python &&
          same_path(parent_of(parent_of(*setting.interpreter)), environment.python->prefix));
}

bool has_python(const Environment& environment, const LogSetting& setting) {
  return !setting.python_version || !environment.python ||
         version_or_zero(environment.python->version).series() == *setting.python_version;
}

/// A runtime that does not import has no version, so its package's version counts too.
bool has_runtime(const Environment& environment, const LogSetting& setting) {
  if (!setting.runtime_version) return true;
  Strings versions;
  if (environment.runtime && !environment.runtime->version.empty())
    versions.push_back(environment.runtime->version);
  for (const Package* package : environment.runtime_packages()) versions.push_back(package->version);
  return versions.empty() || std::ranges::any_of(versions, [&](const std::string& version) {
           return version_or_zero(version).base() == version_or_zero(*setting.runtime_version);
         });
}

}  // namespace

LogOrigin find_origin(const LogSetting& setting, const Facts& machine, const Goal& goal) {
  LogOrigin origin;
  const auto path = setting.site_packages ? setting.site_packages : setting.interpreter;
  for (const Environment& environment : machine.environments) {
    // A path may also point at a Python that has no ONNX Runtime.
    const EnvironmentRole role = role_of(environment, goal);
    if (affects_status(role) || (path && role == EnvironmentRole::incidental))
      origin.environments.push_back(&environment);
  }
  const auto keep = [&](const auto& fits, const std::string& mismatch) {
    if (origin.environments.empty()) return;
    std::erase_if(origin.environments, [&](const Environment* one) { return !fits(*one, setting); });
    if (origin.environments.empty()) origin.mismatch = mismatch;
  };
  if (path) {
    keep(has_paths, fmt::format("the log is from the Python that has {}; if that Python is on this machine, "
                                "name it with --python",
                                *path));
    return origin;
  }
  keep(has_python,
       fmt::format("the log is from Python {}, and no environment that was checked has that version",
                   setting.python_version.value_or("")));
  keep(has_runtime,
       fmt::format("the log is from ONNX Runtime {}, and no environment that was checked has that version",
                   setting.runtime_version.value_or("")));
  return origin;
}

}  // namespace ortvet
