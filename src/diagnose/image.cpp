#include "diagnose/image.h"

#include "formats/image/config.h"

namespace ortvet {
namespace {

constexpr std::size_t kNamesPerLayer = 3;

std::string first_names(Strings names) {
  remove_repeats(names);
  if (names.size() > kNamesPerLayer) {
    const std::string rest = fmt::format("{} more", names.size() - kNamesPerLayer + 1);
    names.resize(kNamesPerLayer - 1);
    names.push_back(rest);
  }
  return prose_list(names);
}

/// The paths, and the names of libraries, that a finding is about.
Strings files_in_question(const Environment& environment, const Finding& finding) {
  Strings files;
  for (const Subjects* subjects : {&finding.subjects, &finding.related}) {
    for (const Subject& subject : *subjects) {
      if (subject.kind == Subject::Kind::file || subject.kind == Subject::Kind::library)
        files.push_back(subject.name);
    }
  }
  const auto is_subject = [&](const std::string& name) {
    return std::ranges::count(finding.subjects, Subject::package(name)) > 0;
  };
  for (const Package& package : environment.packages) {
    for (const std::string& file :
         is_subject(package.name) ? package.damage.value_or(Damage{}).missing : Strings())
      files.push_back(path_in(package.location, file));
  }
  for (const RuntimeCopy& copy : environment.application.value_or(Application{}).copies) {
    if (!is_subject(copy.package)) continue;
    files.push_back(copy.path.value_or("").substr(0, copy.path.value_or("").find("!/")));
    for (const std::string& damage : copy.damaged_files) files.push_back(text_after(damage, "", " :"));
  }
  return files;
}

}  // namespace

Facts image_on_host(Facts image, const Facts& host) {
  const std::string architecture = architecture_from_docker(host.cpu.architecture);
  image.image.value().host = {host.hostname, architecture};
  if (architecture == image.cpu.architecture) {
    image.cpu = host.cpu;
    image.cpu.architecture = architecture;
  }
  image.devices = host.devices;
  image.system.kernel = host.system.kernel;
  image.system.wsl = host.system.wsl;
  image.system.board = host.system.board;
  if (const ProbeFailure* failure = find_by(host.failures, &ProbeFailure::probe, "devices"))
    image.failures.push_back(*failure);
  return image;
}

void add_layers(const Image& image, const Environment& environment, Finding& finding) {
  Strings files = files_in_question(environment, finding);
  Strings packages;
  for (const Package& package : environment.packages) {
    // A finding about a provider, or about what the runtime lacks, starts with the runtime's package.
    if (std::ranges::count(finding.subjects, Subject::package(package.name)) > 0 ||
        (package.owns_runtime && finding.provider))
      packages.push_back(path_in(package.location, package.name));
  }
  const bool names_own_file = find_by(finding.subjects, &Subject::kind, Subject::Kind::file) != nullptr;
  if (packages.empty() && !names_own_file) {
    const std::string binary = environment.runtime ? environment.runtime->binary : environment.path;
    files.push_back(binary.substr(0, binary.find("!/")));
  }
  const auto matching = [](const Strings& paths, const Strings& wanted) {
    Strings names;
    for (const std::string& path : paths) {
      if (is_in(path, wanted) || is_in(base_name(path), wanted))
        names.push_back(contains(path, ".so") ? base_name(path) : path);
    }
    return names;
  };
  for (const LayerChanges& changes : image.changes) {
    Strings added = matching(changes.packages, packages);
    std::ranges::transform(added, added.begin(), [](const std::string& path) { return base_name(path); });
    std::ranges::copy(matching(changes.added, files), std::back_inserter(added));
    Strings deeds;
    if (!added.empty()) deeds.push_back("added " + first_names(added));
    if (const Strings removed = matching(changes.removed, files); !removed.empty())
      deeds.push_back("removed " + first_names(removed));
    if (deeds.empty()) continue;
    const ImageLayer& layer = finding.layers.emplace_back(changes.layer);
    finding.evidence.push_back(fmt::format("layer {} of {} {}{}", layer.number, image.layer_count,
                                           join(deeds, ", and "),
                                           layer.instruction.empty() ? "" : ": " + layer.instruction));
  }
  for (const auto& [name, line] : image.variable_lines) {
    const Subject variable = Subject::variable(name);
    if (std::ranges::count(finding.subjects, variable) + std::ranges::count(finding.related, variable) > 0)
      finding.evidence.push_back("the image's history has: " + line);
  }
}

}  // namespace ortvet
