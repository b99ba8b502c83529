#include "formats/node/package_graph.h"

#include <map>
#include <set>

namespace ortvet {

namespace {

constexpr std::size_t kMaxNodePackages = 50'000;
constexpr std::size_t kMaxNodeCopies = 64;

}  // namespace

std::vector<ReachedPackage> reachable_packages(const PackageGraph& graph, const std::string& project) {
  std::vector<ReachedPackage> all{{graph(project), project}};
  std::map<std::string, std::size_t> positions{{project, 0}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t k = 0; k < all[i].targets.size() && all.size() < kMaxNodePackages; ++k) {
      const std::string key = all[i].targets[k];
      if (key.empty() || (i > 0 && all[i].package.dependencies[k].is_for_development())) continue;
      const auto [entry, is_new] = positions.emplace(key, all.size());
      if (is_new) all.push_back({graph(key), key});
      all[entry->second].dependents.push_back(i);
    }
  }
  return all;
}

RuntimeCopy describe_reached(const std::vector<ReachedPackage>& all, std::size_t position) {
  const ReachedPackage& own = all[position];
  std::set<std::size_t> above;
  for (std::vector<std::size_t> next{position}; !next.empty();) {
    const std::size_t one = next.back();
    next.pop_back();
    if (one != 0 && above.insert(one).second)
      next.insert(next.end(), all[one].dependents.begin(), all[one].dependents.end());
  }
  std::set<std::string> keys;
  for (const std::size_t one : above) keys.insert(all[one].key);
  RuntimeCopy copy{own.package.name, own.package.version, own.key};
  copy.is_for_development = position != 0;
  const ReachedPackage& project = all.front();
  for (std::size_t k = 0; k < project.targets.size(); ++k) {
    const NodeDependency& direct = project.package.dependencies[k];
    if (!keys.contains(project.targets[k])) continue;
    if (project.targets[k] == own.key) {
      copy.declared_in = direct.section;
    } else {
      copy.required_by.push_back(direct.name);
    }
    copy.is_for_development = copy.is_for_development && direct.is_for_development();
  }
  return copy;
}

std::vector<RuntimeCopy> runtime_copies_in(const std::vector<ReachedPackage>& all) {
  std::vector<RuntimeCopy> copies;
  for (std::size_t i = 0; i < all.size() && copies.size() < kMaxNodeCopies; ++i) {
    if (all[i].package.name == kNodePackage) copies.push_back(describe_reached(all, i));
  }
  std::ranges::stable_sort(copies, {}, [](const RuntimeCopy& copy) {
    return std::pair(copy.is_for_development, !copy.declared_in);
  });
  return copies;
}

}  // namespace ortvet
