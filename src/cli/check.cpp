// The two commands that probe once, print, and change nothing.
#include "app/anonymous.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "render/render.h"

namespace ortvet {

Result<int> run_check(const Invocation& invocation) {
  const auto format = format_named<Report>(invocation.arguments.format);
  ORTVET_TRY(format);
  const auto request = CheckRequest::read(invocation);
  ORTVET_TRY(request);
  const auto answer = request->answer();
  ORTVET_TRY(answer);
  ORTVET_TRY(print(format->render(
      answer->report, style_for(stdout, invocation.host.variables, invocation.arguments.verbose))));
  return exit_status(answer->report.status);
}

Result<int> run_snapshot(const Invocation& invocation) {
  if (invocation.arguments.where.names_target_platform()) return fail("--platform needs --image");
  const auto request = CheckRequest::read(invocation);
  ORTVET_TRY(request);
  const auto snapshot = request->take_snapshot(true);
  ORTVET_TRY(snapshot);
  ORTVET_TRY(
      print(to_json(invocation.arguments.anonymous ? anonymous(*snapshot, *invocation.knowledge) : *snapshot,
                    true) +
            "\n"));
  return 0;
}

}  // namespace ortvet
