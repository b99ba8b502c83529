#include "checks/runtime/native.h"

#include "checks/runtime/windows.h"
#include "formats/python/requirement.h"
#include "knowledge/failure_tags.h"

namespace ortvet {
namespace {

struct LoadFailure {
  const CheckContext& context;
  const FailureText& failure_text;
  Linkage linkage;

  /// If the wheel was never meant for this platform, the index may have a wheel that fits.
  std::vector<Remedy> fitting_wheel_or(const std::string& text) const {
    std::vector<Remedy> remedies =
        has_foreign_wheel(context) ? context.ecosystem().reinstall_runtime(context) : std::vector<Remedy>();
    remedies.push_back({.text = text});
    return remedies;
  }
};

/// Whether this machine runs programs of that architecture, although this ortvet is built for another.
bool runs_besides(const Facts& facts, const std::string& architecture) {
  if (architecture == facts.cpu.architecture || architecture == facts.system.userland) return true;
  return facts.system.is_windows() && is_in(architecture, {"x86_64", "i686"});
}

std::optional<Issue> other_architecture(const LoadFailure& load) {
  const Facts& facts = load.context.facts;
  const auto& python = load.context.environment.python;
  const std::string own =
      python ? python->architecture : facts.system.ortvet_architecture.value_or(facts.cpu.architecture);
  const bool differs =
      !load.linkage.architecture.empty() && load.linkage.architecture != own && load.linkage.resolved.empty();
  // Windows gives the same error for a damaged file.
  if (!differs && (load.linkage.problem || !load.failure_text.has(FailureTag::other_architecture)))
    return std::nullopt;
  if (differs && !python && runs_besides(facts, load.linkage.architecture)) {
    Issue issue = inconclusive(
        load.failure_text.component + " was not loaded",
        {.message = fmt::format("the library is for {}, which this machine runs, and this ortvet is for {}",
                                load.linkage.architecture, own)});
    issue.remedies.push_back(
        {.text = fmt::format("Check the library with an ortvet for {}.", load.linkage.architecture)});
    return issue;
  }
  Issue issue{{.id = "cpu.arch-mismatch"_id,
               .subjects = {load.failure_text.subject, Subject::cpu(Subject::kArchitecture),
                            Subject::python(Subject::kArchitecture)},
               .title = fmt::format("{} is built for {}, and {} is {}", load.failure_text.component,
                                    differs ? load.linkage.architecture : "another word size",
                                    python ? "this Python" : load.context.this_place(), own),
               .evidence = load.failure_text.evidence()},
              load.fitting_wheel_or(fmt::format("Use the build for {}.", own))};
  if (load.failure_text.has(FailureTag::no_such_file))
    issue.finding.evidence.emplace_back(
        "the file is there; the loader gives this error for any file built for another CPU");
  return issue;
}

std::optional<Issue> vc_runtime_incompatible(const LoadFailure& load) {
  return vc_runtime(load.context, load.failure_text, load.linkage);
}

std::optional<Issue> glibc_build_on_musl(const LoadFailure& load) {
  if (load.context.facts.system.libc != "musl" || load.linkage.libc != "glibc") return std::nullopt;
  return Issue{
      {.id = "system.musl"_id,
       .subjects = {load.failure_text.subject, Subject::system("glibc"), Subject::system("musl")},
       .title = fmt::format("{} is built for glibc, and this system has musl", load.failure_text.component),
       .evidence = load.failure_text.evidence()},
      {{.text = "Use an image that is based on glibc, such as Debian's, or your distribution's own package "
                "of ONNX Runtime."}}};
}

/// Prefers the version read from the files, because the loader names only the first missing version.
std::optional<MissingVersion> missing_version(const LoadFailure& load, FailureTag tag,
                                              const std::string& named) {
  if (!load.failure_text.has(tag)) return std::nullopt;
  for (const MissingVersion& gap : load.linkage.too_old) {
    if (text_after(gap.version, "", "_") == text_after(named, "", "_")) return gap;
  }
  return MissingVersion{.version = named};
}

std::optional<Issue> old_glibc(const LoadFailure& load) {
  const auto gap = missing_version(load, FailureTag::old_glibc,
                                   "GLIBC_" + load.failure_text.value(FailureTag::old_glibc, "wanted"));
  if (!gap) return std::nullopt;
  const std::string needed = text_after(gap->version, "_", "");
  return Issue{{.id = "system.glibc-too-old"_id,
                .subjects = {load.failure_text.subject, Subject::system("glibc")},
                .title = fmt::format("{} needs glibc {}, and this system has {}", load.failure_text.component,
                                     needed, load.context.facts.system.libc_version),
                .evidence = load.failure_text.evidence(FailureTag::old_glibc)},
               load.fitting_wheel_or("Use an older release, build on this system, or run in a container with "
                                     "a newer glibc. Do not replace glibc by hand.")};
}

std::optional<Issue> old_libstdcxx(const LoadFailure& load) {
  const auto gap = missing_version(load, FailureTag::old_libstdcxx,
                                   load.failure_text.value(FailureTag::old_libstdcxx, "wanted"));
  if (!gap) return std::nullopt;
  Issue issue{
      {.id = "system.libstdcxx-too-old"_id,
       .subjects = {load.failure_text.subject, Subject::library(base_name(gap->path))},
       .title = fmt::format("{} needs a C++ runtime with {}", load.failure_text.component, gap->version),
       .evidence = load.failure_text.evidence(FailureTag::old_libstdcxx)}};
  if (!gap->path.empty())
    issue.finding.evidence.push_back(
        fmt::format("the loader finds {}, which provides only up to {}", gap->path, gap->has));
  for (const FoundLibrary& copy : load.linkage.nearby) {
    if (!issue.remedies.empty() || library_stem(copy.name) != library_stem(base_name(gap->path))) continue;
    issue.remedies.push_back({.text = "A copy that is new enough is installed. Preload that copy.",
                              .operations = {PrependPath{"LD_PRELOAD", copy.path}}});
  }
  issue.remedies.push_back(
      {.text = "Install a newer libstdc++, such as conda-forge's libstdcxx, or use an older release."});
  return issue;
}

std::optional<Issue> executable_stack(const LoadFailure& load) {
  constexpr FailureTag kSign = FailureTag::executable_stack;
  if (!load.failure_text.has(kSign)) return std::nullopt;
  Issue issue{{.id = "system.executable-stack"_id,
               .subjects = {load.failure_text.subject},
               .title = fmt::format("{} asks for an executable stack, which this system refuses",
                                    load.failure_text.component),
               .evidence = load.failure_text.evidence(kSign)}};
  Remedy clear{
      .text = "The library does not need an executable stack. Clear the flag with patchelf 0.18 or later."};
  for (const std::string& file : load.linkage.executable_stack)
    clear.operations.emplace_back(ClearExecutableStack{file});
  if (!clear.operations.empty()) issue.remedies.push_back(clear);
  issue.remedies.push_back(
      {.text = "Use a newer build. conda-forge's builds do not have the flag from 1.21.1 on."});
  return issue;
}

std::optional<Issue> old_system(const LoadFailure& load) {
  if (!load.failure_text.has(FailureTag::old_system)) return std::nullopt;
  return Issue{{.id = "system.os-too-old"_id,
                .subjects = {load.failure_text.subject},
                .title = fmt::format("{} needs a newer operating system", load.failure_text.component),
                .evidence = load.failure_text.evidence(FailureTag::old_system)},
               load.fitting_wheel_or("Upgrade the system, or use an older release.")};
}

std::optional<Issue> unreadable_cpus(const LoadFailure& load) {
  constexpr FailureTag kSign = FailureTag::unreadable_cpus;
  if (!load.failure_text.has(kSign)) return std::nullopt;
  Issue issue{
      {.id = "cpu.info-unreadable"_id,
       .subjects = {load.failure_text.subject},
       .title = fmt::format("{} aborts because it cannot read the list of CPUs", load.failure_text.component),
       .evidence = load.failure_text.evidence(kSign)},
      {{.text = "Make /sys/devices/system/cpu/possible and present readable: mount sysfs in the container. "
                "Where that cannot be done, as on AWS Lambda for ARM, use x86-64."}}};
  if (load.context.facts.cpu.listed_in_sysfs == false)
    issue.finding.evidence.emplace_back("ortvet cannot read /sys/devices/system/cpu/present either");
  return issue;
}

std::optional<Issue> offline_cores(const LoadFailure& load) {
  constexpr FailureTag kSign = FailureTag::offline_cores;
  const int offline = load.context.facts.cpu.offline_cores.value_or(0);
  if (offline <= 0 || !load.failure_text.has(kSign)) return std::nullopt;
  const auto& board = load.context.facts.system.board;
  return Issue{
      {.id = "cpu.offline-cores"_id,
       .subjects = {load.failure_text.subject, Subject::cpu(Subject::kCores)},
       .title = fmt::format("{} aborts while this machine has {} offline", load.failure_text.component,
                            counted(static_cast<std::size_t>(offline), "core")),
       .evidence = load.failure_text.evidence(kSign)},
      {{.text = board && board->family == "jetson"
                    ? "Choose a power mode in which all cores are online, with nvpmodel."
                    : "As root, write 1 to each /sys/devices/system/cpu/cpuN/online."}}};
}

}  // namespace

std::optional<Issue> thread_affinity(const CheckContext& context, const std::string& text) {
  if (text.empty() || !find_failure_tags(context.knowledge, text)->contains(FailureTag::thread_affinity))
    return std::nullopt;
  const Cpu& cpu = context.facts.cpu;
  return Issue{
      {.id = "system.thread-affinity"_id,
       .subjects = {context.runtime_subject(), Subject::cpu(Subject::kCores)},
       .title = context.runtime_name() + " pins threads to CPUs that this process may not use",
       .evidence = {"pthread_setaffinity_np failed",
                    fmt::format("{} of {} cores are allowed", cpu.allowed_cores.value_or(0),
                                cpu.online_cores.value_or(0))}},
      {{.text = fmt::format(
            "Set intra_op_num_threads = {} in your session options. ONNX Runtime then does not pin threads.",
            std::max(cpu.allowed_cores.value_or(1), 1))}}};
}

std::optional<Issue> below_floor(const CheckContext& context, const FailureText& failure_text) {
  const System& system = context.facts.system;
  const std::string has = system.os_version.value_or(system.kernel);
  const Package* package = context.runtime_package();
  const auto& floors = context.knowledge.releases.floor;
  const auto is_missed = [&](const SystemFloor& floor) {
    return floor.os == system.os && package != nullptr && satisfies(package->version, floor.runtimes) &&
           Version::parse(has) && version_or_zero(has) < version_or_zero(floor.needs);
  };
  const auto first = std::ranges::find_if(floors, is_missed);
  if (first == floors.end() || context.has_vendor_runtime()) return std::nullopt;
  const std::string& needs = std::ranges::find_if(floors.rbegin(), floors.rend(), is_missed)->needs;
  const char* name = system.is_windows() ? "Windows" : "macOS";
  return Issue{
      {.id = "system.os-too-old"_id,
       .subjects = {failure_text.subject},
       .title = fmt::format("{} needs {} {}, and this is {}", failure_text.component, name, needs, has),
       .evidence = failure_text.evidence()},
      {{{.packages = {fmt::format("{}<{}", kRuntime, trim(first->runtimes, ">="))}}},
       {.text = fmt::format("Upgrade to {} {} or later.", name, needs)}}};
}

std::optional<Issue> native_cause(const CheckContext& context, const FailureText& failure_text,
                                  const std::optional<Linkage>& linkage) {
  const LoadFailure load{context, failure_text, linkage.value_or(Linkage{})};
  for (const auto cause : {other_architecture, vc_runtime_incompatible, glibc_build_on_musl, old_glibc,
                           old_libstdcxx, executable_stack, old_system, unreadable_cpus, offline_cores}) {
    if (auto found = cause(load)) return found;
  }
  // Newer releases only log an affinity error and continue, so a logged error is not the cause.
  return thread_affinity(context, failure_text.failure.message);
}

}  // namespace ortvet
