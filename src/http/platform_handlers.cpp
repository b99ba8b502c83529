// A dependency file on machines that the user does not have.
#include "app/goal.h"
#include "diagnose/diagnose.h"
#include "diagnose/target_platform.h"
#include "http/goal_params.h"
#include "http/handlers.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxPlatformVerdicts = 64;

Strings listed_values(const Request& request, const std::string& name, const Strings& by_default) {
  const Strings given = split(join(request.values(name), ","), ", ");
  return given.empty() ? by_default : given;
}

}  // namespace

Result<Response> post_platforms(const Request& request, Service& service) {
  if (!request.value("file")) return fail("give the name of the file in 'file', such as uv.lock");
  const Strings platforms = listed_values(request, "platform",
                                          {"linux/amd64", "linux/arm64", "musllinux_1_2_x86_64",
                                           "windows/amd64", "windows/arm64", "darwin/arm64"});
  const Strings pythons = listed_values(request, "python-version", {"3.10", "3.11", "3.12", "3.13", "3.14"});
  if (platforms.size() * pythons.size() > kMaxPlatformVerdicts)
    return fail("that is more than {} pairs of a platform and a Python", kMaxPlatformVerdicts);
  const auto asked = read_goal_params(request, service);
  ORTVET_TRY(asked);
  Listing<PlatformVerdict> verdicts;
  for (const std::string& platform : platforms) {
    for (const std::string& python : pythons) {
      const auto snapshot = target_platform_snapshot(platform, python, timestamp_now());
      ORTVET_TRY(snapshot);
      auto goal = goal_for(asked->words, asked->parts, service.knowledge, snapshot->facts);
      ORTVET_TRY(goal);
      goal->with_plan = false;
      const Report report = diagnose(*snapshot, *goal, service.knowledge);
      verdicts.items.push_back({platform, python, report.status, report.summary});
    }
  }
  return json_answer(verdicts);
}

}  // namespace ortvet
