#include "fixes/undo.h"

#include "fixes/commands.h"
#include "fixes/package_step.h"
#include "fixes/stub_wheel.h"

namespace ortvet {

Strings undo_commands_for(const Snapshot& now, const Environment& before, const Knowledge& knowledge) {
  const Environment* after = find_by(now.facts.environments, &Environment::id, before.id);
  if (after == nullptr) return {};
  const Goal goal;
  const EnvironmentView context{now.facts, *after, goal, knowledge, now.readings};
  Solution solution{.restores = true};
  StubChanges stubs;
  // A stub has the name, and often the version, of the package whose place it took.
  const auto is_same = [](const Package& one, const Package* other) {
    return other != nullptr && one.version == other->version &&
           one.is_runtime_stub() == other->is_runtime_stub() &&
           (!one.is_runtime_stub() || one.requirements == other->requirements);
  };
  for (const Package& package : after->packages) {
    // The commands need the pip that the fix may have added.
    const Package* earlier = before.package(package.name);
    const bool has_stub = package.is_runtime_stub() || (earlier != nullptr && earlier->is_runtime_stub());
    if ((earlier == nullptr && package.name != "pip") || (has_stub && !is_same(package, earlier)))
      solution.removed.push_back(&package);
  }
  for (const Package& package : before.packages) {
    const Package* current = after->package(package.name);
    if (before.package(package.name) != &package || is_same(package, current)) continue;
    if (package.is_runtime_stub()) {
      const Requirement real = Requirement::parse(package.requirements.front()).value_or(Requirement{});
      stubs.added.push_back(
          stub_wheel(context, ".", package.name, {real.name, version_or_zero(package.version)}));
      continue;
    }
    // The project's own package, or another that was installed from a file, is not on the index.
    if (package.direct && current != nullptr && current->direct) continue;
    // The package is restored by its original installer, into the directory where it is now.
    const bool is_on_pythonpath = current != nullptr && is_in(current->location, context.user_directories());
    const bool is_condas = package.installer == "conda" && context.python().manager == "conda";
    solution.changes.push_back({package.name, package.name, version_or_zero(package.version),
                                is_condas          ? &package
                                : is_on_pythonpath ? current
                                                   : nullptr});
  }
  return shell_commands(step_for(context, solution, stubs).operations, context.shell());
}

}  // namespace ortvet
