// Turns exact packages into the prediction that the checks of an install share.
#include "checks/packages/pinned_set.h"
#include "checks/packages/unjudged.h"
#include "formats/project/lock.h"

namespace ortvet {
namespace {

const Release* release_in(const WheelsTable& table, const PinnedPackage& package) {
  const Version version = version_or_zero(package.version);
  const auto& releases = table.of(package.name);
  const auto found =
      std::ranges::find(releases, version, [](const Release& one) { return version_or_zero(one.version); });
  return found == releases.end() ? nullptr : &*found;
}

/// A lock may not list a package's wheels: pipenv's never does, and uv leaves out those for other Pythons.
void complete_from_tables(const Inventory& inventory, PinnedPackage& package) {
  if (package.form != PinnedForm::source_only && package.form != PinnedForm::unlisted) return;
  const Release* release = release_in(inventory.view().knowledge.wheels_of(package.name), package);
  if (release == nullptr || package.other_index) return;
  if (package.form == PinnedForm::source_only && !release->wheels.empty()) package.form = PinnedForm::source;
  if (package.form != PinnedForm::unlisted) return;
  const std::string& python = inventory.view().python().version;
  package.form = release->has_wheel(inventory.wheel_tag().value_or(WheelTag{}), python) ? PinnedForm::wheel
                 : release->sdist && release->accepts_python(python)
                     ? (release->wheels.empty() ? PinnedForm::source_only : PinnedForm::source)
                     : PinnedForm::none;
}

InstallVerdict verdict_on_pinned(const PinnedPackage& package, bool is_known) {
  InstallVerdict verdict{.requirement =
                             package.name + (package.version.empty() ? "" : "==" + package.version)};
  if (!package.needed_by.empty()) verdict.needed_by = package.needed_by.front();
  if (package.form == PinnedForm::wheel) {
    verdict.state = InstallState::wheel;
    verdict.is_routine = !is_known;
  } else if (package.form == PinnedForm::none) {
    verdict.state = InstallState::none;
  } else if (package.form == PinnedForm::source || package.form == PinnedForm::source_only) {
    verdict.state = InstallState::source;
  } else {
    verdict.reason = package.form == PinnedForm::unlisted ? "the lock does not list its files"
                     : package.form == PinnedForm::conda  ? "it comes from a conda channel"
                                                          : "it does not come from a package index";
  }
  if (verdict.state == InstallState::wheel || verdict.state == InstallState::source)
    verdict.version = package.version;
  return verdict;
}

/// A stub is named onnxruntime, has no code, and requires another distribution.
bool is_pinned_stub(const PinnedPackage& package, const std::vector<PinnedPackage>& all) {
  if (package.name != "onnxruntime") return false;
  const auto stands_behind = [&](const PinnedPackage& other) {
    return other.name.starts_with("onnxruntime-") && is_in(package.name, other.needed_by);
  };
  return package.is_pure || (package.form == PinnedForm::direct && std::ranges::any_of(all, stands_behind));
}

/// The installer has already met the bounds that the packages declare, or the project overrides them.
PackageVersion version_of_pinned(const Inventory& inventory, const PinnedPackage& package) {
  const Release* listed = release_of(inventory.view().knowledge, package);
  const Release unlisted{.version = package.version};
  PackageVersion version = inventory.version_of_release(package.name, listed != nullptr ? *listed : unlisted);
  const bool is_conda = package.form == PinnedForm::conda;
  std::erase_if(version.constraints, [&](const Constraint& one) { return is_conda || !one.undeclared; });
  // Another index may have a build for another CUDA under the same version.
  if (is_conda || package.other_index || package.form == PinnedForm::direct) {
    version.cuda = version.cudnn = 0;
    version.cuda_build.reset();
    version.gpu_misfit.reset();
  }
  return version;
}

InstallPrediction predict_pinned(const Inventory& inventory, std::vector<PinnedPackage> pinned,
                                 bool replaces_all) {
  const EnvironmentView& view = inventory.view();
  InstallPrediction prediction;
  prediction.replaces_all = replaces_all;
  std::vector<PinnedPackage>& arriving = prediction.pinned.emplace();
  for (PinnedPackage& package : pinned) {
    const bool is_runtime = view.knowledge.distribution(package.name, package.version) != nullptr;
    const bool is_known = is_runtime || view.knowledge.has_wheels_of(package.name);
    // Most of a conda environment is C libraries, which conda has chosen for the platform.
    if (package.form == PinnedForm::conda && !is_known) continue;
    complete_from_tables(inventory, package);
    InstallVerdict& verdict = prediction.verdicts.emplace_back(verdict_on_pinned(package, is_known));
    if (const Package* own = replaces_all ? nullptr : view.environment.package(package.name);
        own != nullptr && version_or_zero(own->version) == version_or_zero(package.version)) {
      verdict.state = InstallState::installed;
      continue;
    }
    if (is_runtime && is_pinned_stub(package, pinned)) {
      verdict = {verdict.requirement, InstallState::wheel, package.version, "a stub without code"};
      continue;
    }
    arriving.push_back(package);
    // The tables say nothing about the providers of conda's builds.
    if (!is_known || package.version.empty() || (is_runtime && package.form == PinnedForm::conda)) continue;
    prediction.installs.push_back({.package_version = version_of_pinned(inventory, package),
                                   .slot = is_runtime ? kRuntime : package.name,
                                   .needed_by = verdict.needed_by.value_or("")});
  }
  // Of two runtimes, the user wants the special build.
  std::ranges::stable_partition(prediction.installs, [](const PlannedInstall& one) {
    return one.package_version.name != "onnxruntime";
  });
  return prediction;
}

}  // namespace

const Release* release_of(const Knowledge& knowledge, const PinnedPackage& package) {
  if (!knowledge.has_wheels_of(package.name)) return nullptr;
  return release_in(knowledge.wheels(), package);
}

const Lock* lock_of(const Goal& goal) {
  return goal.install && !goal.install->commands.empty() ? goal.install->commands.front().lock.get()
                                                         : nullptr;
}

InstallPrediction predict_lock(const Inventory& inventory, const Lock& lock) {
  auto pinned =
      pinned_packages(lock, inventory.wheel_tag().value_or(WheelTag{}), inventory.view().python().version);
  const std::string refusal = pinned ? "" : pinned.error().message;
  InstallPrediction prediction = predict_pinned(inventory, std::move(pinned).value_or({}), !lock.resolver);
  prediction.lock_refusal = refusal;
  prediction.installed_by =
      lock.resolver ? lock.resolver->installer + " would install" : lock.file_name + " has";
  if (lock.resolver) {
    for (const RequirementLine& line : lock.resolver->left_out)
      prediction.verdicts.push_back(verdict_on_unjudged(line));
  }
  return prediction;
}

}  // namespace ortvet
