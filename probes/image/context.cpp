#include "probes/image/context.h"

#include "formats/binary/elf.h"

namespace ortvet {
namespace {

/// Docker's, for an image that sets none.
constexpr const char* kContainerPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// Each has at least seven fields.
std::vector<Strings> account_rows(const FileSystem& files, const std::string& path) {
  std::vector<Strings> rows;
  for (const std::string& line : split(files.read_or_empty(path), "\n")) {
    Strings& fields = rows.emplace_back(1);
    for (const char c : line) {
      if (c == ':') {
        fields.emplace_back();
      } else {
        fields.back() += c;
      }
    }
    fields.resize(7);
  }
  return rows;
}

unsigned account_id(const std::string& text) { return static_cast<unsigned>(parse_int(text).value_or(0)); }

std::optional<bool> image_has_english_locale(const FileSystem& files) {
  if (!files.matching_paths("/lib", "ld-musl-*").empty()) return std::nullopt;
  return files.is_folder("/usr/lib/locale/en_US.utf8") ||
         contains(files.read("/usr/lib/locale/locale-archive", kMiB).value_or(""), "en_US.utf8");
}

/// A root file system has no configuration that says so. One with no program is taken to be for this machine.
std::string architecture_of_root(const FileSystem& files) {
  Strings programs{"/bin/sh"};
  for (const char* pattern : {"lib*/ld-*.so*", "usr/lib*/ld-*.so*"})
    std::ranges::copy(files.matching_paths("/", pattern), std::back_inserter(programs));
  for (const std::string& program : programs) {
    if (const auto elf = read_elf(files.read_at(program))) return elf->architecture;
  }
  return Host().architecture;
}

}  // namespace

User user_of_image(const OpenImage& image) {
  const std::string name = image.config.user.empty() ? "0" : text_after(image.config.user, "", ":");
  const std::string group = text_after(image.config.user, ":", "");
  User user{name == "0" ? "root" : name, account_id(name), 0, name == "0" ? "/root" : "/"};
  for (const Strings& row : account_rows(*image.files, "/etc/passwd")) {
    if (row[0] != name && row[2] != name) continue;
    user = {row[0], account_id(row[2]), account_id(row[3]), row[5]};
    break;
  }
  if (!group.empty()) user.gid = account_id(group);
  for (const Strings& row : account_rows(*image.files, "/etc/group")) {
    if (!group.empty() && row[0] == group) user.gid = account_id(row[2]);
    if (group.empty() && is_in(user.name, split(row[3], ","))) user.groups.push_back(account_id(row[2]));
  }
  return user;
}

Host host_of_image(const OpenImage& image) {
  const std::string architecture = image.config.architecture.empty()
                                       ? architecture_of_root(*image.files)
                                       : architecture_from_docker(image.config.architecture);
  Host host{
      .files = image.files,
      .cwd = absolute_path(image.config.working_folder, "/"),
      .files_only = true,
      .kernel = [architecture] { return Kernel{.name = "Linux", .machine = architecture}; },
      .machine_details = [] { return MachineDetails{}; },
      .has_locale = [files = image.files](const char* /*name*/) { return image_has_english_locale(*files); },
      // An image must work on the oldest CPU.
      .x86_level = [] { return 1; },
      .architecture = architecture};
  host.variables.insert(image.config.variables.begin(), image.config.variables.end());
  host.variables.emplace("PATH", kContainerPath);
  host.variables.emplace("HOME", user_of_image(image).home);
  return host;
}

}  // namespace ortvet
