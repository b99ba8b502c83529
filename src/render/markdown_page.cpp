#include "render/markdown_page.h"

namespace ortvet {
namespace {

/// Longer than any run of backticks in the text.
std::string fence_for(std::string_view text, std::size_t shortest) {
  std::string fence(shortest, '`');
  while (contains(text, fence)) fence += '`';
  return fence;
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string line(trim(printable(text)));
  // At the start of a line, a number with a dot or a dash would open a list.
  const std::size_t marker = line.find_first_not_of("0123456789");
  std::string escaped;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const char next = i + 1 < line.size() ? line[i + 1] : ' ';
    const bool in_word = i > 0 && is_alnum(line[i - 1]) && is_alnum(next);
    const bool opens_list =
        i == marker && (i == 0 ? c == '-' || c == '+' : (c == '.' || c == ')') && next == ' ');
    if (contains(R"(\`*[]<>&|~#$)", {&c, 1}) || (c == '_' && !in_word) || opens_list) escaped += '\\';
    escaped += c;
    // GitHub finds mentions, issue numbers and addresses after it has undone escapes. A word joiner (U+2060)
    // prevents that.
    if (((c == '@' || c == '#') && is_alnum(next)) || (c == ':' && next == '/') ||
        (c == 'w' && escaped.ends_with("www") && next == '.'))
      escaped += "\u2060";
  }
  return escaped;
}

std::string markdown_code(std::string_view text) {
  if (text.empty()) return "";
  const std::string fence = fence_for(text, 1);
  const char* padding = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, padding, printable(text));
}

std::string markdown_status(std::string_view status) {
  const char* sign = status == "ok"                               ? "✅"
                     : status == "error"                          ? "❌"
                     : status == "warning" || status == "mistake" ? "⚠️"
                                                                  : "❔";
  return fmt::format("{} {}", sign, status);
}

void MarkdownPage::list(const Strings& items) {
  if (!items.empty()) paragraph("- " + join(items, "\n- "));
}

void MarkdownPage::table(const std::vector<Strings>& rows) {
  if (rows.size() < 2) return;
  const auto add_row = [&](const Strings& cells) {
    for (const std::string& cell : cells) {
      text_ += "| ";
      // A bar ends a cell even inside code.
      for (const char c : cell) text_ += c == '|' && !text_.ends_with('\\') ? "\\|" : std::string(1, c);
      text_ += ' ';
    }
    text_ += "|\n";
  };
  add_row(rows.front());
  add_row(Strings(rows.front().size(), "---"));
  std::for_each(rows.begin() + 1, rows.end(), add_row);
  text_ += '\n';
}

void MarkdownPage::block(std::string_view language, const Strings& lines) {
  if (lines.empty()) return;
  std::string body;
  for (const std::string& line : lines) body += printable(line) + "\n";
  paragraph(fmt::format("{0}{1}\n{2}{0}", fence_for(body, 3), language, body));
}

}  // namespace ortvet
