// The goals that are judged without being asked: the verdict with no goal, and each profile.
#pragma once

#include "app/settings.h"
#include "platform/file_system.h"
#include "store/event_store.h"

namespace ortvet {

struct Policy {
  /// Empty for the verdict with no goal.
  std::string name;
  GoalOptions words;
  Labels labels;
  /// An error if a file cannot be read.
  Result<Goal> parts;
  /// As from `fault_in_question`.
  std::optional<DeviceCause> fault;
  PolicyHashes hashes;
  /// The files that it was read from, as they were then.
  std::map<std::string, FileInfo> files;

  std::optional<std::string> profile() const { return name.empty() ? std::nullopt : std::optional(name); }
  /// A policy that cannot be judged raises no events, since no device is at fault.
  bool can_be_judged() const { return parts && !fault; }
};

/// Safe to call from any thread.
class Policies {
 public:
  using List = std::vector<std::shared_ptr<const Policy>>;

  /// `host` is null on a hub, where a profile's build is not about this machine.
  Policies(const Profiles& profiles, const Knowledge& knowledge, const Host* host)
      : profiles_(profiles), knowledge_(knowledge), host_(host) {}

  /// The verdict with no goal is first. A policy is read again, into a new object, when one of its files
  /// changes.
  List current();
  /// Null if there is no such profile.
  std::shared_ptr<const Policy> find(const std::string& name);

 private:
  std::shared_ptr<const Policy> up_to_date(const std::string& name);
  Policy read(const std::string& name) const;

  const Profiles& profiles_;
  const Knowledge& knowledge_;
  const Host* host_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Policy>> read_;
};

}  // namespace ortvet
