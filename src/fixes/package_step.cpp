#include "fixes/package_step.h"

#include <ranges>

#include "fixes/installers/installer.h"
#include "fixes/solution_text.h"

namespace ortvet {
namespace {

class PackageStepWriter {
 public:
  PackageStepWriter(const EnvironmentView& view, const Solution& solution, const StubChanges& stubs)
      : view_(view), solution_(solution), stubs_(stubs) {}

  Step write() {
    step_.caution = !solution_.cautions.empty();
    step_.automatic = !step_.caution && may_change(view_);
    sentences_ = {describe_changes(solution_)};
    add_removals();
    add_installs();
    for (const MakeStubWheel& stub : stubs_.added) add_stub(stub);
    std::ranges::copy(describe_cautions(solution_), std::back_inserter(sentences_));
    if (view_.python().manager == "poetry" && !view_.environment.project && !solution_.restores)
      sentences_.emplace_back("Record that in pyproject.toml, or `poetry install` will undo it.");
    step_.summary = join(sentences_, " ");
    return step_;
  }

 private:
  void add(const Installer& installer, const Operations& operations) {
    if (operations.empty()) return;
    if (std::ranges::count(prepared_, &installer) == 0) {
      prepared_.push_back(&installer);
      const Preparation preparation = installer.prepare(view_);
      std::ranges::copy(preparation.operations, std::back_inserter(step_.operations));
      std::ranges::copy(preparation.notes, std::back_inserter(sentences_));
      step_.automatic = step_.automatic && !preparation.manual;
    }
    std::ranges::copy(operations, std::back_inserter(step_.operations));
  }

  void add_removals() {
    std::map<const Installer*, std::vector<const Package*>> shares;
    for (const Package* package : solution_.removed) {
      if (solution_.restores || view_.knowledge.distribution(package->name, package->version) != nullptr) {
        shares[&installer_for(view_, package)].push_back(package);
      } else {
        step_.automatic = false;
        sentences_.emplace_back("First uninstall the distribution that ortvet does not know.");
      }
    }
    for (const auto* list : {&solution_.overwritten, &stubs_.removed}) {
      for (const Package* package : *list) shares[&installer_for(view_, package)].push_back(package);
    }
    // pip's packages are installed on top of conda's, so they are removed first and installed last.
    for (const Installer* installer : std::views::reverse(installers())) {
      if (shares.contains(installer)) add(*installer, installer->plan_removal(view_, shares.at(installer)));
    }
  }

  void add_installs() {
    std::map<const Installer*, std::vector<const Change*>> shares;
    for (const Change& change : solution_.changes) {
      const bool is_in_place = change.replaces != nullptr && change.replaces->name == change.name &&
                               (change.slot != kRuntime || solution_.removed.empty());
      const Installer& installer = change.conda_build.empty()
                                       ? installer_for(view_, is_in_place ? change.replaces : nullptr)
                                       : conda_installer();
      if (!change.implied) shares[&installer].push_back(&change);
    }
    for (const Installer* installer : installers()) {
      if (shares.contains(installer))
        add(*installer, installer->plan_install(view_, solution_, shares.at(installer)));
    }
  }

  void add_stub(const MakeStubWheel& stub) {
    const Installer& installer = installer_for(view_, nullptr);
    const Change file{.name = stub.path, .no_deps = true};
    add(installer, {stub});
    add(installer, installer.plan_install(view_, {}, {&file}));
    sentences_.push_back(
        fmt::format("Another package requires {0}, so a stub wheel with no files takes its place, and pip "
                    "does not install {0} again.",
                    stub.name));
  }

  const EnvironmentView& view_;
  const Solution& solution_;
  const StubChanges& stubs_;
  Step step_;
  Strings sentences_;
  std::vector<const Installer*> prepared_;
};

}  // namespace

Step step_for(const EnvironmentView& view, const Solution& solution, const StubChanges& stubs) {
  return PackageStepWriter(view, solution, stubs).write();
}

bool may_change(const EnvironmentView& view) {
  const auto& failure = view.environment.failure;
  return !view.facts.is_target_platform && !view.facts.image && !(failure && failure->kind == "untrusted");
}

}  // namespace ortvet
