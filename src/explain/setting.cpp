#include "explain/setting.h"

#include "diagnose/target_platform.h"
#include "explain/forms.h"

namespace ortvet {

LogValues setting_values(LogValues clues, const Knowledge& knowledge) {
  // A wheel tag comes from an installer or from the user, so it counts more than any other clue.
  if (const WheelTag tag{.platform = value_in(clues, "platform")}; !tag.platform.empty()) {
    clues["os"] = tag.os();
    clues["processor"] = tag.architecture();
    clues.erase("libc");
    if (tag.os() == "linux") clues["libc"] = tag.platform.starts_with("musl") ? "musl" : "glibc";
  }
  if (clues.contains("minor")) clues["python"] = "3." + clues["minor"];
  apply_forms(knowledge.log_forms().setting, "", clues);
  return clues;
}

LogSetting setting_of(const LogValues& values) {
  const auto value = [&](const char* name) {
    return values.contains(name) ? std::optional(values.at(name)) : std::nullopt;
  };
  return {.os = value("os"),
          .architecture = value("architecture"),
          .libc = value("libc"),
          .language = value("language"),
          .packaging = value("packaging"),
          .in_container = values.contains("container"),
          .python_version = value("python"),
          .runtime_version = value("runtime"),
          .site_packages = value("site"),
          .interpreter = value("interpreter")};
}

Snapshot machine_of(const LogValues& values, const std::string& now) {
  const std::string os = value_in(values, "os");
  Snapshot snapshot =
      target_platform_snapshot(value_in(values, "platform"), value_in(values, "python"), now)
          .value_or({.probed_at = now,
                     .facts = {.system = {.os = is_in(os, {"windows", "darwin"}) ? os : "linux"},
                               .environments = {{.chosen = true, .packages = {{"pip"}}}},
                               .is_target_platform = true}});
  snapshot.facts.environments.front().path = "python";
  return snapshot;
}

}  // namespace ortvet
