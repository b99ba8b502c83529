#include "app/anonymous.h"

#include <span>

#include "app/scrubber.h"
#include "core/reflection.h"
#include "diagnose/diagnose.h"
#include "probes/context.h"

namespace ortvet {
namespace {

/// For a path outside the model's directory, keeps only the file name. The result still points outside that
/// directory.
std::string without_directories(const std::string& location) {
  const std::string name = base_name(location);
  if (is_windows_path(location)) return "C:\\...\\" + name;
  if (location.starts_with('/')) return "/.../" + name;
  return is_in("..", split(location, "/")) ? "../" + name : location;
}

void scrub_goal(Goal& goal, Scrubber& scrubber) {
  const auto scrub = [&](std::string& text) {
    scrubber.learn_names(text);
    scrubber.scrub("", text);
  };
  for (Model& model : goal.models) {
    scrub(model.name = base_name(model.name));
    for (const auto& [location, file] : std::exchange(model.external_files, {})) {
      std::string name = without_directories(location);
      scrub(name);
      if (!model.external_files.emplace(name, file).second)
        model.external_files.emplace(fmt::format("{} ({})", name, model.external_files.size()), file);
    }
  }
  for (InstallCommand& command :
       goal.install ? std::span(goal.install->commands) : std::span<InstallCommand>()) {
    scrub(command.python);
    scrub(command.manifest_file = base_name(command.manifest_file));
    for (RequirementLine& entry : command.lines) {
      scrub(entry.origin = base_name(entry.origin));
      if (entry.kind > RequirementLine::Kind::wheel_file) scrub(entry.text);
    }
  }
  if (!goal.build) return;
  // The build's paths must still match the paths of the tools and SDKs in the snapshot.
  BuildCommand& command = goal.build->command;
  scrub(command.folder);
  std::ranges::for_each(command.program, scrub);
  for (BuildFlag& flag : command.flags) std::ranges::for_each(flag.values, scrub);
  for (auto& [name, value] : command.variables) scrub(value);
}

ProgramRun scrubbed_run(ProgramRun run, Scrubber& scrubber) {
  const auto for_all = [&](const auto& visit) {
    for_each_text(run, "", visit);
    for_each_text(run.error_output, "", visit);
    visit("", run.traceback);
  };
  for_all([&](std::string_view /*field*/, const std::string& text) { scrubber.learn_names(text); });
  for_all([&](std::string_view field, std::string& text) {
    if (field != "environment") scrubber.scrub("", text);
  });
  return run;
}

Snapshot scrubbed_snapshot(const Snapshot& snapshot, const Scrubber& scrubber) {
  Snapshot result = snapshot;
  result.facts.homes.clear();
  for_each_text(result, "", [&](std::string_view field, std::string& text) { scrubber.scrub(field, text); });
  std::map<std::string, std::vector<TrialReadings>> trial_readings;
  // An id is a hash of the path, so someone could use it to guess the names in the path.
  for (std::size_t i = 0; i < result.facts.environments.size(); ++i) {
    Environment& environment = result.facts.environments[i];
    const Environment& original = snapshot.facts.environments[i];
    std::string id = environment.path == original.path ? original.id : environment_id(environment.path);
    environment.id.clear();
    while (find_by(result.facts.environments, &Environment::id, id) != nullptr) id = environment_id(id);
    environment.id = id;
    // A trial's id is a hash of facts that hold paths.
    for (ModelTrial& trial : environment.trials) {
      const auto readings = snapshot.readings.trials.find(trial.id);
      trial.id = std::to_string(trial_readings.size());
      trial_readings[trial.id] =
          readings != snapshot.readings.trials.end() ? readings->second : std::vector<TrialReadings>();
    }
  }
  result.readings.trials = std::move(trial_readings);
  std::erase_if(result.readings.timings_ms,
                [](const auto& timing) { return timing.first.starts_with("environment "); });
  return result;
}

}  // namespace

Snapshot anonymous(const Snapshot& snapshot, const Knowledge& knowledge) {
  return scrubbed_snapshot(snapshot, Scrubber(snapshot, knowledge));
}

Question anonymous(const Question& question, const Knowledge& knowledge) {
  const Snapshot& snapshot = question.snapshot;
  Goal goal = question.goal;
  Scrubber scrubber(snapshot, knowledge);
  scrub_goal(goal, scrubber);
  auto run = goal.run ? std::make_shared<ProgramRun>(scrubbed_run(*goal.run, scrubber)) : nullptr;
  Snapshot scrubbed = scrubbed_snapshot(snapshot, scrubber);
  const auto& originals = snapshot.facts.environments;
  const auto rename = [&](std::string& id) {
    const auto position = std::ranges::find(originals, id, &Environment::id) - originals.begin();
    id = scrubbed.facts.environments.at(static_cast<std::size_t>(position)).id;
  };
  std::ranges::for_each(goal.environments, rename);
  if (run) {
    for_each_text(*run, "", [&](std::string_view field, std::string& text) {
      if (field == "environment") rename(text);
    });
  }
  goal.run = std::move(run);
  return {std::move(scrubbed), std::move(goal)};
}

Report diagnose_anonymously(const Snapshot& snapshot, Goal goal, const Knowledge& knowledge) {
  const Question scrubbed = anonymous(Question{snapshot, std::move(goal)}, knowledge);
  return diagnose(scrubbed.snapshot, scrubbed.goal, knowledge);
}

}  // namespace ortvet
