#include "fixes/projects/project_changes.h"

#include "fixes/projects/lasting_bound.h"
#include "fixes/stub_wheel.h"

namespace ortvet {
namespace {

class ProjectChangeFinder {
 public:
  ProjectChangeFinder(const Inventory& inventory, const Project& project, const Manager& manager,
                      const Needs& needs, const Solution& solution)
      : inventory_(inventory),
        project_(project),
        traits_(manager.traits()),
        needs_(needs),
        solution_(solution) {
    if (const auto& tag = inventory.wheel_tag(); tag && traits_.per_platform) {
      const MarkerValues values = marker_values(*tag, "3");
      const std::string& system = values.at("sys_platform");
      const std::string& machine = values.at("platform_machine");
      here_ = fmt::format("sys_platform == '{}' and platform_machine == '{}'", system, machine);
      elsewhere_ = fmt::format("sys_platform != '{}' or platform_machine != '{}'", system, machine);
    }
  }

  Result<ProjectChanges> find() {
    if (!solution_.overwritten.empty())
      return fail("another package requires {}", solution_.overwritten.front()->name);
    for (const std::string& slot : slots()) ORTVET_TRY(record(slot));
    if (changes_.empty()) return changes_;
    if (project_.manager == ProjectManager::uv && project_.manifest.name.empty() &&
        !changes_.requirements.empty())
      return fail("the requirements are in the members of the workspace");
    if (project_.lock_file && !traits_.has_commands)
      return fail("it does not know which command makes {}", *project_.lock_file);
    // An upgrade must not break what the installer does not know.
    for (const Constraint& bound : solution_.bounds) {
      const std::string text = bound.slot + bound.specifier.str();
      if (!is_in(text, needs_.limits)) add_bound(bound.slot, bound.specifier);
    }
    if (const PackageVersion* onnx = inventory_.installed("onnx"); onnx != nullptr && needs_.onnx_fits)
      add_bound("onnx", Specifier::parse(lasting_bound(inventory_, *onnx, false, {})).value_or(Specifier()));
    return changes_;
  }

 private:
  /// The slots that the solution changes, and those that the needs depend on.
  Strings slots() const {
    Strings slots;
    const bool needs_runtime =
        needs_.runtime_from || needs_.gpu_fits || needs_.onnx_fits || is_in(kRuntime, needs_.reinstalled);
    if (needs_runtime) slots.emplace_back(kRuntime);
    for (const Change& change : solution_.changes) {
      if (change.no_deps) add_once(slots, kRuntime);
      if (!change.implied) add_once(slots, change.slot);
    }
    for (const std::string& text : needs_.packages)
      add_once(slots, inventory_.slot_of(Requirement::parse(text).value_or(Requirement{}).name));
    if (needs_.onnx_fits) add_once(slots, "onnx");
    return slots;
  }

  /// A requirement that a plain sync installs is preferred, and then one on a wheel, which overrides the
  /// others.
  const DeclaredRequirement* declaration_of(const std::string& name) const {
    const auto rank = [](const DeclaredRequirement& one) {
      return std::pair(one.is_default, !one.wheel.empty());
    };
    const DeclaredRequirement* found = nullptr;
    for (const DeclaredRequirement& declared : project_.manifest.requirements) {
      if (parsed(&declared).name == name && (found == nullptr || rank(declared) > rank(*found)))
        found = &declared;
    }
    return found;
  }

  Requirement parsed(const DeclaredRequirement* declared) const {
    return declared != nullptr ? applicable(inventory_, *declared).value_or(Requirement{}) : Requirement{};
  }

  const PinnedPackage* locked(const std::string& name) const {
    return find_by(project_.locked, &PinnedPackage::name, name);
  }

  bool is_from_conda(const std::string& name, const DeclaredRequirement* declared) const {
    if (declared != nullptr) return declared->conda;
    if (const PinnedPackage* pinned = locked(name)) return pinned->form == PinnedForm::conda;
    const Package* own = inventory_.view().environment.package(name);
    return own != nullptr && own->installer == "conda";
  }

  Result<> record(const std::string& slot) {
    const Change* change = find_by(solution_.changes, &Change::slot, slot);
    if (change != nullptr && (!change->conda_build.empty() || change->is_file_pattern))
      return fail("this build of {} does not come from the package index", change->name);
    if (change != nullptr && change->package_version == nullptr) {
      record_unlisted(*change);
      return {};
    }
    const PackageVersion* release = change != nullptr ? change->package_version : inventory_.installed(slot);
    if (release == nullptr || !inventory_.is_listed(slot)) return {};
    if (slot == kRuntime) return record_runtime(*release, change);
    return record_release(*release, change, declaration_of(release->name), "");
  }

  /// Such a package is one of NVIDIA's libraries, whose release the installer chooses.
  void record_unlisted(const Change& change) {
    const DeclaredRequirement* declared = declaration_of(change.name);
    const PinnedPackage* pinned = locked(change.name);
    if (change.is_reinstall() || (pinned != nullptr && satisfies(pinned->version, change.specifier))) return;
    add({declared, change.name + change.specifier, declared == nullptr ? here_ : ""}, change.name);
  }

  /// Whether the project's files already give this release.
  bool is_recorded(const PackageVersion& release, const Change* change,
                   const DeclaredRequirement* declared) const {
    if (const PinnedPackage* pinned = locked(release.name))
      return Version::parse(pinned->version) == release.version;
    if (declared != nullptr && !parsed(declared).specifier.allows(release.version)) return false;
    // The lock's list leaves out what a plain sync does not install.
    const bool may_be_installed = !project_.lock_file || (declared != nullptr && !declared->is_default);
    if (!may_be_installed) return false;
    if (change == nullptr || change->is_reinstall()) return true;
    const auto is_bound = [&](const std::string& text) {
      const Requirement need = Requirement::parse(text).value_or(Requirement{});
      return inventory_.slot_of(need.name) == change->slot && !need.specifier.empty();
    };
    return declared != nullptr && change->replaces == nullptr &&
           std::ranges::none_of(needs_.packages, is_bound);
  }

  /// `declared` may be the requirement on another distribution, which this release replaces.
  Result<> record_release(const PackageVersion& release, const Change* change,
                          const DeclaredRequirement* declared, const std::string& marker) {
    const Requirement before = parsed(declared);
    const bool is_renamed = declared != nullptr && before.name != release.name;
    if (!is_renamed && !is_new_runtime(release) && is_recorded(release, change, declared)) return {};
    if (release.is_local_build() || (declared != nullptr && declared->direct))
      return fail("{} does not come from the package index", release.name);
    for (const auto* list : {&project_.manifest.constraints, &project_.manifest.overrides}) {
      for (const DeclaredRequirement& bound : *list) {
        const Requirement limit = parsed(&bound);
        if (limit.name == release.name && !limit.specifier.allows(release.version))
          return fail("a constraint or an override requires {}", limit.str());
      }
    }
    const PinnedPackage* pinned = locked(release.name);
    const Package* replaced = change != nullptr ? change->replaces : nullptr;
    const bool is_downgrade = pinned != nullptr ? version_or_zero(pinned->version) > release.version
                              : replaced != nullptr && replaced->name == release.name
                                  ? version_or_zero(replaced->version) > release.version
                                  : false;
    const bool conda = !is_renamed && is_from_conda(release.name, declared);
    // ortvet does not know conda's releases, so conda gets a bound on one side.
    const std::string bound = conda && !is_downgrade ? ">=" + release.version.series()
                                                     : lasting_bound(inventory_, release, !is_downgrade,
                                                                     conda ? Specifier() : before.specifier);
    if (declared != nullptr && !is_renamed && !before.specifier.allows(release.version))
      changes_.loosened.push_back(declared);
    if (!is_downgrade || before.specifier.pin()) raise_python_for(release);
    const std::string extras = change != nullptr && !change->extras.empty() ? change->extras
                               : is_renamed                                 ? ""
                                                                            : before.bracketed_extras();
    add({declared, release.name + extras + bound, marker, conda}, release.name);
    return {};
  }

  /// Poetry keeps a stub in its lock until the real package is added by name.
  bool is_new_runtime(const PackageVersion& release) const {
    if (inventory_.slot_of(release.name) != kRuntime) return false;
    return stub_declaration(release.name) != nullptr ||
           (declaration_of(release.name) == nullptr &&
            (!changes_.kept_out.empty() || changes_.let_in || !changes_.requirements.empty()));
  }

  void raise_python_for(const PackageVersion& release) {
    const auto own =
        traits_.locks_every_python ? oldest_python(project_.manifest.requires_python) : std::nullopt;
    const auto needed = oldest_python_of(inventory_, release);
    if (own && needed && *needed > changes_.python.value_or(*own)) changes_.python = needed;
  }

  void add(const RequirementChange& change, const std::string& name) {
    if (project_.lock_file) add_once(changes_.relocked, name);
    if (change.declared == nullptr || parsed(change.declared).str() != change.text || !change.marker.empty())
      changes_.requirements.push_back(change);
  }

  void add_bound(const std::string& name, const Specifier& bound) {
    const DeclaredRequirement* declared = declaration_of(name);
    const Requirement before = parsed(declared);
    const auto is_same = [&](const RequirementChange& change) {
      return Requirement::parse(change.text).value_or(Requirement{}).name == name;
    };
    const auto& releases = inventory_.view().knowledge.wheels().of(name);
    const bool is_implied =
        declared != nullptr && std::ranges::none_of(releases, [&](const Release& release) {
          const Version version = version_or_zero(release.version);
          return before.specifier.allows(version) && !bound.allows(version);
        });
    if (is_implied || (declared != nullptr && declared->direct) ||
        std::ranges::any_of(changes_.requirements, is_same))
      return;
    add({declared,
         (declared != nullptr ? before.str() : name) + (before.specifier.empty() ? "" : ",") + bound.str(),
         "", is_from_conda(name, declared)},
        name);
  }

  /// An exclusion, or an override that applies only to other platforms.
  bool is_excluded(const std::string& name) const {
    bool is_overridden = false;
    for (const DeclaredRequirement& entry : project_.manifest.overrides) {
      if (Requirement::parse(entry.text).value_or(Requirement{}).name != name) continue;
      if (applicable(inventory_, entry)) return false;
      is_overridden = true;
    }
    return is_overridden || is_in(name, project_.manifest.excluded);
  }

  /// A real runtime has compiled code, so its wheel is never for every platform.
  const DeclaredRequirement* stub_declaration(const std::string& name) const {
    const DeclaredRequirement* declared = declaration_of(name);
    return declared != nullptr && declared->wheel.ends_with("-none-any.whl") ? declared : nullptr;
  }

  bool has_current_stub(const std::string& name, const PackageVersion& runtime) const {
    const Package* own = inventory_.view().environment.package(name);
    const PinnedPackage* pinned = locked(name);
    if (stub_declaration(name) == nullptr) return false;
    if (pinned != nullptr)
      return Version::parse(pinned->version) == runtime.version && locked(runtime.name) != nullptr;
    return own != nullptr && is_in(runtime.name + "==" + runtime.version.str(), own->requirements);
  }

  /// By name: the other distributions that a sync would install, and the packages that require each.
  std::map<std::string, Strings> rivals_of(const PackageVersion& runtime) const {
    auto rivals = other_runtimes_required(inventory_, solution_);
    for (const PinnedPackage& pinned : project_.locked) {
      if (inventory_.slot_of(pinned.name) != kRuntime) continue;
      Strings& users = rivals[pinned.name];
      for (const std::string& user : pinned.needed_by) {
        if (inventory_.slot_of(user) != kRuntime && user != project_.manifest.name) add_once(users, user);
      }
    }
    for (const DeclaredRequirement& declared : project_.manifest.requirements) {
      const std::string name = parsed(&declared).name;
      if (declared.is_default && inventory_.slot_of(name) == kRuntime) rivals.try_emplace(name);
    }
    std::erase_if(rivals, [&](const auto& rival) {
      return rival.first == runtime.name || is_excluded(rival.first) ||
             has_current_stub(rival.first, runtime);
    });
    return rivals;
  }

  Result<> record_runtime(const PackageVersion& runtime, const Change* change) {
    const WheelTag tag = inventory_.wheel_tag().value_or(WheelTag{});
    const DeclaredRequirement* own = declaration_of(runtime.name);
    if (const DeclaredRequirement* stub = stub_declaration(runtime.name);
        stub != nullptr || is_excluded(runtime.name)) {
      changes_.let_in = {.name = runtime.name, .declared = stub, .tag = tag};
      if (stub != nullptr) own = nullptr;
    }
    const auto rivals = rivals_of(runtime);
    if (!rivals.empty() && own != nullptr && !own->is_default)
      return fail("the project requires {} only in an extra or a group, and {} always", runtime.name,
                  rivals.begin()->first);
    // A distribution other than onnxruntime has wheels for few platforms, so the others keep what they have.
    const bool is_scoped =
        !here_.empty() && runtime.name != "onnxruntime" && (own == nullptr || !own->marker.empty());
    const DeclaredRequirement* replaced = own;
    for (const auto& [name, users] : rivals) {
      const DeclaredRequirement* declared = declaration_of(name);
      if (declared != nullptr && !declared->is_default) declared = nullptr;
      const bool stays_elsewhere =
          is_scoped && declared != nullptr && declared->marker.empty() && !declared->conda;
      if (!users.empty() || declared == nullptr || declared->direct ||
          (stays_elsewhere && !traits_.edits_markers)) {
        changes_.kept_out.push_back(
            {name, users, declared, is_scoped ? here_ : "", is_scoped ? elsewhere_ : "", tag});
        add_once(changes_.relocked, name);
      } else if (stays_elsewhere) {
        changes_.requirements.push_back({declared, declared->text, elsewhere_});
      } else if (replaced == nullptr && !declared->conda && !changes_.let_in) {
        replaced = declared;
      } else {
        changes_.requirements.push_back({declared, "", "", declared->conda});
      }
    }
    const std::size_t earlier = changes_.requirements.size();
    const bool is_here = is_scoped && replaced == nullptr;
    ORTVET_TRY(record_release(runtime, change, replaced, is_here ? here_ : ""));
    if (own == nullptr && runtime.name != "onnxruntime" && changes_.requirements.size() > earlier) {
      changes_.new_runtime =
          is_here ? ProjectChanges::NewRuntime::here : ProjectChanges::NewRuntime::everywhere;
    }
    return {};
  }

  const Inventory& inventory_;
  const Project& project_;
  ManagerTraits traits_;
  const Needs& needs_;
  const Solution& solution_;
  /// Markers for this platform and for all others. Empty if the manager cannot tell platforms apart.
  std::string here_;
  std::string elsewhere_;
  ProjectChanges changes_;
};

}  // namespace

std::optional<Requirement> applicable(const Inventory& inventory, const DeclaredRequirement& declared) {
  auto requirement = Requirement::parse(declared.text);
  if (requirement) requirement->marker = declared.marker;
  return requirement && inventory.applies(*requirement) ? requirement : std::nullopt;
}

std::optional<Version> oldest_python_of(const Inventory& inventory, const PackageVersion& release) {
  const Release* listed =
      find_by(inventory.view().knowledge.wheels().of(release.name), &Release::version, release.version.str());
  return listed != nullptr ? oldest_python(listed->python) : std::nullopt;
}

Result<ProjectChanges> project_changes(const Inventory& inventory, const Manager& manager, const Needs& needs,
                                       const Solution& solution) {
  const auto& project = inventory.view().environment.project;
  if (!project || project->unreadable) return fail("the project's files cannot be read");
  if (project->manifest.dynamic) return fail("the build backend computes the project's requirements");
  return ProjectChangeFinder(inventory, *project, manager, needs, solution).find();
}

}  // namespace ortvet
