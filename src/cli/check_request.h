// What the commands that probe once have in common: reading the user's files, scanning, and diagnosing.
#pragma once

#include "app/image.h"
#include "cli/commands.h"
#include "ortvet/report.h"

namespace ortvet {

struct CheckResult {
  Snapshot snapshot;
  Report report;
};

/// The files are read once, since one may be standard input. The machine is probed for each answer.
class CheckRequest {
 public:
  static Result<CheckRequest> read(const Invocation& invocation);
  /// For `ortvet try`. The goal needs trials, and each model has its position as its id.
  static Result<CheckRequest> read_for_trials(const Invocation& invocation);
  /// Probes this machine.
  Result<Scan> scan(bool with_kernels) const;
  Result<Report> report_on(const Snapshot& snapshot) const;
  Result<Snapshot> take_snapshot(bool with_kernels) const;
  Result<CheckResult> answer() const;
  /// With no WHERE, scans both the shell's Python and the project around the working directory. `path` is
  /// the directory or interpreter that the log shows, or empty. The known Python that it belongs to is
  /// scanned too.
  void scan_for_log(const std::string& path) { log_path_ = path; }
  const GoalOptions& words() const { return words_; }
  const Goal& parts() const { return goal_; }

 private:
  explicit CheckRequest(const Invocation& invocation) : invocation_(&invocation) {}
  Result<> read_image(const Strings& models);
  Result<Snapshot> take_image_snapshot() const;
  /// One for each target platform, or else the one machine's.
  Result<std::vector<Snapshot>> take_snapshots(bool with_kernels) const;

  const Invocation* invocation_;
  /// The options, merged with the profile's options.
  GoalOptions words_;
  /// Only the parts that are the same for every machine.
  Goal goal_;
  std::optional<std::string> log_path_;
  std::optional<NamedImage> image_;
};

int exit_status(Status status);

}  // namespace ortvet
