#include "formats/image/config.h"

#include <re2/re2.h>

#include "formats/text/document.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxInstruction = 240;
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kDockerArchitectures{
    {{"amd64", "x86_64"},
     {"arm64", "aarch64"},
     {"arm", "armv7l"},
     {"386", "i686"},
     {"loong64", "loongarch64"}}};

}  // namespace

std::string architecture_from_docker(const std::string& name) {
  for (const auto& [docker, kernel] : kDockerArchitectures) {
    if (docker == name) return std::string(kernel);
  }
  return name;
}

std::string architecture_for_docker(const std::string& name) {
  for (const auto& [docker, kernel] : kDockerArchitectures) {
    if (kernel == name) return std::string(docker);
  }
  return name;
}

bool ImageConfig::is_for(std::string_view name) const {
  Strings parts = split(lower(name), "/");
  if (parts.size() == 1) parts.insert(parts.begin(), "linux");
  return parts.size() >= 2 && parts[0] == os && architecture_for_docker(parts[1]) == architecture &&
         (parts.size() == 2 || variant.empty() || parts[2] == variant);
}

std::string dockerfile_line_of(std::string_view created_by) {
  // The old builder and buildah write a shell before every instruction, and BuildKit only before a RUN's.
  static const RE2 kShell(R"(^(?:RUN )?(?:\|\d+ .*?)?\S*/(?:ba|a)?sh (?:-\S+ (?:pipefail )?)*?-\w*c )");
  static const RE2 kArguments(R"(^(?:RUN )?\|\d+ (?:\w+=\S* )*)");
  static const RE2 kSecret(R"((?i)((?:token|secret|passw|key|auth)[\w-]*(?:=|: (?:bearer |basic )?))\S+)");
  static const RE2 kFileHash(R"(\b(?:file|dir|multi):[0-9a-f]{64} in )");
  std::string line = printable(join(split(created_by.substr(0, 64 * kMaxInstruction), " \t\r\n"), " "));
  if (RE2::Replace(&line, kShell, "") || RE2::Replace(&line, kArguments, ""))
    line = line.starts_with("#(nop) ") ? text_after(line, " ", "") : "RUN " + line;
  RE2::GlobalReplace(&line, kSecret, R"(\1...)");
  RE2::Replace(&line, kFileHash, "... ");
  line = replace_all(without_credentials(line), " # buildkit", "");
  return line.size() <= kMaxInstruction ? line : printable(line.substr(0, kMaxInstruction)) + "...";
}

Result<ImageConfig> parse_image_config(std::string_view bytes) {
  const auto document = parse_json_document(bytes);
  ORTVET_TRY(document);
  const Document& all = *document;
  const Document& run = all["config"];
  ImageConfig config{.os = all["os"].text,
                     .architecture = all["architecture"].text,
                     .variant = all["variant"].text,
                     .user = run["User"].text,
                     .working_folder = run["WorkingDir"].text,
                     .command = run["Entrypoint"].texts()};
  std::ranges::copy(run["Cmd"].texts(), std::back_inserter(config.command));
  for (const std::string& setting : run["Env"].texts())
    config.variables[text_after(setting, "", "=")] = text_after(setting, "=", "");
  Strings instructions;
  for (const Document& step : all["history"].items) {
    std::string line = dockerfile_line_of(step["created_by"].text);
    if (line.starts_with("ENV ")) config.variable_lines.push_back(line);
    if (!step["empty_layer"].is_true()) instructions.push_back(std::move(line));
  }
  const Strings digests = all["rootfs"]["diff_ids"].texts();
  // A history that lacks some layers would name the wrong lines.
  if (instructions.size() != digests.size()) instructions.assign(digests.size(), "");
  for (std::size_t i = 0; i < digests.size(); ++i)
    config.layers.push_back({static_cast<int>(i + 1), digests[i], instructions[i]});
  return config;
}

}  // namespace ortvet
