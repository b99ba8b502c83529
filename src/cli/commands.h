// The subcommands. Each returns its exit status, or an error for wrong usage.
#pragma once

#include "app/goal.h"
#include "app/scope.h"

namespace ortvet {

inline constexpr int kExitNotMet = 1;
inline constexpr int kExitWrongCall = 2;
inline constexpr int kExitUnknown = 3;

struct Arguments {
  TargetOptions where;
  GoalOptions goal;
  std::string profile;
  bool anonymous = false;
  bool verbose = false;
  /// The snapshots that `diff` is given.
  Strings compared;
  std::string log = "-";
  bool no_probe = false;
  bool no_run = false;
  bool resolve = false;
  bool apply = false;
  bool edit_project = false;
  bool yes = false;
  std::string format = "text";
  std::string finding_id;
  bool rejoin = false;
  /// The Windows service manager started this process.
  bool service = false;
  /// The shell that `completion` writes a script for.
  std::string shell;
  std::string backup_file;
  /// What `run` watches, and where its report goes.
  Strings command;
  std::optional<std::int64_t> pid;
  std::string output;
  SettingSources settings;
};

/// What every subcommand starts from.
struct Invocation {
  Arguments arguments;
  Settings settings;
  Host host;
  std::shared_ptr<const Knowledge> knowledge;
};

Result<int> run_check(const Invocation& invocation);
Result<int> run_try(const Invocation& invocation);
Result<int> run_program(const Invocation& invocation);
Result<int> run_fix(const Invocation& invocation);
Result<int> run_explain(const Invocation& invocation);
Result<int> run_snapshot(const Invocation& invocation);
Result<int> run_diff(const Invocation& invocation);
Result<int> run_findings(const Invocation& invocation);
Result<int> run_serve(const Invocation& invocation);
Result<int> run_push(const Invocation& invocation);
Result<int> run_hub(const Invocation& invocation);
Result<int> run_migrate(const Invocation& invocation);
Result<int> run_backup(const Invocation& invocation);

}  // namespace ortvet
