#include "fixes/dockerfile.h"

#include "fixes/commands.h"

namespace ortvet {
namespace {

/// For use between double quotes.
std::string escaped_for_env(std::string text) {
  for (const char* special : {"\\", "\"", "$"})
    text = replace_all(std::move(text), special, fmt::format("\\{}", special));
  return text;
}

std::string apt_install_line(const std::string& package) {
  return fmt::format(
      "apt-get update && apt-get install --yes --no-install-recommends {} && rm -rf /var/lib/apt/lists/*",
      shell_word(Shell::posix, package));
}

class DockerfileWriter {
 public:
  explicit DockerfileWriter(const EnvironmentView& view) : view_(view) {}

  Strings write(const Operations& operations) && {
    for (const Operation& operation : operations) {
      if (std::string line = own_line(operation); !line.empty()) {
        end_run();
        lines_.push_back(std::move(line));
      } else if (std::string text = command(operation); !text.empty()) {
        commands_.push_back(std::move(text));
      }
    }
    end_run();
    return std::move(lines_);
  }

 private:
  /// Empty for an operation that is part of a RUN line.
  static std::string own_line(const Operation& operation) {
    if (const auto* base = std::get_if<UseBaseImage>(&operation)) return "FROM " + base->name;
    if (const auto* set = std::get_if<SetVariable>(&operation))
      return fmt::format(R"(ENV {}="{}")", set->name, escaped_for_env(set->value));
    if (const auto* path = std::get_if<PrependPath>(&operation))
      return fmt::format(R"(ENV {0}="{1}${{{0}:+:${0}}}")", path->name, escaped_for_env(path->directories));
    if (const auto* option = std::get_if<AppendOption>(&operation))
      return fmt::format(R"(ENV {0}="${{{0}:+${0} }}{1}")", option->name, escaped_for_env(option->option));
    // A Dockerfile cannot unset a variable, and an empty list of devices hides them all.
    if (const auto* unset = std::get_if<UnsetVariable>(&operation))
      return fmt::format(R"(ENV {}="{}")", unset->name, unset->name.ends_with("_VISIBLE_DEVICES") ? "0" : "");
    return {};
  }

  std::string command(const Operation& operation) const {
    if (const auto* package = std::get_if<InstallDebianPackage>(&operation))
      return apt_install_line(package->name);
    std::string text = shell_text(operation, Shell::posix);
    if (std::holds_alternative<GenerateEnglishLocale>(operation) && view_.has_apt())
      return apt_install_line("locales") + " && " + text;
    const auto* install = std::get_if<InstallPackages>(&operation);
    if (install != nullptr && install->target.installer != "conda")
      text += install->target.installer == "pip" ? " --no-cache-dir" : " --no-cache";
    // An image's system has no other program that the change could break.
    if ((install != nullptr || std::holds_alternative<RemovePackages>(operation)) &&
        view_.python().externally_managed)
      text += " --break-system-packages";
    return text;
  }

  void end_run() {
    if (commands_.empty()) return;
    const std::string& user = view_.facts.image.value().user;
    const Package* runtime = view_.runtime_package();
    const bool needs_root = view_.environment.context.user != "root" && !user.empty() &&
                            (runtime == nullptr || runtime->location != view_.python().user_site);
    if (needs_root) lines_.emplace_back("USER root");
    // pip would count root's own packages as installed, and the image's user cannot read them.
    const auto is_in_home_of_root = [](const std::string& folder) {
      return is_within(folder, "/root/.local");
    };
    if (needs_root && std::ranges::any_of(view_.facts.image.value().runtime_folders, is_in_home_of_root))
      commands_.insert(commands_.begin(), "export PYTHONNOUSERSITE=1");
    lines_.push_back("RUN " + join(std::exchange(commands_, {}), " && "));
    if (needs_root) lines_.push_back("USER " + user);
  }

  const EnvironmentView& view_;
  Strings lines_;
  Strings commands_;
};

}  // namespace

Strings dockerfile_lines(const Operations& operations, const EnvironmentView& view) {
  Strings lines = DockerfileWriter(view).write(operations);
  // A line break from the image's own text would start another instruction.
  for (std::string& line : lines) {
    if (printable(line) != line) line = "# " + printable(line);
  }
  return lines;
}

bool fits_dockerfile(const Operation& operation) {
  return !std::holds_alternative<TryModels>(operation) && !std::holds_alternative<CopyModel>(operation);
}

}  // namespace ortvet
