// A goal as the user wrote it: in flags, in a query, or as a profile in the settings.
#pragma once

#include <map>

#include "app/install.h"
#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "probes/host.h"

namespace ortvet {

struct GoalOptions {
  /// Each may be a comma-separated list.
  Strings require;
  Strings ignore;
  bool strict = false;
  Strings install;
  /// What to take from a manifest or a lock, besides its defaults.
  Strings extras;
  Strings groups;
  std::string build;
  std::string ort_version;
  std::optional<std::string> environment;
  /// A compute capability and a driver version.
  std::optional<std::string> target_gpu;
  std::optional<std::string> target_driver;
  // File paths. An HTTP request can never set these.
  std::string model;
  Strings requirements;
  std::string source;
  /// More models, or directories of models.
  Strings models;
  // How the models are run. Only the command line and the settings can set these.
  bool try_ = false;
  Strings dim;
  Strings shape;
  Strings inputs;
  Strings option;
  std::optional<double> tolerance;
  std::optional<int> runs;
  /// A release or "latest", to which the environment's own distribution of the runtime must upgrade.
  std::optional<std::string> upgrade;
  /// On a hub, the devices that a profile is for, as in "site=lab2".
  Strings labels;
  ORTVET_FIELDS(require, ignore, strict, install, build, ort_version, environment, model, requirements,
                source, target_gpu, target_driver, extras, groups, models, try_, dim, shape, inputs, option,
                tolerance, runs, upgrade, labels)

  /// The profile that was merged into these options.
  std::string profile;

  Strings model_paths() const {
    Strings paths = models;
    if (!model.empty()) paths.insert(paths.begin(), model);
    return paths;
  }
};

using Profiles = std::map<std::string, GoalOptions>;

Strings profile_names(const Profiles& profiles);

/// Lists are joined. For a single value, the typed value overrides the profile's value.
Result<GoalOptions> with_profile(GoalOptions typed, const std::string& name, const Profiles& profiles);

/// Reads the model, the install and the build, which are the same for every machine. If `host` is null, the
/// build options open no file and read no variable.
Result<Goal> read_goal_parts(const GoalOptions& words, const Knowledge& knowledge, const Host* host,
                             TypedFiles typed_files = TypedFiles::refused, const SentFile* sent = nullptr);

}  // namespace ortvet
