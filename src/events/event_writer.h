// Collects the events and standings that new verdicts lead to, and stores them in one commit.
#pragma once

#include "events/policies.h"
#include "events/throttle.h"
#include "events/verdict.h"
#include "events/webhooks.h"

namespace ortvet {

/// A device at the moment that is judged.
struct Moment {
  DeviceName device;
  Labels labels;
  /// The ids of the earlier snapshot and the later one. They are equal if only the policy or the tables
  /// changed.
  std::int64_t from = 0;
  std::int64_t to = 0;
};

/// After any error, discard the writer and load another, because it may be ahead of the database.
class EventWriter {
 public:
  /// `term` is the Lease's.
  static Result<EventWriter> load(const EventStore& store, Webhooks& webhooks, std::string term);

  /// `change` says what changed between the two snapshots. It is called only for an event.
  void judge(const Moment& moment, const Policy& policy, const Verdict& verdict,
             const std::function<std::string()>& change, Standing& standing);
  /// `cause` is absent if the device reports.
  void judge_silence(const Moment& moment, const std::optional<DeviceCause>& cause, Standing& standing);
  /// Forgets the policies that no longer apply to a device.
  void keep_only(const Strings& policies, Standing& standing);
  /// An absent standing forgets the device.
  void keep(const std::string& device, std::optional<Standing> standing);
  /// Call this when every device has been judged by these policies.
  void note_all_judged(const Policies::List& policies);

  /// Also sends a summary that is due. Writes nothing if there is nothing new.
  Result<> commit();
  const std::string& term() const { return term_; }

 private:
  EventWriter(const EventStore& store, Webhooks& webhooks, std::string term, EventWriterState state);

  std::int64_t add(Event event, const Moment& moment);
  void send_summary_if_due();
  std::string change_in(const Policy& policy) const;

  const EventStore* store_;
  Webhooks* webhooks_;
  std::string term_;
  EventWriterState state_;
  Throttle throttle_;
  EventCommit commit_;
  bool has_new_state_ = false;
};

}  // namespace ortvet
