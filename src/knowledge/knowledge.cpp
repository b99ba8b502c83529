#include "knowledge/knowledge.h"

#include <set>

#include "formats/python/requirement.h"

namespace ortvet {
namespace {

template <class T>
const T* find_spelled(const std::vector<T>& entries, std::string_view word) {
  if (const T* exact = find_by(entries, &T::name, word)) return exact;
  const auto key_of = [](std::string_view name) { return spelling_key(short_provider_name(name)); };
  const std::string key = key_of(word);
  for (const T& entry : entries) {
    if (key_of(entry.name) == key || is_in(key, entry.aliases)) return &entry;
  }
  return nullptr;
}

std::optional<OnnxVersions> limits_of(const std::map<std::string, OnnxVersions>& table,
                                      const Version& version) {
  const auto found = table.find(version.series());
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::string short_provider_name(std::string_view name) {
  constexpr std::string_view kSuffix = "executionprovider";
  if (lower(name).ends_with(kSuffix)) name.remove_suffix(kSuffix.size());
  return std::string(name);
}

std::string spelling_key(std::string_view word) {
  std::string key = lower(word);
  std::erase_if(key, [](char c) { return c == '-' || c == '_' || c == '.' || c == ' '; });
  return key;
}

const CatalogueEntry* Knowledge::finding(std::string_view id) const {
  return find_by(findings().finding, &CatalogueEntry::id, id);
}

Strings Knowledge::finding_ids() const {
  Strings ids;
  for (const CatalogueEntry& entry : findings().finding) ids.push_back(entry.id);
  return ids;
}

const Provider* Knowledge::provider(std::string_view name) const {
  return find_spelled(providers.provider, name);
}

bool Knowledge::has_wheels_of(const std::string& package) const {
  // The build writes this list from config/knowledge/wheels.toml.
  static const Strings kEmbedded{
#include "wheel_packages.inc"
  };
  return has_embedded_wheels_ ? is_in(package, kEmbedded) : !wheels().of(package).empty();
}

const AppPackage* Knowledge::app_package(const std::string& package) const {
  // The build writes this list from config/knowledge/apps.toml.
  static const std::set<std::string_view> kEmbedded{
#include "app_packages.inc"
  };
  if (has_embedded_apps_ && !kEmbedded.contains(package)) return nullptr;
  const auto found = apps().table().packages.find(package);
  return found == apps().table().packages.end() || has_wheels_of(package) ? nullptr : &found->second;
}

const WheelsTable& Knowledge::wheels_of(const std::string& package) const {
  return app_package(package) != nullptr ? apps().wheels_of(package) : wheels();
}

const Plugin* Knowledge::plugin(const std::string& distribution) const {
  for (const Provider& one : providers.provider) {
    if (const Plugin* found = find_by(one.plugins, &Plugin::distribution, distribution)) return found;
  }
  return nullptr;
}

const CpuFeature* Knowledge::cpu_feature(std::string_view name) const {
  return find_spelled(cpu.feature, name);
}

const Distribution* Knowledge::distribution(std::string_view name, std::string_view version) const {
  const Distribution* entry = find_by(releases.distribution, &Distribution::name, name);
  return entry != nullptr && (entry->versions.empty() || satisfies(version, entry->versions)) ? entry
                                                                                              : nullptr;
}

std::optional<std::string> Knowledge::package_of_module(std::string_view module) const {
  for (const auto& [name, package] : releases.modules) {
    if (module == name || module.starts_with(name + ".")) return package;
  }
  return std::nullopt;
}

std::string Knowledge::conda_name(const std::string& package) const {
  return releases.conda_names.contains(package) ? releases.conda_names.at(package) : package;
}

std::optional<OnnxVersions> Knowledge::runtime_reads(const Version& version) const {
  return limits_of(releases.runtime_reads, version);
}

std::optional<OnnxVersions> Knowledge::onnx_writes(const Version& version) const {
  return limits_of(releases.onnx_writes, version);
}

}  // namespace ortvet
