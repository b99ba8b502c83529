#include "fixes/stub_wheel.h"

#include "core/hash.h"

namespace ortvet {
namespace {

bool is_stub(const Inventory& inventory, const Package& package) {
  return !package.owns_runtime && inventory.slot_of(package.name) == kRuntime;
}

}  // namespace

const PackageVersion* runtime_after(const Inventory& inventory, const Solution& solution) {
  const Change* change = find_by(solution.changes, &Change::slot, kRuntime);
  return change != nullptr ? change->package_version : inventory.installed(kRuntime);
}

std::map<std::string, Strings> other_runtimes_required(const Inventory& inventory, const Solution& solution) {
  std::map<std::string, Strings> required;
  const PackageVersion* runtime = runtime_after(inventory, solution);
  if (runtime == nullptr) return required;
  const auto add = [&](const PackageVersion& user) {
    for (const Constraint& constraint : user.constraints) {
      if (constraint.slot == kRuntime && !constraint.undeclared && constraint.name != runtime->name &&
          inventory.slot_of(user.name) != kRuntime)
        add_once(required[constraint.name], user.name);
    }
  };
  for (const auto& [slot, installed] : inventory.installed()) {
    if (find_by(solution.changes, &Change::slot, slot) == nullptr) add(installed);
  }
  for (const Change& change : solution.changes) {
    if (change.package_version != nullptr) add(*change.package_version);
  }
  return required;
}

std::vector<const Package*> outdated_stubs(const Inventory& inventory, const Solution& solution) {
  std::vector<const Package*> stubs;
  const PackageVersion* runtime = runtime_after(inventory, solution);
  if (runtime == nullptr || find_by(solution.changes, &Change::slot, kRuntime) == nullptr) return stubs;
  for (const Package& package : inventory.view().environment.packages) {
    if (is_stub(inventory, package) && std::ranges::count(solution.removed, &package) == 0 &&
        !is_in(runtime->name + "==" + runtime->version.str(), package.requirements))
      stubs.push_back(&package);
  }
  return stubs;
}

MakeStubWheel stub_wheel(const EnvironmentView& view, const std::string& directory, const std::string& name,
                         const PackageVersion& runtime) {
  const std::string version = runtime.version.str();
  const std::string file = fmt::format("{}-{}-py3-none-any.whl", replace_all(name, "-", "_"), version);
  return {view.environment.path, is_absolute(directory) ? path_in(directory, file) : directory + "/" + file,
          name, version, runtime.name};
}

std::vector<MakeStubWheel> stubs_to_install(const Inventory& inventory, const Solution& solution) {
  const EnvironmentView& view = inventory.view();
  const Interpreter& python = view.python();
  const PackageVersion* runtime = runtime_after(inventory, solution);
  const auto concerns_runtime = [](const Change& change) {
    return change.slot == kRuntime || change.no_deps;
  };
  if (runtime == nullptr || solution.from_bounds || python.externally_managed ||
      view.facts.is_target_platform || view.facts.image ||
      std::ranges::none_of(solution.changes, concerns_runtime))
    return {};
  // A system's Python may not be writable, although pip can install for the user.
  const bool has_own_prefix = python.virtual_environment || is_in(python.manager, {"conda", "embedded"});
  const auto outdated = outdated_stubs(inventory, solution);
  std::vector<MakeStubWheel> stubs;
  for (const auto& [name, users] : other_runtimes_required(inventory, solution)) {
    const Package* own = view.environment.package(name);
    const bool stays = own != nullptr && std::ranges::count(solution.removed, own) == 0 &&
                       std::ranges::count(outdated, own) == 0;
    if (!stays) stubs.push_back(stub_wheel(view, has_own_prefix ? python.prefix : ".", name, *runtime));
  }
  return stubs;
}

CommandLine stub_command(const MakeStubWheel& stub, Shell shell) {
  const std::string name = normalize_name(stub.name);
  const std::map<std::string, std::string> files{
      {"METADATA", fmt::format("Metadata-Version: 2.1\nName: {0}\nVersion: {1}\nRequires-Dist: {2}=={1}\n",
                               name, stub.version, normalize_name(stub.replacement))},
      {"WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}};
  std::string code =
      fmt::format(R"(import os, sys, zipfile; os.makedirs(os.path.dirname(sys.argv[1]), exist_ok=True); )"
                  R"(z = zipfile.ZipFile(sys.argv[1], "w"); d = "{}-{}.dist-info/"; )",
                  replace_all(name, "-", "_"), stub.version);
  // Poetry checks the hashes.
  std::string record;
  for (const auto& [file, text] : files) {
    code += fmt::format(R"(z.writestr(d + "{}", "{}"); )", file, replace_all(text, "\n", "\\n"));
    record +=
        fmt::format(R"(d + "{},sha256={},{}\n" + )", file, trim(sha256_base64url(text), "="), text.size());
  }
  code += fmt::format(R"(z.writestr(d + "RECORD", {}d + "RECORD,,"); z.close())", record);
  // Windows PowerShell drops the double quotes in a program's arguments.
  return {{Word::Kind::python, stub.python},
          "-I",
          "-c",
          {Word::Kind::path, shell == Shell::posix ? code : replace_all(code, "\"", "'")},
          {Word::Kind::path, stub.path}};
}

}  // namespace ortvet
