// Turns the bytes of a log, however it was saved, into plain lines. It streams, and holds one block at a
// time.
//
// It reads UTF-16 and JSON escapes, and drops colour codes, the sides of boxes, and the prefixes of CI
// systems, Docker and journald.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"
#include "formats/text/encoding.h"

namespace ortvet {

/// A line, or part of a long one.
struct LogPiece {
  /// Where the piece starts in the block's text, and in the block's letters.
  std::uint32_t start = 0;
  std::uint32_t letters = 0;
  /// The line of the file that it came from.
  std::int64_t line = 0;
  /// How many bytes of prefix were dropped.
  std::uint16_t prefix = 0;
  bool ends_line = true;
};

struct LogBlock {
  /// The number of context pieces on each side of a block.
  static constexpr std::size_t kContextPieces = 40;

  std::string text;
  /// The text as `letters_of` gives it, so that a phrase is found wherever a console wrapped it.
  std::string letters;
  std::vector<LogPiece> pieces;
  /// The pieces outside this range are only context. They belong to another block.
  std::size_t first_own = 0;
  std::size_t end_own = 0;

  std::string_view text_of(std::size_t piece) const;
  /// For the piece after the last, this is the end of the letters.
  std::size_t letters_start(std::size_t piece) const {
    return piece < pieces.size() ? pieces[piece].letters : letters.size();
  }
};

/// Returns the text in lower case, without spaces and punctuation.
std::string letters_of(std::string_view text);

class LogText {
 public:
  explicit LogText(std::function<void(const LogBlock&)> take) : take_(std::move(take)) {}

  /// Fails if the bytes are not text.
  Result<> add(std::string_view bytes);
  Result<> finish();
  /// Whether a line had the prefix of Compose, BuildKit or Kubernetes.
  bool has_container_prefix() const { return has_container_prefix_; }

 private:
  Result<> start_decoding();
  void split_lines(std::string_view text);
  void add_raw_line(std::string_view line, bool is_whole);
  void add_line(std::string_view line, bool is_whole);
  void hand_over(bool is_last);

  std::function<void(const LogBlock&)> take_;
  /// Set when `start_` is long enough to show the encoding.
  std::optional<TextDecoder> decoder_;
  std::string start_;
  /// The start of a line that has not ended.
  std::string unended_;
  std::string scratch_;
  std::string unescaped_;
  std::int64_t line_ = 1;
  bool at_line_start_ = true;
  bool has_container_prefix_ = false;
  LogBlock block_;
};

}  // namespace ortvet
