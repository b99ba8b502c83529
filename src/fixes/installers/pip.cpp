// pip, through the environment's own interpreter. If `program` is set, pip runs through Windows' `py`
// launcher.
#include "fixes/installers/wheel_installer.h"

namespace ortvet {
namespace {

class Pip final : public WheelInstaller {
 public:
  Strings programs() const override { return {"pip"}; }
  bool manages(const EnvironmentView& /*view*/, const Package* /*package*/) const override { return true; }

  Preparation prepare(const EnvironmentView& view) const override {
    Preparation preparation = WheelInstaller::prepare(view);
    const Interpreter& python = view.python();
    if (view.is_externally_managed() || is_ready(view)) return preparation;
    preparation.manual = preparation.manual || !python.ensurepip;
    if (needs_external_pip(view)) {
      preparation.notes.emplace_back("This Python has no pip, so the command uses pip from another Python.");
      return preparation;
    }
    if (!python.ensurepip && view.has_apt()) {
      preparation.operations.emplace_back(InstallDebianPackage{
          python.virtual_environment ? "python3-venv" : "python3-pip", view.needs_sudo()});
    } else if (!python.ensurepip) {
      preparation.notes.emplace_back(
          "This Python has no pip. First install pip for it with the system's package manager.");
    }
    if (python.ensurepip || python.virtual_environment)
      preparation.operations.emplace_back(InstallPip{view.environment.path});
    return preparation;
  }

  CommandLine install(const InstallPackages& operation) const override {
    // With --target, only --upgrade replaces what is there.
    const char* reinstall = operation.directory.empty() ? "--force-reinstall" : "--upgrade";
    return call(operation.target, "install") +
           (operation.reinstall ? CommandLine{reinstall} : CommandLine{}) + common_arguments(operation);
  }

  CommandLine remove(const RemovePackages& operation) const override {
    return call(operation.target, "uninstall") + CommandLine{"--yes"} + package_words(operation.names);
  }

  CommandLine create(const CreateEnvironment& operation) const override {
    const InstallTarget& target = operation.target;
    CommandLine line = target.program.empty() ? CommandLine{{Word::Kind::python, target.python}}
                                              : CommandLine{{Word::Kind::program, target.program},
                                                            {Word::Kind::python, "-V:" + target.python}};
    line = line + CommandLine{"-m", "venv"};
    if (operation.system_site_packages) line.emplace_back("--system-site-packages");
    line.emplace_back(Word::Kind::path, operation.directory);
    return line;
  }

  CommandLine dry_run(const InstallPackages& operation) const override {
    return call(operation.target, "download") + CommandLine{"--no-deps"} + package_words(operation.dry_run);
  }

 protected:
  std::string program(const EnvironmentView& view) const override {
    return needs_external_pip(view) ? "py" : "";
  }
  bool is_ready(const EnvironmentView& view) const override {
    return view.environment.package("pip") != nullptr;
  }

 private:
  /// Windows' embeddable Python comes without pip, and without a way to get it.
  bool needs_external_pip(const EnvironmentView& view) const {
    return view.shell() == Shell::powershell && !view.python().ensurepip && !is_ready(view);
  }

  static CommandLine call(const InstallTarget& target, const char* verb) {
    const Word python(Word::Kind::python, target.python);
    if (target.program.empty()) return {python, "-m", "pip", verb};
    return {{Word::Kind::program, target.program}, "-m", "pip", "--python", python, verb};
  }
};

}  // namespace

const Installer& pip_installer() {
  static const Pip kPip;
  return kPip;
}

}  // namespace ortvet
