// A project of uv. Only an override can keep a package out on one platform.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class UvManager final : public Manager {
 public:
  ManagerTraits traits() const override {
    return {.sync = "uv sync", .per_platform = true, .locks_every_python = true};
  }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    const bool is_everywhere = exclusion.elsewhere.empty();
    const Manifest& manifest = project.manifest;
    return Operations{EditToml{
        .file = "pyproject.toml",
        .table = {"tool", "uv"},
        .key = key(is_everywhere),
        .action = EditToml::Action::append,
        .value = toml_string(exclusion.name +
                             (is_everywhere ? "" : exclusion.specifier() + "; " + exclusion.elsewhere)),
        .before = other_items(is_everywhere ? !manifest.excluded.empty() : !manifest.overrides.empty())}};
  }

  Operations let_in(const Project& project, const Exclusion& exclusion) const override {
    if (exclusion.declared != nullptr)
      return {EditToml{"pyproject.toml", {"tool", "uv", "sources"}, exclusion.name, EditToml::Action::erase}};
    return {EditToml{"pyproject.toml",
                     {"tool", "uv"},
                     key(is_in(exclusion.name, project.manifest.excluded)),
                     EditToml::Action::remove,
                     exclusion.name}};
  }

  CommandLine command(const RunManager& operation) const override {
    const CommandLine uv{{Word::Kind::program, operation.program}};
    if (operation.action == RunManager::Action::add)
      return uv + CommandLine{"add", "--no-sync"} + package_words(operation.packages);
    if (operation.action == RunManager::Action::lock) return uv + CommandLine{"lock"};
    // An exact sync would remove the extras and the packages that the user installed by hand.
    return uv + CommandLine{"sync", "--inexact"} + option_for_each("--group", operation.groups) +
           option_for_each("--extra", operation.extras);
  }

  CommandLine dry_run(const RunManager& sync) const override {
    return command(sync) + CommandLine{"--dry-run"};
  }

 private:
  static const char* key(bool is_everywhere) {
    return is_everywhere ? "exclude-dependencies" : "override-dependencies";
  }
};

}  // namespace

const Manager& uv_manager() {
  static const UvManager kUv;
  return kUv;
}

}  // namespace ortvet
