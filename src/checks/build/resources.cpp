// Whether the build has enough memory for its jobs, and enough disk space. The figures are estimates, so the
// findings are warnings.
#include "checks/build/review.h"
#include "core/units.h"

namespace ortvet {
namespace {

constexpr std::int64_t kDefaultNvccThreads = 4;

std::optional<double> memory_in_gib(const Build& build) {
  const System& system = build.context().facts.system;
  const auto bytes = system.memory_limit_bytes ? system.memory_limit_bytes : system.memory_bytes;
  return bytes ? std::optional(static_cast<double>(*bytes) / kGiB) : std::nullopt;
}

/// With no number, build.py uses every core of the machine, whatever a container allows.
std::optional<std::int64_t> jobs_asked_for(const Build& build) {
  const Cpu& cpu = build.context().facts.cpu;
  const std::string value = build.command().value("--parallel");
  if (!build.has("--parallel")) return 1;
  if (value.empty() || value == "0") return cpu.online_cores;
  if (value == "$(nproc)") return cpu.allowed_cores;
  return parse_int(value);
}

}  // namespace

std::optional<std::int64_t> jobs_that_fit(const Build& build) {
  const auto memory = memory_in_gib(build);
  const Cpu& cpu = build.context().facts.cpu;
  const auto cores = cpu.allowed_cores ? cpu.allowed_cores : cpu.online_cores;
  if (!memory || !cores) return std::nullopt;
  const BuildMemory& takes = build.table().memory;
  const double each = build.has("--use_cuda") ? takes.ample_per_nvcc_thread : takes.ample_per_job;
  // A machine that is sold with 4 GB shows a little less.
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(*memory * 1.1 / each), 1, std::max(*cores, 1));
}

void check_memory(Build& build) {
  const auto memory = memory_in_gib(build);
  const auto jobs = jobs_asked_for(build);
  const auto fit = jobs_that_fit(build);
  if (!memory || !jobs || !fit || *jobs < 1) return;
  const bool cuda = build.has("--use_cuda");
  const std::int64_t threads =
      !cuda
          ? 1
          : std::max<std::int64_t>(
                1, parse_int(build.command().value("--nvcc_threads"))
                       .value_or(build.is_release(build.table().nvcc_takes_four) ? kDefaultNvccThreads : 1));
  const double each = cuda ? build.table().memory.least_per_nvcc_thread : build.table().memory.least_per_job;
  const double needed = static_cast<double>(*jobs) * static_cast<double>(threads) * each;
  if (needed <= *memory) return;
  Issue issue{{.id = "build.out-of-memory"_id,
               .severity = Severity::warning,
               .title = fmt::format("{}{} may take {:.0f} GiB or more, and this machine has {:.1f}",
                                    counted(static_cast<std::size_t>(*jobs), "job"),
                                    threads > 1 ? fmt::format(" with {} nvcc threads each", threads) : "",
                                    needed, *memory),
               .evidence = {"build.py never lowers the number of jobs when memory is low"}}};
  BuildEdit edit{.add = {{"--parallel", {std::to_string(*fit)}}}};
  if (cuda && build.flags_taken().contains("--nvcc_threads")) edit.add.push_back({"--nvcc_threads", {"1"}});
  if (*fit < *jobs || threads > 1)
    issue.remedies.push_back(
        {.text = fmt::format("Use --parallel {}{}.", *fit, edit.add.size() > 1 ? " --nvcc_threads 1" : ""),
         .edit = edit});
  if (each > *memory)
    issue.remedies.push_back({.text = "Add a few GiB of swap, or build on a larger machine."});
  build.report(issue);
}

void check_process_memory(Build& build) {
  const auto bytes = build.checkout().value_or(Checkout()).process_memory_bytes;
  const double needed = build.table().memory.least_per_job;
  if (!bytes || static_cast<double>(*bytes) / kGiB >= needed) return;
  build.report({{.id = "build.out-of-memory"_id,
                 .severity = Severity::warning,
                 .title = fmt::format("A compiler may take {:.1f} GiB or more, and `ulimit` allows {:.1f}",
                                      needed, static_cast<double>(*bytes) / kGiB)},
                {{.text = "Build in a shell that has no `ulimit -v` and no `ulimit -d`."}}});
}

void check_disk(Build& build) {
  const CheckContext& context = build.context();
  const Disk* here = find_by(context.readings.disks, &Disk::path, context.environment.context.cwd);
  const auto& checkout = build.checkout();
  const bool builds_here =
      !is_absolute(build.command().value("--build_dir")) && build.command().folder.empty();
  const std::int64_t free = checkout                         ? checkout->free_bytes.value_or(-1)
                            : here != nullptr && builds_here ? here->free_bytes
                                                             : -1;
  const std::string config = build.command().value("--config");
  const bool large = build.has("--use_cuda") || (config != "Release" && config != "MinSizeRel");
  const double needed = large ? build.table().disk.debug_or_cuda : build.table().disk.release;
  if (free < 0 || static_cast<double>(free) / kGiB >= needed) return;
  build.report(
      {{.id = "build.out-of-disk"_id,
        .severity = Severity::warning,
        .title = fmt::format("The build takes {:.0f} GiB of disk or more, and {:.1f} are free", needed,
                             static_cast<double>(free) / kGiB),
        .evidence = {large ? "debug information and CUDA kernels take the most" : "that is a low estimate"}},
       {{.text = "Free some disk space, or point --build_dir at another disk."}}});
}

}  // namespace ortvet
