// A project of pixi. An override with a false marker would keep a package out too, but pixi then always finds
// the lock out of date, and `pixi install --locked` fails.
#include "fixes/projects/manager.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class PixiManager final : public Manager {
 public:
  ManagerTraits traits() const override {
    return {.sync = "pixi install",
            .per_platform = true,
            .edits_markers = false,
            .needs_stub = true,
            .reinstalls = true};
  }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    const PinnedPackage* locked = find_by(project.locked, &PinnedPackage::name, exclusion.name);
    if (locked != nullptr && locked->form == PinnedForm::conda)
      return fail("pixi cannot leave out {}, which comes from a conda channel", exclusion.name);
    EditToml edit =
        entry(project, stub_table(exclusion, exclusion.here.empty()), exclusion.name, EditToml::Action::set);
    edit.value = "{ path = " + toml_string(exclusion.stub) + " }";
    if (const DeclaredRequirement* declared = exclusion.declared; declared != nullptr && declared->direct) {
      edit.table = entry(project, stub_table(exclusion, declared->marker.empty()), "", edit.action).table;
      edit.before = "{ path = ... }";
    }
    return Operations{edit};
  }

  Operations let_in(const Project& project, const Exclusion& exclusion) const override {
    const Strings table = exclusion.declared != nullptr
                              ? stub_table(exclusion, exclusion.declared->marker.empty())
                              : Strings{"pypi-options", "dependency-overrides"};
    return {entry(project, table, exclusion.name, EditToml::Action::erase)};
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
  static Strings stub_table(const Exclusion& exclusion, bool is_everywhere) {
    if (is_everywhere) return {"pypi-dependencies"};
    const std::string os = exclusion.tag.os();
    const std::string architecture = exclusion.tag.architecture();
    const std::string system = os == "windows" ? "win" : os == "darwin" ? "osx" : os;
    return {"target", system + "-" + (architecture == "x86_64" ? "64" : architecture), "pypi-dependencies"};
  }

  static EditToml entry(const Project& project, const Strings& table, const std::string& name,
                        EditToml::Action action) {
    EditToml edit{project.manifest_file.value_or(""), table, name, action};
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
