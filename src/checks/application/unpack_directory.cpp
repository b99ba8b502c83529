// The directory that an application unpacks the runtime into.
#include "checks/checks.h"

namespace ortvet {

void check_unpack_directory(const CheckContext& context, Issues& found) {
  const auto& directory = context.environment.application.value().unpack_directory;
  if (!directory || !directory->problem) return;
  const DirectoryProblem& problem = *directory->problem;
  const char* what = problem == DirectoryProblem::missing     ? "does not exist"
                     : problem == DirectoryProblem::read_only ? "cannot be written to"
                     : problem == DirectoryProblem::no_exec   ? "is mounted with noexec"
                     : problem == DirectoryProblem::full      ? "has too little free space"
                                                              : "cannot be used";
  Issue issue{
      .finding =
          {.id = "system.temp-unusable"_id,
           .subjects = {Subject::file(directory->path)},
           .title = fmt::format("ONNX Runtime is unpacked into {}, which {}", directory->path, what),
           .evidence = {"the binding copies its libraries to java.io.tmpdir each time a program starts, and "
                        "loads them from there",
                        directory->variable
                            ? *directory->variable + " sets that directory"
                            : "that is the default; ortvet does not see a -D option on your command line"}},
      .required = context.goal.requires_runtime()};
  if (problem == DirectoryProblem::missing)
    issue.remedies.push_back(
        {.text = "Make that directory.", .operations = {MakeDirectory{directory->path}}});
  if (const auto& other = directory->alternative) {
    const std::string option = "-Djava.io.tmpdir=" + (contains(*other, " ") ? '"' + *other + '"' : *other);
    issue.remedies.push_back(
        {.text = fmt::format(
             "Use {}, wherever your program is started. The option also works on the java command line.",
             *other),
         .operations = {AppendOption{directory->variable.value_or("JAVA_TOOL_OPTIONS"), option}}});
  }
  issue.remedies.push_back({.text = "Give the program a directory that it can write to, with room for the "
                                    "libraries and without noexec. Name it with -Djava.io.tmpdir."});
  found.push_back(issue);
}

}  // namespace ortvet
