#include "diff/diff.h"

#include "app/inputs.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "render/render.h"

namespace ortvet {

namespace {

/// If the later side is an image, it becomes the value of --image, so that a model can be read from it.
Result<Invocation> with_later_image(Invocation invocation) {
  Strings& compared = invocation.arguments.compared;
  TargetOptions& where = invocation.arguments.where;
  if (compared.empty() || compared.size() > 2)
    return fail(
        "name two snapshots or images, or one to compare with this machine; see 'ortvet diff --help'");
  if (compared.size() == 2 && where.image.empty() && is_image_path(compared.back())) {
    where.image = compared.back();
    compared.pop_back();
  }
  if (compared.size() == 2 &&
      (where.all || where.names_any() || !where.snapshot.empty() || !where.image.empty()))
    return fail(
        "two snapshots cannot be used with --python, --library, --program, --project, --all, --image or "
        "--snapshot");
  if (where.names_target_platform()) return fail("--platform needs an image as the later side");
  return invocation;
}

/// An image is read with the same flags, and held against the same host, as the later one.
Result<Snapshot> earlier_side(Invocation invocation) {
  const std::string path = invocation.arguments.compared.front();
  if (!is_image_path(path)) return load_snapshot(path);
  TargetOptions& where = invocation.arguments.where;
  if (where.image.empty()) where = {};
  where.image = path;
  invocation.arguments.goal = {};
  invocation.arguments.profile.clear();
  const auto request = CheckRequest::read(invocation);
  ORTVET_TRY(request);
  return request->take_snapshot(true);
}

}  // namespace

Result<int> run_diff(const Invocation& invocation) {
  const auto arranged = with_later_image(invocation);
  ORTVET_TRY(arranged);
  const Arguments& arguments = arranged->arguments;
  const Knowledge& knowledge = *invocation.knowledge;
  const auto format = format_named<Diff>(arguments.format);
  ORTVET_TRY(format);

  const auto request = CheckRequest::read(*arranged);
  ORTVET_TRY(request);
  const auto from = earlier_side(*arranged);
  ORTVET_TRY(from);
  const auto to = arguments.compared.size() == 1 ? request->take_snapshot(true)
                                                 : load_snapshot(arguments.compared.back());
  ORTVET_TRY(to);
  const auto goal =
      parse_goal_for_both(request->words(), knowledge, from->facts, to->facts, request->parts());
  ORTVET_TRY(goal);
  const Diff diff = compare(*from, *to, *goal, knowledge);
  ORTVET_TRY(print(format->render(diff, style_for(stdout, invocation.host.variables))));
  return diff.same ? 0 : 1;
}

}  // namespace ortvet
