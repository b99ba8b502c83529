#include "hub/outlines.h"

#include "core/hash.h"
#include "core/json_codec.h"
#include "hub/messages.h"
#include "hub/parallel.h"

namespace ortvet {
namespace {

constexpr std::size_t kRecentOutlines = 30'000;
/// A configuration with a package beyond this number is diagnosed by itself.
constexpr std::size_t kMaxDistinctPackages = 500'000;
constexpr std::size_t kMaxRequirementsOfName = 2000;
constexpr std::size_t kMaxProviders = 256;

/// 15 bytes, which a std::string holds without allocating.
template <class T>
std::string compact_hash(const T& value) {
  constexpr std::size_t kBytes = 15;
  return sha256_bytes(dump_json(encode(value))).substr(0, kBytes);
}

}  // namespace

SharedOutline Outlines::find(const std::string& configuration) {
  const std::scoped_lock lock(mutex_);
  const auto found = known_.find(configuration);
  return found != known_.end() ? found->second.lock() : nullptr;
}

SharedOutline Outlines::keep(FactsOutline outline) {
  outline.packages.shrink_to_fit();
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<const FactsOutline>& slot = known_[outline.configuration];
  if (SharedOutline other = slot.lock()) return other;
  slot = recent_.emplace_back(std::make_shared<const FactsOutline>(std::move(outline)));
  if (recent_.size() > kRecentOutlines) recent_.pop_front();
  if (known_.size() > sweep_at_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = known_.size() + kRecentOutlines;
  }
  return recent_.back();
}

std::optional<std::uint32_t> Outlines::number_of(const Package& package) {
  std::string hash = compact_hash(package);
  const std::scoped_lock lock(mutex_);
  if (const auto found = numbers_.find(hash); found != numbers_.end()) return found->second;
  if (numbers_.size() == kMaxDistinctPackages) return std::nullopt;
  interests_.push_back(&*distinct_interests_.insert(names_of_interest(package)).first);
  return numbers_[std::move(hash)] = static_cast<std::uint32_t>(interests_.size() - 1);
}

SharedOutline Outlines::add(const std::string& configuration, Facts facts) {
  FactsOutline outline{configuration};
  bool is_complete = true;
  for (Environment& environment : facts.environments) {
    for (const Package& package : environment.packages) {
      const std::scoped_lock lock(mutex_);
      if (package.requirements.empty() || requirements_.size() == kMaxDistinctPackages) continue;
      if (auto& known = requirements_[package.name]; known.size() < kMaxRequirementsOfName)
        known.insert(package.requirements.begin(), package.requirements.end());
    }
    for (const Package& package : remove_irrelevant_packages(environment, {}, knowledge_)) {
      const auto number = number_of(package);
      is_complete = is_complete && number;
      outline.packages.push_back(number.value_or(0));
    }
    outline.packages.push_back(FactsOutline::kEndOfEnvironment);
    if (!environment.runtime) continue;
    const std::scoped_lock lock(mutex_);
    for (const std::string& name : environment.runtime.value().providers) {
      if (providers_.size() < kMaxProviders) add_once(providers_, name);
    }
  }
  if (!is_complete) return keep({configuration});
  // The environments are most of the facts, and are the same for both hashes.
  facts.bulk["environments"] = to_hex(compact_hash(std::exchange(facts.environments, {})));
  remove_irrelevant_machine_facts(facts, true);
  outline.for_build = compact_hash(facts);
  remove_irrelevant_machine_facts(facts, false);
  outline.usual = compact_hash(facts);
  return keep(std::move(outline));
}

void Outlines::offer(const std::string& configuration, Facts facts) {
  if (find(configuration) == nullptr) add(configuration, std::move(facts));
}

Result<SharedOutline> Outlines::read(const std::string& configuration) {
  if (stopping_) return fail("the hub is stopping").with_status(503);
  if (SharedOutline known = find(configuration)) return known;
  const auto json = store_.configuration(configuration);
  ORTVET_TRY(json);
  // It was deleted a moment ago, and may come back.
  if (json->empty()) return std::make_shared<const FactsOutline>(FactsOutline{configuration});
  auto facts = read_configuration(*json);
  return facts ? add(configuration, *std::move(facts)) : keep({configuration});
}

Result<std::vector<SharedOutline>> Outlines::of(const Strings& configurations) {
  std::vector<SharedOutline> outlines(configurations.size());
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < configurations.size(); ++i) {
    if (configurations[i].empty()) continue;
    outlines[i] = find(configurations[i]);
    if (outlines[i] == nullptr) missing.push_back(i);
  }
  ORTVET_TRY(in_parallel(missing.size(), [&](std::size_t number) -> Result<> {
    auto outline = read(configurations[missing[number]]);
    if (!outline) return outline.error();
    outlines[missing[number]] = *std::move(outline);
    return {};
  }));
  return outlines;
}

Relevance Outlines::relevance_of(const Goal& goal) {
  return Relevance::of(goal, knowledge_, [this](const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = requirements_.find(name);
    return found != requirements_.end() ? Strings(found->second.begin(), found->second.end()) : Strings();
  });
}

std::vector<bool> Outlines::packages_that_matter(const Relevance& relevance) {
  if (relevance.packages.empty()) return {};
  const std::scoped_lock lock(mutex_);
  std::set<const Strings*> wanted;
  for (const Strings& names : distinct_interests_) {
    if (std::ranges::any_of(names,
                            [&](const std::string& name) { return relevance.packages.contains(name); }))
      wanted.insert(&names);
  }
  std::vector<bool> matters(interests_.size());
  for (std::size_t i = 0; i < matters.size(); ++i) matters[i] = wanted.contains(interests_[i]);
  return matters;
}

Strings Outlines::providers() {
  const std::scoped_lock lock(mutex_);
  return providers_;
}

}  // namespace ortvet
