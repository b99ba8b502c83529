// The rules for a source build. review_build runs them in the order given here.
#pragma once

#include "checks/build/build.h"

namespace ortvet {

Build review_build(const CheckContext& context, const BuildRequest& request);

// flags.cpp
void check_flag_spelling(Build& build);
void check_missing_flags(Build& build);
void check_flag_conflicts(Build& build);

// sdks.cpp
void check_sdks(Build& build);
void check_cuda_toolkit(Build& build);

/// The command tells nvcc to accept any compiler.
bool overrides_nvcc(const Build& build);

// visual_studio.cpp
void check_visual_studio(Build& build);
void check_toolset_for_nvcc(Build& build, const Sdk& toolkit);

// tools.cpp
void check_compiler(Build& build);
void check_cmake(Build& build);
void check_build_python(Build& build);
void check_downloads(Build& build);

// checkout.cpp
void check_checkout(Build& build);
void check_protoc(Build& build);

// resources.cpp
void check_memory(Build& build);
void check_process_memory(Build& build);
void check_disk(Build& build);

/// What this release needs of a tool, on this machine and with these flags.
std::vector<ToolNeed> needs_of_tool(const Build& build, const std::string& tool);

/// The newest pair of gcc and g++ on this machine that the release, and the CUDA toolkit if the build uses
/// one, both accept.
std::optional<Remedy> another_gcc(const Build& build);

/// The most jobs that this machine's cores and memory allow. Empty if either is not known.
std::optional<std::int64_t> jobs_that_fit(const Build& build);

}  // namespace ortvet
