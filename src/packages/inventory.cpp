#include "packages/inventory.h"

#include "packages/extras_in_use.h"

namespace ortvet {
namespace {

/// Reads torch's CUDA version from its pin on NVIDIA's cuDNN, or else from a version such as 2.4.1+cu121.
void note_torchs_cuda(const Inventory& inventory, const Package& torch, PackageVersion& package_version) {
  if (const std::string local = text_after(torch.version, "+cu", "."); local.size() > 2)
    package_version.cuda = static_cast<int>(parse_int(local.substr(0, 2)).value_or(0));
  for (const std::string& text : torch.requirements) {
    const auto requirement = Requirement::parse(text);
    if (!requirement || !requirement->name.starts_with("nvidia-cudnn-cu") || !inventory.applies(*requirement))
      continue;
    package_version.cuda =
        static_cast<int>(parse_int(text_after(requirement->name, "cudnn-cu", "")).value_or(0));
    package_version.cudnn = static_cast<int>(requirement->specifier.pin().value_or(Version{}).part(0));
  }
}

std::optional<OnnxVersions> limits(std::optional<int> ir, std::optional<int> opset) {
  return ir && opset ? std::optional(OnnxVersions{*ir, *opset}) : std::nullopt;
}

}  // namespace

bool onnx_incompatible(const PackageVersion* runtime, const PackageVersion* onnx) {
  return runtime != nullptr && onnx != nullptr && runtime->limits && onnx->limits &&
         !onnx->limits->within(*runtime->limits);
}

bool cuda_incompatible(const PackageVersion* runtime, const PackageVersion* torch) {
  return runtime != nullptr && torch != nullptr && runtime->cuda != 0 && torch->cuda != 0 &&
         (runtime->cuda != torch->cuda ||
          (torch->cudnn != 0 && runtime->cudnn != 0 && runtime->cudnn != torch->cudnn));
}

Inventory::Inventory(const EnvironmentView& view)
    : view_(view), tag_(view.wheel_tag()), gpus_(gpus_in_use(view)) {
  const Environment& environment = view.environment;
  if (tag_ && environment.python) markers_ = marker_values(*tag_, environment.python->version);
  if (const Package* runtime = view.runtime_package()) add_installed(kRuntime, *runtime);
  for (const Package& package : environment.packages) {
    // A stub follows the runtime, so its pin is no reason to keep a release.
    if (!package.owns_runtime && package.name != kRuntime && !package.is_runtime_stub())
      add_installed(package.name, package);
  }
  for (const auto& [name, requirements] : requirements_of_extras(*this)) {
    if (!installed_.contains(name) || is_listed(name)) continue;
    for (const Requirement& requirement : requirements)
      installed_.at(name).extra_constraints.push_back(
          {slot_of(requirement.name), requirement.specifier, false, requirement.name});
  }
  if (const Runtime* runtime = view.imported()) {
    // A source build on PYTHONPATH has no metadata.
    PackageVersion& package_version =
        installed_.try_emplace(kRuntime, PackageVersion{"onnxruntime", version_or_zero(runtime->version)})
            .first->second;
    if (const auto measured = limits(runtime->max_ir_version, runtime->max_opset))
      package_version.limits = measured;
  }
  if (const auto& onnx = environment.onnx; onnx && installed_.contains("onnx")) {
    if (const auto measured = limits(onnx->ir_version, onnx->opset)) installed_.at("onnx").limits = measured;
  }
  const auto& features = view.facts.cpu.features;
  const auto is_lacking = [&](const std::string& name) {
    return features.contains(name) && !features.at(name);
  };
  for (const Baseline& baseline : view.knowledge.releases.baseline) {
    if (std::ranges::any_of(baseline.features, is_lacking)) {
      machine_.push_back({baseline.package, Specifier::parse(baseline.without).value_or(Specifier()), true});
    }
  }
}

void Inventory::add_installed(const std::string& slot, const Package& package) {
  PackageVersion package_version = make_version(slot, package.name, package.version, package.requirements);
  package_version.package = &package;
  if (slot == "torch") note_torchs_cuda(*this, package, package_version);
  if (slot == kRuntime) set_cuda_build(installed_cuda_build(view_), package_version);
  // conda's build has conda's libraries, whichever torch brings.
  if (slot == kRuntime && package.installer == "conda") package_version.cuda = 0;
  // Knowledge describes the index's wheels. A bound that the installed build already breaks is not enforced.
  const auto is_broken = [&](const Constraint& constraint) {
    const Package* target = view_.environment.package(constraint.slot);
    return constraint.undeclared && target != nullptr &&
           !constraint.specifier.allows(version_or_zero(target->version));
  };
  std::ranges::copy_if(package_version.constraints, std::back_inserter(package_version.broken_bounds),
                       is_broken);
  std::erase_if(package_version.constraints, is_broken);
  installed_.emplace(slot, std::move(package_version));
}

PackageVersion Inventory::make_version(const std::string& slot, const std::string& name,
                                       const std::string& version, const Strings& requirements) const {
  const Knowledge& knowledge = view_.knowledge;
  PackageVersion package_version{name, version_or_zero(version)};
  const auto add = [&](const std::string& text, bool undeclared) {
    auto requirement = Requirement::parse(text);
    if (!requirement) return;
    std::string target = slot_of(requirement->name);
    if (is_listed(target) && applies(*requirement)) {
      package_version.constraints.push_back(
          {std::move(target), std::move(requirement->specifier), undeclared, std::move(requirement->name)});
    }
  };
  for (const std::string& requirement : requirements) add(requirement, false);
  for (const Bound& bound : knowledge.releases.bound) {
    if ((bound.package == slot || bound.package == name) && satisfies(version, bound.versions))
      add(bound.requirement, true);
  }
  if (const Plugin* plugin = slot == kRuntime ? nullptr : knowledge.plugin(name))
    add("onnxruntime" + plugin->runtime, true);
  if (slot == kRuntime) package_version.limits = knowledge.runtime_reads(package_version.version);
  if (slot == "onnx") package_version.limits = knowledge.onnx_writes(package_version.version);
  return package_version;
}

void Inventory::set_cuda_build(const std::optional<CudaBuild>& build, PackageVersion& runtime) const {
  if (!build) return;
  const AcceleratorsTable& table = view_.knowledge.accelerators;
  runtime.cuda_build = build;
  runtime.gpu_misfit = gpu_misfit(*build, gpus_, table);
  runtime.cuda = build->cuda;
  // A release that is built for another CUDA than usual may use another cuDNN too.
  const CudaRelease* release = table.cuda_release(build->cuda);
  if (release != nullptr && satisfies(runtime.version.str(), release->built)) runtime.cudnn = release->cudnn;
}

PackageVersion Inventory::version_of_release(const std::string& name, const Release& release) const {
  const bool is_runtime = view_.knowledge.distribution(name, release.version) != nullptr;
  PackageVersion package_version =
      make_version(is_runtime ? kRuntime : name, name, release.version, release.requirements);
  if (name == kCudaDistribution) {
    auto build = index_cuda_build(view_, release.version);
    // The tables may be older than the installed wheel, whose files tell more.
    const Package* own = view_.runtime_package();
    if (build && build->architectures.empty() && own != nullptr && own->name == name &&
        own->version == release.version && own->cuda_build)
      build = own->cuda_build;
    set_cuda_build(build, package_version);
  }
  if (release.cuda != 0 && tag_ && tag_->os() == "linux" && tag_->architecture() == "x86_64") {
    package_version.cuda = release.cuda;
    package_version.cudnn = release.cudnn;
  }
  return package_version;
}

bool Inventory::applies(const Requirement& requirement, const Strings& extras) const {
  if (evaluate_marker(requirement.marker, markers_).value_or(true)) return true;
  return std::ranges::any_of(extras, [&](const std::string& extra) {
    MarkerValues values = markers_;
    values["extra"] = extra;
    return evaluate_marker(requirement.marker, values).value_or(true);
  });
}

const PackageVersion* Inventory::installed(const std::string& slot) const {
  const auto found = installed_.find(slot);
  return found == installed_.end() ? nullptr : &found->second;
}

const std::vector<PackageVersion>& Inventory::installable_versions(const std::string& name,
                                                                   const std::string& slot) const {
  const auto [entry, is_new] = installable_.try_emplace(slot + " " + name);
  std::vector<PackageVersion>& versions = entry->second;
  const auto& python = view_.environment.python;
  if (!is_new || !tag_ || !python) return versions;

  const auto releases = view_.knowledge.wheels().published(name, *tag_, python->version);
  for (const Published& one : *releases) {
    const Release& release = *one.release;
    if (one.has_wheel && !release.old && !release.yanked && !one.version.is_prerelease() &&
        (view_.knowledge.distribution(name, release.version) != nullptr) == (slot == kRuntime))
      versions.push_back(version_of_release(name, release));
  }
  // A release that came from the index can be installed again, even if it is old, yanked, or newer than the
  // tables.
  const auto is_unoffered = [&](const Version& version) {
    const Published* listed = find_by(*releases, &Published::version, version);
    return listed == nullptr ||
           (listed->has_wheel && find_by(versions, &PackageVersion::version, version) == nullptr);
  };
  const PackageVersion* own = installed(slot);
  if (own != nullptr && own->package != nullptr && own->name == name && own->version.local.empty() &&
      is_unoffered(own->version) && (slot != kRuntime || !view_.has_vendor_runtime())) {
    versions.insert(std::ranges::upper_bound(versions, own->version, {}, &PackageVersion::version), *own);
  }
  return versions;
}

std::string Inventory::slot_of(const std::string& name) const {
  const Distribution* distribution =
      find_by(view_.knowledge.releases.distribution, &Distribution::name, name);
  return distribution != nullptr && distribution->versions.empty() ? kRuntime : name;
}

bool Inventory::is_listed(const std::string& slot) const {
  return slot == kRuntime || view_.knowledge.has_wheels_of(slot);
}

}  // namespace ortvet
