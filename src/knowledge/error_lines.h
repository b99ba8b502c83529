// Collects the lines of a streamed log that look like errors, in bounded memory.
//
// A log is OK only if each of them is accounted for, so none is dropped in silence. Lines that differ only in
// their digits count once, and so do the warnings that ONNX Runtime logs from one place in its source and
// that start alike.
#pragma once

#include "formats/text/log_text.h"
#include "formats/text/pattern.h"
#include "knowledge/log_forms.h"
#include "ortvet/log.h"

namespace ortvet {

struct ErrorLine {
  LogLine shown;
  /// The whole line, and the lines that continue it.
  std::string text;
};

class ErrorLines {
 public:
  explicit ErrorLines(const ErrorWords& words);

  /// `pieces` are those that have one of the words.
  void take(const LogBlock& block, const std::vector<std::size_t>& pieces);
  /// The first lines and the last ones.
  std::vector<ErrorLine> finish();
  /// False if there were too many lines to keep.
  bool is_complete() const { return last_pieces_.empty(); }

 private:
  void look_at(const LogBlock& block, std::size_t piece);
  std::optional<std::size_t> find_error(std::string_view line) const;

  Strings quiet_text_;
  Pattern error_;
  Pattern quiet_line_;
  Pattern quiet_level_;
  Pattern zero_;
  /// The hashes of lines that were seen. A later line may take an earlier one's slot.
  std::vector<std::uint64_t> seen_;
  std::vector<ErrorLine> lines_;
  LogBlock last_block_;
  std::vector<std::size_t> last_pieces_;
};

}  // namespace ortvet
