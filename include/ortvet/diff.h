// What changed between two snapshots, and the effects. Its JSON form is public.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

struct Difference {
  /// "package", "python", "library", "variable", "context", "environment", "project", "provider", "runtime",
  /// "model", "trial", "system", "cpu", "device", "tool" or "sdk".
  std::string kind;
  /// The `id` of one of Diff::environments. Absent for the machine.
  std::optional<std::string> environment;
  std::string name;
  /// Absent on the side that does not have the fact.
  std::optional<std::string> from;
  std::optional<std::string> to;
  /// "numpy 1.26.4 to 2.2.6".
  std::string text;
  ORTVET_FIELDS(kind, environment, name, from, to, text)
};

ORTVET_ENUM(EffectKind, appeared, worsened, eased, disappeared)

/// A warning or an error that appeared, disappeared or changed its severity.
struct Effect {
  std::string id;
  EffectKind kind = EffectKind::appeared;
  Severity severity = Severity::error;
  std::optional<std::string> environment;
  std::optional<std::string> provider;
  std::string title;
  /// The likely causes, as positions in Diff::changes.
  std::vector<int> causes;
  /// "numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared".
  std::string text;
  ORTVET_FIELDS(id, ORTVET_AS(turn) kind, severity, environment, provider, title, causes, text)

  bool is_for_the_worse() const { return kind <= EffectKind::worsened; }
};

struct DiffSide {
  /// The snapshot's id, if the snapshot comes from the history.
  std::optional<std::int64_t> snapshot;
  std::string hostname;
  std::string probed_at;
  Status status = Status::ok;
  std::string summary;
  ORTVET_FIELDS(snapshot, hostname, probed_at, status, summary)
};

/// Two environments that were compared. Their paths may differ, and one may be missing.
struct EnvironmentPair {
  std::string id;
  std::optional<std::string> from;
  std::optional<std::string> to;
  ORTVET_FIELDS(id, from, to)
};

struct Diff {
  int schema = 1;
  bool same = true;
  std::string summary;
  DiffSide from;
  DiffSide to;
  /// Regressions come first.
  std::vector<Effect> effects;
  std::vector<Difference> changes;
  std::vector<EnvironmentPair> environments;
  ORTVET_FIELDS(schema, same, summary, from, to, effects, changes, environments)
};

}  // namespace ortvet
