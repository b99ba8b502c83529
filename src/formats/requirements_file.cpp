#include "formats/requirements_file.h"

#include "formats/marker.h"
#include "formats/requirement.h"

namespace ortvet {
namespace {

constexpr std::size_t kMostWishes = 10000;
/// With its continuations, which may list hundreds of hashes.
constexpr std::size_t kLongestRequirement = 65536;
constexpr std::size_t kLongestQuote = 80;

std::string quoted(std::string_view text) {
  // What follows "://" may hold credentials.
  const std::size_t end = std::min(text.find("://"), kLongestQuote);
  return fmt::format("'{}{}'", text.substr(0, end), end < text.size() ? "..." : "");
}

/// A comment starts at a '#' that begins a word. A URL's fragment is none.
std::string_view without_comment(std::string_view line) {
  for (auto at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') return line.substr(0, at);
  }
  return line;
}

bool is_location(std::string_view text) {
  const std::string start = text_after(text, "", " \t;@<>=");
  const Strings archives{".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2"};
  return start.starts_with('.') || start.starts_with('$') || contains(start, "/") || contains(start, "\\") ||
         std::ranges::any_of(
             archives, [&](const std::string& end) { return text_after(start, "", "[").ends_with(end); });
}

/// Of a path or URL, only the last part is kept.
Wish wish_for_location(const std::string& location, const std::string& name) {
  const Strings parts = split(text_after(location, "", "?#["), "/\\");
  const std::string last = parts.empty() ? "" : replace_all(parts.back(), "%2B", "+");
  if (WheelName::parse(last)) return {Wish::Kind::wheel_file, last};
  const std::string egg = text_after(location, "#egg=", "&");
  const bool only_host = contains(location, "://") && parts.size() < 3;
  return {Wish::Kind::other, !name.empty() ? name : !egg.empty() ? egg : only_host ? "a URL" : last};
}

Result<Wish> parse_wish(std::string_view text) {
  Wish wish;
  if (is_location(text)) {
    const auto semicolon = text.find(contains(text, "://") ? "; " : ";");
    wish = wish_for_location(std::string(trim(text.substr(0, semicolon))), "");
    if (semicolon != std::string_view::npos) wish.marker = trim(text.substr(semicolon + 1));
  } else if (const auto requirement = Requirement::parse(text);
             requirement && requirement->specifier.is_standard()) {
    wish = requirement->url.empty() ? Wish{.text = requirement->str()}
                                    : wish_for_location(requirement->url, requirement->name);
    wish.marker = requirement->marker;
  } else {
    const bool one_equals =
        contains(text, "=") && !contains(text, "==") && text.find_first_of("<>~!") == std::string_view::npos;
    return fail("{} is not a requirement that pip reads{}", quoted(text),
                one_equals ? "; pip pins with '=='" : "");
  }
  if (!is_marker(wish.marker)) return fail("{} is not a marker that pip reads", quoted(wish.marker));
  return wish;
}

Result<> add_wish(Wish wish, InstallRequest& request) {
  if (request.wishes.size() == kMostWishes) return fail("there are more than {} requirements", kMostWishes);
  request.wishes.push_back(std::move(wish));
  return {};
}

/// "-rfile", "-r file" and "--requirement=file" are one thing.
std::pair<std::string, std::string> option_and_value(std::string_view text) {
  const std::size_t end = text.starts_with("--") ? std::min(text.find_first_of("= \t"), text.size())
                                                 : std::min<std::size_t>(2, text.size());
  return {std::string(text.substr(0, end)), std::string(trim(text.substr(end), "= \t\"'"))};
}

Result<> read_option(std::string_view text, const Wish& place, const IncludeFile& include,
                     InstallRequest& request) {
  const auto [option, value] = option_and_value(text);
  if (is_in(option, {"-r", "--requirement", "-c", "--constraint"})) {
    if (value.empty()) return fail("{} needs a file", option);
    if (contains(value, "://"))
      return add_wish({Wish::Kind::other, option + " from a URL", "", place.origin}, request);
    return include(value, place.kind == Wish::Kind::constraint || is_in(option, {"-c", "--constraint"}));
  }
  if (option == "-e" || option == "--editable")
    return add_wish({Wish::Kind::other, wish_for_location(value, "").text, "", place.origin}, request);
  if (is_in(option,
            {"-i", "--index-url", "--pypi-url", "--extra-index-url", "-f", "--find-links", "--no-index"})) {
    request.other_sources = true;
  } else if (option == "--only-binary" || option == "--no-binary") {
    for (const std::string& name : split(value, ", "))
      (option == "--no-binary" ? request.no_binary : request.only_binary).push_back(normalize_name(name));
  } else if (option == "--prefer-binary") {
    request.only_binary.emplace_back(":all:");
  } else if (option == "--pre") {
    request.prereleases = true;
  } else if (option == "--hash" || option == "--require-hashes") {
    request.hashes = true;
  } else if (!is_in(option, {"--trusted-host", "--use-feature", "--config-settings", "-C", "--global-option",
                             "--install-option", "--all-releases", "--only-final"})) {
    return fail("a requirements file has no option {}", quoted(option));
  }
  return {};
}

/// A requirement and its options, or options alone.
Result<> read_line(std::string_view line, const Wish& place, const IncludeFile& include,
                   InstallRequest& request) {
  const std::string padded = replace_all(" " + std::string(line), "\t", " ");
  std::size_t start = padded.find(" -");
  if (const std::string_view text = trim(std::string_view(padded).substr(0, start)); !text.empty()) {
    auto wish = parse_wish(text);
    ORTVET_TRY(wish);
    wish->origin = place.origin;
    if (place.kind != Wish::Kind::constraint || wish->kind == Wish::Kind::requirement) {
      if (wish->kind == Wish::Kind::requirement) wish->kind = place.kind;
      ORTVET_TRY(add_wish(*std::move(wish), request));
    }
  }
  while (start != std::string::npos) {
    const std::size_t end = padded.find(" --", start + 1);
    ORTVET_TRY(
        read_option(trim(std::string_view(padded).substr(start, end - start)), place, include, request));
    start = end;
  }
  return {};
}

/// Passes over a switch of `pip install` that has no bearing on what is chosen, and leaves a space for it.
std::size_t length_of_switch(std::string_view text, char& first) {
  const std::string word = text_after(text, "", " \n");
  if (!is_in(word, {"-q", "--quiet", "-v", "--user", "--no-cache-dir", "--break-system-packages", "-U",
                    "--upgrade"}))
    return 0;
  first = ' ';
  return word.size() - 1;
}

/// Starts a new line wherever a name follows a whole requirement.
std::string one_to_a_line(std::string_view text) {
  std::string lines;
  bool in_brackets = false;
  // A marker, a URL and an option run to the end of the line, or of their quotes.
  bool to_the_end = false;
  char quote = 0;
  char last = '\n';
  for (std::size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    const bool starts_word = i == 0 || contains(" \n", text.substr(i - 1, 1));
    if (c == quote || (quote == 0 && !to_the_end && starts_word && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
      c = '\n';
    }
    if (c == '-' && starts_word && !to_the_end) i += length_of_switch(text.substr(i), c);
    const bool is_name = is_alnum(c) && !is_digit(c) && i > 0 && contains(" ,", text.substr(i - 1, 1));
    if (is_name && !in_brackets && !to_the_end && !contains("\n<>=~!(", {&last, 1})) {
      lines.erase(lines.find_last_not_of(" ,") + 1);
      lines += '\n';
    }
    in_brackets = c == '[' || (in_brackets && c != ']');
    to_the_end = c != '\n' && (to_the_end || c == ';' || c == '@' || c == '#' || (c == '-' && starts_word));
    if (c != ' ') last = c;
    lines += c;
  }
  return lines;
}

}  // namespace

Result<> read_requirements(std::string_view text, const std::string& name, bool constraints,
                           const IncludeFile& include, InstallRequest& request) {
  std::string joined;
  int first = 1;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = trim(without_comment(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    if (joined.empty()) first = number;
    const bool goes_on = line.ends_with('\\');
    if (goes_on) line.remove_suffix(1);
    joined += line;
    if (goes_on && !text.empty()) continue;
    const Wish place{.kind = constraints ? Wish::Kind::constraint : Wish::Kind::requirement,
                     .origin = name.empty() ? "" : fmt::format("{}:{}", name, first)};
    const auto read = joined.size() > kLongestRequirement
                          ? fail("the line is longer than 64 KiB")
                          : read_line(std::exchange(joined, ""), place, include, request);
    if (!read) return name.empty() ? read : fail("{}: {}", place.origin, read.error().message);
  }
  return {};
}

Result<> read_typed_requirements(std::string_view text, InstallRequest& request) {
  if (const auto at = text.find(" install ");
      at != std::string_view::npos && contains(text.substr(0, at), "pip"))
    text.remove_prefix(at + std::string_view(" install ").size());
  const Strings words = split(text, " ");
  request.upgrade = request.upgrade || is_in("-U", words) || is_in("--upgrade", words);
  const std::size_t before = request.wishes.size();
  ORTVET_TRY(read_requirements(
      one_to_a_line(text), "", false,
      [](const std::string&, bool) -> Result<> {
        return fail("-r and -c name a file, which is not read from here; give its requirements");
      },
      request));
  // An unset shell variable would otherwise ask for nothing, and pass.
  if (request.wishes.size() == before) return fail("it names no package");
  return {};
}

}  // namespace ortvet
