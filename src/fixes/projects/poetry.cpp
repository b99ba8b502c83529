// A project of Poetry. It cannot leave a dependency out, and it uses a package's path on every platform,
// whatever the marker says.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class PoetryManager final : public Manager {
 public:
  ManagerTraits traits() const override {
    return {.sync = "poetry install", .locks_every_python = true, .needs_stub = true};
  }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    const DeclaredRequirement* declared = exclusion.declared;
    if (declared != nullptr && (declared->group || !declared->marker.empty()))
      return fail("the project requires {} only in a group or with a marker", exclusion.name);
    EditToml path = entry(exclusion.name, EditToml::Action::set);
    path.value = "{ path = " + toml_string(exclusion.stub) + " }";
    if (project.manifest.poetry_requirements || (declared != nullptr && declared->direct)) {
      if (declared != nullptr)
        path.before = declared->direct ? "{ path = ... }" : toml_string(exclusion.specifier());
      return Operations{path};
    }
    // A path in [project] would have to be absolute. Poetry's table adds the path to a requirement there.
    if (declared != nullptr && declared->text == exclusion.name) return Operations{path};
    return Operations{exclusion.replace_with(path.file, exclusion.name), path};
  }

  Operations let_in(const Project& /*project*/, const Exclusion& exclusion) const override {
    return {entry(exclusion.name, EditToml::Action::erase)};
  }

  CommandLine command(const RunManager& operation) const override {
    const CommandLine poetry{{Word::Kind::program, operation.program}};
    if (operation.action == RunManager::Action::add)
      return poetry + CommandLine{"add", "--lock"} + package_words(operation.packages);
    if (operation.action == RunManager::Action::lock) return poetry + CommandLine{"lock"};
    return poetry + CommandLine{"install", "--no-root"} + option_for_each("--with", operation.groups) +
           option_for_each("--extras", operation.extras);
  }

  CommandLine dry_run(const RunManager& sync) const override {
    return command(sync) + CommandLine{"--dry-run", "--quiet"};
  }

 private:
  static EditToml entry(const std::string& name, EditToml::Action action) {
    return {"pyproject.toml", {"tool", "poetry", "dependencies"}, name, action};
  }
};

}  // namespace

const Manager& poetry_manager() {
  static const PoetryManager kPoetry;
  return kPoetry;
}

}  // namespace ortvet
