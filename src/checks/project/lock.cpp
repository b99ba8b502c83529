// Whether the next sync breaks a project's environment.
#include "checks/checks.h"
#include "checks/goal_needs.h"
#include "checks/project/synced_environment.h"

namespace ortvet {
namespace {

class LockReview {
 public:
  LockReview(const CheckContext& context, Issues& found)
      : context_(context),
        environment_(context.environment),
        project_(*environment_.project),
        found_(found) {}

  void run() {
    if (is_out_of_date()) return;
    if (!std::ranges::all_of(project_.locked, [&](const PinnedPackage& one) { return is_installed(one); })) {
      // A sync that cannot install a package changes nothing else.
      if (check_wheels_exist()) return;
      const Environment synced = synced_environment(context_, UnlockedPackages::kept);
      const CheckContext after = context_of(synced);
      const bool changes_runtime = check_one_runtime(after) || check_same_distribution(after);
      for (Check* check : {check_bounds, check_cpu_baseline, check_cuda_build}) add_faults_of(check, after);
      if (changes_runtime) return;
    }
    check_goal_is_still_met();
  }

 private:
  CheckContext context_of(const Environment& synced) const {
    return CheckContext(
        {context_.facts, synced, context_.goal, context_.knowledge, context_.readings, context_.today});
  }

  const PinnedPackage* locked(const std::string& name) const {
    return find_by(project_.locked, &PinnedPackage::name, name);
  }

  /// A sync leaves such a package as it is.
  bool is_installed(const PinnedPackage& pinned) const {
    const Package* package = environment_.package(pinned.name);
    return package != nullptr && (!package->is_runtime_stub() || pinned.form == PinnedForm::direct) &&
           (pinned.version.empty() || version_or_zero(package->version) == version_or_zero(pinned.version));
  }

  /// A manager does not install a lock that the manifest rules out. It locks again, or refuses.
  bool is_out_of_date() const {
    return std::ranges::any_of(project_.manifest.requirements, [&](const DeclaredRequirement& declared) {
      const auto requirement = Requirement::parse(declared.text);
      if (!requirement || !declared.is_default || !declared.marker.empty() ||
          project_.manager == ProjectManager::pip || is_overridden(requirement->name))
        return false;
      const PinnedPackage* pinned = locked(requirement->name);
      return pinned != nullptr && !pinned->version.empty() && !declared.conda &&
             !requirement->specifier.allows(version_or_zero(pinned->version));
    });
  }

  static std::string name_in(const DeclaredRequirement& declared) {
    return Requirement::parse(declared.text).value_or(Requirement{}).name;
  }

  bool is_overridden(const std::string& name) const {
    return std::ranges::count(project_.manifest.overrides, name, name_in) > 0;
  }

  /// The user syncs with an extra or a group that gives a runtime, so a plain sync is not the next one.
  bool uses_optional_runtime() const {
    return std::ranges::any_of(project_.manifest.requirements, [&](const DeclaredRequirement& declared) {
      const Package* package = declared.is_default ? nullptr : environment_.package(name_in(declared));
      if (package == nullptr || (locked(package->name) != nullptr && !contains(declared.text, "[")))
        return false;
      const auto names_runtime = [](const std::string& text) { return contains(text, "onnxruntime"); };
      return names_runtime(package->name) || !package->extras.empty() ||
             std::ranges::any_of(package->requirements, names_runtime);
    });
  }

  std::string locked_text(const PinnedPackage& pinned) const {
    return fmt::format("{} has {} {}{}", project_.lock_file.value_or(""), pinned.name, pinned.version,
                       pinned.needed_by.empty() || !contains(pinned.name, "onnxruntime")
                           ? ""
                           : ", for " + prose_list(pinned.needed_by));
  }

  /// The remedies that the environment already meets come first, because they keep what works now.
  bool is_met_now(const Needs& needs) const {
    const PackageVersion* runtime = context_.inventory().installed(kRuntime);
    if (needs.runtime_from && (runtime == nullptr || !is_in(runtime->name, *needs.runtime_from)))
      return false;
    return std::ranges::all_of(needs.packages, [&](const std::string& text) {
      const Requirement requirement = Requirement::parse(text).value_or(Requirement{});
      const PackageVersion* installed =
          context_.inventory().installed(context_.inventory().slot_of(requirement.name));
      return installed != nullptr && requirement.specifier.allows(installed->version);
    });
  }

  void add(const std::string& effect, const Strings& packages, std::vector<Remedy> remedies,
           const std::string& advice) {
    const std::string lock = project_.lock_file.value_or("");
    Issue issue{.finding = {.id = "project.lock-broken"_id,
                            .severity = Severity::warning,
                            .title = fmt::format("The next sync from {} {}", lock, effect)},
                .last_resort = fmt::format("{} in {}, and update {} before you sync.", advice,
                                           project_.manifest_file.value_or("the project"), lock)};
    for (const std::string& name : packages) {
      issue.finding.subjects.push_back(Subject::package(name));
      const PinnedPackage* pinned = locked(name);
      issue.finding.evidence.push_back(pinned != nullptr ? locked_text(*pinned)
                                                         : fmt::format("{} has no {}", lock, name));
      if (const Package* package = environment_.package(name);
          package != nullptr && (pinned == nullptr || !is_installed(*pinned)))
        issue.finding.evidence.push_back(fmt::format("this environment has {} {}", name, package->version));
    }
    if (const auto& expected = project_.expected_python)
      issue.finding.evidence.push_back("the lock was judged for Python " +
                                       version_or_zero(expected->version).series());
    for (Remedy& remedy : remedies) {
      remedy.needs.reinstalled.clear();
      remedy.needs.kept.clear();
    }
    // Without an environment, there are no packages for a plan to start from.
    if (project_.has_environment) {
      std::ranges::stable_partition(remedies, [&](const Remedy& remedy) { return is_met_now(remedy.needs); });
      issue.remedies = std::move(remedies);
    }
    found_.push_back(std::move(issue));
  }

  bool is_reported(const std::string& id) const {
    return std::ranges::any_of(found_, [&](const Issue& issue) { return issue.finding.id == id; });
  }

  bool check_wheels_exist() {
    const std::size_t before = found_.size();
    for (const PinnedPackage& pinned : project_.locked) {
      // Any other package may well compile.
      const bool needs_wheel =
          pinned.form == PinnedForm::source && context_.knowledge.has_wheels_of(pinned.name);
      if (is_installed(pinned) || (pinned.form != PinnedForm::none && !needs_wheel)) continue;
      std::vector<Remedy> remedies;
      const Package* own = environment_.package(pinned.name);
      if (const auto version = own != nullptr ? Version::parse(own->version) : std::nullopt)
        remedies.push_back({{.packages = {fmt::format("{}=={}", pinned.name, version->str())}}});
      add(fmt::format("{} {} {}, which has no wheel for this Python",
                      needs_wheel ? "must compile" : "cannot install", pinned.name, pinned.version),
          {pinned.name}, remedies, "Ask for a release of " + pinned.name + " that has a wheel here");
    }
    return found_.size() > before;
  }

  bool check_one_runtime(const CheckContext& after) {
    if (!after.has_conflicting_runtimes()) return false;
    if (context_.has_conflicting_runtimes()) return true;
    Strings names;
    for (const Package* owner : after.environment.runtime_packages()) names.push_back(owner->name);
    std::ranges::stable_partition(names, [](const std::string& name) { return name != "onnxruntime"; });
    std::vector<Remedy> remedies;
    for (const std::string& name : names) {
      Needs needs = runtime_needs_of_goal(context_);
      needs.merge({.runtime_from = Strings{name}});
      remedies.push_back({needs});
    }
    add("will install " + prose_list(names) + ", which overwrite each other's files", names, remedies,
        "Keep only one of these packages");
    return true;
  }

  /// The usual case is a GPU build that was installed by hand, in place of the onnxruntime that an app
  /// requires.
  bool check_same_distribution(const CheckContext& after) {
    const Package* now = context_.runtime_package();
    const Package* then = after.runtime_package();
    if (now == nullptr || then == nullptr || then->name != "onnxruntime" || now->name == then->name ||
        then->installer == "conda")
      return false;
    const PinnedPackage* pinned = locked(then->name);
    const bool is_replaced_by_choice =
        uses_optional_runtime() && (pinned == nullptr || pinned->needed_by.empty());
    if (context_.has_conflicting_runtimes() || is_replaced_by_choice) return true;
    add(fmt::format("will install onnxruntime {} over {} {}", then->version, now->name, now->version),
        {then->name, now->name}, {{{.runtime_from = Strings{now->name}}}},
        "Replace onnxruntime by " + now->name);
    return true;
  }

  void add_faults_of(Check* check, const CheckContext& after) {
    Issues faults;
    check(after, faults);
    for (Issue& fault : faults) {
      Strings packages;
      for (const Subject& subject : fault.finding.subjects) {
        if (subject == Subject::package(subject.name)) packages.push_back(subject.name);
      }
      // Packages that stay as they are were run, and that counts for more than the tables.
      const bool loses_plugin =
          fault.finding.provider && std::ranges::any_of(environment_.packages, [&](const Package& one) {
            return context_.knowledge.plugin(one.name) != nullptr &&
                   after.environment.package(one.name) == nullptr;
          });
      const bool is_new = loses_plugin || std::ranges::any_of(packages, [&](const std::string& name) {
                            return locked(name) != nullptr && !is_installed(*locked(name));
                          });
      if (!is_new || fault.unknown || fault.finding.severity != Severity::error ||
          is_reported(fault.finding.id))
        continue;
      std::erase_if(fault.remedies, [](const Remedy& remedy) { return remedy.needs.empty(); });
      const Needs first = fault.remedies.empty() ? Needs{} : fault.remedies.front().needs;
      const std::string wanted = first.runtime_from && !first.runtime_from->empty()
                                     ? first.runtime_from->front()
                                 : !first.packages.empty() && !first.packages.front().starts_with(kRuntime)
                                     ? first.packages.front()
                                     : "other releases of " + prose_list(packages);
      add("will cause a problem: " + fault.finding.title, packages, fault.remedies, "Ask for " + wanted);
      found_.back().finding.provider = fault.finding.provider;
    }
  }

  void check_goal_is_still_met() {
    const bool lacks_runtime_now = project_.has_environment && !environment_.holds_runtime();
    if (!context_.goal.requires_runtime() || lacks_runtime_now || uses_optional_runtime()) return;
    const bool removes = project_.manager == ProjectManager::uv ||
                         project_.manager == ProjectManager::poetry ||
                         project_.manager == ProjectManager::pixi;
    const Environment synced =
        synced_environment(context_, removes ? UnlockedPackages::removed : UnlockedPackages::kept);
    const Package* now = context_.runtime_package();
    if (synced.holds_runtime()) {
      add_faults_of(check_runtime_meets_goal, context_of(synced));
    } else if (now != nullptr && locked(now->name) == nullptr && now->installer != "conda" &&
               is_within(now->location, context_.python().prefix)) {
      add(fmt::format("will remove {} {}", now->name, now->version), {now->name},
          {{{.packages = {kRuntime}, .runtime_from = Strings{now->name}}}}, "Ask for " + now->name);
    }
  }

  const CheckContext& context_;
  const Environment& environment_;
  const Project& project_;
  Issues& found_;
};

}  // namespace

void check_lock(const CheckContext& context, Issues& found) {
  const Project& project = context.environment.project.value();
  if (project.unreadable) {
    found.push_back(
        {{.id = "install.not-judged"_id,
          .severity = Severity::info,
          .title = "What the project's next sync installs was not checked: " + *project.unreadable}});
  } else if (project.lock_file && (context.environment.python || project.expected_python)) {
    LockReview(context, found).run();
  }
}

}  // namespace ortvet
