#include "formats/python/install_arguments.h"

#include "formats/python/marker.h"
#include "formats/python/requirement.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxPackagesInOption = 1000;

/// Only the last part of a path or URL is kept.
RequirementLine line_for_location(const std::string& location, const std::string& name) {
  const Strings parts = split(text_after(location, "", "?#["), "/\\");
  const std::string last = parts.empty() ? "" : replace_all(parts.back(), "%2B", "+");
  if (WheelName::parse(last)) return {RequirementLine::Kind::wheel_file, last};
  const std::string egg = text_after(location, "#egg=", "&");
  const bool only_host = contains(location, "://") && parts.size() < 3;
  return {RequirementLine::Kind::other, !name.empty()  ? name
                                        : !egg.empty() ? egg
                                        : only_host    ? "a URL"
                                                       : last};
}

Result<RequirementLine> parse_line(std::string_view text) {
  RequirementLine entry;
  if (is_location(text)) {
    const auto semicolon = text.find(contains(text, "://") ? "; " : ";");
    entry = line_for_location(std::string(trim(text.substr(0, semicolon))), "");
    if (semicolon != std::string_view::npos) entry.marker = trim(text.substr(semicolon + 1));
  } else if (const auto requirement = Requirement::parse(text);
             requirement && requirement->specifier.is_standard()) {
    entry = requirement->url.empty() ? RequirementLine{.text = requirement->str()}
                                     : line_for_location(requirement->url, requirement->name);
    entry.marker = requirement->marker;
  } else {
    const bool one_equals =
        contains(text, "=") && !contains(text, "==") && text.find_first_of("<>~!") == std::string_view::npos;
    return fail("{} is not a requirement that pip reads{}", quoted_argument(text),
                one_equals ? "; pip pins with '=='" : "");
  }
  if (!is_marker(entry.marker))
    return fail("{} is not a marker that pip reads", quoted_argument(entry.marker));
  return entry;
}

/// An option with no value applies to all packages.
Result<> add_package_names(const PipOption& option, Strings& names, Strings& opposite) {
  for (const std::string& word : split(option.value.value_or(":all:"), ", ")) {
    if (word == ":none:") {
      names.clear();
    } else if (word == ":all:") {
      names = {word};
      opposite.clear();
    } else {
      const std::string name = normalize_name(text_after(word, "", "<>=!~["));
      std::erase(opposite, name);
      add_once(names, name);
    }
    if (names.size() > kMaxPackagesInOption)
      return fail("{} names more than {} packages", option.name, kMaxPackagesInOption);
  }
  return {};
}

Result<> add_package_names(const PipOption& option, Strings& names) {
  Strings no_opposite;
  return add_package_names(option, names, no_opposite);
}

/// The host is never read, because a mirror has the same feed under another host.
void add_feeds(const std::string& index, InstallCommand& command) {
  const Strings parts = split(text_after(index, "://", "?#"), "/");
  for (std::size_t i = 1; i < parts.size() && command.feeds.size() < kMaxPackagesInOption; ++i) {
    if (contains(lower(parts[i]), "-cuda-")) add_once(command.feeds, lower(parts[i]));
  }
}

/// The option as both pip and uv take it in a requirements file. Empty if they have no such option.
std::string source_option_line(const PipOption& option) {
  if (!option.value) return option.name;
  if (option.name == "--torch-backend") return {};
  const char* name = is_in(option.name, {"-i", "--index-url", "--pypi-url", "--default-index"})
                         ? "--index-url="
                     : is_in(option.name, {"-f", "--find-links"}) ? "--find-links="
                                                                  : "--extra-index-url=";
  return name + *option.value;
}

}  // namespace

bool is_location(std::string_view text) {
  const std::string start = text_after(text, "", " \t;@<>=");
  const Strings archives{".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2"};
  return start.starts_with('.') || start.starts_with('$') || contains(start, "/") || contains(start, "\\") ||
         std::ranges::any_of(
             archives, [&](const std::string& end) { return text_after(start, "", "[").ends_with(end); });
}

Result<> add_line(RequirementLine entry, InstallCommand& command) {
  if (command.lines.size() == kMaxRequirements)
    return fail("there are more than {} requirements", kMaxRequirements);
  command.lines.push_back(std::move(entry));
  return {};
}

Result<> add_requirement(std::string_view text, const ArgumentSource& source, InstallCommand& command) {
  auto entry = parse_line(text);
  ORTVET_TRY(entry);
  entry->origin = source.origin;
  if (source.in_constraints_file)
    entry->kind = entry->kind == RequirementLine::Kind::requirement ? RequirementLine::Kind::constraint
                                                                    : RequirementLine::Kind::other;
  if (entry->kind == RequirementLine::Kind::wheel_file) command.installer_lines.emplace_back(text);
  return add_line(*std::move(entry), command);
}

Result<> add_option(const PipOption& option, const ArgumentSource& source, const IncludeFile& include,
                    InstallCommand& command) {
  const std::string value = option.value.value_or("");
  const auto keep = [&](RequirementLine::Kind kind, const std::string& text) {
    return add_line({kind, text, "", source.origin}, command);
  };
  switch (option.effect) {
    case OptionEffect::requirements_file:
    case OptionEffect::constraints_file:
      if (value.empty()) return fail("{} needs a file", option.name);
      if (contains(value, "://"))
        return keep(RequirementLine::Kind::unpredicted_option, option.name + " from a URL");
      return include(value, source.in_constraints_file || option.effect == OptionEffect::constraints_file,
                     command);
    case OptionEffect::editable:
      return keep(RequirementLine::Kind::other, line_for_location(value, "").text);
    case OptionEffect::directory:
      return keep(RequirementLine::Kind::directory_option, option.name);
    case OptionEffect::unpredicted:
      return keep(RequirementLine::Kind::unpredicted_option, option.name);
    case OptionEffect::upgrade_package:
      // uv also takes a bound here.
      if (value.find_first_of("<>=") != std::string::npos)
        ORTVET_TRY(add_requirement(value, {source.origin, true}, command));
      return add_package_names({option.name, option.effect, text_after(value, "", "<>=!~")},
                               command.upgraded);
    case OptionEffect::reinstall:
      return add_package_names(option, command.reinstalled);
    case OptionEffect::prereleases:
      return add_package_names(option, command.prereleases);
    case OptionEffect::only_binary:
      return add_package_names(option, command.only_binary, command.no_binary);
    case OptionEffect::no_binary:
      return add_package_names(option, command.no_binary, command.only_binary);
    case OptionEffect::prerelease_mode:
      command.prereleases = value == "allow" ? Strings{":all:"} : Strings{};
      break;
    case OptionEffect::upgrade_strategy:
      command.eager = value == "eager";
      break;
    case OptionEffect::python:
      command.python = value;
      break;
    case OptionEffect::other_source:
      command.other_sources = true;
      add_feeds(value, command);
      if (std::string line = source_option_line(option); !line.empty())
        command.installer_lines.push_back(std::move(line));
      break;
    case OptionEffect::hashes:
      command.hashes = true;
      break;
    case OptionEffect::no_deps:
      command.no_deps = true;
      break;
    case OptionEffect::upgrade:
      command.upgrade = true;
      break;
    case OptionEffect::prefer_binary:
      command.prefer_binary = true;
      break;
    case OptionEffect::none:
      break;
  }
  return {};
}

}  // namespace ortvet
