// Runs all probes at once and puts their results in a fixed order.
#pragma once

#include <functional>
#include <memory>

#include "knowledge/knowledge.h"
#include "ortvet/snapshot.h"
#include "probes/environment_tracker.h"

namespace ortvet {

/// How often to call `Scan::may_have_settled`.
inline constexpr std::chrono::milliseconds kInstallPoll{250};

struct Scan {
  Snapshot snapshot;
  /// The snapshot is current while this fingerprint matches, except for the environments in `installs`.
  Fingerprint fingerprint;
  /// For each of these, the snapshot has the facts from before the install. An environment that is newly
  /// discovered is left out.
  std::vector<PendingInstall> installs;
  /// False if the snapshot lacks an environment that earlier runs of ortvet may have reported. It must then
  /// be neither stored nor sent.
  bool is_complete = true;
  /// Set if there are installs. This call is much cheaper than a scan, and says whether a new scan is
  /// worthwhile.
  std::function<bool()> may_have_settled;
  /// How each environment was run, by its id.
  std::map<std::string, Target> targets;
};

class Scanner {
 public:
  using Depth = ScanDepth;
  using Progress = ProgressCallback;

  Scanner(Host host, Scope scope, std::shared_ptr<const Knowledge> knowledge)
      : host_(std::move(host)),
        scope_(std::move(scope)),
        knowledge_(std::move(knowledge)),
        tracker_(scope_, knowledge_) {}

  /// Not thread-safe. A stop request ends the scan early, and the result must then be discarded.
  Scan scan(Depth depth, const std::stop_token& stop = {}, const Progress& progress = {});

 private:
  void add_environments(Scan& scan);

  Host host_;
  Scope scope_;
  std::shared_ptr<const Knowledge> knowledge_;
  EnvironmentTracker tracker_;
  bool has_complete_scan_ = false;
};

}  // namespace ortvet
