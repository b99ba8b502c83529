#include "diff/diff.h"

#include "app/inputs.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "render/render.h"

namespace ortvet {

Result<int> run_diff(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Knowledge& knowledge = *invocation.knowledge;
  const auto format = format_named<Diff>(arguments.format);
  ORTVET_TRY(format);
  if (arguments.compared.empty() || arguments.compared.size() > 2)
    return fail("name two snapshots, or one to compare with this machine; see 'ortvet diff --help'");
  const bool with_here = arguments.compared.size() == 1;
  if (!with_here && (arguments.where.all || arguments.where.names_any() || !arguments.where.snapshot.empty()))
    return fail(
        "two snapshots cannot be used with --python, --library, --program, --project, --all or --snapshot");
  const auto request = CheckRequest::read(invocation);
  ORTVET_TRY(request);
  const auto from = load_snapshot(arguments.compared.front());
  ORTVET_TRY(from);
  const auto to = with_here ? request->take_snapshot(true) : load_snapshot(arguments.compared.back());
  ORTVET_TRY(to);
  const auto goal =
      parse_goal_for_both(request->words(), knowledge, from->facts, to->facts, request->parts());
  ORTVET_TRY(goal);
  const Diff diff = compare(*from, *to, *goal, knowledge);
  ORTVET_TRY(print(format->render(diff, style_for(stdout, invocation.host.variables))));
  return diff.same ? 0 : 1;
}

}  // namespace ortvet
