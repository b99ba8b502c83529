// A project of Pipenv. Its commands drop the comment on a line that they change, so ortvet edits the Pipfile.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class PipenvManager final : public Manager {
 public:
  ManagerTraits traits() const override { return {.sync = "pipenv sync", .adds = false, .needs_stub = true}; }

  Result<Operations> keep_out(const Project& /*project*/, const Exclusion& exclusion) const override {
    EditToml edit = entry(exclusion.name, "{ file = " + toml_string(exclusion.stub) + " }");
    if (const DeclaredRequirement* declared = exclusion.declared) {
      if (declared->group) return fail("the project requires {} in another category", exclusion.name);
      edit.before = declared->direct ? "{ file = ... }" : toml_string(exclusion.specifier());
    }
    return Operations{edit};
  }

  Operations let_in(const Project& /*project*/, const Exclusion& exclusion) const override {
    return {EditToml{"Pipfile", {"packages"}, exclusion.name, EditToml::Action::erase}};
  }

  Operation new_requirement(const Project& /*project*/, const EditRequirement& edit) const override {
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
    // `pipenv lock` would upgrade every package.
    if (operation.action == RunManager::Action::lock)
      return pipenv + CommandLine{"upgrade", "--lock-only"} + dev + package_words(operation.packages);
    return pipenv + CommandLine{"sync"} + dev;
  }

 private:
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
