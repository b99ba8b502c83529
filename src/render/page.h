// Lays text out for a terminal. Everything passes through `printable`, so untrusted text cannot control the
// terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ortvet {

struct Style {
  bool color = false;
  /// In columns. 0 leaves long lines whole, which suits a file or a pipe.
  int width = 0;
  /// Show every alternative fix with its commands, and the less important facts.
  bool verbose = false;
  /// The option that turns `verbose` on, as the reader would type it.
  std::string_view verbose_option = "--verbose";
};

enum class Ink : unsigned char { plain, bold, faint, red, yellow, green, cyan };

class Page {
 public:
  explicit Page(const Style& style) : style_(style) {}

  /// A label, padded to `indent`, and then text that wraps at that indent.
  void row(std::string_view label, Ink label_ink, std::size_t indent, std::string_view text,
           Ink ink = Ink::plain);
  void paragraph(std::size_t indent, std::string_view text, Ink ink = Ink::plain) {
    row("", Ink::plain, indent, text, ink);
  }
  /// Never wrapped, so that it can be copied.
  void command(std::size_t indent, std::string_view text);
  /// The first row is the header. Never wrapped. Columns after the first `text_columns` align to the right.
  void table(std::size_t indent, const std::vector<std::vector<std::string>>& rows, std::size_t text_columns);
  /// One empty line, unless there is one already.
  void gap();

  const std::string& text() const { return text_; }

 private:
  void write(std::string_view text, Ink ink);

  Style style_;
  std::string text_;
};

}  // namespace ortvet
