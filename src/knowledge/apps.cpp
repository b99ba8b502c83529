#include "knowledge/apps.h"

namespace ortvet {
namespace {

const std::string* item_at(const Strings& items, const std::string& position) {
  const auto index = static_cast<std::size_t>(parse_int(position).value_or(-1));
  return index < items.size() ? &items[index] : nullptr;
}

WheelsTable unpacked(const AppsTable& table, const std::string& name) {
  const AppPackage& package = table.packages.at(name);
  std::map<Version, Release> by_version;
  for (const ReleaseGroup& group : package.releases) {
    Release release = table.release_of(package, group).value_or(Release{});
    for (const std::string& version : split(group.versions, " ")) {
      release.version = version;
      by_version.emplace(version_or_zero(version), release);
    }
  }
  WheelsTable wheels{table.source, table.date};
  for (auto& [version, release] : by_version) wheels.releases[name].push_back(std::move(release));
  return wheels;
}

}  // namespace

std::optional<Release> AppsTable::release_of(const AppPackage& package, const ReleaseGroup& group) const {
  Release release{.python = group.python, .yanked = group.yanked, .sdist = group.sdist};
  release.unread = group.unread;
  for (const std::string& position : split(group.needs, " ")) {
    const std::string* requirement = item_at(package.requirements, position);
    if (requirement == nullptr) return std::nullopt;
    release.requirements.push_back(*requirement);
  }
  for (const std::string& pair : split(group.wheels, " ")) {
    const std::string* tags = item_at(interpreters, text_after(pair, "", ":"));
    const std::string* names = item_at(platforms, text_after(pair, ":", ""));
    if (tags == nullptr || names == nullptr) return std::nullopt;
    release.wheels.push_back(*tags + " : " + *names);
  }
  return release;
}

Apps::Apps(AppsTable table) : table_(std::make_shared<const AppsTable>(std::move(table))) {
  for (const auto& entry : table_->packages) {
    wheels_[entry.first] = std::async(
        std::launch::deferred, [table = table_, name = entry.first] { return unpacked(*table, name); });
  }
}

}  // namespace ortvet
