// What the checks of a container image share.
#pragma once

#include "checks/providers/proof_verdict.h"

namespace ortvet {

/// What a provider's files say about it, with the host if one is known.
Judged judge_provider_files(const CheckContext& context, const std::string& name);

/// `summary` says why, and is followed by where the line goes.
Remedy use_base_image(const std::string& name, const std::string& summary);

/// A build of the runtime that needs a newer glibc or C++ library, or that needs glibc at all.
void add_glibc_base_image(const CheckContext& context, Issue& issue);

/// Adds Debian's packages of the system libraries that are missing, if ortvet knows all of them.
void add_system_packages(const CheckContext& context, const Linkage& linkage, Issue& issue);

/// "an NVIDIA driver of 580 or later, a GPU of 7.5 to 9.0 or 12.0, and `--gpus`".
std::string nvidia_requirement(const CheckContext& context, const CudaBuild& build);

/// The image's NVIDIA_REQUIRE_CUDA rules the host's driver out.
std::optional<Issue> refused_by_toolkit(const CheckContext& context);

}  // namespace ortvet
