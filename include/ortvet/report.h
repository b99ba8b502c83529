// The answer to a Goal. Its JSON form is public: fields may be added, never renamed or removed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/shell.h"
#include "ortvet/build.h"
#include "ortvet/environment.h"
#include "ortvet/install.h"
#include "ortvet/log.h"
#include "ortvet/operation.h"
#include "ortvet/run.h"
#include "ortvet/snapshot.h"
#include "ortvet/subject.h"

namespace ortvet {

// Both run from weakest to strongest.
ORTVET_ENUM(Severity, info, warning, error)
ORTVET_ENUM(Status, ok, warning, unknown, error)

ORTVET_ENUM(ProviderState, verified, broken, unverified, absent)

/// Whether a machine confirms the cause that a log shows.
ORTVET_ENUM(Confirmation, confirmed, contradicted, not_checkable)

struct Fix {
  std::string summary;
  Strings commands;
  /// The cost and side effects of this fix, beyond what the summary says.
  std::optional<std::string> cost;
  /// The source of `commands`. Not in the JSON.
  Operations operations;
  /// As in Step.
  std::optional<std::string> diff;
  ORTVET_FIELDS(summary, commands, cost, diff)
};

struct Finding {
  std::string id;
  /// What the finding is about. Like `related` and `status`, this is not in the JSON.
  Subjects subjects;
  Severity severity = Severity::error;
  /// Absent for a finding about the machine.
  std::optional<std::string> environment;
  std::optional<std::string> provider;
  std::string title;
  Strings evidence;
  /// Alternatives, the recommended one first.
  std::vector<Fix> fixes;
  Strings references;
  /// Only from `explain`: the log line that shows the cause, and the result of checking a machine for it.
  std::optional<LogLine> log;
  std::optional<Confirmation> confirmation;
  /// Only for an image: the layers that brought what the finding is about.
  std::vector<ImageLayer> layers;
  /// Other subjects that the evidence and the fixes involve.
  Subjects related;
  /// The status that this finding contributes to the verdict.
  Status status = Status::ok;
  ORTVET_FIELDS(id, severity, environment, provider, title, log, confirmation, evidence, fixes, references,
                layers)

  /// One cause is one finding, however many checks find it.
  bool has_same_cause(const Finding& other) const {
    return id == other.id && !subjects.empty() && subjects == other.subjects;
  }
};

struct Step {
  std::string summary;
  Strings commands;
  /// The step changes only that one environment.
  bool automatic = false;
  Strings resolves;
  std::optional<std::string> environment;
  /// The step has a drawback, or may not help. The summary explains.
  bool caution = false;
  /// The source of `commands`. Not in the JSON.
  Operations operations;
  /// The step changes a project's manifest or lock. It is not automatic, but `--edit-project` may run it.
  bool edits_project = false;
  /// The edits to make in the project's files before the commands are run.
  std::optional<std::string> diff;
  /// `fix --apply --edit-project` runs the step. Like the rest, this is not in the JSON.
  bool is_automatic_with_edits = false;
  /// What plain `fix --apply` runs in place of a step that edits a project. The next sync undoes it.
  Operations environment_only;
  ORTVET_FIELDS(summary, commands, automatic, caution, resolves, environment, edits_project, diff)
};

/// A device that a proof ran on.
struct ProofDevice {
  /// "CPU", "GPU" or "NPU".
  std::string kind;
  /// The provider's number for the device, as in its option device_id.
  std::optional<int> index;
  std::optional<std::string> name;
  ORTVET_FIELDS(kind, index, name)
};

struct ProviderVerdict {
  std::string name;
  ProviderState state = ProviderState::unverified;
  std::optional<std::string> reason;
  /// For a broken provider, the first stage that fails: "libraries", "device", "session", "placement" or
  /// "output".
  std::optional<std::string> stage;
  Strings missing_libraries;
  /// The kind of the first of `devices`.
  std::optional<std::string> device;
  /// For a verified provider: the devices on which a proof passed, the required ones first.
  std::vector<ProofDevice> devices;
  /// The provider was verified only after this module was imported, so a program must import it too.
  std::optional<std::string> after_import;
  /// The provider calls a remote service, and the goal does not require it. Not in the JSON.
  bool is_unused_remote = false;
  ORTVET_FIELDS(name, state, reason, stage, missing_libraries, device, devices, after_import)
};

struct RuntimeSummary {
  std::string version;
  std::optional<std::string> distribution;
  std::optional<int> max_ir_version;
  std::optional<int> max_opset;
  std::optional<int> max_ml_opset;
  std::optional<bool> training;
  std::optional<bool> dlpack;
  std::optional<VcRuntime> vc_runtime;
  ORTVET_FIELDS(version, distribution, max_ir_version, max_opset, max_ml_opset, training, dlpack, vc_runtime)

  std::string title() const { return distribution.value_or("onnxruntime") + " " + version; }
};

struct OnnxSummary {
  std::string version;
  std::optional<int> ir_version;
  std::optional<int> opset;
  ORTVET_FIELDS(version, ir_version, opset)
};

struct PythonSummary {
  std::string version;
  std::string manager;
  std::string wheel_tag;
  /// This Python is for another CPU architecture than the machine's.
  bool emulated = false;
  ORTVET_FIELDS(version, manager, wheel_tag, emulated)
};

/// How relevant an environment is to a goal, from least to most. `excluded`: it is not judged. `incidental`:
/// it was discovered, and has no ONNX Runtime. `candidate`: the same, but the goal is an install or a build,
/// which any Python can take. `found`: it was discovered, and has ONNX Runtime. `named`: the user named it.
ORTVET_ENUM(EnvironmentRole, excluded, incidental, candidate, found, named)

inline bool affects_status(EnvironmentRole role) { return role > EnvironmentRole::incidental; }

/// As in Project.
struct ProjectSummary {
  std::string directory;
  ProjectManager manager;
  std::optional<std::string> manifest_file;
  std::optional<std::string> lock_file;
  bool has_environment = true;
  ORTVET_FIELDS(directory, manager, manifest_file, lock_file, has_environment)
};

/// As in Application.
struct ApplicationSummary {
  Packaging packaging;
  std::optional<Launcher> launcher;
  std::vector<RuntimeCopy> copies;
  /// The runtime's library that the application gets.
  std::optional<std::string> library;
  ORTVET_FIELDS(packaging, launcher, copies, library)
};

struct EnvironmentVerdict {
  std::string id;
  EnvironmentKind kind;
  std::string path;
  bool chosen = false;
  Status status = Status::ok;
  Context context;
  std::optional<PythonSummary> python;
  std::optional<RuntimeSummary> runtime;
  std::optional<OnnxSummary> onnx;
  std::vector<ProviderVerdict> providers;
  std::optional<Library> library;
  Strings denied_devices;
  /// A verdict for each package that the goal would install.
  std::vector<InstallVerdict> install;
  std::optional<BuildSummary> build;
  /// As in Environment.
  std::optional<ChoiceReason> chosen_because;
  std::optional<ProjectSummary> project;
  std::optional<std::string> surrounding_project;
  std::optional<ApplicationSummary> application;
  // These are not in the JSON.
  EnvironmentRole role = EnvironmentRole::incidental;
  bool is_files_only = false;
  /// In a report on several target platforms: the verdict on this one, in one sentence.
  std::string platform_summary;
  ORTVET_FIELDS(id, kind, path, chosen, status, context, python, library, runtime, onnx, providers,
                denied_devices, install, build, chosen_because, project, surrounding_project, application)
};

struct HostSummary {
  std::string hostname;
  System system;
  Cpu cpu;
  /// The features that are present, from the oldest to the newest.
  Strings cpu_features;
  /// What those features mean for ONNX Runtime.
  Strings cpu_advice;
  std::vector<Tool> toolchains;
  Readings readings;
  Devices devices;
  std::vector<Sdk> sdks;
  bool is_target_platform = false;
  /// The part of `cpu_advice` that concerns the goal's model. Not in the JSON.
  Strings cpu_advice_for_model;
  ORTVET_FIELDS(hostname, ORTVET_AS(imagined) is_target_platform, system, cpu, cpu_features, cpu_advice,
                devices, toolchains, sdks, readings)
};

struct ModelSummary {
  std::string name;
  std::int64_t size = 0;
  std::int64_t ir_version = 0;
  std::map<std::string, std::int64_t> opsets;
  /// By domain.
  std::map<std::string, Strings> operators;
  Strings data_types;
  Strings external_files;
  /// Set for a file in the ORT format, of which nothing else is read.
  std::optional<std::int64_t> ort_format_version;
  ORTVET_FIELDS(name, size, ir_version, opsets, operators, data_types, external_files, ort_format_version)
};

ORTVET_ENUM(TrialState, ran, failed, skipped)

/// A provider counts as faster than the CPU from this ratio of their times.
inline constexpr double kClearSpeedup = 1.1;

/// One model on one provider and device. The fields are those of TrialResult and TrialReadings.
struct Trial {
  std::string model;
  std::string environment;
  std::string provider;
  std::optional<std::string> device;
  std::optional<int> device_index;
  std::optional<int> threads;
  TrialState state = TrialState::skipped;
  std::optional<TrialStage> stage;
  /// Why the trial failed or was skipped.
  std::optional<std::string> reason;
  /// The node that failed, and its operator, if the runtime names them.
  std::optional<std::string> node;
  std::optional<std::string> op;
  std::optional<NodeCounts> nodes;
  Strings fallback_ops;
  std::vector<FallbackOperator> fallbacks;
  std::optional<std::int64_t> copies;
  std::optional<double> load_ms;
  std::optional<double> first_run_ms;
  std::optional<Latency> latency_ms;
  std::int64_t runs = 0;
  std::optional<std::int64_t> peak_memory_bytes;
  std::vector<OperatorTime> slowest_ops;
  Agreement outputs;
  std::optional<double> max_abs_diff;
  std::optional<bool> has_nan;
  std::optional<bool> has_inf;
  /// Of this model's trials in this environment, this is the fastest one with the right outputs.
  bool is_best = false;
  ORTVET_FIELDS(model, environment, provider, device, device_index, threads, state, stage, reason, node, op,
                nodes, fallback_ops, fallbacks, copies, load_ms, first_run_ms, latency_ms, runs,
                peak_memory_bytes, slowest_ops, outputs, max_abs_diff, has_nan, has_inf, is_best)

  /// Where the measurements are in Readings::trials. Not in the JSON.
  std::string trial_id;
  std::size_t position = 0;
};

/// What a model's trials in one environment have in common.
struct TriedModel {
  std::string model;
  std::string environment;
  std::optional<std::string> best_provider;
  std::vector<TrialInput> inputs;
  std::map<std::string, std::int64_t> dimensions;
  ORTVET_FIELDS(model, environment, best_provider, inputs, dimensions)

  /// As in Trial.
  std::string trial_id;
};

/// As in Image.
struct ImageSummary {
  std::string name;
  std::string platform;
  std::string program;
  int layer_count = 0;
  std::optional<ImageHost> host;
  ORTVET_FIELDS(name, platform, program, layer_count, host)
};

struct Report {
  int schema = 1;
  Status status = Status::ok;
  /// The verdict in one sentence.
  std::string summary;
  std::string probed_at;
  /// When the facts were last confirmed.
  std::string confirmed_at;
  std::string ortvet;
  std::string knowledge_date;
  std::vector<EnvironmentVerdict> environments;
  /// The root cause comes first.
  std::vector<Finding> findings;
  std::vector<Step> plan;
  /// The shell that the commands are written for.
  Shell shell = Shell::posix;
  HostSummary host;
  /// The first of the goal's models, if it is an ONNX model.
  std::optional<ModelSummary> model;
  /// Each of the goal's models that could be read.
  std::vector<ModelSummary> models;
  std::vector<TriedModel> tried_models;
  std::vector<Trial> trials;
  /// Only from `ortvet run`.
  std::optional<ProgramRun> run;
  /// Only from `explain`.
  std::optional<LogVerdict> log;
  /// For a container image. The system in `host` is then the image's.
  std::optional<ImageSummary> image;
  ORTVET_FIELDS(schema, status, summary, probed_at, confirmed_at, ortvet, knowledge_date, environments,
                findings, plan, shell, model, models, tried_models, trials, run, log, host, image)
};

}  // namespace ortvet
