#include "app/upgrade.h"

#include "checks/role.h"
#include "packages/environment_view.h"

namespace ortvet {

Result<InstallRequest> upgrade_request(const std::string& release) {
  const auto dots = std::ranges::count(release, '.');
  const bool is_latest = lower(release) == "latest";
  if (!is_latest &&
      (!Version::parse(release) || dots < 1 || release.find_first_not_of("0123456789.") != std::string::npos))
    return fail("'upgrade' must be a release such as 1.24.1, a series such as 1.24, or latest");
  const std::string bound = is_latest ? "" : "==" + release + (dots == 1 ? ".*" : "");
  return InstallRequest{{{.lines = {{.text = "onnxruntime" + bound}}, .upgrade = true}}};
}

void keep_own_distribution(const Facts& facts, const Knowledge& knowledge, Goal& goal) {
  std::string own;
  Strings ids;
  const Readings none;
  for (const Environment& environment : facts.environments) {
    const Package* package = EnvironmentView{facts, environment, goal, knowledge, none}.runtime_package();
    if (package == nullptr || !affects_status(role_of(environment, goal)) ||
        !(own.empty() || own == package->name))
      continue;
    own = package->name;
    ids.push_back(environment.id);
  }
  if (own.empty()) return;
  goal.environments = ids;
  std::string& text = goal.install.value().commands.front().lines.front().text;
  text = own + (contains(text, "==") ? "==" + text_after(text, "==", "") : "");
}

}  // namespace ortvet
