#include "fixes/other_python.h"

#include "fixes/installers/wheel_installer.h"
#include "fixes/package_step.h"

namespace ortvet {
namespace {

constexpr std::int64_t kOldestMinor = 8;
constexpr std::int64_t kMaxMinorDistance = 8;

struct Place {
  std::string platform;
  /// What is needed besides the Python version. Empty for the current platform.
  std::string what;
  std::string cost = "a new environment";
};

std::vector<Place> places_near(const WheelTag& tag) {
  const std::string family = tag.family_and_level().first;
  const std::string architecture = tag.architecture();
  const char* moving = "another system or container image";
  std::vector<Place> places{{tag.platform}};
  if (tag.platform == "win_arm64")
    places.push_back(
        {"win_amd64", " for x64", "it runs emulated: slower, and with no AVX before Windows 11 24H2"});
  if (tag.platform == "win32") places.push_back({"win_amd64", " for x64"});
  if (family == "macosx")
    places.push_back({"macosx_14_0_" + architecture, " on macOS 14 or later", "a newer system"});
  if (tag.os() != "linux") return places;
  if (architecture == "i686" || architecture.starts_with("arm")) {
    places.push_back({architecture == "i686" ? "manylinux_2_28_x86_64" : "manylinux_2_28_aarch64",
                      " on a 64-bit system", moving});
  } else {
    for (const char* glibc : {"2.28", "2.31", "2.34", "2.35", "2.39"})
      places.push_back({fmt::format("manylinux_{}_{}", replace_all(glibc, ".", "_"), architecture),
                        fmt::format(" on a system with glibc {} or later", glibc), moving});
  }
  return places;
}

/// The new environment also gets the user's runtime and onnx, as near to their installed versions as
/// possible.
Needs for_a_new_environment(const Inventory& inventory, Needs needs) {
  needs.reinstalled.clear();
  for (const std::string slot : {kRuntime, "onnx"}) {
    const PackageVersion* own = inventory.installed(slot);
    if (own == nullptr) continue;
    needs.packages.push_back(is_in(slot, needs.kept) ? slot + "==" + own->version.without_local().str()
                                                     : slot);
    needs.near.emplace(slot, own->version);
    if (slot == kRuntime && !needs.runtime_from) needs.runtime_from = Strings{own->name};
  }
  needs.kept.clear();
  return needs;
}

/// Uses a Python that the machine has, or else a tool that can download one.
InstallTarget maker_of(const EnvironmentView& context, const WheelTag& tag, const std::string& series) {
  for (const Environment& other : context.facts.environments) {
    if (other.python && other.python->wheel_tag == tag.str() && other.python->ensurepip && !other.failure)
      return {"pip", "", other.path};
  }
  const Interpreter& python = context.python();
  if (context.shell() == Shell::powershell)
    return {"pip", "py", series + (tag.platform == "win_arm64" ? "-arm64" : "")};
  if (python.uv) return {"uv", *python.uv, series};
  if (python.conda) return {"conda", *python.conda, series};
  return {"pip", "", "python" + series};
}

std::optional<Fix> fix_in(const EnvironmentView& context, const Needs& needs, const Place& place,
                          std::int64_t minor) {
  const std::string series = fmt::format("3.{}", minor);
  const WheelTag tag = WheelTag::of_cpython(series, place.platform);
  Environment fresh;
  fresh.path = python_in(context.shell(), kNewVenv);
  fresh.python = Interpreter{.version = series + ".99", .wheel_tag = tag.str()};
  fresh.packages = {{"pip"}};
  const EnvironmentView there{context.facts, fresh, context.goal, context.knowledge, context.readings};
  const Inventory inventory(there);
  const auto solution = solve_strictly(inventory, needs);
  if (!solution || solution->changes.empty()) return std::nullopt;
  const Step step = step_for(there, *solution);
  Fix fix{fmt::format("Use Python {}{}. {}", series, place.what, step.summary), {}, place.cost};
  // A command that runs here cannot change another system.
  if (!place.what.empty() && tag.os() != "windows") return fix;
  fix.operations = step.operations;
  fix.operations.insert(
      fix.operations.begin(),
      CreateEnvironment{.target = maker_of(context, tag, series), .directory = kNewVenv, .with_pip = true});
  return fix;
}

}  // namespace

std::optional<Fix> fix_in_other_python(const Inventory& inventory, Needs needs) {
  const EnvironmentView& context = inventory.view();
  const auto& tag = inventory.wheel_tag();
  const auto& python = context.environment.python;
  if (!tag || !python) return std::nullopt;
  needs = for_a_new_environment(inventory, std::move(needs));
  const std::int64_t own = version_or_zero(python->version).part(1);
  for (const Place& place : places_near(*tag)) {
    for (std::int64_t distance = 0; distance <= kMaxMinorDistance; ++distance) {
      for (const std::int64_t minor : {own + distance, own - distance}) {
        const bool is_this_one =
            WheelTag::of_cpython(fmt::format("3.{}", minor), place.platform).str() == tag->str();
        if (auto fix =
                minor < kOldestMinor || is_this_one ? std::nullopt : fix_in(context, needs, place, minor))
          return fix;
      }
    }
  }
  return std::nullopt;
}

}  // namespace ortvet
