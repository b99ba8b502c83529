#include "probes/ecosystems/java/virtual_machine.h"

#include <utility>

#include "platform/scratch.h"

namespace ortvet {

namespace {

std::optional<DirectoryProblem> problem_of_directory(const FileSystem& files, const std::string& path,
                                                     const std::optional<User>& user, std::uint64_t bytes) {
  if (!files.is_folder(path)) return DirectoryProblem::missing;
  if (!kWindows && !files.may_read_and_write(path, user)) return DirectoryProblem::read_only;
  const DiskSpace disk = files.disk_space(path).value_or(DiskSpace{});
  if (disk.refuses_code && bytes > 0) return DirectoryProblem::no_exec;
  if (disk.total > 0 && std::cmp_less(disk.free, bytes)) return DirectoryProblem::full;
  return std::nullopt;
}

}  // namespace

Launcher find_java(const Host& host) {
  const std::string home = variable(host.variables, "JAVA_HOME");
  const std::string own = path_in(home, std::string("bin/java") + kProgramSuffix);
  const auto java =
      is_absolute(home) && host.has(own) ? own : host.files->find_on_path("java", host.variables);
  if (!java) return {"Java"};
  const std::string release =
      host.read(path_in(parent_of(parent_of(host.files->real_path(*java))), "release"));
  return {"Java", text_after(release, "JAVA_VERSION=\"", "\""), java};
}

std::optional<JavaProperty> java_property(const Variables& variables, const std::string& name) {
  // From the one that wins. Within one, the last option wins.
  for (const char* source : {"_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS"}) {
    const std::string options = variable(variables, source);
    const std::string start = "-D" + name + "=";
    const auto at = options.rfind(start);
    if (at == std::string::npos) continue;
    const std::string rest = options.substr(at + start.size());
    // A quote may come before the option, or before its value.
    const bool is_quoted =
        (at > 0 && contains("\"'", options.substr(at - 1, 1))) || rest.find_first_of("\"'") == 0;
    return JavaProperty{text_after(trim(rest, "\"'"), "", is_quoted ? "\"'" : " \t\r\n"), source};
  }
  return std::nullopt;
}

UnpackDirectory java_temporary_directory(const Host& host, const Command& context, std::uint64_t bytes) {
  // On Linux the JVM does not read TMPDIR.
  UnpackDirectory directory{host.files->is_linux() ? "/tmp" : temporary_folder(context.variables)};
  if (const auto set = java_property(context.variables, "java.io.tmpdir"))
    directory = {absolute_path(set->value, context.cwd), set->variable};
  directory.problem = problem_of_directory(*host.files, directory.path, context.user, bytes);
  if (!directory.problem) return directory;
  const std::string home = home_folder(context.variables);
  for (const std::string& other : Strings{"/tmp", "/var/tmp", path_in(home, ".cache"), home}) {
    if (!directory.alternative && is_absolute(other) &&
        !problem_of_directory(*host.files, other, context.user, bytes))
      directory.alternative = other;
  }
  return directory;
}

}  // namespace ortvet
