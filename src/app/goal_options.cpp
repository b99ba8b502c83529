#include "app/goal_options.h"

#include "app/build.h"
#include "app/model_files.h"
#include "app/upgrade.h"

namespace ortvet {

Strings profile_names(const Profiles& profiles) {
  Strings names;
  names.reserve(profiles.size());
  for (const auto& [name, words] : profiles) names.push_back(name);
  return names;
}

Result<GoalOptions> with_profile(GoalOptions typed, const std::string& name, const Profiles& profiles) {
  const auto found = profiles.find(name);
  if (found == profiles.end()) {
    const Strings names = profile_names(profiles);
    const std::string hint = did_you_mean(name, names);
    return fail("there is no profile '{}'{}", name,
                names.empty()  ? "; the settings define none"
                : hint.empty() ? "; use " + prose_list(names, "or")
                               : hint);
  }
  const GoalOptions& profile = found->second;
  for (const auto list :
       {&GoalOptions::require, &GoalOptions::ignore, &GoalOptions::install, &GoalOptions::requirements,
        &GoalOptions::extras, &GoalOptions::groups, &GoalOptions::option})
    (typed.*list).insert((typed.*list).begin(), (profile.*list).begin(), (profile.*list).end());
  if (typed.source.empty() && typed.ort_version.empty()) {
    typed.source = profile.source;
    typed.ort_version = profile.ort_version;
  }
  if (typed.build.empty()) typed.build = profile.build;
  typed.profile = name;
  typed.try_ = profile.try_;
  // The profile's sizes and inputs are for its own models.
  if (typed.model_paths().empty()) {
    typed.models = profile.model_paths();
    for (const auto list : {&GoalOptions::dim, &GoalOptions::shape, &GoalOptions::inputs})
      (typed.*list).insert((typed.*list).begin(), (profile.*list).begin(), (profile.*list).end());
  }
  if (!typed.tolerance) typed.tolerance = profile.tolerance;
  typed.labels = profile.labels;
  if (!typed.upgrade) typed.upgrade = profile.upgrade;
  if (!typed.runs) typed.runs = profile.runs;
  if (!typed.environment) typed.environment = profile.environment;
  if (!typed.target_gpu) typed.target_gpu = profile.target_gpu;
  if (!typed.target_driver) typed.target_driver = profile.target_driver;
  typed.strict = typed.strict || profile.strict;
  return typed;
}

Result<Goal> read_goal_parts(const GoalOptions& words, const Knowledge& knowledge, const Host* host,
                             TypedFiles typed_files, const SentFile* sent) {
  if (words.build.empty() && !(words.source.empty() && words.ort_version.empty()))
    return host != nullptr ? fail("--source and --ort-version need --build")
                           : fail("'ort-version' needs 'build'");
  auto models = load_models(words.model_paths(), knowledge, host != nullptr ? host->variables : Variables{});
  ORTVET_TRY(models);
  Goal goal{.models = *std::move(models), .needs_trials = words.try_, .profile = words.profile};
  for (Model& model : goal.models) {
    if (words.try_ && model.is_worth_trying()) model.id = model_hash(model);
  }
  auto install = load_install_request({words.install, words.requirements, sent, {words.extras, words.groups}},
                                      typed_files);
  ORTVET_TRY(install);
  goal.install = *std::move(install);
  if (words.upgrade) {
    if (goal.install || !words.build.empty()) return fail("'upgrade' does not go with an install or a build");
    auto upgrade = upgrade_request(*words.upgrade);
    ORTVET_TRY(upgrade);
    goal.install = *std::move(upgrade);
  }
  if (!words.build.empty()) {
    auto build = host != nullptr ? load_build_request(words.build, words.ort_version, words.source, *host)
                                 : parse_build_request(words.build, words.ort_version);
    ORTVET_TRY(build);
    goal.build = *std::move(build);
  }
  return goal;
}

}  // namespace ortvet
