// A project of PDM. Its exclusions have no markers.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class PdmManager final : public Manager {
 public:
  ManagerTraits traits() const override { return {.sync = "pdm sync", .locks_every_python = true}; }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    EditToml edit = excludes(EditToml::Action::append, toml_string(exclusion.name));
    edit.before = other_items(!project.manifest.excluded.empty());
    return Operations{edit};
  }

  Operations let_in(const Project& /*project*/, const Exclusion& exclusion) const override {
    return {excludes(EditToml::Action::remove, exclusion.name)};
  }

  CommandLine command(const RunManager& operation) const override {
    const CommandLine pdm{{Word::Kind::program, operation.program}};
    if (operation.action == RunManager::Action::add)
      return pdm + CommandLine{"add", "--no-sync"} + package_words(operation.packages);
    if (operation.action == RunManager::Action::lock) return pdm + CommandLine{"lock", "--update-reuse"};
    return pdm + CommandLine{"sync"} + option_for_each("--group", operation.groups) +
           option_for_each("--group", operation.extras);
  }

  CommandLine dry_run(const RunManager& sync) const override {
    return command(sync) + CommandLine{"--dry-run"};
  }

 private:
  static EditToml excludes(EditToml::Action action, const std::string& value) {
    return {"pyproject.toml", {"tool", "pdm", "resolution"}, "excludes", action, value};
  }
};

}  // namespace

const Manager& pdm_manager() {
  static const PdmManager kPdm;
  return kPdm;
}

}  // namespace ortvet
