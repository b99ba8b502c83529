// Chooses releases as pip would: the newest that fits, source distributions included, by metadata alone.
//
// This is not the solver, which looks for a set that works. The simulator predicts what would happen without
// ortvet.
#pragma once

#include <set>

#include "packages/inventory.h"

namespace ortvet {

/// A candidate is valid as long as its PipSimulator exists.
struct Candidate {
  const Version* version = nullptr;
  /// Null for what was installed before the first command.
  const Release* release = nullptr;
  bool compiled = false;
  /// pip would build the release from source, which needs no compiler.
  bool pure_source = false;

  bool is_unread() const { return release != nullptr && (release->old || release->unread); }
};

struct Dependency {
  Requirement requirement;
  /// The release that has this dependency, as "magika 0.6.3". Empty for the user's own requirement.
  std::string by;
  /// The name of that release's package.
  std::string owner;
};

struct Resolution {
  std::map<std::string, Candidate> chosen;
  /// These include the requirements on packages that the simulator does not follow.
  std::vector<Dependency> dependencies;
  /// If there is no solution: the requirements on one package that no release meets.
  std::vector<Dependency> unmet;
  /// If there is no solution: the user's requirements that together have none, by name.
  Strings blamed;
  bool gave_up = false;
};

/// A simulator keeps one copy of each requirement, so equal requirements have equal addresses.
using Requirements = std::vector<const Requirement*>;

class PipSimulator {
 public:
  explicit PipSimulator(const Inventory& inventory) : inventory_(inventory) {}

  /// The calls that follow are for this command, which sees what the earlier ones changed.
  void begin(const InstallCommand& command, const std::vector<Requirement>& constraints);
  void note_installed(const std::string& name, const Candidate& candidate) { changed_[name] = candidate; }
  void note_uninstalled(const std::string& name) { changed_[name].reset(); }
  /// In this command, the package comes from a file or another source, so the tables' releases do not count.
  void stop_following(const std::string& name) { unfollowed_.insert(name); }
  /// Unlike pip, also keep to the bounds that a release's metadata omits.
  void use_undeclared_bounds() { uses_undeclared_bounds_ = true; }
  /// Unlike pip, try the releases that meet this requirement first, and then the nearest ones.
  void prefer(const Requirement& requirement) { preferred_[requirement.name] = requirement.specifier; }

  /// What the command's overrides make of a requirement. Empty if they keep the package out.
  std::optional<Requirement> overridden(const Requirement& requirement) const;
  bool is_overridden(const std::string& name) const { return overrides_.contains(name); }
  /// The releases that meet a requirement, in the order in which pip would try them.
  const std::vector<Candidate>& candidates(const Dependency& dependency);
  std::optional<Candidate> installed(const std::string& name);
  /// Whether the simulator chooses a release of this package.
  bool follows(const std::string& name) const;

  Resolution resolve(const std::vector<Requirement>& requirements);

 private:
  friend class Resolver;

  const Requirement* shared_copy(Requirement requirement);
  const Requirement* dependency_from(const std::string& text, const std::string& extra);
  /// For several requirements on one package. `requested`: the user named the package.
  const std::vector<Candidate>& candidates(const Requirements& requirements, bool requested);
  std::vector<Candidate> find_candidates(Requirements requirements, bool requested);
  const std::vector<Candidate>& published(const std::string& name);
  /// The length of a package's longest dependency chain.
  int height(const std::string& name);
  /// What a release needs with this extra, which may be empty.
  const Requirements& dependencies_of(const std::string& name, const Candidate& candidate,
                                      const std::string& extra);
  Strings declared_by(const std::string& name, const Candidate& candidate, const std::string& extra) const;

  const Inventory& inventory_;
  const InstallCommand* command_ = nullptr;
  bool uses_undeclared_bounds_ = false;
  /// Limits the work for a request of thousands of lines, each of which is also resolved alone.
  int tries_left_ = 200'000;
  /// The packages that earlier commands changed. An empty value means uninstalled.
  std::map<std::string, std::optional<Candidate>> changed_;
  std::set<std::string> unfollowed_;
  std::map<std::string, Specifier> preferred_;
  std::map<std::string, Requirements> constraints_;
  /// An empty value keeps the package out.
  std::map<std::string, std::optional<Requirement>> overrides_;
  // Caches, because the search repeats the same queries at every step.
  std::map<std::string, std::vector<Candidate>> published_;
  std::map<std::pair<Requirements, bool>, std::vector<Candidate>> candidates_;
  std::map<std::pair<const Version*, std::string>, Requirements> dependencies_;
  std::map<std::string, const Requirement*> parsed_;
  std::map<std::string, int> heights_;
  // The storage that candidates and requirements point into.
  std::vector<std::shared_ptr<const std::vector<Published>>> releases_;
  std::map<std::string, Version> installed_;
  std::map<std::string, Requirement> requirements_;
};

/// The distributions of ONNX Runtime in a resolution.
Strings runtimes_in(const Resolution& resolution, const Knowledge& knowledge);

}  // namespace ortvet
