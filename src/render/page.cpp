#include "render/page.h"

#include <fmt/format.h>

#include <array>

#include "core/strings.h"

namespace ortvet {
namespace {

constexpr int kNarrowest = 40;
constexpr int kWidest = 120;

}  // namespace

void Page::write(std::string_view text, Ink ink) {
  static constexpr std::array kCodes{"", "1", "2", "1;31", "1;33", "1;32", "36"};
  const bool colored = style_.color && ink != Ink::plain && !text.empty();
  text_ += colored
               ? fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(ink)), printable(text))
               : printable(text);
}

void Page::row(std::string_view label, Ink label_ink, std::size_t indent, std::string_view text, Ink ink) {
  write(label, label_ink);
  std::size_t padding = label.size() < indent ? indent - label.size() : label.empty() ? 0 : 1;
  const auto columns = static_cast<std::size_t>(std::clamp(style_.width - 1, kNarrowest, kWidest));
  const std::size_t room = style_.width == 0 ? text.size() : columns - std::min(indent, columns / 2);
  for (bool more = true; more; padding = indent) {
    std::size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == std::string_view::npos || end == 0) end = std::min(text.find(' ', room), text.size());
    if (end > 0) text_.append(padding, ' ');
    write(text.substr(0, end), ink);
    text_ += '\n';
    text = trim(text.substr(end), " ");
    more = !text.empty();
  }
}

void Page::command(std::size_t indent, std::string_view text) {
  text_.append(indent, ' ');
  write(text, Ink::cyan);
  text_ += '\n';
}

void Page::table(std::size_t indent, const std::vector<Strings>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const Strings& cells : rows) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  for (const Strings& cells : rows) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - cells[i].size(), ' ');
      line += (i < text_columns ? cells[i] + padding : padding + cells[i]) + "  ";
    }
    text_.append(indent, ' ');
    write(trim(line), &cells == &rows.front() ? Ink::faint : Ink::plain);
    text_ += '\n';
  }
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

}  // namespace ortvet
