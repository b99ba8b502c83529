// An app that requires onnxruntime accepts no other distribution, such as onnxruntime-gpu. pip installs
// onnxruntime again at the app's next upgrade, over the other distribution's files. A stub wheel prevents
// that: it has the required name and no files. A constraint with a false marker does not work for pip.
#pragma once

#include "fixes/installers/installer.h"

namespace ortvet {

/// The runtime that the environment has after the solution. Null if it has none.
const PackageVersion* runtime_after(const Inventory& inventory, const Solution& solution);

/// By name of a distribution other than `runtime_after`: the packages that then require it.
std::map<std::string, Strings> other_runtimes_required(const Inventory& inventory, const Solution& solution);

/// The installed stubs that do not stand for `runtime_after`.
std::vector<const Package*> outdated_stubs(const Inventory& inventory, const Solution& solution);

MakeStubWheel stub_wheel(const EnvironmentView& view, const std::string& directory, const std::string& name,
                         const PackageVersion& runtime);

/// The stubs that an environment needs after the solution, if no project's manager keeps the packages out.
std::vector<MakeStubWheel> stubs_to_install(const Inventory& inventory, const Solution& solution);

/// The strings in the Python code have the quotes that are easiest for the shell.
CommandLine stub_command(const MakeStubWheel& stub, Shell shell);

}  // namespace ortvet
