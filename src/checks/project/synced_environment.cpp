#include "checks/project/synced_environment.h"

namespace ortvet {
namespace {

/// A lock shows a stub as an onnxruntime from a file, next to the real distribution.
bool is_locked_stub(const EnvironmentView& view, const PinnedPackage& pinned) {
  return pinned.name == "onnxruntime" && pinned.form == PinnedForm::direct &&
         (pinned.is_pure ||
          std::ranges::any_of(view.environment.project.value().locked, [&](const PinnedPackage& other) {
            return other.name.starts_with("onnxruntime-") && is_in(pinned.name, other.needed_by);
          }));
}

}  // namespace

std::optional<Environment> empty_environment(const Environment& environment) {
  Environment empty{.id = environment.id,
                    .path = environment.path,
                    .chosen = true,
                    .context = environment.context,
                    .failure = Failure{.kind = "not-run"},
                    .python = environment.python};
  if (const auto& expected = environment.project.value().expected_python; expected && !empty.python) {
    const WheelTag tag = WheelTag::parse(expected->wheel_tag).value_or(WheelTag{});
    empty.python = {.implementation = "cpython",
                    .version = expected->version,
                    .abi = tag.abi,
                    .architecture = tag.architecture(),
                    .wheel_tag = expected->wheel_tag};
  }
  return empty.python ? std::optional(std::move(empty)) : std::nullopt;
}

Environment synced_environment(const EnvironmentView& view, UnlockedPackages unlocked) {
  Environment synced = empty_environment(view.environment).value_or(Environment{});
  for (const PinnedPackage& pinned : view.environment.project.value().locked) {
    if (pinned.version.empty() || is_locked_stub(view, pinned)) continue;
    synced.packages.push_back(
        {.name = pinned.name,
         .version = pinned.version,
         .installer = pinned.form == PinnedForm::conda ? "conda" : "pip",
         .direct = pinned.form == PinnedForm::direct,
         .owns_runtime = view.knowledge.distribution(pinned.name, pinned.version) != nullptr});
  }
  if (unlocked == UnlockedPackages::removed) return synced;
  const bool locks_runtime = synced.holds_runtime();
  for (const Package& package : view.environment.packages) {
    if (synced.package(package.name) == nullptr && !(locks_runtime && package.owns_runtime))
      synced.packages.push_back(package);
  }
  return synced;
}

}  // namespace ortvet
