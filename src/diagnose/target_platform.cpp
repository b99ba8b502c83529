#include "diagnose/target_platform.h"

namespace ortvet {
namespace {

/// "3.12", "312", "3.12.4" or "3.13t".
Result<Version> python_named(std::string text) {
  const std::string given = text;
  if (text.ends_with('t')) text.pop_back();
  if (text.size() > 1 && !contains(text, ".")) text.insert(1, ".");
  const auto version = Version::parse(text);
  if (!version || version->release.size() < 2 || version->part(0) != 3 || version->part(1) < 6 ||
      version->part(1) > 99)
    return fail("--python-version: '{}' is not a Python version from 3.6 on, such as 3.12", given);
  return version->base();
}

Result<> check_platform(const WheelTag& tag) {
  const auto [family, level] = tag.family_and_level();
  if (contains(tag.platform, "/"))
    return fail(
        "--platform: '{}' is not a Docker platform that ortvet knows, such as linux/amd64, linux/arm64 or "
        "linux/arm/v7",
        tag.platform);
  if (family == "linux")
    return fail(
        "--platform: '{0}' does not name the C library; for glibc 2.28 write manylinux_2_28_{1}, and for "
        "Alpine musllinux_1_2_{1}",
        tag.platform, tag.architecture());
  const Strings architectures = family == "macosx"
                                    ? Strings{"x86_64", "arm64"}
                                    : Strings{"x86_64",  "i686",  "aarch64", "armv6l",     "armv7l",
                                              "ppc64le", "s390x", "riscv64", "loongarch64"};
  if (is_in(tag.platform, {"win32", "win_amd64", "win_arm64"}) ||
      (is_in(family, {"manylinux", "musllinux", "macosx"}) && !level.empty() &&
       is_in(tag.architecture(), architectures)))
    return {};
  const Strings examples{"manylinux_2_28_x86_64",
                         "manylinux_2_28_aarch64",
                         "manylinux2014_armv7l",
                         "musllinux_1_2_x86_64",
                         "win_amd64",
                         "win_arm64",
                         "macosx_14_0_arm64"};
  const std::string hint = did_you_mean(tag.platform, examples);
  return fail("--platform: '{}' is not a platform tag{}", tag.platform,
              hint.empty() ? "; it is spelled as for pip, such as " + prose_list(examples, "or") : hint);
}

}  // namespace

std::string platform_tag_of(const std::string& name) {
  // An image's name does not say which C library it has. This is the glibc of Debian 12, on which the
  // official images of Python are built.
  const std::string glibc = "manylinux_2_36_";
  const std::map<std::string, std::string> docker{{"linux/amd64", glibc + "x86_64"},
                                                  {"linux/x86_64", glibc + "x86_64"},
                                                  {"linux/386", glibc + "i686"},
                                                  {"linux/arm64", glibc + "aarch64"},
                                                  {"linux/arm64/v8", glibc + "aarch64"},
                                                  {"linux/aarch64", glibc + "aarch64"},
                                                  {"linux/arm", glibc + "armv7l"},
                                                  {"linux/arm/v7", glibc + "armv7l"},
                                                  {"linux/arm/v6", glibc + "armv6l"},
                                                  {"linux/ppc64le", glibc + "ppc64le"},
                                                  {"linux/s390x", glibc + "s390x"},
                                                  {"linux/riscv64", glibc + "riscv64"},
                                                  {"windows/amd64", "win_amd64"},
                                                  {"windows/arm64", "win_arm64"},
                                                  {"windows/386", "win32"},
                                                  {"darwin/amd64", "macosx_14_0_x86_64"},
                                                  {"darwin/arm64", "macosx_14_0_arm64"}};
  const auto found = docker.find(lower(name));
  return found != docker.end() ? found->second : replace_all(replace_all(lower(name), "-", "_"), ".", "_");
}

Result<Snapshot> target_platform_snapshot(const std::string& platform, const std::string& python_version,
                                          const std::string& now) {
  const auto version = python_named(python_version);
  ORTVET_TRY(version);
  const WheelTag tag = WheelTag::of_cpython(version->series() + (python_version.ends_with('t') ? "t" : ""),
                                            platform_tag_of(platform));
  ORTVET_TRY(check_platform(tag));
  const auto [family, level] = tag.family_and_level();
  const bool is_linux = tag.os() == "linux";
  const std::string path = tag.os() == "windows" ? "python" : "python" + version->series();
  // A series such as 3.12 means its latest patch release, which is what most people have.
  const Interpreter python{
      .implementation = "cpython",
      .version = version->release.size() > 2 ? version->str() : version->series() + ".99",
      .abi = tag.abi,
      .architecture = tag.architecture(),
      .wheel_tag = tag.str(),
      .ensurepip = true};
  return Snapshot{
      .ortvet = std::string(product_version()),
      .probed_at = now,
      .facts = {
          .cpu = {.architecture = tag.architecture()},
          .system = {.os = tag.os(),
                     .libc = !is_linux               ? ""
                             : family == "musllinux" ? "musl"
                                                     : "glibc",
                     .libc_version = is_linux ? level : ""},
          .environments =
              {{.id = "imagined", .path = path, .chosen = true, .python = python, .packages = {{"pip"}}}},
          .is_target_platform = true}};
}

InstallRequest default_install(const Goal& goal, const Knowledge& knowledge) {
  Strings names;
  for (const std::string& name : goal.providers) {
    const Provider* provider = knowledge.provider(name);
    if (provider != nullptr && !provider->distributions.empty()) {
      add_once(names, provider->distributions.front());
    } else if (provider != nullptr && !provider->plugins.empty()) {
      add_once(names, provider->plugins.front().distribution);
    }
  }
  if (const Distribution* training =
          goal.training ? find_by(knowledge.releases.distribution, &Distribution::training, true) : nullptr)
    names.push_back(training->name);
  InstallCommand command;
  for (const std::string& name : names.empty() ? Strings{"onnxruntime"} : names)
    command.lines.push_back({.text = name});
  return {{command}};
}

}  // namespace ortvet
