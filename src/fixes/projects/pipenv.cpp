// A project of Pipenv. Its commands drop the comment on a line that they change, so ortvet edits the
// manifest.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class PipenvManager final : public Manager {
 public:
  ManagerTraits traits() const override { return {.sync = "pipenv sync", .adds = false, .needs_stub = true}; }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    const DeclaredRequirement* declared = exclusion.declared;
    if (declared != nullptr && declared->group)
      return fail("the project requires {} in another category", exclusion.name);
    if (has_pyproject(project))
      return Operations{exclusion.replace_with("pyproject.toml", exclusion.name + " @ " + exclusion.stub)};
    // Pipenv 2027 locks a local `file` as a `path`, and `install --deploy` then rejects the difference.
    EditToml edit = entry(exclusion.name, "{ path = " + toml_string(exclusion.stub) + " }");
    if (declared != nullptr) {
      edit.before = declared->direct ? "{ path = ... }" : toml_string(exclusion.specifier());
    }
    return Operations{edit};
  }

  Operations let_in(const Project& project, const Exclusion& exclusion) const override {
    if (has_pyproject(project)) return {exclusion.replace_with("pyproject.toml", "")};
    return {EditToml{"Pipfile", {"packages"}, exclusion.name, EditToml::Action::erase}};
  }

  Operation new_requirement(const Project& project, const EditRequirement& edit) const override {
    if (has_pyproject(project)) return edit;
    const Requirement requirement = Requirement::parse(edit.after).value_or(Requirement{});
    const std::string version =
        toml_string(requirement.specifier.empty() ? "*" : requirement.specifier.str());
    Strings extras;
    std::ranges::transform(requirement.extras, std::back_inserter(extras), toml_string);
    return entry(requirement.name, extras.empty() ? version
                                                  : fmt::format("{{ version = {}, extras = [{}] }}", version,
                                                                join(extras, ", ")));
  }

  CommandLine command(const RunManager& operation) const override {
    const CommandLine pipenv{{Word::Kind::program, operation.program}};
    const CommandLine dev = operation.groups.empty() ? CommandLine{} : CommandLine{"--dev"};
    // `pipenv lock` would upgrade every package. With no names, `upgrade` locks the changed entries. With
    // names, Pipenv 2025 and older would reset those entries to "*".
    if (operation.action == RunManager::Action::lock)
      return pipenv + CommandLine{"upgrade", "--lock-only"} + dev;
    // Pipenv 2023 has locked nothing yet. Unlike `sync`, `install` renews a lock that is out of date.
    return pipenv + CommandLine{"install"} + dev;
  }

 private:
  static bool has_pyproject(const Project& project) { return project.manifest_file == "pyproject.toml"; }

  static EditToml entry(const std::string& name, const std::string& value) {
    return {"Pipfile", {"packages"}, name, EditToml::Action::set, value};
  }
};

}  // namespace

const Manager& pipenv_manager() {
  static const PipenvManager kPipenv;
  return kPipenv;
}

}  // namespace ortvet
