#include "fixes/lock_advice.h"

#include <array>

#include "checks/packages/pinned_set.h"
#include "formats/project/lock.h"
#include "packages/minimal_change_solver.h"

namespace ortvet {
namespace {

struct ManagerWords {
  ProjectManager::Known manager;
  const char* add;
  const char* remove;
  /// How to keep a dependency's onnxruntime out. Null if only a stub wheel does that.
  const char* exclude;
};

constexpr auto kManagerWords = std::to_array<ManagerWords>({
    {ProjectManager::uv, "uv add", "uv remove",
     "add `exclude-dependencies = [\"onnxruntime\"]` to [tool.uv] in pyproject.toml, and run `uv lock`"},
    {ProjectManager::poetry, "poetry add", "poetry remove", nullptr},
    {ProjectManager::pdm, "pdm add", "pdm remove",
     "add `excludes = [\"onnxruntime\"]` to [tool.pdm.resolution] in pyproject.toml, and run `pdm lock`"},
    {ProjectManager::pixi, "pixi add --pypi", "pixi remove --pypi", nullptr},
    {ProjectManager::pipenv, "pipenv install", "pipenv uninstall", nullptr},
});

class LockAdviser {
 public:
  LockAdviser(const CheckContext& context, const Lock& lock) : context_(context), lock_(lock) {
    for (const ManagerWords& words : kManagerWords) {
      if (lock.manager == words.manager) words_ = &words;
    }
  }

  /// Empty if no releases meet the needs.
  std::string advice_for(const Needs& needs) const {
    const Strings runtimes = locked_runtimes();
    if (is_in(kRuntime, needs.reinstalled) && needs.runtime_from)
      return removal_of_others(needs.runtime_from->front(), runtimes);
    Strings requirements;
    for (const std::string& text : needs.packages) {
      const bool is_runtime = text_after(text, "", "[<>=!~") == kRuntime;
      requirements.push_back(is_runtime && !runtimes.empty() ? replace_all(text, kRuntime, runtimes.front())
                                                             : text);
    }
    const bool chooses_runtime =
        needs.runtime_from || needs.onnx_fits || needs.gpu_fits ||
        std::ranges::any_of(requirements, [](const auto& one) { return one.starts_with(kRuntime); });
    if (chooses_runtime) return solved_advice(needs, runtimes);
    return std::ranges::all_of(requirements, [&](const auto& one) { return has_wheel(one); })
               ? addition(requirements)
               : "";
  }

 private:
  const std::vector<PinnedPackage>& pinned() const { return context_.prediction().pinned.value(); }

  /// The special builds come first.
  Strings locked_runtimes() const {
    Strings names;
    for (const PinnedPackage& package : pinned()) {
      if (context_.knowledge.distribution(package.name, package.version) != nullptr)
        names.push_back(package.name);
    }
    std::ranges::stable_partition(names, [](const std::string& name) { return name != "onnxruntime"; });
    return names;
  }

  bool has_wheel(const std::string& text) const {
    const Requirement requirement = Requirement::parse(text).value_or(Requirement{});
    const Inventory& inventory = context_.inventory();
    return std::ranges::any_of(
        inventory.installable_versions(requirement.name, inventory.slot_of(requirement.name)),
        [&](const PackageVersion& one) { return requirement.specifier.allows(one.version); });
  }

  /// Asks the solver, as if the lock's packages were installed.
  std::string solved_advice(const Needs& needs, const Strings& runtimes) const {
    Environment synced;
    synced.id = context_.environment.id;
    synced.python = context_.environment.python;
    for (const PinnedPackage& package : pinned()) {
      const Release* release = release_of(context_.knowledge, package);
      if (release == nullptr || (is_in(package.name, runtimes) && package.name != runtimes.front())) continue;
      synced.packages.push_back({.name = package.name,
                                 .version = package.version,
                                 .requirements = release->requirements,
                                 .owns_runtime = is_in(package.name, runtimes)});
    }
    const EnvironmentView view{context_.facts,    synced,        context_.goal, context_.knowledge,
                               context_.readings, context_.today};
    const Inventory inventory(view);
    const auto solution = solve(inventory, needs);
    if (!solution) return {};
    Strings requirements;
    std::string removal;
    for (const Change& change : solution->changes) {
      if (change.implied || change.is_file_pattern) continue;
      requirements.push_back(change.name + change.extras +
                             (change.version ? "==" + change.version->str() : change.specifier));
      if (change.slot == kRuntime) removal = removal_of_others(change.name, runtimes);
    }
    return std::string(trim(addition(requirements) + " " + removal));
  }

  std::string addition(const Strings& requirements) const {
    if (requirements.empty()) return {};
    if (words_ == nullptr)
      return fmt::format("Add {} to your requirements{}.", prose_list(requirements), lock_again());
    const auto is_conda = [&](const std::string& text) {
      const PinnedPackage* package = find_by(pinned(), &PinnedPackage::name, text_after(text, "", "[<>=!~"));
      return package != nullptr && package->form == PinnedForm::conda;
    };
    return fmt::format("Run `{} \"{}\"` in the project.",
                       std::ranges::all_of(requirements, is_conda) ? "pixi add" : words_->add,
                       join(requirements, "\" \""));
  }

  std::string lock_again() const { return lock_.resolver ? "" : ", and write " + lock_.file_name + " again"; }

  std::string removal_of_others(const std::string& kept, const Strings& runtimes) const {
    Strings sentences;
    for (const std::string& name : runtimes) {
      if (name == kept) continue;
      const PinnedPackage& package = *find_by(pinned(), &PinnedPackage::name, name);
      // Some locks do not say who needs a package.
      const bool may_be_needed =
          !package.needed_by.empty() || lock_.manager == ProjectManager::pipenv || words_ == nullptr;
      if (name == "onnxruntime" && may_be_needed) {
        sentences.push_back(exclusion(kept));
      } else if (words_ != nullptr && package.needed_by.empty()) {
        const bool is_conda = package.form == PinnedForm::conda;
        sentences.push_back(fmt::format("To keep {}, run `{} {}` in the project.", kept,
                                        is_conda ? "pixi remove" : words_->remove, name));
      } else {
        sentences.push_back(fmt::format("To keep {}, remove {} from your requirements{}.", kept,
                                        package.needed_by.empty() ? name : prose_list(package.needed_by),
                                        lock_again()));
      }
    }
    if (sentences.empty() && lock_.resolver && context_.environment.holds_runtime())
      return fmt::format("Uninstall the ONNX Runtime that is there before you install {}.", kept);
    return join(sentences, " ");
  }

  std::string exclusion(const std::string& kept) const {
    if (words_ != nullptr && words_->exclude != nullptr)
      return fmt::format("To keep {}, {}.", kept, words_->exclude);
    if (words_ != nullptr)
      return fmt::format(
          "To keep {0}, replace onnxruntime with a stub wheel that only requires {0}. `ortvet fix "
          "--apply --edit-project` in the project makes that change.",
          kept);
    return fmt::format(
        "To keep {}, leave onnxruntime out. With uv, list it in a file for `--excludes`. With pip, "
        "install a full list of packages with `--no-deps`.",
        kept);
  }

  const CheckContext& context_;
  const Lock& lock_;
  /// Null for a lock that belongs to no manager.
  const ManagerWords* words_ = nullptr;
};

}  // namespace

void advise_on_lock(const CheckContext& context, const Lock& lock, Issues& issues) {
  const LockAdviser adviser(context, lock);
  for (Issue& issue : issues) {
    if (!issue.needs_working_set) continue;
    for (const Remedy& remedy : std::exchange(issue.remedies, {})) {
      const std::string advice = remedy.needs.empty() ? "" : adviser.advice_for(remedy.needs);
      if (remedy.in_other_python || (advice.empty() && !remedy.needs.empty()) ||
          (advice + remedy.text).empty())
        continue;
      const std::string text(trim(advice + " " + remedy.text));
      if (find_by(issue.remedies, &Remedy::text, text) == nullptr)
        issue.remedies.push_back({.text = text, .manual = true});
    }
    if (issue.remedies.empty())
      issue.last_resort = "Lock other releases of these packages, or use another Python version or platform.";
  }
}

}  // namespace ortvet
