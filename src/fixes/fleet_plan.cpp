#include "fixes/fleet_plan.h"

#include "fixes/commands.h"
#include "fixes/package_planner.h"

namespace ortvet {
namespace {

class GroupWriter {
 public:
  GroupWriter(const Environment& environment, Shell shell, const Goal& goal, const Knowledge& knowledge)
      : environment_(environment), shell_(shell), goal_(goal), knowledge_(knowledge) {}

  /// Empty unless installers carry out the whole step, with words that are safe for every device.
  std::optional<GroupStep> write(const Step& step) {
    GroupStep group{.automatic = true};
    Strings sentences;
    for (const Operation& operation : step.operations) {
      const CommandLine command = installer_command(operation);
      if (command.empty()) return std::nullopt;
      Strings words;
      Strings packages;
      for (const Word& word : command) {
        const auto shared = shared_form(word, words.empty());
        if (!shared) return std::nullopt;
        words.push_back(*shared);
        if (word.kind == Word::Kind::package) packages.push_back(word.text);
      }
      group.commands.push_back(join(words, " "));
      if (!packages.empty())
        sentences.push_back(
            fmt::format("{} {}.", std::holds_alternative<RemovePackages>(operation) ? "Remove" : "Install",
                        prose_list(packages)));
    }
    group.summary = join(sentences, " ");
    return group.commands.empty() ? std::nullopt : std::optional(group);
  }

 private:
  /// Empty if the word is valid for this device only.
  std::optional<std::string> shared_form(const Word& word, bool is_first) const {
    const bool posix = shell_ == Shell::posix;
    switch (word.kind) {
      case Word::Kind::literal:
        return word.text;
      case Word::Kind::program: {
        const std::string name = replace_all(base_name(word.text), ".exe", "");
        const auto has_it = [&](const Installer* installer) { return is_in(name, installer->programs()); };
        return std::ranges::any_of(installers(), has_it) ? std::optional(name) : std::nullopt;
      }
      case Word::Kind::python:
        if (word.text != environment_.path) break;
        return posix ? R"("$PYTHON")" : is_first ? "& $PYTHON" : "$PYTHON";
      case Word::Kind::prefix:
        return posix ? R"sh("$("$PYTHON" -c 'import sys; print(sys.prefix)')")sh"
                     : "(& $PYTHON -c 'import sys; print(sys.prefix)')";
      case Word::Kind::package:
        if (is_known_requirement(word.text)) return shell_word(shell_, word.text);
        break;
      case Word::Kind::file_pattern:
      case Word::Kind::path:
        break;
    }
    return std::nullopt;
  }

  bool is_known_requirement(const std::string& word) const {
    if (goal_.install &&
        goal_.install->any_line([&](const RequirementLine& entry) { return entry.text == word; }))
      return true;
    if (is_library_package(word)) return true;
    // conda pins a version with a single "=".
    const bool condas_pin =
        std::ranges::count(word, '=') == 1 && word.find_first_of("<>!~") == std::string::npos;
    const auto requirement = Requirement::parse(condas_pin ? replace_all(word, "=", "==") : word);
    if (!requirement || !requirement->marker.empty() || !requirement->url.empty()) return false;
    const auto* releases = &knowledge_.wheels_of(requirement->name).of(requirement->name);
    for (const auto& [name, listed] : knowledge_.wheels().releases) {
      if (releases->empty() && normalize_name(knowledge_.conda_name(name)) == requirement->name)
        releases = &listed;
    }
    if (const auto pin = requirement->specifier.pin())
      return find_by(*releases, &Release::version, pin->str()) != nullptr;
    return (!releases->empty() || is_requested(requirement->name)) &&
           requirement->specifier.str().find_first_not_of("0123456789.*,<>=!~") == std::string::npos;
  }

  bool is_requested(const std::string& name) const {
    return goal_.install && goal_.install->any_line([&](const RequirementLine& entry) {
      return Requirement::parse(entry.text).value_or(Requirement{}).name == name;
    });
  }

  bool is_library_package(const std::string& word) const {
    for (const CudaRelease& release : knowledge_.accelerators.cuda) {
      for (const auto& library : release.library) {
        const std::string name = library.package_name();
        if (word.starts_with(name) &&
            word.find_first_not_of("0123456789.,<>=", name.size()) == std::string::npos)
          return true;
      }
    }
    return false;
  }

  const Environment& environment_;
  Shell shell_;
  const Goal& goal_;
  const Knowledge& knowledge_;
};

}  // namespace

GroupStep step_for_group(const Step& step, const Facts& facts, const Goal& goal, const Knowledge& knowledge) {
  // These lines come from the image that the caller sent, and from the tables.
  if (facts.image) return {printable(step.summary), step.commands};
  const Environment* environment = find_by(facts.environments, &Environment::id, step.environment);
  if (step.is_automatic_with_edits)
    return {
        "Change the project's files: run `ortvet fix --apply --edit-project`, with the same goal, in the "
        "project. Then deploy it again."};
  const std::optional<GroupStep> shared =
      environment != nullptr ? GroupWriter(*environment, shell_of(facts), goal, knowledge).write(step)
                             : std::nullopt;
  if (step.automatic && environment != nullptr)
    return shared.value_or(
        GroupStep{"Run `ortvet fix --apply`, with the same goal, on each device.", {}, true});

  // A manual step has no commands here, so that nobody runs it on a whole group by mistake.
  const std::string manual = "By hand; each device's report has its steps.";
  if (shared && !shared->summary.empty()) return {manual + " " + shared->summary};
  const CatalogueEntry* entry = step.resolves.empty() ? nullptr : knowledge.finding(step.resolves.front());
  return {entry != nullptr ? manual + " " + entry->explanation : manual};
}

std::vector<GroupStep> upgrade_for_group(const EnvironmentView& view, const std::string& release) {
  const Package* own = view.runtime_package();
  const Inventory inventory(view);
  const PackagePlanner planner(inventory);
  const auto plan = planner.plan({.packages = {fmt::format("{}=={}", kRuntime, release)},
                                  .runtime_from = Strings{own != nullptr ? own->name : "onnxruntime"}});
  if (!plan) return {{"By hand, because ortvet finds no safe set of releases for this upgrade."}};
  std::vector<GroupStep> steps;
  for (Step& step : planner.steps(*plan)) {
    step.environment = view.environment.id;
    steps.push_back(step_for_group(step, view.facts, view.goal, view.knowledge));
  }
  return steps;
}

}  // namespace ortvet
