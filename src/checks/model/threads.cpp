// ONNX Runtime starts a thread for each of the machine's cores, whatever a container or an affinity mask
// allows.
#include "checks/model/threads.h"

#include "checks/checks.h"
#include "checks/model/trial_view.h"
#include "formats/python/requirement.h"

namespace ortvet {
namespace {

constexpr const char* kThreadVariable = "ORT_INTRA_OP_NUM_THREADS";

/// What the first trial with fewer threads measured, as the end of a sentence. Empty if there was none.
std::string measured_gain(const CheckContext& context) {
  for (const Model& model : context.goal.models) {
    const auto trial = TrialView::of(context, model);
    if (!trial) continue;
    const std::vector<TrialResult>& results = trial->facts().results;
    for (const TrialResult& result : results) {
      const auto usual = trial->readings(results.front()).latency_ms;
      const auto fewer = trial->readings(result).latency_ms;
      if (!result.threads || !usual || !fewer) continue;
      return fmt::format("; with {}, {} takes {:.3g} ms on average instead of {:.3g} ms",
                         counted(static_cast<std::size_t>(*result.threads), "thread"), model.name,
                         fewer->mean, usual->mean);
    }
  }
  return {};
}

bool reads_thread_variable(const Knowledge& knowledge, const std::string& version) {
  const std::string& releases = knowledge.releases.thread_variable;
  return !releases.empty() && satisfies(version, releases);
}

}  // namespace

std::string cpu_limit_text(const Cpu& cpu, int allowed_cores) {
  return cpu.quota_cores && *cpu.quota_cores < allowed_cores
             ? fmt::format("the CPU quota is {:.3g}", *cpu.quota_cores)
             : "this process may use " + counted(static_cast<std::size_t>(allowed_cores), "core");
}

std::vector<Remedy> thread_remedies(const Knowledge& knowledge, const std::string& version, int threads) {
  const bool reads_variable = reads_thread_variable(knowledge, version);
  std::vector<Remedy> remedies;
  if (reads_variable)
    remedies.push_back({.text = "Set this variable before your program starts.",
                        .operations = {SetVariable{kThreadVariable, std::to_string(threads)}}});
  remedies.push_back(
      {.text = fmt::format(
           "Set intra_op_num_threads = {} in your session options.{}", threads,
           reads_variable ? "" : " This release has no variable for it, and ignores OMP_NUM_THREADS.")});
  return remedies;
}

void check_thread_limit(const CheckContext& context, Issues& found) {
  const Runtime* runtime = context.imported();
  const Cpu& cpu = context.facts.cpu;
  const auto threads = cpu.threads_within_limit();
  const auto is_about_pinning = [](const Issue& issue) {
    return issue.finding.id == "system.thread-affinity"_id;
  };
  if (runtime == nullptr || !threads || std::ranges::any_of(found, is_about_pinning)) return;
  const bool reads_variable = reads_thread_variable(context.knowledge, runtime->version);
  const auto& variables = context.environment.context.env;
  const auto set =
      variables.contains(kThreadVariable) ? parse_int(variables.at(kThreadVariable)) : std::nullopt;
  const int pool = reads_variable && set > 0
                       ? static_cast<int>(std::min<std::int64_t>(set.value_or(0), 100'000))
                       : cpu.physical_cores.value_or(0);
  if (pool <= *threads) return;

  const int allowed = cpu.allowed_cores.value_or(pool);
  const bool is_by_quota = cpu.quota_cores && *cpu.quota_cores < allowed;
  Issue issue{
      {.id = "cpu.threads-exceed-limit"_id,
       .subjects = {context.runtime_subject(), Subject::cpu(Subject::kCores)},
       .severity = Severity::info,
       .title = fmt::format("{} uses {} threads by default, and {}{}", context.runtime_name(), pool,
                            cpu_limit_text(cpu, allowed), measured_gain(context)),
       .evidence = {is_by_quota ? "waiting threads spin, and so use up the quota"
                                : "the runtime also pins its threads to cores outside the affinity mask"}}};
  issue.remedies = thread_remedies(context.knowledge, runtime->version, *threads);
  found.push_back(issue);
}

}  // namespace ortvet
