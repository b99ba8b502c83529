#include "packages/pip_simulator.h"

#include "packages/python_cap.h"
#include "packages/resolver.h"

namespace ortvet {
namespace {

bool all_allow(const Requirements& requirements, const Version& version) {
  return std::ranges::all_of(
      requirements, [&](const Requirement* requirement) { return requirement->specifier.allows(version); });
}

/// Turns a list with the newest release first into: those that are allowed, the later ones, the earlier ones.
void put_nearest_first(std::vector<Candidate>& candidates, const Specifier& wanted) {
  const std::vector<Version> mentioned = wanted.mentioned_versions();
  const auto others = std::ranges::stable_partition(
      candidates, [&](const Candidate& one) { return wanted.allows(*one.version); });
  const auto is_earlier = [&](const Candidate& one) {
    return mentioned.empty() || *one.version < std::ranges::max(mentioned);
  };
  std::reverse(others.begin(), std::ranges::find_if(others, is_earlier));
}

}  // namespace

void PipSimulator::begin(const InstallCommand& command, const std::vector<Requirement>& constraints) {
  command_ = &command;
  constraints_.clear();
  overrides_.clear();
  unfollowed_.clear();
  published_.clear();
  candidates_.clear();
  dependencies_.clear();
  parsed_.clear();
  for (const Requirement& constraint : constraints)
    constraints_[constraint.name].push_back(shared_copy(constraint));
  for (const RequirementLine& line : command.overrides) {
    const auto file = WheelName::parse(line.text);
    const auto given = Requirement::parse(file ? file->package : line.text);
    if (!given) continue;
    std::optional<Requirement>& merged = overrides_[given->name];
    if (!inventory_.applies({.marker = line.marker}) || !inventory_.applies(*given)) continue;
    if (line.kind != RequirementLine::Kind::requirement) stop_following(given->name);
    if (!merged) merged = Requirement{given->name};
    merged->specifier =
        Specifier::parse(merged->specifier.str() + "," + given->specifier.str()).value_or(given->specifier);
    for (const std::string& extra : given->extras) add_once(merged->extras, extra);
  }
  for (const std::string& name : command.excluded) overrides_[normalize_name(name)].reset();
}

std::optional<Requirement> PipSimulator::overridden(const Requirement& requirement) const {
  const auto found = overrides_.find(requirement.name);
  return found == overrides_.end() ? requirement : found->second;
}

bool PipSimulator::follows(const std::string& name) const {
  const Knowledge& knowledge = inventory_.view().knowledge;
  return !unfollowed_.contains(name) &&
         (knowledge.has_wheels_of(name) || knowledge.app_package(name) != nullptr);
}

const Requirement* PipSimulator::shared_copy(Requirement requirement) {
  requirement.marker.clear();
  const std::string text = requirement.str();
  return &requirements_.try_emplace(text, std::move(requirement)).first->second;
}

std::optional<Candidate> PipSimulator::installed(const std::string& name) {
  if (changed_.contains(name)) return changed_.at(name);
  const Package* package = inventory_.view().environment.package(name);
  if (package == nullptr) return std::nullopt;
  return Candidate{&installed_.try_emplace(name, version_or_zero(package->version)).first->second};
}

const std::vector<Candidate>& PipSimulator::published(const std::string& name) {
  const auto [entry, is_new] = published_.try_emplace(name);
  const auto& tag = inventory_.wheel_tag();
  const auto& python = inventory_.view().environment.python;
  if (!is_new || !tag || !python) return entry->second;
  const Knowledge& knowledge = inventory_.view().knowledge;
  const AppPackage* package = knowledge.app_package(name);
  const bool pure = package != nullptr && package->pure;
  const bool takes_wheels = !covers_package(command_->no_binary, name) || is_in(name, command_->only_binary);
  const bool takes_source = !covers_package(command_->only_binary, name) || is_in(name, command_->no_binary);
  const auto& all = releases_.emplace_back(knowledge.wheels_of(name).published(name, *tag, python->version));
  const bool takes_capped = ignores_caps(inventory_.view());
  for (const Published& one : *all) {
    const bool wheel =
        takes_wheels && (one.has_wheel || (takes_capped && is_ruled_out_by_cap(inventory_, *one.release)));
    if (wheel || (takes_source && one.release->sdist && one.accepts_python))
      entry->second.push_back({&one.version, one.release, !wheel && !pure, !wheel && pure});
  }
  std::ranges::reverse(entry->second);
  return entry->second;
}

const std::vector<Candidate>& PipSimulator::candidates(const Dependency& dependency) {
  return candidates({shared_copy(dependency.requirement)}, dependency.by.empty());
}

const std::vector<Candidate>& PipSimulator::candidates(const Requirements& requirements, bool requested) {
  const auto [entry, is_new] = candidates_.try_emplace({requirements, requested});
  if (is_new) entry->second = find_candidates(requirements, requested);
  return entry->second;
}

std::vector<Candidate> PipSimulator::find_candidates(Requirements requirements, bool requested) {
  const std::string& name = requirements.front()->name;
  std::ranges::copy(constraints_[name], std::back_inserter(requirements));
  bool pinned = false;
  bool prereleases = covers_package(command_->prereleases, name);
  for (const Requirement* requirement : requirements) {
    pinned = pinned || requirement->specifier.pin();
    prereleases = prereleases ||
                  std::ranges::any_of(requirement->specifier.mentioned_versions(), &Version::is_prerelease);
  }
  std::vector<Candidate> found;
  for (const Candidate& candidate : published(name)) {
    if ((pinned || !candidate.release->yanked) && all_allow(requirements, *candidate.version))
      found.push_back(candidate);
  }
  const auto only_if_there_is_no_other = [&](const auto& is_last_resort) {
    if (!std::ranges::all_of(found, is_last_resort)) std::erase_if(found, is_last_resort);
  };
  only_if_there_is_no_other(
      [&](const Candidate& one) { return !prereleases && one.version->is_prerelease(); });
  // A release whose requirements are not known would seem to solve any conflict. So it can be pip's first
  // choice, but the search never goes back to it.
  found.erase(std::remove_if(std::ranges::find_if_not(found, &Candidate::is_unread), found.end(),
                             std::mem_fn(&Candidate::is_unread)),
              found.end());
  only_if_there_is_no_other(
      [&](const Candidate& one) { return command_->prefer_binary && (one.compiled || one.pure_source); });
  if (preferred_.contains(name)) put_nearest_first(found, preferred_.at(name));
  const auto present = covers_package(command_->reinstalled, name) ? std::nullopt : installed(name);
  if (!present || !all_allow(requirements, *present->version)) return found;
  const Candidate own = *present;
  const bool upgrades =
      (command_->upgrade && (command_->eager || requested)) || is_in(name, command_->upgraded);
  found.insert(std::ranges::find_if(
                   found, [&](const Candidate& one) { return !upgrades || *one.version <= *own.version; }),
               own);
  return found;
}

int PipSimulator::height(const std::string& name) {
  // A package that is still being measured counts as 0, which ends a cycle.
  if (!heights_.try_emplace(name, 0).second) return heights_.at(name);
  const Knowledge& knowledge = inventory_.view().knowledge;
  const AppPackage* package = knowledge.app_package(name);
  const auto& releases = knowledge.wheels().of(name);
  std::set<std::string> names;
  for (const std::string& text : package != nullptr ? package->requirements
                                 : releases.empty() ? Strings{}
                                                    : releases.back().requirements)
    names.insert(text_after(text, "", "[<>=!~;@ "));
  int highest = 0;
  for (const std::string& other : names) highest = std::max(highest, 1 + height(other));
  return heights_[name] = highest;
}

Strings PipSimulator::declared_by(const std::string& name, const Candidate& candidate,
                                  const std::string& extra) const {
  if (candidate.release != nullptr) return candidate.release->requirements;
  const Knowledge& knowledge = inventory_.view().knowledge;
  // A snapshot does not have the requirements of an installed package's extras.
  const Release* listed =
      find_by(knowledge.wheels_of(name).of(name), &Release::version, candidate.version->str());
  return !extra.empty() && listed != nullptr ? listed->requirements
                                             : inventory_.view().environment.package(name)->requirements;
}

const Requirement* PipSimulator::dependency_from(const std::string& text, const std::string& extra) {
  const auto [entry, is_new] = parsed_.try_emplace(extra + " " + text, nullptr);
  const auto requirement = is_new ? Requirement::parse(text) : std::nullopt;
  if (requirement && inventory_.applies(*requirement, {extra})) {
    if (auto replaced = overridden(*requirement)) entry->second = shared_copy(*std::move(replaced));
  }
  return entry->second;
}

const Requirements& PipSimulator::dependencies_of(const std::string& name, const Candidate& candidate,
                                                  const std::string& extra) {
  const auto [entry, is_new] = dependencies_.try_emplace({candidate.version, extra});
  if (!is_new || command_->no_deps) return entry->second;
  const Knowledge& knowledge = inventory_.view().knowledge;
  Strings texts = declared_by(name, candidate, extra);
  const std::string slot = inventory_.slot_of(name);
  for (const Bound& bound : knowledge.releases.bound) {
    if (uses_undeclared_bounds_ && (bound.package == name || bound.package == slot) &&
        satisfies(candidate.version->str(), bound.versions))
      texts.push_back(bound.requirement);
  }
  const bool lists_all = knowledge.app_package(name) != nullptr;
  for (const std::string& text : texts) {
    const Requirement* requirement =
        extra.empty() || contains(text, "extra") ? dependency_from(text, extra) : nullptr;
    if (requirement != nullptr && (lists_all || knowledge.has_wheels_of(requirement->name)))
      entry->second.push_back(requirement);
  }
  return entry->second;
}

Resolution PipSimulator::resolve(const std::vector<Requirement>& requirements) {
  return Resolver(*this).run(requirements);
}

Strings runtimes_in(const Resolution& resolution, const Knowledge& knowledge) {
  Strings names;
  for (const auto& [name, candidate] : resolution.chosen) {
    if (knowledge.distribution(name, candidate.version->str()) != nullptr) names.push_back(name);
  }
  return names;
}

}  // namespace ortvet
