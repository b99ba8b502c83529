// uv's pip interface, for an environment that has no pip of its own.
#include "fixes/installers/wheel_installer.h"

namespace ortvet {
namespace {

class Uv final : public WheelInstaller {
 public:
  Strings programs() const override { return {"uv"}; }

  bool manages(const EnvironmentView& view, const Package* /*package*/) const override {
    const Interpreter& python = view.python();
    return python.uv &&
           (view.is_externally_managed() ? !python.ensurepip : view.environment.package("pip") == nullptr);
  }

  CommandLine install(const InstallPackages& operation) const override {
    return call(operation.target, "install") +
           (operation.reinstall ? CommandLine{"--reinstall"} : CommandLine{}) + common_arguments(operation);
  }

  CommandLine remove(const RemovePackages& operation) const override {
    return call(operation.target, "uninstall") + package_words(operation.names);
  }

  CommandLine create(const CreateEnvironment& operation) const override {
    CommandLine line{{Word::Kind::program, operation.target.program}, "venv"};
    if (operation.with_pip) line.emplace_back("--seed");
    line = line + CommandLine{"--python", {Word::Kind::python, operation.target.python}};
    if (operation.system_site_packages) line.emplace_back("--system-site-packages");
    line.emplace_back(Word::Kind::path, operation.directory);
    return line;
  }

  CommandLine dry_run(const InstallPackages& operation) const override {
    return call(operation.target, "install") + CommandLine{"--dry-run", "--reinstall", "--no-deps"} +
           package_words(operation.dry_run);
  }

 protected:
  std::string program(const EnvironmentView& view) const override { return view.python().uv.value_or("uv"); }
  bool is_ready(const EnvironmentView& /*view*/) const override { return true; }

 private:
  static CommandLine call(const InstallTarget& target, const char* verb) {
    return {
        {Word::Kind::program, target.program}, "pip", verb, "--python", {Word::Kind::python, target.python}};
  }
};

}  // namespace

const Installer& uv_installer() {
  static const Uv kUv;
  return kUv;
}

}  // namespace ortvet
