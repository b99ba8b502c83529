#include "packages/python_cap.h"

namespace ortvet {

bool is_ruled_out_by_cap(const Inventory& inventory, const Release& release) {
  const std::string& python = inventory.view().python().version;
  if (!contains(release.python, "<") || release.accepts_python(python)) return false;
  Strings clauses = split(release.python, ",");
  std::erase_if(clauses, [](const std::string& clause) { return clause.starts_with('<'); });
  const Release uncapped{.python = join(clauses, ","), .wheels = release.wheels};
  return uncapped.has_wheel(inventory.wheel_tag().value_or(WheelTag{}), python);
}

bool ignores_caps(const EnvironmentView& view) {
  return view.python().manager == "uv" && view.environment.package("pip") == nullptr;
}

}  // namespace ortvet
