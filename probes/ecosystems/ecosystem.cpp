#include "probes/ecosystems/ecosystem.h"

#include <array>

#include "probes/ecosystems/java/environment.h"
#include "probes/ecosystems/java/project.h"
#include "probes/ecosystems/native/discovery.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/node/discovery.h"
#include "probes/ecosystems/node/environment.h"
#include "probes/ecosystems/program/environment.h"
#include "probes/ecosystems/python/changes.h"
#include "probes/ecosystems/python/discovery.h"
#include "probes/ecosystems/python/environment.h"

namespace ortvet {
namespace {

/// A build replaces a jar or a program in one step.
InstallFolders no_install_folders(const FileSystem& /*files*/, const Environment& environment) {
  return {environment.path};
}

constexpr std::array kEcosystems{
    EcosystemProbe{.kind = EnvironmentKind::python,
                   .discover = discover_pythons,
                   .locate = interpreter_path,
                   .resolve = resolve_python,
                   .read = read_python,
                   .run = run_python,
                   .open = open_python,
                   .watched_files = python_watched_files,
                   .install_folders = python_install_folders},
    EcosystemProbe{.kind = EnvironmentKind::library,
                   .discover = discover_libraries,
                   .locate = library_path,
                   .resolve = resolve_library,
                   .read = read_library,
                   .run = run_library,
                   .open = open_library,
                   .watched_files = library_watched_files,
                   .install_folders = library_install_folders},
    EcosystemProbe{.kind = EnvironmentKind::node,
                   .discover = discover_node_projects,
                   .recognise = recognise_node_package,
                   .in_project = node_projects_in,
                   .project_files = "package.json package-lock shrinkwrap pnpm- yarn. bun.lock",
                   .read = read_node,
                   .run = run_node,
                   .open = open_node,
                   .watched_files = node_watched_files,
                   .install_folders = node_install_folders},
    EcosystemProbe{.kind = EnvironmentKind::java,
                   .recognise = recognise_java,
                   .in_project = java_projects_in,
                   .project_files = "pom.xml gradle",
                   .read = read_java,
                   .run = run_java,
                   .open = open_java,
                   .watched_files = java_watched_files,
                   .install_folders = no_install_folders},
    EcosystemProbe{.kind = EnvironmentKind::program,
                   .locate = program_path,
                   .resolve = resolve_program,
                   .recognise = recognise_program,
                   .read = read_program,
                   .run = run_program_runtime,
                   .open = open_program,
                   .watched_files = program_watched_files,
                   .install_folders = no_install_folders},
};

}  // namespace

std::span<const EcosystemProbe> ecosystem_probes() { return kEcosystems; }

const EcosystemProbe& ecosystem_probe_of(EnvironmentKind::Known kind) {
  return *std::ranges::find(kEcosystems, kind, &EcosystemProbe::kind);
}

}  // namespace ortvet
