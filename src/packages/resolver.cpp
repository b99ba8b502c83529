#include "packages/resolver.h"

namespace ortvet {
namespace {

/// Longer lists of requirements on one package are not examined one by one, which takes quadratic time.
constexpr std::size_t kMaxExamined = 32;

/// Whether any version could meet these requirements. It tries each version that they name, and its
/// neighbours.
bool have_a_common_version(const Requirements& requirements) {
  constexpr std::int64_t kHigh = 99'999'999;
  if (requirements.size() < 2 || requirements.size() > kMaxExamined) return true;
  std::vector<Version> versions{{.release = {kHigh}}};
  for (const Requirement* requirement : requirements) {
    for (const Version& version : requirement->specifier.mentioned_versions()) {
      Version above = version.base();
      above.release.insert(above.release.end(), {0, 0, 0, 1});
      Version below = version.base();
      while (!below.release.empty() && below.release.back() == 0) below.release.pop_back();
      if (!below.release.empty()) --below.release.back();
      below.release.push_back(kHigh);
      versions.insert(versions.end(), {version, above, below});
    }
  }
  return std::ranges::any_of(versions, [&](const Version& version) {
    return std::ranges::all_of(requirements,
                               [&](const Requirement* one) { return one->specifier.allows(version); });
  });
}

}  // namespace

Dependency Resolver::Entry::dependency() const {
  return {*requirement, version == nullptr ? "" : owner + " " + version->str(), owner};
}

void Resolver::push(const Entry& entry) {
  entries_.push_back(entry);
  if (++facts_[entry.requirement] == 1) requirements_[entry.requirement->name].push_back(entry.requirement);
}

void Resolver::pop() {
  const Requirement* requirement = entries_.back().requirement;
  entries_.pop_back();
  if (--facts_[requirement] > 0) return;
  Requirements& others = requirements_.at(requirement->name);
  others.pop_back();
  if (others.empty()) requirements_.erase(requirement->name);
}

const std::vector<Candidate>& Resolver::candidates(const Requirements& requirements) {
  return simulator_.candidates(requirements, requested_.contains(requirements.front()->name));
}

bool Resolver::can_be_met(const Requirements& requirements) {
  const std::string& name = requirements.front()->name;
  if (simulator_.follows(name)) return !candidates(requirements).empty();
  Requirements all = requirements;
  std::ranges::copy(simulator_.constraints_[name], std::back_inserter(all));
  return have_a_common_version(all);
}

Requirements Resolver::deciding(const std::string& name) {
  Requirements kept = requirements_.at(name);
  if (kept.size() == 1 || kept.size() > kMaxExamined) return kept;
  const auto choices = [&](const Requirements& some) {
    return simulator_.follows(name) ? candidates(some).size() : static_cast<std::size_t>(can_be_met(some));
  };
  const std::size_t count = choices(kept);
  for (const Requirement* requirement : kept) {
    if (count == 0 && choices({requirement}) == 0) return {requirement};
  }
  for (std::size_t i = kept.size(); i-- > 0 && kept.size() > 1;) {
    Requirements fewer = kept;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (choices(fewer) == count) kept = std::move(fewer);
  }
  return kept;
}

Resolver::Conflict Resolver::dead_end(const Requirements& requirements) const {
  Conflict conflict{{requirements.begin(), requirements.end()}};
  std::set<Fact> unlisted = conflict.facts;
  for (const Entry& entry : entries_) {
    if (unlisted.erase(entry.requirement) > 0) conflict.unmet.push_back(entry.dependency());
  }
  return conflict;
}

std::optional<Resolver::Conflict> Resolver::conflict_on(const Requirement& added) {
  const auto chosen = resolution_.chosen.find(added.name);
  const bool is_chosen = chosen != resolution_.chosen.end();
  if (is_chosen && added.specifier.allows(*chosen->second.version)) return std::nullopt;
  if (!can_be_met(requirements_.at(added.name))) return dead_end(deciding(added.name));
  if (!is_chosen) return std::nullopt;
  // Another release of that package would do, so this is no reason that the user should read.
  return Conflict{{&added, chosen->second.version}};
}

std::optional<Resolver::Conflict> Resolver::attempt(const std::string& name, const Candidate& candidate,
                                                    const std::string& extra) {
  resolution_.gave_up = --tries_left_ < 0 || --simulator_.tries_left_ < 0;
  if (resolution_.gave_up) return Conflict{};
  const Requirements& added = simulator_.dependencies_of(name, candidate, extra);
  ++facts_[candidate.version];
  for (const Requirement* requirement : added) push({requirement, name, candidate.version});
  const auto holds = [&](Fact fact) { return facts_[fact] > 0; };
  std::optional<Conflict> conflict;
  for (const Requirement* requirement : added) {
    if (!conflict) conflict = conflict_on(*requirement);
  }
  for (std::size_t i = learned_.size(); i-- > 0 && !conflict;) {
    if (std::ranges::all_of(learned_[i].facts, holds)) conflict = learned_[i];
  }
  if (!conflict) conflict = extend();
  if (!conflict) return std::nullopt;
  --facts_[candidate.version];
  for (std::size_t i = 0; i < added.size(); ++i) pop();
  conflict->involves_last_choice = std::erase_if(conflict->facts, std::not_fn(holds)) > 0;
  return conflict;
}

/// As in pip and uv, an app that the user names earlier gets its newest release first. Any other package is
/// chosen before its dependencies.
std::string Resolver::next_package() {
  for (const std::string& name : requested_apps_) {
    if (!resolution_.chosen.contains(name)) return name;
  }
  std::string next;
  int highest = -1;
  for (const auto& [name, requirements] : requirements_) {
    if (resolution_.chosen.contains(name) || !simulator_.follows(name)) continue;
    if (const int height = simulator_.height(name); height > highest) {
      next = name;
      highest = height;
    }
  }
  return next;
}

std::optional<Resolver::Conflict> Resolver::choose(const std::string& name) {
  Conflict all;
  for (const Candidate& candidate : candidates(requirements_.at(name))) {
    resolution_.chosen[name] = candidate;
    auto conflict = attempt(name, candidate, "");
    if (!conflict) return std::nullopt;
    resolution_.chosen.erase(name);
    if (!conflict->involves_last_choice) return conflict;
    all.facts.merge(conflict->facts);
    if (all.unmet.empty()) all.unmet = std::move(conflict->unmet);
  }
  Conflict own = dead_end(deciding(name));
  all.facts.merge(own.facts);
  if (all.unmet.empty()) all.unmet = std::move(own.unmet);
  return learned_.emplace_back(std::move(all));
}

std::optional<Resolver::Conflict> Resolver::extend() {
  for (const Entry& entry : entries_) {
    const Requirement* requirement = entry.requirement;
    for (const std::string& extra : requirement->extras) {
      const auto chosen = resolution_.chosen.find(requirement->name);
      if (chosen == resolution_.chosen.end() || !extras_.emplace(requirement->name, extra).second) continue;
      const Candidate candidate = chosen->second;
      auto conflict = attempt(requirement->name, candidate, extra);
      if (!conflict) return std::nullopt;
      extras_.erase({requirement->name, extra});
      if (conflict->involves_last_choice) conflict->facts.insert({requirement, candidate.version});
      return conflict;
    }
  }
  const std::string name = next_package();
  return name.empty() ? std::nullopt : choose(name);
}

Resolution Resolver::run(const std::vector<Requirement>& requirements) {
  const Knowledge& knowledge = simulator_.inventory_.view().knowledge;
  for (const Requirement& requirement : requirements) {
    push({simulator_.shared_copy(requirement)});
    const AppPackage* package = knowledge.app_package(requirement.name);
    if (requested_.insert(requirement.name).second && package != nullptr && package->app &&
        simulator_.follows(requirement.name))
      requested_apps_.push_back(requirement.name);
  }
  std::optional<Conflict> conflict;
  for (const auto& [name, on_it] : requirements_) {
    if (!conflict) conflict = conflict_on(*on_it.front());
  }
  if (!conflict) conflict = extend();
  for (const Entry& entry : entries_) {
    resolution_.dependencies.push_back(entry.dependency());
    if (conflict && conflict->facts.contains(entry.requirement))
      resolution_.blamed.push_back(entry.requirement->name);
  }
  if (conflict) resolution_.unmet = std::move(conflict->unmet);
  return std::move(resolution_);
}

}  // namespace ortvet
