#include "app/resolve.h"

#include "checks/ecosystems/ecosystem.h"
#include "checks/role.h"
#include "formats/project/resolver_output.h"
#include "formats/python/marker.h"
#include "platform/files.h"
#include "platform/scratch.h"

namespace ortvet {
namespace {

/// pip may download each wheel to read its metadata.
constexpr std::chrono::minutes kResolveTimeout{10};

/// uv's names for a platform, the nearest first. uv knows only some versions of glibc, so one between two of
/// those gets both. The answer is then judged for the exact platform.
Strings uv_platforms(const WheelTag& tag) {
  const auto [family, level] = tag.family_and_level();
  const std::string machine = tag.architecture() == "arm64" ? "aarch64" : tag.architecture();
  if (tag.abi.ends_with('t') || !tag.python.starts_with("cp")) return {};
  if (tag.os() == "windows") return {machine + "-pc-windows-msvc"};
  if (tag.os() == "darwin") return {machine + "-apple-darwin"};
  if (!is_in(machine, {"x86_64", "aarch64"})) return {};
  if (family == "musllinux") return {machine + "-unknown-linux-musl"};
  const auto with_glibc = [&](std::int64_t minor) {
    return fmt::format("{}-manylinux_2_{}", machine, minor);
  };
  const std::int64_t minor = std::clamp<std::int64_t>(version_or_zero(level).part(1), 17, 40);
  if (minor > 17 && minor < 28) return {with_glibc(17), with_glibc(28)};
  if (minor > 28 && minor < 31) return {with_glibc(28), with_glibc(31)};
  return {with_glibc(minor)};
}

class Resolver {
 public:
  Resolver(const InstallCommand& command, const Environment& environment, const Host& host,
           ScratchFolder scratch)
      : command_(command),
        environment_(environment),
        python_(environment.python.value()),
        tag_(WheelTag::parse(python_.wheel_tag).value_or(WheelTag{})),
        host_(host),
        scratch_(std::move(scratch)) {
    sort_lines();
  }

  bool can_use_uv() const { return !uv_platforms(tag_).empty(); }

  Result<Lock> ask_uv(const std::string& program) {
    run_.installer = "uv";
    Strings overrides;
    // An override whose marker is false works as an exclusion, and every release of uv takes it.
    const std::string never = " ; sys_platform == 'never'";
    for (const RequirementLine& line : command_.overrides)
      overrides.push_back(line.text + (applies(line) ? "" : never));
    for (const std::string& name : command_.excluded) overrides.push_back(name + never);
    Strings words{program,
                  "pip",
                  "compile",
                  "--system",
                  "--no-python-downloads",
                  "--format",
                  "pylock.toml",
                  "--python-version",
                  python_.version,
                  "--color=never",
                  "--no-sources",
                  "--quiet",
                  "--output-file=" + answer_path()};
    if (is_in(":all:", command_.prereleases)) words.emplace_back("--prerelease=allow");
    // uv otherwise takes a package only from the first index that has it, and pip from any.
    if (command_.manifest_file.empty() && command_.other_sources)
      words.emplace_back("--index-strategy=unsafe-best-match");
    ORTVET_TRY(add_file("--override", "overrides.txt", overrides, words));
    ORTVET_TRY(add_file("", "requirements.txt", requirements_, words));
    Result<Lock> answer = Error{};
    // As in an install, the installed releases stay if they can.
    for (const bool keeps_installed : {true, false}) {
      if (keeps_installed && installed_pins().empty()) continue;
      for (const std::string& platform : uv_platforms(tag_)) {
        Strings all = words;
        all.push_back("--python-platform=" + platform);
        Strings constraints = keeps_installed ? installed_pins() : Strings{};
        constraints.insert(constraints.end(), constraints_.begin(), constraints_.end());
        ORTVET_TRY(add_file("--constraint", "constraints.txt", constraints, all));
        answer = ask(all, [](std::string_view text) -> Result<Lock> {
          const auto lock = parse_lock("pylock.toml", text);
          return lock ? Result<Lock>(**lock) : lock.error();
        });
        if (!answer || run_.outcome == ResolverRun::Outcome::resolved || run_.is_offline) return answer;
      }
    }
    return answer;
  }

  Result<Lock> ask_pip() {
    run_.installer = "pip";
    if (!command_.overrides.empty() || !command_.excluded.empty())
      return fail(
          "--resolve needs uv on PATH for this file, because pip cannot override or leave out a dependency");
    Strings words{environment_.path, "-m",         "pip",
                  "install",         "--dry-run",  "--report=" + answer_path(),
                  "--no-input",      "--no-color", "--disable-pip-version-check"};
    if (is_in(":all:", command_.prereleases)) words.emplace_back("--pre");
    if (command_.upgrade) words.emplace_back("--upgrade");
    ORTVET_TRY(add_file("--constraint", "constraints.txt", constraints_, words));
    ORTVET_TRY(add_file("--requirement", "requirements.txt", requirements_, words));
    return ask(words, parse_pip_report);
  }

 private:
  bool applies(const RequirementLine& line) const {
    return evaluate_marker(line.marker, marker_values(tag_, python_.version)).value_or(true);
  }

  /// uv takes only this name for a lock, and pip takes any name for its report.
  std::string answer_path() const { return path_in(scratch_.path(), "pylock.toml"); }

  void sort_lines() {
    using Kind = RequirementLine::Kind;
    for (const std::string& line : command_.installer_lines) {
      // The installer runs in another directory.
      const std::size_t start = line.starts_with("--") ? line.find('=') + 1 : 0;
      const bool is_path =
          !contains(line, "://") && !contains(line, " @ ") && (start > 0 || !line.starts_with("--"));
      requirements_.push_back(is_path ? line.substr(0, start) + absolute_path(line.substr(start), host_.cwd)
                                      : line);
    }
    for (const RequirementLine& line : command_.lines) {
      if (!applies(line)) continue;
      if (line.kind == Kind::requirement) {
        requirements_.push_back(line.text);
      } else if (line.kind == Kind::constraint) {
        constraints_.push_back(line.text.substr(0, line.text.find('[')) + text_after(line.text, "]", ""));
      } else if (line.kind != Kind::wheel_file || !command_.manifest_file.empty()) {
        run_.left_out.push_back(line);
      }
    }
  }

  Strings installed_pins() const {
    Strings pins;
    for (const Package& package : environment_.packages) {
      const auto version = Version::parse(package.version);
      const auto is_requested = [&](const RequirementLine& line) {
        return text_after(line.text, "", "[<>=!~") == package.name;
      };
      const bool moves = command_.eager || covers_package(command_.upgraded, package.name) ||
                         (command_.upgrade && std::ranges::any_of(command_.lines, is_requested));
      if (version && version->local.empty() && !moves) pins.push_back(package.name + "==" + version->str());
    }
    return pins;
  }

  /// The file is private to this user, so an index's password is not in the list of processes.
  Result<> add_file(const std::string& flag, const std::string& name, const Strings& lines,
                    Strings& words) const {
    if (lines.empty() && name != "requirements.txt") return {};
    const std::string path = path_in(scratch_.path(), name);
    ORTVET_TRY(write_private_file(path, join(lines, "\n") + "\n"));
    if (!flag.empty()) words.push_back(flag);
    words.push_back(path);
    return {};
  }

  Result<Lock> ask(Strings words, Result<Lock> (*parse)(std::string_view)) {
    words.emplace_back("--only-binary=:all:");
    if (command_.no_deps) words.emplace_back("--no-deps");
    Command child = host_.command(std::move(words));
    child.deadline = Clock::now() + kResolveTimeout;
    child.variables["UV_NO_WRAP"] = "1";
    if (tag_.os() == "darwin") child.variables["MACOSX_DEPLOYMENT_TARGET"] = tag_.family_and_level().second;
    // uv takes the project's indexes from the directory in which it runs. Python would import from it.
    if (run_.installer == "uv")
      child.cwd = command_.manifest_file.empty()
                      ? host_.cwd
                      : parent_of(absolute_path(command_.manifest_file, host_.cwd));
    const auto outcome = host_.run(child);
    ORTVET_TRY(outcome);
    run_ = {.installer = run_.installer, .left_out = run_.left_out};
    Result<Lock> lock =
        outcome->succeeded() ? parse(read_input(answer_path(), kMaxLockSize).value_or("")) : Lock{};
    if (!lock) return fail("cannot read {}'s answer: {}", run_.installer, lock.error().message);
    if (contains(outcome->err, "No module named pip") || contains(outcome->err, "no such option: --dry-run"))
      return fail("--resolve needs uv on PATH, or pip 22.2 or later in {}", environment_.path);
    if (!outcome->succeeded()) note_failure(*outcome);
    lock->file_name = run_.installer + "'s answer";
    lock->requires_python.clear();
    lock->resolver = run_;
    return lock;
  }

  void note_failure(const Outcome& outcome) {
    // pip explains a conflict on standard output.
    const std::string conflict = text_after(outcome.out, "The conflict is caused by:", "");
    read_resolver_error(outcome.err + conflict.substr(0, conflict.find("To fix this")), run_);
    if (run_.explanation.empty()) run_.explanation = {run_.installer + " " + outcome.describe()};
    const bool has_unknown_index = command_.other_sources && command_.installer_lines.empty();
    if (has_unknown_index && run_.outcome == ResolverRun::Outcome::no_wheel) {
      run_.outcome = ResolverRun::Outcome::not_asked;
      run_.explanation.emplace_back(
          "the manifest names another index, which the installer may not have used");
    }
  }

  const InstallCommand& command_;
  const Environment& environment_;
  const Interpreter& python_;
  WheelTag tag_;
  const Host& host_;
  ScratchFolder scratch_;
  Strings requirements_;
  Strings constraints_;
  ResolverRun run_;
};

Result<const Environment*> environment_to_resolve_for(const Goal& goal, const Facts& facts) {
  std::vector<const Environment*> found;
  for (const Environment& environment : facts.environments) {
    if (environment.python && takes_packages(environment) &&
        role_of(environment, goal) != EnvironmentRole::excluded)
      found.push_back(&environment);
  }
  if (found.size() != 1) return fail("--resolve needs one Python; name it with --python, or use --platform");
  return found.front();
}

}  // namespace

Result<> resolve_install(Goal& goal, const Facts& facts, const Host& host, bool is_this_machine) {
  if (!goal.install) return fail("--resolve needs something to install; add -r FILE or --install SPEC");
  if (goal.install->commands.size() != 1)
    return fail("--resolve asks the installer once, so it takes one install command");
  InstallCommand& command = goal.install->commands.front();
  if (command.lock) return {};
  const auto environment = environment_to_resolve_for(goal, facts);
  ORTVET_TRY(environment);
  auto scratch = ScratchFolder::make(host.variables, std::nullopt);
  ORTVET_TRY(scratch);
  Resolver resolver(command, **environment, host, *std::move(scratch));
  const auto uv = host.files->find_on_path("uv", host.variables);
  const bool can_use_pip = is_this_machine && !(*environment)->was_found_unasked();
  if (!can_use_pip && !resolver.can_use_uv())
    return fail("--resolve: uv cannot resolve for {}; give a lock with -r, which is judged for any platform",
                (*environment)->python.value().wheel_tag);
  if (!can_use_pip && !uv)
    return fail("--resolve needs uv on PATH{}; install it with `pip install uv`",
                is_this_machine ? ", or a Python that --python names"
                                : " for another platform, because pip reads markers for its own Python");
  auto lock = uv && resolver.can_use_uv() ? resolver.ask_uv(*uv) : resolver.ask_pip();
  ORTVET_TRY(lock);
  command = {.lock = std::make_shared<const Lock>(*std::move(lock)),
             .manifest_file = command.manifest_file,
             .requires_python = command.requires_python};
  return {};
}

}  // namespace ortvet
