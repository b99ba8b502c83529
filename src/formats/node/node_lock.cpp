#include "formats/node/node_lock.h"

#include <map>

#include "formats/text/encoding.h"

namespace ortvet {

namespace {

/// No key of a lock is like this one.
constexpr const char* kProjectKey = "\n";

using LockEntries = std::map<std::string, const Document*>;

LockEntries entries_of(const Document& table) {
  LockEntries entries;
  for (const Document& entry : table.items) entries[entry.key] = &entry;
  return entries;
}

const Document& entry_at(const LockEntries& entries, const std::string& key) {
  static const Document kNone;
  const auto found = entries.find(key);
  return found != entries.end() ? *found->second : kNone;
}

/// "@scope/name" for "@scope/name@1.2".
std::string name_before_version(const std::string& text) { return text.substr(0, text.find('@', 1)); }

/// Version 1 nests its entries, where later versions have a path for each.
void add_nested_entries(const Document& parent, const std::string& path, LockEntries& entries) {
  for (const Document& entry : parent["dependencies"].items) {
    const std::string key = path + "node_modules/" + entry.key;
    entries[key] = &entry;
    add_nested_entries(entry, key + "/", entries);
  }
}

/// The key of the entry that `require(name)` finds from a directory, or nothing.
std::string required_entry(const LockEntries& entries, std::string from, const std::string& name) {
  for (;; from.resize(from.rfind('/') == std::string::npos ? 0 : from.rfind('/'))) {
    const std::string key = fmt::format("{}{}node_modules/{}", from, from.empty() ? "" : "/", name);
    if (const Document& entry = entry_at(entries, key))
      return entry["link"].is_true() ? entry["resolved"].text : key;
    if (from.empty()) return "";
  }
}

std::vector<ReachedPackage> read_npm_lock(const Document& lock, const PackageJson& project,
                                          const std::string& member) {
  LockEntries entries = entries_of(lock["packages"]);
  const bool is_nested = entries.empty();
  if (is_nested) add_nested_entries(lock, "", entries);
  const auto graph = [&](const std::string& key) {
    const Document& entry = entry_at(entries, key);
    GraphPackage found{key == kProjectKey ? project : PackageJson{entry["name"].text, entry["version"].text}};
    PackageJson& package = found.package;
    if (key != kProjectKey) {
      constexpr std::string_view kFolder = "node_modules/";
      if (const auto at = key.rfind(kFolder); package.name.empty() && at != std::string::npos)
        package.name = key.substr(at + kFolder.size());
      if (!is_nested) package.dependencies = node_dependencies_in(entry);
      for (const Document& one : entry["requires"].items) package.dependencies.push_back({one.key});
    }
    for (const NodeDependency& one : package.dependencies)
      found.targets.push_back(required_entry(entries, key == kProjectKey ? member : key, one.name));
    return found;
  };
  return reachable_packages(graph, kProjectKey);
}

/// Follows a link from one project of a workspace to another.
std::string linked_member(const std::string& from, const std::string& link) {
  Strings parts;
  for (const std::string& part : split(fmt::format("{}/{}", from, link), "/")) {
    if (part == ".." && !parts.empty()) {
      parts.pop_back();
    } else if (part != ".") {
      parts.push_back(part);
    }
  }
  return parts.empty() ? "." : join(parts, "/");
}

std::vector<ReachedPackage> read_pnpm_lock(const Document& lock, const std::string& member) {
  LockEntries importers = entries_of(lock["importers"]);
  importers.emplace(".", &lock);
  const LockEntries entries = entries_of(lock["snapshots"] ? lock["snapshots"] : lock["packages"]);
  const auto resolve = [&](const std::string& from, const NodeDependency& one) -> std::string {
    if (one.range.starts_with("link:")) return linked_member(from, one.range.substr(5));
    // The keys of the lock's versions 9, 6 and 5, and then an alias.
    for (const std::string& key : {one.name + "@" + one.range, "/" + one.name + "@" + one.range,
                                   "/" + one.name + "/" + one.range, one.range}) {
      if (entries.contains(key)) return key;
    }
    return "";
  };
  const auto graph = [&](const std::string& key) {
    GraphPackage found;
    if (!importers.contains(key)) {
      const std::string id(trim(text_after(key, "", "("), "/"));
      const std::size_t at = id.find_first_of("@/", id.starts_with('@') ? id.find('/') + 1 : 0);
      found.package = {id.substr(0, at),
                       at == std::string::npos ? "" : text_after(id.substr(at + 1), "", "_")};
    }
    found.package.dependencies =
        node_dependencies_in(entry_at(importers.contains(key) ? importers : entries, key));
    for (const NodeDependency& one : found.package.dependencies) found.targets.push_back(resolve(key, one));
    return found;
  };
  return reachable_packages(graph, member.empty() ? "." : member);
}

/// Both yarn's old format and its YAML have one line for each value, indented by two spaces for each level.
std::vector<ReachedPackage> read_yarn_lock(std::string_view text, const PackageJson& project) {
  std::vector<PackageJson> packages;
  std::map<std::string, std::size_t> by_request;
  std::string section;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::size_t indent = line.find_first_not_of(" \r");
    if (indent == std::string_view::npos || line[indent] == '#') continue;
    if (indent == 0) {
      PackageJson& package = packages.emplace_back();
      for (const std::string& listed : split(trim(line, ":\r "), ",")) {
        const std::string request(trim(listed, "\""));
        package.name = name_before_version(request);
        by_request[replace_all(request, "@npm:", "@")] = by_request[package.name] = packages.size() - 1;
      }
    } else if (!packages.empty()) {
      const std::string_view content = trim(line);
      const std::size_t gap = std::min(content.find(' '), content.size());
      const std::string name(trim(content.substr(0, gap), "\":"));
      const std::string value(trim(content.substr(gap), " \""));
      if (indent == 2) section = name;
      if (indent == 2 && name == "version") packages.back().version = value;
      if (indent == 4 && is_in(section, {"dependencies", "optionalDependencies"}))
        packages.back().dependencies.push_back({name, value, section});
    }
  }
  const auto graph = [&](const std::string& key) {
    GraphPackage found{
        key == kProjectKey ? project : packages.at(static_cast<std::size_t>(parse_int(key).value_or(0)))};
    for (const NodeDependency& one : found.package.dependencies) {
      auto entry = by_request.find(replace_all(one.name + "@" + one.range, "@npm:", "@"));
      // `resolutions` replaces the request, so that only the name is left.
      if (entry == by_request.end()) entry = by_request.find(one.name);
      found.targets.push_back(entry != by_request.end() ? std::to_string(entry->second) : "");
    }
    return found;
  };
  return reachable_packages(graph, kProjectKey);
}

}  // namespace

Result<std::vector<ReachedPackage>> parse_node_lock(std::string_view file_name, std::string_view bytes,
                                                    const PackageJson& project, const std::string& member) {
  const auto text = decode_text(bytes);
  ORTVET_TRY(text);
  if (contains(*text, "\n<<<<<<< ")) return fail("it has a merge conflict");
  if (file_name == "yarn.lock") return read_yarn_lock(*text, project);
  if (file_name.ends_with(".json")) {
    const auto lock = parse_json_document(*text);
    ORTVET_TRY(lock);
    return read_npm_lock(*lock, project, member);
  }
  // A first document may lock pnpm itself.
  const auto last = text->rfind("\n---");
  const auto lock = parse_yaml_document(std::string_view(*text).substr(last == std::string::npos ? 0 : last));
  ORTVET_TRY(lock);
  return read_pnpm_lock(*lock, member);
}

}  // namespace ortvet
