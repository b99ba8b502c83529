// Which packages of a lock one interpreter gets, and in which form.
#include <deque>
#include <set>

#include "formats/project/lock.h"
#include "formats/python/marker.h"

namespace ortvet {
namespace {

/// The most names that are kept for a message.
constexpr std::size_t kMaxNamesKept = 50;

class LockWalk {
 public:
  LockWalk(const Lock& lock, const WheelTag& tag, const std::string& python_version)
      : lock_(lock), tag_(tag), python_(python_version), values_(marker_values(tag, python_version)) {
    values_["extra"] = values_["extras"] = join(lock.in_markers.extras, ",");
    values_["dependency_groups"] = join(lock.in_markers.groups, ",");
  }

  Result<std::vector<PinnedPackage>> run() {
    ORTVET_TRY(check_target());
    for (const LockedPackage& package : lock_.packages) {
      if (holds(package.marker)) entries_[package.name].push_back(&package);
    }
    if (lock_.roots) {
      follow_graph(*lock_.roots);
    } else {
      take_all();
    }
    std::vector<PinnedPackage> pinned;
    for (const auto& [name, package] : chosen_) {
      if (package->source != Source::project) pinned.push_back(pin(*package));
    }
    return pinned;
  }

 private:
  using Source = LockedPackage::Source;

  /// A marker that cannot be read keeps the package in, so that it is still judged.
  bool holds(const std::string& marker) const { return evaluate_marker(marker, values_).value_or(true); }

  Result<> check_target() const {
    if (!allows_python(lock_.requires_python, python_))
      return fail("it is for Python {}", lock_.requires_python);
    if (lock_.needs_glibc && tag_.platform.starts_with("musllinux")) return fail("its packages need glibc");
    Strings targets;
    for (const auto& [marker, description] : lock_.environments) {
      if (holds(marker)) return {};
      if (targets.size() < kMaxNamesKept) add_once(targets, description);
    }
    if (targets.empty()) return {};
    return fail("it is only for {}", prose_list(targets));
  }

  const LockedPackage* entry_for(const LockedDependency& dependency) const {
    const auto found = entries_.find(dependency.name);
    if (found == entries_.end()) return nullptr;
    const auto& entries = found->second;
    if (entries.size() == 1) return entries.front();
    const Specifier specifier = Specifier::parse(dependency.specifier).value_or(Specifier());
    const LockedPackage* best = nullptr;
    std::pair<int, Version> best_rank;
    for (const LockedPackage* entry : entries) {
      const Version version = version_or_zero(entry->version);
      const bool fits = specifier.allows(version) &&
                        (dependency.source_id.empty() || dependency.source_id == entry->source_id);
      std::pair rank((fits ? 2 : 0) + (allows_python(entry->requires_python, python_) ? 1 : 0), version);
      if (best != nullptr && rank <= best_rank) continue;
      best = entry;
      best_rank = std::move(rank);
    }
    return best;
  }

  void note_needed(const std::string& name, const LockedPackage* by) {
    if (by == nullptr || by->source == Source::project || by->name == name) return;
    if (Strings& names = needed_by_[name]; names.size() < kMaxNamesKept) add_once(names, by->name);
  }

  void follow_graph(const LockedDependencies& roots) {
    struct Visit {
      const LockedPackage* package;
      std::string extra;
      const LockedDependencies* dependencies;
    };
    std::deque<Visit> waiting{{nullptr, "", &roots}};
    std::set<const LockedDependencies*> seen;
    const std::string own_extras = values_["extra"];
    for (; !waiting.empty(); waiting.pop_front()) {
      const Visit visit = waiting.front();
      values_["extra"] = visit.extra.empty() ? own_extras : own_extras + "," + visit.extra;
      for (const LockedDependency& dependency : *visit.dependencies) {
        const LockedPackage* entry = holds(dependency.marker) ? entry_for(dependency) : nullptr;
        if (entry == nullptr) continue;
        // One environment holds one release of a package.
        entry = chosen_.emplace(entry->name, entry).first->second;
        note_needed(entry->name, visit.package);
        if (seen.insert(&entry->dependencies).second) waiting.push_back({entry, "", &entry->dependencies});
        for (const std::string& extra : dependency.extras) {
          const auto found = entry->extras.find(extra);
          if (found != entry->extras.end() && seen.insert(&found->second).second)
            waiting.push_back({entry, extra, &found->second});
        }
      }
    }
  }

  void take_all() {
    for (const auto& [name, entries] : entries_) {
      chosen_[name] = entry_for({std::string(name)});
      for (const LockedPackage* entry : entries) {
        for (const LockedDependency& dependency : entry->dependencies) {
          if (holds(dependency.marker)) note_needed(dependency.name, entry);
        }
      }
    }
  }

  bool fits(const std::string& wheel) const {
    return std::ranges::any_of(tags_of_locked_wheel(wheel),
                               [&](const WheelTag& tag) { return tag_.accepts(tag); });
  }

  PinnedForm form_of(const LockedPackage& package, bool has_wheel) const {
    if (package.source == Source::conda) return PinnedForm::conda;
    if (package.source == Source::direct)
      return has_wheel || package.wheels.empty() ? PinnedForm::direct : PinnedForm::none;
    if (!allows_python(package.requires_python, python_)) return PinnedForm::none;
    if (has_wheel) return PinnedForm::wheel;
    if (package.has_source_archive)
      return package.wheels.empty() ? PinnedForm::source_only : PinnedForm::source;
    return package.wheels.empty() ? PinnedForm::unlisted : PinnedForm::none;
  }

  PinnedPackage pin(const LockedPackage& package) {
    const auto wheel =
        std::ranges::find_if(package.wheels, [&](const std::string& name) { return fits(name); });
    const bool has_wheel = wheel != package.wheels.end();
    const auto version = Version::parse(package.version);
    return {.name = package.name,
            .version = version ? version->str() : "",
            .form = form_of(package, has_wheel),
            .needed_by = needed_by_[package.name],
            .other_index = package.source == Source::other_index,
            .is_pure = has_wheel && wheel->ends_with("-none-any.whl")};
  }

  const Lock& lock_;
  const WheelTag& tag_;
  const std::string& python_;
  MarkerValues values_;
  std::map<std::string_view, std::vector<const LockedPackage*>> entries_;
  std::map<std::string_view, const LockedPackage*> chosen_;
  std::map<std::string, Strings> needed_by_;
};

}  // namespace

Result<std::vector<PinnedPackage>> pinned_packages(const Lock& lock, const WheelTag& tag,
                                                   const std::string& python_version) {
  return LockWalk(lock, tag, python_version).run();
}

bool allows_python(std::string_view specifier, const std::string& python_version) {
  constexpr std::int64_t kAnyPatch = 99;
  constexpr std::size_t kMaxSpecifierLength = 1000;
  const auto bounds = specifier.size() > kMaxSpecifierLength ? std::nullopt : Specifier::parse(specifier);
  // Installers compare a pre-release of Python by its release numbers.
  const Version python = version_or_zero(python_version).base();
  if (!bounds || bounds->allows(python)) return true;
  const auto is_allowed_patch = [&](const Version& named) {
    const auto allows = [&](std::int64_t patch) {
      return patch >= 0 && bounds->allows({.release = {python.part(0), python.part(1), patch}});
    };
    return allows(named.part(2)) || allows(named.part(2) - 1);
  };
  return python.part(2) == kAnyPatch && std::ranges::any_of(bounds->mentioned_versions(), is_allowed_patch);
}

}  // namespace ortvet
