#include "diff/diff.h"

#include "checks/role.h"
#include "diagnose/diagnose.h"
#include "diff/blame.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxNamedChanges = 3;
constexpr std::size_t kMaxPairsCompared = 100;

struct Counterparts {
  const Environment* from = nullptr;
  const Environment* to = nullptr;
};

std::vector<const Environment*> environments_of(const Facts& facts) {
  std::vector<const Environment*> all;
  all.reserve(facts.environments.size());
  for (const Environment& environment : facts.environments) all.push_back(&environment);
  return all;
}

/// The share of packages that both have in one version, and more if that includes the runtime.
double likeness(const Environment& one, const Environment& other) {
  double alike = 0;
  for (const Package& package : one.packages) {
    const Package* twin = other.package(package.name);
    if (twin != nullptr)
      alike += (twin->version == package.version ? 1 : 0.5) * (package.owns_runtime ? 3 : 1);
  }
  return alike / static_cast<double>(std::max({one.packages.size(), other.packages.size(), std::size_t{1}}));
}

/// If two machines have one runtime each, those are paired. Other environments are paired by path. Then the
/// remaining environments that the user named are paired, the most alike first.
std::vector<Counterparts> pair_environments(const Facts& from, const Facts& to) {
  auto left = environments_of(from);
  auto right = environments_of(to);
  std::vector<Counterparts> pairs;
  const auto pair_where = [&](const auto& belong_together) {
    std::erase_if(right, [&](const Environment* after) {
      const auto before = std::ranges::find_if(left, [&](const Environment* one) {
        return one->kind == after->kind && belong_together(*one, *after);
      });
      if (before == left.end()) return false;
      pairs.push_back({*before, after});
      left.erase(before);
      return true;
    });
  };
  const auto has_one_runtime = [](const Facts& facts) {
    return std::ranges::count_if(facts.environments, &Environment::holds_runtime) == 1;
  };
  if ((from.hostname != to.hostname || from.hostname == kAnonymousHost) && has_one_runtime(from) &&
      has_one_runtime(to))
    pair_where(
        [](const Environment& a, const Environment& b) { return a.holds_runtime() && b.holds_runtime(); });
  pair_where([](const Environment& a, const Environment& b) { return a.path == b.path; });
  for (;;) {
    Counterparts best;
    double best_likeness = -1;
    for (const Environment* after : right) {
      for (const Environment* before : left) {
        const double alike =
            before->chosen && after->chosen && before->kind == after->kind ? likeness(*before, *after) : -1;
        if (alike <= best_likeness) continue;
        best = {before, after};
        best_likeness = alike;
      }
    }
    if (best.from == nullptr) break;
    pair_where([&](const Environment& a, const Environment& b) { return &a == best.from && &b == best.to; });
    // Each round compares all that is left.
    if (left.size() * right.size() > kMaxPairsCompared)
      pair_where([](const Environment& a, const Environment& b) { return a.chosen && b.chosen; });
  }
  for (const Environment* one : left) pairs.push_back({one, nullptr});
  for (const Environment* one : right) pairs.push_back({nullptr, one});
  return pairs;
}

std::string change_text(const Difference& change) {
  const bool is_versioned =
      is_in(change.kind, {"package", "python", "system", "tool", "sdk", "device", "project"});
  if (change.from && change.to)
    return fmt::format("{}{} {} to {}", change.name, is_versioned ? "" : " from", *change.from, *change.to);
  const std::string value = change.to.value_or(change.from.value_or(""));
  return fmt::format("{}{} {}", change.name, value.empty() ? "" : " " + value,
                     change.to ? "added" : "removed");
}

std::string first_few(Strings texts) {
  if (texts.size() > kMaxNamedChanges + 1) {
    const std::string rest = counted(texts.size() - kMaxNamedChanges, "more change");
    texts.resize(kMaxNamedChanges);
    texts.push_back(rest);
  }
  return prose_list(texts);
}

/// The most severe warning or error that matches `like`, in an environment or on the machine.
const Finding* counterpart(const Report& report, const std::optional<std::string>& environment,
                           const Finding& like) {
  const auto found = std::ranges::find_if(report.findings, [&](const Finding& one) {
    return one.severity != Severity::info && one.environment == environment && one.id == like.id &&
           one.provider == like.provider;
  });
  return found == report.findings.end() ? nullptr : &*found;
}

class Comparison {
 public:
  Comparison(const Snapshot& from, const Snapshot& to, const Goal& goal, const Knowledge& knowledge)
      : before_(diagnose(from, goal, knowledge)), after_(diagnose(to, goal, knowledge)) {
    diff_.from = {std::nullopt, from.facts.hostname, from.probed_at, before_.status, before_.summary};
    diff_.to = {std::nullopt, to.facts.hostname, to.probed_at, after_.status, after_.summary};
    const auto matters = [&](const Environment* one) {
      return one != nullptr && affects_status(role_of(*one, goal));
    };
    std::vector<std::pair<Counterparts, std::vector<PossibleCause>>> places;
    for (const Counterparts& pair : pair_environments(from.facts, to.facts)) {
      if (matters(pair.from) || matters(pair.to)) places.emplace_back(pair, add_environment(pair));
    }
    const bool both_ran = std::ranges::none_of(from.facts.environments, &Environment::is_files_only) &&
                          std::ranges::none_of(to.facts.environments, &Environment::is_files_only);
    const auto machine =
        add_changes(machine_facts(from.facts, both_ran), machine_facts(to.facts, both_ran), std::nullopt);
    add_effects(std::nullopt, std::nullopt, std::nullopt, machine);
    for (std::size_t i = 0; i < places.size(); ++i) {
      auto& [pair, candidates] = places[i];
      candidates.insert(candidates.end(), machine.begin(), machine.end());
      // No finding has the empty id, which stands for the side that lacks this environment.
      add_effects(pair.from != nullptr ? pair.from->id : "", pair.to != nullptr ? pair.to->id : "",
                  diff_.environments[i].id, candidates);
    }
  }

  Diff finish() {
    std::ranges::stable_sort(diff_.effects, {}, [](const Effect& effect) {
      return std::pair(!effect.is_for_the_worse(), effect.severity != Severity::error);
    });
    diff_.same = diff_.changes.empty() && diff_.effects.empty();
    diff_.summary = summary();
    return std::move(diff_);
  }

 private:
  std::string summary() const {
    if (diff_.same) return "Nothing that matters differs";
    if (!diff_.effects.empty()) {
      return diff_.effects.front().text +
             (diff_.effects.size() > 1 ? "; and " + counted(diff_.effects.size() - 1, "more finding") : "");
    }
    Strings texts = headlines_;
    for (const Difference& change : diff_.changes) {
      if (!is_in(change.text, headlines_)) texts.push_back(change.text);
    }
    return first_few(texts);
  }

  std::vector<PossibleCause> add_environment(const Counterparts& pair) {
    const auto path_of = [](const Environment* one) {
      return one != nullptr ? std::optional(one->path) : std::nullopt;
    };
    std::string id = (pair.to != nullptr ? pair.to : pair.from)->id;
    while (find_by(diff_.environments, &EnvironmentPair::id, id) != nullptr) id += '+';
    diff_.environments.push_back({id, path_of(pair.from), path_of(pair.to)});
    const auto facts_of = [&](const Environment* one, const Report& report) -> FlatFacts {
      if (one == nullptr) return {};
      if (pair.from == nullptr || pair.to == nullptr) return {{"environment", one->path}};
      return environment_facts(*one, find_by(report.environments, &EnvironmentVerdict::id, one->id));
    };
    return add_changes(facts_of(pair.from, before_), facts_of(pair.to, after_), id);
  }

  std::vector<PossibleCause> add_changes(const FlatFacts& before, const FlatFacts& after,
                                         const std::optional<std::string>& environment) {
    std::vector<PossibleCause> candidates;
    const auto add = [&](const FlatFact& fact, std::optional<std::string> from,
                         std::optional<std::string> to) {
      if (from == to || (fact.not_always_recorded && !(from && to))) return;
      candidates.push_back({static_cast<int>(diff_.changes.size()), fact, !environment});
      Difference& change = diff_.changes.emplace_back(
          Difference{fact.kind, environment, fact.name, std::move(from), std::move(to)});
      change.text = change_text(change);
      if (fact.kind == "package" && fact.name.starts_with("onnx")) headlines_.push_back(change.text);
    };
    std::map<std::pair<std::string, std::string>, const FlatFact*> gone;
    for (const FlatFact& fact : before) gone[{fact.kind, fact.name}] = &fact;
    Strings kinds;
    for (const FlatFacts* side : {&after, &before}) {
      for (const FlatFact& fact : *side) add_once(kinds, fact.kind);
    }
    for (const std::string& kind : kinds) {
      for (const FlatFact& fact : after) {
        if (fact.kind != kind) continue;
        const auto earlier = gone.extract({fact.kind, fact.name});
        add(fact, earlier ? std::optional(earlier.mapped()->value) : std::nullopt, fact.value);
      }
      for (const auto& [key, fact] : gone) {
        if (key.first == kind) add(*fact, fact->value, std::nullopt);
      }
    }
    return candidates;
  }

  void add_effects(const std::optional<std::string>& from, const std::optional<std::string>& to,
                   const std::optional<std::string>& environment,
                   const std::vector<PossibleCause>& candidates) {
    const auto add = [&](const Finding& finding, EffectKind kind) {
      Effect effect{finding.id,       kind,          finding.severity,          environment,
                    finding.provider, finding.title, blame(finding, candidates)};
      Strings causes;
      causes.reserve(effect.causes.size());
      for (const int position : effect.causes)
        causes.push_back(diff_.changes[static_cast<std::size_t>(position)].text);
      effect.text =
          fmt::format("{}{} {}", causes.empty() ? "" : first_few(causes) + "; ", finding.id, name_of(kind));
      diff_.effects.push_back(std::move(effect));
    };
    for (const Finding& now : after_.findings) {
      if (counterpart(after_, to, now) != &now) continue;
      const Finding* then = counterpart(before_, from, now);
      if (then == nullptr) {
        add(now, EffectKind::appeared);
      } else if (then->severity != now.severity) {
        add(now, now.severity > then->severity ? EffectKind::worsened : EffectKind::eased);
      }
    }
    for (const Finding& then : before_.findings) {
      if (counterpart(before_, from, then) == &then && counterpart(after_, to, then) == nullptr)
        add(then, EffectKind::disappeared);
    }
  }

  Report before_;
  Report after_;
  Diff diff_;
  /// The changes that a summary names first.
  Strings headlines_;
};

}  // namespace

std::string what_changed(const Diff& diff) {
  if (diff.effects.empty()) return diff.summary;
  Strings texts;
  for (const int position : diff.effects.front().causes)
    texts.push_back(diff.changes.at(static_cast<std::size_t>(position)).text);
  if (texts.empty()) std::ranges::transform(diff.changes, std::back_inserter(texts), &Difference::text);
  return first_few(texts);
}

Diff compare(const Snapshot& from, const Snapshot& to, const Goal& goal, const Knowledge& knowledge) {
  return Comparison(from, to, goal, knowledge).finish();
}

}  // namespace ortvet
