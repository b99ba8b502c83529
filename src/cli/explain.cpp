#include "explain/explain.h"

#include "cli/check_request.h"
#include "cli/console.h"
#include "diagnose/target_platform.h"
#include "platform/files.h"
#include "platform/terminal.h"
#include "render/render.h"

namespace ortvet {
namespace {

Result<LogSummary> read_log(const std::string& path, const Knowledge& knowledge) {
  const auto refusal = [&](const Error& error) {
    return fail("cannot explain {}: {}", path == "-" ? "standard input" : path, error.message);
  };
  LogScanner reading(knowledge);
  ORTVET_TRY(stream_input(path, [&](std::string_view bytes) -> Result<> {
    const auto added = reading.add(bytes);
    return added ? added : refusal(added.error());
  }));
  auto log = reading.finish();
  if (!log) return refusal(log.error());
  return log;
}

}  // namespace

Result<int> run_explain(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const TargetOptions& where = arguments.where;
  const auto format = format_named<Report>(arguments.format);
  ORTVET_TRY(format);
  const bool names_a_machine = where.names_any() || where.all || !where.snapshot.empty();
  if (arguments.no_probe && names_a_machine)
    return fail(
        "--no-probe cannot be used with --python, --library, --program, --project, --all or --snapshot");
  if (arguments.log == "-" && where.snapshot == "-")
    return fail("the log and --snapshot cannot both be standard input");
  if (arguments.log == "-" && is_terminal(stdin)) print_error("paste the log, then press Ctrl-D");
  auto log = read_log(arguments.log, *invocation.knowledge);
  ORTVET_TRY(log);
  if (!where.platform.empty())
    log->clues["platform"] = contains(where.platform, "/") ? platform_tag_of(where.platform) : where.platform;
  if (!where.python_version.empty())
    log->clues["minor"] = text_after(replace_all(where.python_version, "3.", "3"), "3", ".");

  // Probes report real paths. Nothing in these directories is read or run here.
  std::string origin;
  for (const char* name : {"interpreter", "site"}) {
    const std::string path = value_in(log->clues, name);
    const std::string directory = parent_of(path);
    // Asking for a share's file would connect to the host that the log names.
    if (!where.snapshot.empty() || !is_absolute(path) || path.starts_with("//") || path.starts_with("\\\\") ||
        !is_folder(directory))
      continue;
    origin = log->clues[name] = path_in(real_path(directory), base_name(path));
  }

  auto request = CheckRequest::read(invocation);
  ORTVET_TRY(request);
  if (!where.names_target_platform()) request->scan_for_log(origin);
  // The target platform's snapshot is built too, so that a mistake in its flags is reported.
  const bool probes = !arguments.no_probe && !where.names_target_platform();
  const auto machine = where.names_target_platform() || names_a_machine ||
                               (probes && is_checkable(*log, *invocation.knowledge))
                           ? request->take_snapshot(false)
                           : Result<Snapshot>({.facts = {.is_target_platform = true}});
  ORTVET_TRY(machine);
  const Report report =
      explain(*log, probes ? &*machine : nullptr, {}, *invocation.knowledge, timestamp_now());
  ORTVET_TRY(print(
      format->render(report, style_for(stdout, invocation.host.variables, invocation.arguments.verbose))));
  return exit_status(report.status);
}

}  // namespace ortvet
