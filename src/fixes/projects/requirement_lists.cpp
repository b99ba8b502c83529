// The projects that have only a list of requirements: requirements.txt for pip, and environment.yml for
// conda.
#include "fixes/projects/manager.h"

namespace ortvet {
namespace {

class ListManager final : public Manager {
 public:
  ListManager(std::string_view sync, bool per_platform) : sync_(sync), per_platform_(per_platform) {}

  ManagerTraits traits() const override {
    return {.sync = sync_,
            .has_commands = false,
            .adds = false,
            .per_platform = per_platform_,
            .needs_stub = true};
  }

  Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const override {
    const std::string file = project.manifest_file.value_or("");
    if (file.ends_with(".toml")) return fail("{} cannot name a stub wheel by a relative path", file);
    const EditRequirement added{.file = file, .after = exclusion.stub, .marker = exclusion.here};
    const DeclaredRequirement* declared = exclusion.declared;
    if (declared == nullptr) return Operations{added};
    if (declared->conda) return fail("{} comes from a conda channel", exclusion.name);
    if (exclusion.here.empty() || declared->direct || !declared->marker.empty())
      return Operations{exclusion.replace_with(file, exclusion.stub)};
    return Operations{
        EditRequirement{file, declared->line, declared->text, declared->text, exclusion.elsewhere}, added};
  }

  Operations let_in(const Project& project, const Exclusion& exclusion) const override {
    return {EditRequirement{project.manifest_file.value_or(""),
                            exclusion.declared != nullptr ? exclusion.declared->line : 0, exclusion.name}};
  }

 private:
  std::string_view sync_;
  bool per_platform_;
};

}  // namespace

const Manager& pip_manager() {
  static const ListManager kPip("pip install -r", true);
  return kPip;
}

const Manager& conda_manager() {
  static const ListManager kConda("conda env update --file", false);
  return kConda;
}

}  // namespace ortvet
