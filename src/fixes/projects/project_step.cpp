#include "fixes/projects/project_step.h"

#include "fixes/package_step.h"
#include "fixes/projects/project_text.h"
#include "fixes/stub_wheel.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

class ProjectStepWriter {
 public:
  ProjectStepWriter(const Inventory& inventory, const Project& project, const Manager& manager,
                    const ProjectChanges& changes, const Solution& solution)
      : inventory_(inventory),
        view_(inventory.view()),
        project_(project),
        manager_(manager),
        traits_(manager.traits()),
        changes_(changes),
        solution_(solution) {}

  Result<Step> write() {
    step_.edits_project = true;
    step_.caution = !solution_.cautions.empty();
    step_.is_automatic_with_edits = !step_.caution && may_change(view_);
    for (const RequirementChange& change : changes_.requirements) add_requirement(change);
    if (const auto& excluded = changes_.let_in) add(manager_.let_in(project_, *excluded));
    for (const Exclusion& exclusion : changes_.kept_out) ORTVET_TRY(keep_out(exclusion));
    add(new_requirements_);
    if (changes_.python) raise_python(*changes_.python);
    const std::size_t edits = step_.operations.size();
    add(stubs_);
    if (traits_.has_commands) {
      add_lock();
      add_sync();
    }
    if (step_.operations.size() > edits && !same_path(view_.environment.context.cwd, project_.directory))
      step_.operations.insert(step_.operations.begin(), ChangeDirectory{project_.directory, true});
    step_.summary = describe_project_changes(inventory_, project_, traits_, changes_, solution_);
    return step_;
  }

 private:
  void add(const Operations& operations) {
    std::ranges::copy(operations, std::back_inserter(step_.operations));
  }

  std::string manifest() const { return project_.manifest_file.value_or(""); }

  RunManager run(RunManager::Action action, const Strings& packages = {}) const {
    return {.manager = project_.manager,
            .program = project_.program.value_or(project_.manager.text),
            .action = action,
            .packages = packages,
            .groups = groups_,
            .extras = extras_,
            .environment = project_.has_environment ? base_name(view_.python().prefix) : "default"};
  }

  /// A manager's own command is used where it cannot do harm. It would add a second requirement if the marker
  /// or the group differs.
  void add_requirement(const RequirementChange& change) {
    const DeclaredRequirement* declared = change.declared;
    const auto name_in = [](const std::string& text) {
      return Requirement::parse(text).value_or(Requirement{}).name;
    };
    if (declared != nullptr && !declared->is_default) {
      if (declared->group) add_once(groups_, *declared->group);
      if (declared->extra) add_once(extras_, *declared->extra);
    }
    const bool is_plain =
        declared == nullptr || (!declared->group && !declared->extra && declared->marker.empty() &&
                                change.marker.empty() && name_in(declared->text) == name_in(change.text));
    const std::string text = change.conda ? conda_spec(change.text) : change.text;
    if (traits_.adds && is_plain) {
      // Each shell needs the fewest escapes with these quotes.
      const std::string marker =
          view_.shell() == Shell::posix ? replace_all(change.marker, "'", "\"") : change.marker;
      (change.conda ? conda_added_ : added_).push_back(text + (marker.empty() ? "" : "; " + marker));
    } else if (declared == nullptr) {
      new_requirements_.push_back(
          manager_.new_requirement(project_, {manifest(), 0, "", text, change.marker, change.conda}));
    } else {
      add({EditRequirement{manifest(), declared->line, declared->text, text, change.marker, change.conda}});
    }
  }

  std::string conda_spec(const std::string& text) const {
    const auto requirement = Requirement::parse(text);
    return requirement ? view_.knowledge.conda_name(requirement->name) + requirement->specifier.str() : text;
  }

  Result<> keep_out(Exclusion exclusion) {
    const PackageVersion* runtime = runtime_after(inventory_, solution_);
    if (traits_.needs_stub && runtime != nullptr) {
      const MakeStubWheel stub =
          stub_wheel(view_, std::string("./") + kStubDirectory, exclusion.name, *runtime);
      exclusion.stub = stub.path;
      stubs_.emplace_back(stub);
    }
    const auto edits = manager_.keep_out(project_, exclusion);
    ORTVET_TRY(edits);
    add(*edits);
    return {};
  }

  void raise_python(const Version& oldest) {
    const Manifest& own = project_.manifest;
    Strings clauses{">=" + oldest.str()};
    for (const std::string& clause : split(own.requires_python, ",")) {
      if (clause.starts_with('<')) clauses.push_back(clause);
    }
    add({EditToml{.file = manifest(),
                  .table = own.poetry_python ? Strings{"tool", "poetry", "dependencies"} : Strings{"project"},
                  .key = own.poetry_python ? "python" : "requires-python",
                  .value = toml_string(join(clauses, ",")),
                  .before = toml_string(own.requires_python)}});
  }

  void add_lock() {
    if (!conda_added_.empty()) {
      RunManager from_conda = run(RunManager::Action::add, conda_added_);
      from_conda.conda = true;
      add({from_conda});
    }
    if (!added_.empty()) add({run(RunManager::Action::add, added_)});
    if (conda_added_.empty() && added_.empty()) add({run(RunManager::Action::lock, changes_.relocked)});
  }

  /// A sync leaves a package alone if its version is right, although another distribution has overwritten
  /// its files, or deleted them on its way out. So such a package is uninstalled first.
  void add_sync() {
    std::vector<const Package*> stale = solution_.removed;
    std::ranges::copy(outdated_stubs(inventory_, solution_), std::back_inserter(stale));
    Strings reinstalled;
    for (const Change& change : solution_.changes) {
      if (change.is_reinstall() && std::ranges::count(stale, change.replaces) == 0)
        stale.push_back(change.replaces);
      if (change.is_reinstall() || (change.slot == kRuntime && solution_.removed.size() > 1))
        reinstalled.push_back(change.name);
    }
    if (!traits_.reinstalls && !stale.empty()) {
      const Step removal = step_for(view_, {.removed = stale, .restores = true});
      step_.is_automatic_with_edits = step_.is_automatic_with_edits && removal.automatic;
      add(removal.operations);
    }
    add({run(RunManager::Action::sync)});
    if (traits_.reinstalls && !reinstalled.empty()) add({run(RunManager::Action::reinstall, reinstalled)});
  }

  const Inventory& inventory_;
  const EnvironmentView& view_;
  const Project& project_;
  const Manager& manager_;
  ManagerTraits traits_;
  const ProjectChanges& changes_;
  const Solution& solution_;
  Step step_;
  /// These come after the other edits, because a new line moves the lines below it.
  Operations new_requirements_;
  Operations stubs_;
  Strings added_;
  Strings conda_added_;
  Strings groups_;
  Strings extras_;
};

}  // namespace

Result<Step> project_step(const Inventory& inventory, const Project& project, const Manager& manager,
                          const ProjectChanges& changes, const Solution& solution) {
  return ProjectStepWriter(inventory, project, manager, changes, solution).write();
}

}  // namespace ortvet
