#include "probes/runtime/child.h"

#include "core/embedded.h"
#include "core/hash.h"
#include "core/json_codec.h"
#include "knowledge/knowledge.h"
#include "platform/machine.h"
#include "platform/scratch.h"
#include "probes/context.h"
#include "probes/runtime/child_failure.h"

namespace ortvet {

EmbeddedFiles embedded_python();
EmbeddedFiles embedded_node();
EmbeddedFiles embedded_helper();

namespace {

Json request_for(const ProofSetup& setup) {
  const Provider& provider = setup.provider;
  const ProofModel proof = proof_model(setup.model);
  return {
      {"provider", provider.name},
      {"options", encode(provider.options)},
      {"device_types", provider.device_types.empty() ? Strings{"GPU", "NPU", "CPU"} : provider.device_types},
      {"plugin", setup.plugin},
      {"device_index", setup.device_index},
      {"unlisted_device_options", encode(provider.unlisted_device_options)},
      {"partial", provider.partial},
      {"sequential", provider.sequential},
      {"limits_model", to_hex(unstamped_relu_model())},
      {"proof_model", to_hex(proof.bytes)},
      {"input_shape", proof.input_shape},
      {"output_shape", proof.output_shape},
      {"input", proof.input},
      {"copies", setup.copies}};
}

Json request_for(const TrialSetup& trial, bool reads_json) {
  constexpr int kFewestRuns = 10;
  constexpr int kMostRuns = 1000;
  constexpr int kUsualTimeMs = 1000;
  constexpr int kMostTimeMs = 10'000;
  // The child stops timing early enough to answer before its timeout.
  const std::int64_t time_limit_ms = trial.timeout.count() * 800;
  Json request{{"model", trial.model},
               {"scratch", trial.scratch},
               {"threads", trial.threads},
               {"has_user_options", trial.has_user_options},
               {"output_room", kMaxTensorBytes},
               {"time_limit_ms", time_limit_ms},
               {"fewest_runs", trial.runs.value_or(kFewestRuns)},
               {"most_runs", trial.runs.value_or(kMostRuns)},
               {"usual_time_ms", kUsualTimeMs},
               {"most_time_ms", trial.runs ? time_limit_ms : kMostTimeMs},
               {"inputs", Json::array()}};
  for (const Tensor& input : trial.inputs) {
    if (reads_json) {
      request["inputs"].push_back(
          {{"name", input.name}, {"type", input.type->number}, {"shape", input.shape}});
      continue;
    }
    request["input_name"].push_back(input.name);
    request["input_type"].push_back(input.type->number);
    request["input_bytes"].push_back(input.bytes.size());
    request["input_rank"].push_back(input.shape.size());
    for (const std::int64_t size : input.shape) request["input_size"].push_back(size);
  }
  return request;
}

/// A trial asks the runtime for its informational messages, which are no part of an error.
std::string without_info_lines(std::string_view printed) {
  std::string kept;
  for (const std::string& line : split(printed, "\n")) {
    if (!contains(line, "[I:onnxruntime")) kept += line + "\n";
  }
  return kept;
}

/// The request, then each module's name and source, in the order in which they import each other.
std::string python_input(const Json& request) {
  std::string input = dump_json(request);
  for (const std::string module : {"ortvet_interpreter", "ortvet_kernels", "ortvet_proof", "ortvet_runtime",
                                   "ortvet_trial", "ortvet_steps"}) {
    input += fmt::format("{0}{1}{0}{2}", '\0', module, embedded_python().at(module + ".py"));
  }
  return input;
}

/// "name=value" for each value, or for each item of a list. False values are left out.
std::string native_input(const Json& request, const Provider& provider) {
  std::string input;
  const auto add = [&](const std::string& name, const Json& value) {
    if (value != false)
      input +=
          fmt::format("{}={}{}", name, value.is_string() ? value.get<std::string>() : dump_json(value), '\0');
  };
  for (auto item = request.begin(); item != request.end(); ++item) {
    for (const Json& value : item->is_array() ? *item : Json::array({*item}))
      add(item.key() == "steps" ? "step" : item.key(), value);
  }
  for (const auto& [name, value] : provider.options) {
    add("option", name);
    add("option_value", value);
  }
  const std::string name = short_provider_name(provider.name);
  add("c_name", provider.c_name.empty() ? name : provider.c_name);
  if (provider.c_name.empty()) add("c_function", "OrtSessionOptionsAppendExecutionProvider_" + name);
  return input;
}

/// The output between a step's marker and the next marker. With no marker, the step never began.
std::string_view printed_in(std::string_view err, const std::string& nonce, const std::string& step) {
  const std::string marker = fmt::format("\n{} {}\n", nonce, step);
  if (const auto at = err.rfind(marker); at != std::string_view::npos) err.remove_prefix(at + marker.size());
  return err.substr(0, err.find("\n" + nonce));
}

Result<> take_result(const std::string& step, const Json& result, ChildResults& results) {
  Decoder decoder(Decoder::Unknown::skip);
  if (step == "interpreter") return decoder.decode(result, results.python);
  if (step == "training") return decoder.decode(result, results.training);
  if (step == "onnx") return decoder.decode(result, results.onnx);
  if (is_in(step, {"load", "run", "time"})) return decoder.decode(result, results.trial);
  if (step == "gpus" || step == "npus") return decoder.decode(result, results.devices);
  if (step == "nvidia") {
    ORTVET_TRY(decoder.decode(result, results.nvidia));
    for (const Json& gpu : result.value("gpus", Json::array()))
      ORTVET_TRY(decoder.decode(gpu.value("free_bytes", Json()), results.gpu_free_bytes.emplace_back()));
    return {};
  }
  ORTVET_TRY(decoder.decode(result, results.proof));
  if (step == "locate") return decoder.decode(result.value("modules", Json()), results.located);
  return decoder.decode(result, results.runtime);
}

/// Returns the step's failure, if the step failed.
std::optional<Failure> take_record(const std::string& step, const Json& record, ChildResults& results) {
  Failure failure;
  const bool failed = record.contains("failure");
  const Json result = record.value("result", Json::object());
  const auto taken = failed               ? Decoder(Decoder::Unknown::skip).decode(record["failure"], failure)
                     : result.is_object() ? take_result(step, result, results)
                                          : fail("it is no object");
  if (!taken) return Failure{.kind = "exit", .message = "its answer made no sense: " + taken.error().message};
  if (!failed) return std::nullopt;
  failure.message = stable_output(failure.message);
  return failure;
}

/// Makes the command start a child of this kind, with these requests.
void set_child_program(RuntimeChild::Kind kind, const std::string& path, const Json& requests,
                       const Provider& provider, Command& command) {
  if (kind == RuntimeChild::Kind::node) {
    command.arguments.insert(command.arguments.end(), {"-e", std::string(embedded_node().begin()->second)});
    command.input = dump_json(requests);
    return;
  }
  if (kind != RuntimeChild::Kind::python) command.image = embedded_helper().begin()->second;
  if (kind == RuntimeChild::Kind::native) {
    command.arguments = {"ortvet-helper"};
    command.input = native_input(requests.front(), provider);
    return;
  }
  const std::string bootstrap(embedded_python().at("bootstrap.py"));
  // -B: no .pyc files in the environment. The variable covers any Python that a package starts in turn.
  if (kind == RuntimeChild::Kind::python) {
    command.arguments = {path, "-B", "-c", bootstrap};
  } else {
    command.arguments.insert(command.arguments.begin(),
                             {"ortvet-helper", path, "-S", "-B", "-c",
                              std::string(embedded_python().at("bundle.py")) + bootstrap});
  }
  command.variables["PYTHONDONTWRITEBYTECODE"] = "1";
  command.variables["PYTHON_COLORS"] = "0";
  // NumPy's threads still start, which can fail. But they sleep at once, and do not spin for 0.1 s each.
  command.variables.emplace("OPENBLAS_THREAD_TIMEOUT", "4");
  if (kWindows) command.variables["PYTHONIOENCODING"] = "utf-8";
  command.input = python_input(requests.front());
}

/// Reads one job's records. `ending` gives the failure of a step that has no record, from what that step
/// printed.
ChildResults read_job(const ChildJob& job, const std::string& nonce, const Outcome& outcome,
                      const std::function<Failure(std::string_view)>& ending, bool is_sandboxed) {
  ChildResults results;
  results.trial.peak_memory = outcome.peak_memory;
  for (const std::string& name : job.steps) {
    ChildResults::Step& step = results.steps[name];
    std::string printed(printed_in(outcome.err, nonce, name));
    if (name == "load") results.trial.load_log = printed;
    if (job.trial != nullptr) printed = without_info_lines(printed);
    const std::string start = fmt::format(R"({{"step": "{}")", name);
    const auto record =
        parse_json(start + printable(text_after(outcome.out, fmt::format("\n{} {}", nonce, start), "\n")));
    step.output = stable_output(printed);
    step.failure = record ? take_record(name, *record, results) : ending(printed);
    if (!outcome.succeeded()) results.ending = ending(printed);
    if (step.failure && record) step.failure->output = step.output;
    if (step.failure && is_sandboxed) mark_sandbox_failure(*step.failure);
    if (step.failure) break;
  }
  return results;
}

}  // namespace

ChildResults RuntimeChild::run(const Strings& steps, const ProofSetup& setup, const TrialSetup* trial) const {
  return std::move(run_in_turn({{steps, setup, trial}}).front());
}

std::vector<ChildResults> RuntimeChild::run_in_turn(const std::vector<ChildJob>& jobs) const {
  std::vector<ChildResults> results(jobs.size());
  const auto cannot_start = [&](const Error& error) {
    for (std::size_t i = 0; i < jobs.size(); ++i)
      results[i].steps[jobs[i].steps.front()].failure = Failure{.kind = "start", .message = error.message};
    return results;
  };
  // The runtime writes its profile to a file. ortvet removes the file, because the child may crash.
  const auto scratch = is_in("placement", jobs.back().steps)
                           ? ScratchFolder::make(context_.variables, context_.user)
                           : ScratchFolder();
  if (!scratch) return cannot_start(scratch.error());

  // All nonces have one start, so that each job's output ends where the next job's begins.
  const std::string nonce = "ortvet-" + random_hex(12).value_or("record");
  const auto nonce_of = [&](std::size_t job) { return nonce + std::string(job, '+'); };
  Json requests = Json::array();
  for (const ChildJob& job : jobs) {
    Json request = request_for(job.setup);
    request.update({{"nonce", nonce_of(requests.size())},
                    {"steps", job.steps},
                    {"first_import", first_import_.value_or("")},
                    {"library", path_},
                    {"scratch", scratch->path()}});
    if (job.trial != nullptr) request.update(request_for(*job.trial, kind_ != Kind::native));
    requests.push_back(std::move(request));
  }
  Command command = context_;
  const TrialSetup* trial = jobs.front().trial;
  const std::chrono::seconds timeout = trial != nullptr ? trial->timeout : host_.timeout;
  command.deadline = Clock::now() + timeout;
  if (trial != nullptr) command.memory_limit = trial->memory_limit;
  set_child_program(kind_, path_, requests, jobs.front().setup.provider, command);

  const auto outcome = host_.run(command);
  if (!outcome) return cannot_start(outcome.error());
  const auto ending = [&](std::string_view printed) {
    return failure_of(*host_.files, *outcome, printed, timeout);
  };
  for (std::size_t i = 0; i < jobs.size(); ++i)
    results[i] =
        read_job(jobs[i], nonce_of(i), *outcome, ending, context_.variables.contains(kSandboxVariable));
  return results;
}

}  // namespace ortvet
