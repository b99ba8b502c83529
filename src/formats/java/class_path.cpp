#include "formats/java/class_path.h"

#include <deque>
#include <set>

#include "core/version.h"

namespace ortvet {

namespace {

constexpr int kMaxPomNesting = 16;
constexpr std::size_t kMaxPomsRead = 20'000;

const JavaDependency* entry_for(const std::vector<JavaDependency>& list, const Coordinates& id) {
  const auto found = std::ranges::find_if(list, [&](const JavaDependency& one) {
    return one.id.artifact == id.artifact && one.id.group == id.group;
  });
  return found == list.end() ? nullptr : &*found;
}

bool is_excluded(const Coordinates& id, const Strings& exclusions) {
  return std::ranges::any_of(exclusions, [&](const std::string& text) {
    const Coordinates excluded = Coordinates::parse(text);
    return is_in(excluded.group, {"*", id.group}) && is_in(excluded.artifact, {"*", id.artifact});
  });
}

/// Reads each POM once.
class PomCache {
 public:
  explicit PomCache(const PomSource& source) : source_(source) {}

  Pom complete(Pom pom, int depth = 0) {
    std::optional<Coordinates> next = pom.parent;
    for (int level = 0; next && level < kMaxPomNesting; ++level) {
      const Pom* parent = written(*next);
      if (parent == nullptr) break;
      pom.properties.insert(parent->properties.begin(), parent->properties.end());
      std::ranges::copy(parent->dependencies, std::back_inserter(pom.dependencies));
      std::ranges::copy(parent->managed, std::back_inserter(pom.managed));
      std::ranges::copy(parent->runtime_profiles, std::back_inserter(pom.runtime_profiles));
      next = parent->parent;
    }
    pom.properties["project.groupId"] = pom.id.group;
    pom.properties["project.version"] = pom.id.version;
    pom.properties["project.parent.version"] = pom.parent.value_or(Coordinates{}).version;
    for (auto* list : {&pom.dependencies, &pom.managed}) {
      for (JavaDependency& one : *list) {
        for (std::string* text : {&one.id.group, &one.id.artifact, &one.id.version, &one.scope})
          *text = with_properties(std::move(*text), pom.properties);
      }
    }
    import_boms(pom, depth);
    for (JavaDependency& dependency : pom.dependencies) {
      const JavaDependency* managed = entry_for(pom.managed, dependency.id);
      if (managed == nullptr) continue;
      if (dependency.id.version.empty()) dependency.id.version = managed->id.version;
      if (dependency.scope.empty()) dependency.scope = managed->scope;
      if (dependency.exclusions.empty()) dependency.exclusions = managed->exclusions;
    }
    return pom;
  }

  /// Null if the POM is not there.
  const Pom* effective(const Coordinates& id, int depth = 0) {
    const auto [entry, is_new] = effective_.try_emplace(id.str());
    if (const Pom* pom = is_new && depth < kMaxPomNesting ? written(id) : nullptr)
      entry->second = complete(*pom, depth + 1);
    return entry->second ? &*entry->second : nullptr;
  }

  /// For a range, "latest.release", "1.+" or no version: the newest one that was downloaded.
  std::string exact_version(const Coordinates& id) const {
    std::string asked(trim(id.version, "[]"));
    if (!asked.empty() && asked.find_first_of("+,$") == std::string::npos && is_digit(asked.front()))
      return asked;
    const std::string start = asked.ends_with('+') ? asked.substr(0, asked.size() - 1) : "";
    std::string newest;
    for (const std::string& version : source_.versions(id)) {
      if (version.starts_with(start) && version_or_zero(version) >= version_or_zero(newest)) newest = version;
    }
    return newest;
  }

 private:
  const Pom* written(const Coordinates& id) {
    const auto [entry, is_new] = written_.try_emplace(id.str());
    if (is_new && written_.size() <= kMaxPomsRead) entry->second = source_.read(id);
    return entry->second ? &*entry->second : nullptr;
  }

  void import_boms(Pom& pom, int depth) {
    std::set<std::string> known;
    std::vector<JavaDependency> all;
    const auto add = [&](const JavaDependency& one) {
      if (one.scope != "import" && known.insert(one.id.package()).second) all.push_back(one);
    };
    std::ranges::for_each(pom.managed, add);
    for (const JavaDependency& one : pom.managed) {
      if (const Pom* bom = one.scope == "import" ? effective(one.id, depth) : nullptr)
        std::ranges::for_each(bom->managed, add);
    }
    pom.managed = std::move(all);
  }

  const PomSource& source_;
  std::map<std::string, std::optional<Pom>> written_;
  std::map<std::string, std::optional<Pom>> effective_;
};

/// One way in which the project reaches an artifact of the runtime.
struct RuntimeRoute {
  Coordinates id;
  /// The position of the direct dependency that it starts with.
  std::size_t direct = 0;
  int depth = 0;
};

class ClassPathResolver {
 public:
  ClassPathResolver(const Pom& project, Mediation mediation, const PomSource& source)
      : project_(project), mediation_(mediation), poms_(source) {}

  ClassPath resolve() {
    for (std::size_t i = 0; i < project_.dependencies.size(); ++i) {
      // In Maven, a child's entry comes before its parent's, which it replaces.
      if (mediation_ == Mediation::highest ||
          entry_for(project_.dependencies, project_.dependencies[i].id) == &project_.dependencies[i])
        follow(i);
    }
    std::vector<std::pair<RuntimeRoute, RuntimeCopy>> found;
    for (const char* package : {kJavaCpuPackage, kJavaGpuPackage}) {
      if (auto one = mediate(package)) found.push_back(*std::move(one));
    }
    // Maven lists the tree depth first, and Gradle breadth first.
    std::ranges::sort(found, {}, [&](const auto& one) {
      return std::tuple(one.second.is_for_development, mediation_ == Mediation::highest ? one.first.depth : 0,
                        one.first.direct);
    });
    for (auto& [route, copy] : found) result_.copies.push_back(std::move(copy));
    return std::move(result_);
  }

 private:
  void follow(std::size_t direct) {
    const JavaDependency& start = project_.dependencies[direct];
    std::set<std::string> seen{start.id.package()};
    for (std::deque<std::pair<JavaDependency, int>> queue{{start, 0}}; !queue.empty(); queue.pop_front()) {
      auto& [dependency, depth] = queue.front();
      if (depth == 0 && mediation_ == Mediation::highest && is_excluded(start.id, start.exclusions) &&
          start.id.is_runtime())
        return;
      Coordinates id = dependency.id;
      id.version = poms_.exact_version(id);
      if (id.is_runtime()) routes_.push_back({id, direct, depth});
      if (id.group == kJavaGroup) {
        result_.has_android_runtime |= contains(id.artifact, "android") || contains(id.artifact, "mobile");
        continue;
      }
      const Pom* pom = poms_.effective(id);
      if (pom == nullptr && depth == 0 && !start.is_for_development() && start.scope != "system")
        result_.unread.push_back(id.package());
      for (JavaDependency next : pom != nullptr ? pom->dependencies : std::vector<JavaDependency>()) {
        if (next.is_optional || !is_in(next.scope, {"", "compile", "runtime"}) ||
            is_excluded(next.id, dependency.exclusions) || !seen.insert(next.id.package()).second)
          continue;
        // A direct dependency is followed by itself, with its own version and exclusions.
        if (!next.id.is_runtime() && entry_for(project_.dependencies, next.id) != nullptr) continue;
        if (const JavaDependency* managed = entry_for(project_.managed, next.id);
            managed != nullptr && !managed->id.version.empty()) {
          next.id.version = managed->id.version;
          std::ranges::copy(managed->exclusions, std::back_inserter(next.exclusions));
        }
        std::ranges::copy(dependency.exclusions, std::back_inserter(next.exclusions));
        queue.emplace_back(std::move(next), depth + 1);
      }
    }
  }

  std::optional<std::pair<RuntimeRoute, RuntimeCopy>> mediate(const std::string& package) const {
    RuntimeCopy copy{.package = package, .is_for_development = true};
    const RuntimeRoute* first = nullptr;
    bool is_fixed = false;
    for (const RuntimeRoute& route : routes_) {
      if (route.id.package() != package) continue;
      const JavaDependency& direct = project_.dependencies[route.direct];
      if (route.depth == 0) copy.declared_in = direct.scope.empty() ? "compile" : direct.scope;
      if (route.depth > 0) add_once(copy.required_by, direct.id.package());
      copy.is_for_development = copy.is_for_development && direct.is_for_development();
      const bool is_nearer = first == nullptr || route.depth < first->depth;
      if (is_nearer) first = &route;
      const bool is_strict = route.depth == 0 && direct.is_strict;
      const bool is_higher = version_or_zero(route.id.version) > version_or_zero(copy.version);
      if (mediation_ == Mediation::nearest ? is_nearer : is_strict || (is_higher && !is_fixed))
        copy.version = route.id.version;
      is_fixed = is_fixed || is_strict;
    }
    if (first == nullptr) return std::nullopt;
    if (const JavaDependency* forced = entry_for(project_.managed, first->id);
        forced != nullptr && forced->is_strict)
      copy.version = forced->id.version;
    return std::pair(*first, copy);
  }

  const Pom& project_;
  Mediation mediation_;
  PomCache poms_;
  std::vector<RuntimeRoute> routes_;
  ClassPath result_;
};

}  // namespace

Pom effective_pom(Pom pom, const PomSource& source) { return PomCache(source).complete(std::move(pom)); }

ClassPath resolve_class_path(const Pom& project, Mediation mediation, const PomSource& source) {
  return ClassPathResolver(project, mediation, source).resolve();
}

}  // namespace ortvet
