#pragma once

#include "formats/text/log_text.h"

namespace ortvet {

/// A few thousand bytes around one piece, with the lines that a console wrapped joined again.
struct LogWindow {
  std::string text;
  /// Where each piece starts in `text`, and its line.
  std::vector<std::pair<std::size_t, std::int64_t>> starts;
  std::size_t first_piece = 0;

  /// With `join_all`, no line break is kept. `reach` limits the pieces on either side.
  static LogWindow around(const LogBlock& block, std::size_t piece, bool join_all,
                          std::size_t reach = SIZE_MAX);
  std::int64_t line_at(std::size_t offset) const;
  std::size_t start_of(std::size_t piece) const { return starts[piece - first_piece].first; }
  std::string_view line_around(std::size_t offset) const;
  /// The line that holds `offset`, without the credentials in its URLs. A long line is cut to the part around
  /// `offset`.
  std::string excerpt(std::size_t offset) const;
};

}  // namespace ortvet
