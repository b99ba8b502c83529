// What handlers work with, and the checks that every request passes before it reaches one.
#pragma once

#include "daemon/machine_watcher.h"
#include "daemon/trial_scheduler.h"
#include "http/access.h"
#include "http/route.h"
#include "http/timeline.h"
#include "http/uploads.h"
#include "hub/hub.h"

namespace ortvet {

class RequestCounts {
 public:
  /// By the route's path and the status.
  using Counts = std::map<std::pair<std::string, int>, std::int64_t>;

  void add(const std::string& route, int status) {
    const std::scoped_lock lock(mutex_);
    ++counts_[{route, status}];
  }
  Counts all() {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

 private:
  std::mutex mutex_;
  Counts counts_;
};

struct Service {
  std::vector<Route> routes;
  Access access;
  const Knowledge& knowledge;
  const Settings& settings;
  const Host& host;
  Uploads& uploads;
  Events& events;

  // A daemon has the first two, and a hub the third.
  Monitor* monitor = nullptr;
  History* history = nullptr;
  Hub* hub = nullptr;
  /// False when the daemon serves a snapshot from a file, which no scan confirms.
  bool live = false;
  /// Set in a daemon whose settings ask for trials.
  TrialScheduler* trials = nullptr;
  /// Set in a daemon.
  MachineWatcher* watcher = nullptr;

  BodyBudget body_budget;
  Timeline timeline;
  RequestCounts counts;
  /// A cache of rendered reports. An entry is valid for one second at most, because a report contains the
  /// time.
  BoundedCache<Response> recent_reports{16};
};

/// The response to a request that can be refused from its headers alone, so that the client does not have to
/// send the body.
std::optional<Response> refusal(Request request, Service& service);

Response respond(Request request, Service& service);

}  // namespace ortvet
