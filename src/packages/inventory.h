// The packages that an environment has, and those that it could have, in the terms that the solver works in.
//
// A slot is a place that holds one release: a package's name, or kRuntime for all the distributions of ONNX
// Runtime.
#pragma once

#include <map>

#include "formats/python/marker.h"
#include "formats/python/requirement.h"
#include "packages/gpu_fit.h"

namespace ortvet {

struct Constraint {
  std::string slot;
  Specifier specifier;
  /// The constraint comes from the knowledge tables. The installer does not know it, so a command must state
  /// it.
  bool undeclared = false;
  /// The package that the requirement names. The installer accepts no other runtime distribution instead.
  std::string name;
};

/// A release in a slot.
struct PackageVersion {
  std::string name;
  Version version;
  std::vector<Constraint> constraints;
  /// What a runtime reads, or what an onnx writes.
  std::optional<OnnxVersions> limits;
  /// Set if this is what is installed.
  const Package* package = nullptr;
  /// The major versions that a runtime is built for, or that torch installs. 0 if there are none, or they are
  /// not known.
  int cuda = 0;
  int cudnn = 0;
  /// For an installed package: the undeclared bounds that the environment already breaks. The solver does not
  /// enforce them, because a build that runs may not have these bounds.
  std::vector<Constraint> broken_bounds;
  /// Set for a runtime that has the CUDA provider.
  std::optional<CudaBuild> cuda_build;
  /// Why that build cannot run on the GPUs in use.
  std::optional<GpuMisfit> gpu_misfit;
  /// For an installed package: what its extras in use require. Installers forget extras, so only the solver
  /// keeps to these.
  std::vector<Constraint> extra_constraints;

  std::string str() const { return name + " " + version.str(); }
  /// The package did not come from the package index.
  bool is_local_build() const { return package != nullptr && (package->direct || !version.local.empty()); }
};

/// Whether a runtime cannot read what an onnx writes. Either may be null.
bool onnx_incompatible(const PackageVersion* runtime, const PackageVersion* onnx);
/// Whether a runtime and a torch need different major versions of NVIDIA's libraries. Either may be null.
bool cuda_incompatible(const PackageVersion* runtime, const PackageVersion* torch);

class Inventory {
 public:
  explicit Inventory(const EnvironmentView& view);

  const EnvironmentView& view() const { return view_; }
  const std::map<std::string, PackageVersion>& installed() const { return installed_; }
  const PackageVersion* installed(const std::string& slot) const;
  /// What this CPU rules out.
  const std::vector<Constraint>& machine_constraints() const { return machine_; }

  /// The releases of one package that ortvet may recommend and have a wheel for this interpreter, oldest
  /// first.
  const std::vector<PackageVersion>& installable_versions(const std::string& name,
                                                          const std::string& slot) const;

  PackageVersion version_of_release(const std::string& name, const Release& release) const;

  std::string slot_of(const std::string& name) const;
  /// Whether the requirement's marker is true for this interpreter, with one of these extras or none.
  bool applies(const Requirement& requirement, const Strings& extras = {}) const;
  /// Whether knowledge lists this slot's releases.
  bool is_listed(const std::string& slot) const;
  const std::optional<WheelTag>& wheel_tag() const { return tag_; }

 private:
  PackageVersion make_version(const std::string& slot, const std::string& name, const std::string& version,
                              const Strings& requirements) const;
  void add_installed(const std::string& slot, const Package& package);
  void set_cuda_build(const std::optional<CudaBuild>& build, PackageVersion& runtime) const;

  const EnvironmentView& view_;
  std::optional<WheelTag> tag_;
  NvidiaDriver gpus_;
  MarkerValues markers_;
  std::map<std::string, PackageVersion> installed_;
  std::vector<Constraint> machine_;
  mutable std::map<std::string, std::vector<PackageVersion>> installable_;
};

}  // namespace ortvet
