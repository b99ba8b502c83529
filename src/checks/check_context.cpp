#include "checks/check_context.h"

#include "checks/build/review.h"
#include "checks/packages/pinned_set.h"

namespace ortvet {

CheckContext::CheckContext(const EnvironmentView& view) : EnvironmentView(view) {}

const Environment& CheckContext::no_environment() {
  static const Environment kNone;
  return kNone;
}

std::string CheckContext::runtime_name() const {
  if (const auto& application = environment.application) {
    const RuntimeCopy* copy = application->main_copy();
    return std::string(trim((copy != nullptr ? copy->short_name() : ecosystem().runtime_name(facts.system)) +
                            " " + release_in_files()));
  }
  const Package* package = runtime_package();
  const std::string name = package != nullptr ? package->name : ecosystem().runtime_name(facts.system);
  if (const Runtime* runtime = imported()) return name + " " + runtime->version;
  return package != nullptr ? name + " " + package->version
                            : std::string(trim(name + " " + release_in_files()));
}

const Inventory& CheckContext::inventory() const {
  return inventory_ ? *inventory_ : inventory_.emplace(*this);
}

const InstallPrediction& CheckContext::prediction() const {
  if (const Lock* lock = lock_of(goal); prediction_ == nullptr && lock != nullptr && wheel_tag())
    prediction_ = std::make_shared<InstallPrediction>(predict_lock(inventory(), *lock));
  if (prediction_ == nullptr)
    prediction_ = std::make_shared<InstallPrediction>(
        goal.install && wheel_tag() ? predict_install(inventory(), *goal.install) : InstallPrediction{});
  return *prediction_;
}

const Build* CheckContext::build() const {
  if (build_ == nullptr && goal.build) build_ = std::make_shared<Build>(review_build(*this, *goal.build));
  return build_.get();
}

}  // namespace ortvet
