#include "http/goal_params.h"

#include <mutex>

#include "http/sent_file.h"

namespace ortvet {
namespace {

constexpr std::int64_t kDefaultPage = 50;
constexpr std::int64_t kMaxPage = 1000;

}  // namespace

Result<GoalParams> read_goal_params(const Request& request, Service& service) {
  const auto build = request.value("build");
  if (build && trim(*build).empty()) return fail("'build' is empty; give the flags of the build");
  Result<GoalOptions> words = GoalOptions{.require = request.values("require"),
                                          .ignore = request.values("ignore"),
                                          .strict = request.flag("strict"),
                                          .install = request.values("install"),
                                          .extras = request.values("extra"),
                                          .groups = request.values("group"),
                                          .build = build.value_or(""),
                                          .ort_version = request.value("ort-version").value_or(""),
                                          .environment = request.value("environment"),
                                          .upgrade = request.value("upgrade")};
  if (const auto profile = request.value("profile"))
    words = with_profile(*words, *profile, service.settings.profile);
  ORTVET_TRY(words);
  // Only a build that the settings give may be read with this machine's files and variables.
  const bool configured = !build && !words->build.empty() && service.monitor != nullptr;
  const auto sent = receive_sent_file(request);
  ORTVET_TRY(sent);
  const SentFile* file = *sent ? &sent->value() : nullptr;
  // A parsed file can take forty times its size, so one is parsed at a time.
  static std::mutex parsing;
  std::unique_lock lock(parsing, std::defer_lock);
  if (file != nullptr) lock.lock();
  auto parts =
      read_goal_parts(*words, service.knowledge, configured ? &service.host : nullptr,
                      request.values("install").empty() ? TypedFiles::read : TypedFiles::refused, file);
  ORTVET_TRY(parts);
  if (request.route->body.largest == kMaxBodySize && file == nullptr && !request.flag("image")) {
    auto model = service.uploads.receive(request, service.knowledge);
    ORTVET_TRY(model);
    parts->models = {*std::move(model)};
  }
  return GoalParams{*std::move(words), *std::move(parts)};
}

Result<std::int64_t> page_size(const Request& request) {
  const std::int64_t size = parse_int(request.value("limit").value_or("")).value_or(kDefaultPage);
  if (size < 1 || size > kMaxPage) return fail("'limit' must be from 1 to {}", kMaxPage);
  return size;
}

}  // namespace ortvet
