// An environment's packages as the goal's install would leave them, or as they are if there is no install.
#pragma once

#include "checks/packages/install_prediction.h"

namespace ortvet {

class PackageSet {
 public:
  explicit PackageSet(const CheckContext& context) : context_(context), prediction_(context.prediction()) {}

  /// Null if the slot is empty.
  const PackageVersion* at(const std::string& slot) const;
  /// The planned slots come first.
  Strings slots() const;

  /// The install would put a release in this slot.
  bool is_planned(const std::string& slot) const { return prediction_.planned(slot) != nullptr; }
  /// Only the tables can judge the package: it is planned, or it is a release from the index in an
  /// environment that was not run. A package that was run is judged by the result.
  bool is_untested(const std::string& slot) const;
  /// The slot keeps an installed wheel from the package index. The tables describe no other build.
  bool is_from_index(const std::string& slot) const;
  /// The install names another ONNX Runtime, or uninstalls this one.
  bool replaces_runtime() const;
  /// According to the tables, the runtime or a plugin has this provider. The runtime's slot must not be
  /// empty.
  bool ships(const Provider& provider) const;

  /// "pip would install numpy 2.2.6", or "this environment has numpy 2.2.6".
  std::string describe(const std::string& slot) const;
  Subject subject(const std::string& slot) const { return Subject::package(at(slot)->name); }

  /// An issue about these slots. If the install causes the issue, the fix is a changed request. Otherwise the
  /// fix is one of `remedies`.
  Issue issue(Finding finding, const Strings& slots, std::vector<Remedy> remedies) const;

 private:
  const CheckContext& context_;
  const InstallPrediction& prediction_;
};

}  // namespace ortvet
