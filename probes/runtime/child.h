// One run of a probe child, which does a list of steps and stops at the first that fails.
//
// The child is python/*.py in the interpreter under test, node/child.cjs in a project's Node.js, or
// native/*.c with a library to load.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "formats/onnx/probe_models.h"
#include "formats/tensor/tensor.h"
#include "knowledge/knowledge.h"
#include "ortvet/devices.h"
#include "ortvet/environment.h"
#include "probes/host.h"

namespace ortvet {

/// The results of the "interpreter" step. For an interpreter that cannot be run, most of them can be read
/// from files.
struct PythonFacts {
  std::string implementation = "cpython";
  std::string version;
  std::string abi;
  std::string executable;
  std::string prefix;
  std::string base_prefix;
  std::string stdlib;
  std::string include;
  std::optional<std::string> glibc;
  Strings search_path;
  std::optional<std::string> user_site;
  /// Empty if the architecture can be read from the executable.
  std::string architecture;
  std::optional<std::map<std::string, bool>> cpu_features;
  ORTVET_FIELDS(implementation, version, abi, executable, prefix, base_prefix, stdlib, include, glibc,
                search_path, user_site, architecture, cpu_features)
};

/// The results of a proof's steps. Each step adds to them.
struct ProofAnswers {
  /// The shared libraries in the process.
  Strings loaded;
  /// The values that a plugin reports about itself.
  std::string provider;
  std::string library;
  std::optional<std::string> device;
  /// The provider of each node that ran.
  Strings ran_on;
  std::vector<double> output;
  ORTVET_FIELDS(loaded, provider, library, device, ran_on, output)
};

/// An output that the child wrote to a file.
struct WrittenOutput {
  std::string name;
  /// The number in onnx.proto. 0 if the child wrote no values.
  int type = 0;
  Shape shape;
  ORTVET_FIELDS(name, type, shape)
};

/// The results of a trial's steps.
struct TrialAnswers {
  std::optional<std::int64_t> load_ns;
  /// What the runtime lists for the provider. 0 if it lists nothing.
  std::int64_t assigned_nodes = 0;
  std::optional<std::int64_t> first_run_ns;
  std::vector<WrittenOutput> outputs;
  std::vector<std::int64_t> run_ns;
  /// ortvet's own measurement, unless the child gives a later one.
  std::optional<std::int64_t> peak_memory;
  ORTVET_FIELDS(load_ns, assigned_nodes, first_run_ns, outputs, run_ns, peak_memory)

  /// What the runtime logged while it loaded the model.
  std::string load_log;
};

struct ChildResults {
  struct Step {
    std::optional<Failure> failure;
    std::string output;
  };
  /// Only the steps that were reached.
  std::map<std::string, Step> steps;

  PythonFacts python;
  std::map<std::string, Import> located;
  /// Here `runtime.kernels` holds the list itself.
  Runtime runtime;
  Training training;
  Onnx onnx;
  ProofAnswers proof;
  TrialAnswers trial;
  NvidiaDriver nvidia;
  std::vector<std::int64_t> gpu_free_bytes;
  /// The adapters in `devices` have ids in Windows' format.
  Devices devices;
  /// Set if the child did not exit with status 0.
  std::optional<Failure> ending;

  bool passed(const std::string& step) const { return steps.contains(step) && !steps.at(step).failure; }
  std::optional<Failure> failure(const std::string& step) const {
    return steps.contains(step) ? steps.at(step).failure : std::nullopt;
  }
};

/// What a proof runs, and on which provider and device.
struct ProofSetup {
  /// Its options and device types choose the device.
  Provider provider{kCpuProvider};
  /// The module of the plugin that the provider comes from.
  std::string plugin;
  ProofKind model = ProofKind::standard;
  int device_index = 0;
  /// The packages that the step "together" imports.
  Strings copies;
};

/// What the steps "load", "run" and "time" work with.
struct TrialSetup {
  std::string model;
  /// A directory that holds each input as the file "input-N". The child adds "output-N" and a profile.
  std::string scratch;
  std::span<const Tensor> inputs;
  /// 0 for the runtime's default.
  int threads = 0;
  /// Without a number, the child runs the model for about a second.
  std::optional<int> runs;
  std::chrono::seconds timeout{};
  std::int64_t memory_limit = 0;
  bool has_user_options = false;
};

struct ChildJob {
  Strings steps;
  ProofSetup setup;
  const TrialSetup* trial = nullptr;
};

class RuntimeChild {
 public:
  enum class Kind : unsigned char { python, native, node, bundle };

  /// `context` gives the user, working directory and variables. By kind, `path` is the interpreter, the
  /// library, the package, or a PyInstaller bundle's Python library. The context's arguments are, for
  /// Node.js, that program with its options, and for a bundle those of python/bundle.py.
  RuntimeChild(Host host, Kind kind, std::string path, Command context)
      : host_(std::move(host)), kind_(kind), path_(std::move(path)), context_(std::move(context)) {}

  ChildResults run(const Strings& steps, const ProofSetup& setup = {},
                   const TrialSetup* trial = nullptr) const;

  /// Only for Node.js: several jobs in one child. A job begins only if the earlier ones passed.
  std::vector<ChildResults> run_in_turn(const std::vector<ChildJob>& jobs) const;

  /// A child whose "import" step imports this Python module before it imports the runtime.
  RuntimeChild importing_first(std::string module) const {
    RuntimeChild child = *this;
    child.first_import_ = std::move(module);
    return child;
  }
  const std::optional<std::string>& first_import() const { return first_import_; }

  bool is_python() const { return kind_ == Kind::python || kind_ == Kind::bundle; }
  bool is_node() const { return kind_ == Kind::node; }
  const std::string& path() const { return path_; }
  const Command& context() const { return context_; }

 private:
  Host host_;
  Kind kind_;
  std::string path_;
  Command context_;
  std::optional<std::string> first_import_;
};

}  // namespace ortvet
