#include "packages/extras_in_use.h"

#include <set>

namespace ortvet {
namespace {

class ExtrasInUse {
 public:
  explicit ExtrasInUse(const Inventory& inventory)
      : inventory_(inventory), environment_(inventory.view().environment) {}

  std::map<std::string, std::vector<Requirement>> find() {
    if (const auto& project = environment_.project) {
      for (const DeclaredRequirement& declared : project->manifest.requirements) {
        if (declared.is_default)
          follow(declared.text + (declared.marker.empty() ? "" : "; " + declared.marker));
      }
    }
    for (const Package& package : environment_.packages) {
      for (const std::string& text : package.requirements) follow(text);
    }
    for (const Package& package : environment_.packages) {
      if (!required_.contains(package.name)) infer(package);
    }
    return std::move(required_);
  }

 private:
  void follow(const std::string& text) {
    const auto requirement = contains(text, "[") ? Requirement::parse(text) : std::nullopt;
    if (requirement && inventory_.applies(*requirement)) follow(*requirement);
  }

  void follow(const Requirement& requirement) {
    const Package* package = environment_.package(requirement.name);
    for (const std::string& extra : package != nullptr ? requirement.extras : Strings())
      use(*package, normalize_name(extra));
  }

  void use(const Package& package, const std::string& extra) {
    if (!used_.emplace(package.name, extra).second) return;
    for (const Requirement& requirement : requirements_of(package, extra)) {
      required_[package.name].push_back(requirement);
      follow(requirement);
    }
  }

  std::vector<Requirement> requirements_of(const Package& package, const std::string& extra) const {
    std::vector<Requirement> requirements;
    const auto found = package.extras.find(extra);
    for (const std::string& text : found != package.extras.end() ? found->second : Strings()) {
      auto requirement = Requirement::parse(text);
      if (requirement && inventory_.applies(*requirement, {extra, replace_all(extra, "-", "_")}))
        requirements.push_back(*std::move(requirement));
    }
    return requirements;
  }

  /// Whether the installed packages look like the result of installing this extra, with one of these
  /// runtimes. The runtime's release does not count, because a wrong one may be the fault to fix.
  bool is_installed(const Package& package, const std::string& extra, const Strings& runtimes) const {
    bool has_runtime = false;
    for (const Requirement& requirement : requirements_of(package, extra)) {
      const Package* installed = environment_.package(requirement.name);
      if (inventory_.slot_of(requirement.name) == kRuntime) {
        has_runtime = has_runtime || is_in(requirement.name, runtimes);
      } else if (installed == nullptr || !requirement.specifier.allows(version_or_zero(installed->version))) {
        return false;
      }
    }
    return has_runtime;
  }

  void infer(const Package& package) {
    if (package.extras.empty()) return;
    Strings owners;
    for (const Package* owner : environment_.runtime_packages()) owners.push_back(owner->name);
    // If no extra names the installed distribution, the user has replaced onnxruntime by it.
    for (const Strings& runtimes : {owners, Strings{"onnxruntime"}}) {
      for (const auto& [extra, texts] : package.extras) {
        // These are for the package's own developers.
        if (is_in(extra, {"dev", "test", "tests", "testing", "doc", "docs"})) continue;
        if (is_installed(package, extra, runtimes)) use(package, extra);
      }
      if (required_.contains(package.name)) return;
    }
  }

  const Inventory& inventory_;
  const Environment& environment_;
  std::set<std::pair<std::string, std::string>> used_;
  std::map<std::string, std::vector<Requirement>> required_;
};

}  // namespace

std::map<std::string, std::vector<Requirement>> requirements_of_extras(const Inventory& inventory) {
  return ExtrasInUse(inventory).find();
}

}  // namespace ortvet
