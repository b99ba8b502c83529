// A project of pixi. An override with a marker keeps a package of the Python index out.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class PixiManager final : public Manager {
 public:
  ManagerTraits traits() const override {
    return {.sync = "pixi install", .per_platform = true, .reinstalls = true};
  }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    const PinnedPackage* locked = find_by(project.locked, &PinnedPackage::name, exclusion.name);
    if (locked != nullptr && locked->form == PinnedForm::conda)
      return fail("pixi cannot leave out {}, which comes from a conda channel", exclusion.name);
    EditToml edit = entry(project, exclusion.name, EditToml::Action::set);
    const std::string specifier = exclusion.specifier();
    edit.value = fmt::format(
        "{{ version = {}, env-markers = {} }}", toml_string(specifier.empty() ? "*" : specifier),
        toml_string(exclusion.elsewhere.empty() ? "sys_platform == 'never'" : exclusion.elsewhere));
    return Operations{edit};
  }

  Operations let_in(const Project& project, const std::string& name,
                    const DeclaredRequirement* /*stub*/) const override {
    return {entry(project, name, EditToml::Action::erase)};
  }

  CommandLine command(const RunManager& operation) const override {
    const CommandLine pixi{{Word::Kind::program, operation.program}};
    const CommandLine environment = option_for_each(
        "--environment", operation.environment == "default" ? Strings{} : Strings{operation.environment});
    switch (operation.action) {
      case RunManager::Action::add:
        return pixi + CommandLine{"add", "--no-install"} +
               (operation.conda ? CommandLine{} : CommandLine{"--pypi"}) + package_words(operation.packages);
      case RunManager::Action::lock:
        return pixi + CommandLine{"lock"};
      case RunManager::Action::reinstall:
        return pixi + CommandLine{"reinstall"} + environment + package_words(operation.packages);
      case RunManager::Action::sync:
        break;
    }
    return pixi + CommandLine{"install"} + environment;
  }

 private:
  static EditToml entry(const Project& project, const std::string& name, EditToml::Action action) {
    EditToml edit{project.manifest_file.value_or(""), {"pypi-options", "dependency-overrides"}, name, action};
    if (edit.file == "pyproject.toml") edit.table.insert(edit.table.begin(), {"tool", "pixi"});
    return edit;
  }
};

}  // namespace

const Manager& pixi_manager() {
  static const PixiManager kPixi;
  return kPixi;
}

}  // namespace ortvet
