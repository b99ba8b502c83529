// Lays out GitHub's Markdown. Untrusted text stays text: it cannot open a tag, link, mention or block.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

/// Escaped, and on one line.
std::string markdown_text(std::string_view text);
std::string markdown_code(std::string_view text);
/// An icon and the word, so that the status does not depend on colour or on a font.
std::string markdown_status(std::string_view status);

/// The methods take Markdown, except for the lines of a block.
class MarkdownPage {
 public:
  void heading(std::size_t level, const std::string& title) {
    paragraph(std::string(level, '#') + " " + title);
  }
  void paragraph(const std::string& markdown) { text_ += markdown + "\n\n"; }
  void list(const Strings& items);
  /// The first row is the header. If there is no other row, nothing is written.
  void table(const std::vector<Strings>& rows);
  void block(std::string_view language, const Strings& lines);
  void commands(Shell shell, const Strings& lines) {
    block(shell == Shell::posix ? "sh" : name_of(shell), lines);
  }
  void fold(const std::string& summary) { paragraph("<details><summary>" + summary + "</summary>"); }
  void end_fold() { paragraph("</details>"); }

  std::string text() const { return std::string(trim(text_, "\n")) + "\n"; }

 private:
  std::string text_;
};

}  // namespace ortvet
