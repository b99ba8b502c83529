#include "checks/build/review.h"

#include "checks/checks.h"

namespace ortvet {

Build review_build(const CheckContext& context, const BuildRequest& request) {
  Build build(context, request);
  check_flag_spelling(build);
  check_missing_flags(build);
  // Which TensorRT is used decides a conflict, and the fix for a conflict may make an SDK unnecessary.
  check_flag_conflicts(build);
  check_checkout(build);
  if (context.facts.is_target_platform ||
      find_by(context.facts.failures, &ProbeFailure::probe, "toolchains") != nullptr) {
    build.report_unknown("The tools, SDKs, memory and disk were not checked",
                         "ortvet has no facts about this machine's build tools",
                         "Run this check on the machine that will build.");
    for (const auto rule : {check_build_python, check_downloads}) rule(build);
  } else {
    for (const auto rule :
         {check_sdks, check_flag_conflicts, check_compiler, check_cuda_toolkit, check_cmake,
          check_build_python, check_protoc, check_downloads, check_memory, check_process_memory, check_disk})
      rule(build);
  }
  if (!build.is_known()) {
    build.report_unknown(
        fmt::format("ortvet does not know everything that {} needs", build.name()),
        fmt::format("ortvet's tables cover the build files of releases {}", build.table().read),
        "Name the checkout with --source, and ortvet reads the build files from there.");
  }
  return build;
}

void check_build(const CheckContext& context, Issues& found) {
  std::ranges::copy(context.build()->found(), std::back_inserter(found));
}

}  // namespace ortvet
