// The fixes that only an image has: another base, and the system's packages.
#include "checks/checks.h"
#include "checks/image/image_checks.h"

namespace ortvet {

Remedy use_base_image(const std::string& name, const std::string& summary) {
  return {.text = summary + " Replace the FROM line of the Dockerfile's last stage.",
          .operations = {UseBaseImage{name}}};
}

void add_glibc_base_image(const CheckContext& context, Issue& issue) {
  if (!is_in(issue.finding.id, {"system.musl"_id, "system.glibc-too-old"_id, "system.libstdcxx-too-old"_id}))
    return;
  std::erase_if(issue.remedies,
                [](const Remedy& remedy) { return remedy.needs.empty() && remedy.operations.empty(); });
  issue.remedies.insert(issue.remedies.begin(), use_base_image(context.ecosystem().base_image(context),
                                                               "Use a base image that has a recent glibc."));
}

void add_system_packages(const CheckContext& context, const Linkage& linkage, Issue& issue) {
  const auto& known = context.knowledge.builds.debian_libraries;
  Remedy remedy{.text = "Install the system's packages of those libraries."};
  for (const MissingLibrary& missing : linkage.missing) {
    if (!known.contains(missing.name) || !context.has_apt()) return;
    remedy.operations.emplace_back(InstallDebianPackage{known.at(missing.name)});
  }
  if (!remedy.operations.empty()) issue.remedies.insert(issue.remedies.begin(), remedy);
}

}  // namespace ortvet
