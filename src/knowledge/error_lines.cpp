#include "knowledge/error_lines.h"

#include <cstring>

#include "formats/text/log_window.h"

namespace ortvet {
namespace {

/// This many lines are kept from the start of a log, and as many from its end.
constexpr std::size_t kMaxLines = 100;
constexpr std::size_t kMaxContinuations = 6;
constexpr unsigned kSlotBits = 13;

/// Every line with an error word passes through here, so the letters are taken eight at a time. Of the
/// letters, only digits and some bytes outside ASCII lack the bit 0x40.
std::uint64_t hash_without_digits(std::string_view letters) {
  std::uint64_t hash = 1;
  const auto add = [&](const char* bytes, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, size);
    word &= (((word >> 6U) | (word >> 7U)) & 0x0101010101010101ULL) * 0xFFU;
    hash = ((hash ^ (hash >> 29U)) + word) * 0x9E3779B97F4A7C15ULL;
  };
  for (; letters.size() >= sizeof(hash); letters.remove_prefix(sizeof(hash)))
    add(letters.data(), sizeof(hash));
  add(letters.data(), letters.size());
  return hash;
}

std::uint64_t hash_of(const LogBlock& block, std::size_t piece) {
  const std::string_view line = block.text_of(piece);
  // The place in the source ends at the bracket. One place can pass on a vendor's warnings and its errors, so
  // the message's first word counts too.
  if (const auto start = line.find("[W:onnxruntime"); start != std::string_view::npos && line.size() < 512) {
    const auto* word = std::find_if(line.begin() + std::min(line.find(']', start), line.size()), line.end(),
                                    [](char c) { return is_alnum(c) && !is_digit(c); });
    const std::string_view first_word(word, std::find(word, line.end(), ' '));
    const std::hash<std::string_view> hash;
    return hash(line.substr(start, line.find(']', start) - start)) ^ hash(first_word);
  }
  const std::size_t start = block.letters_start(piece);
  return hash_without_digits(
      std::string_view(block.letters).substr(start, block.letters_start(piece + 1) - start));
}

}  // namespace

ErrorLines::ErrorLines(const ErrorWords& words)
    : quiet_text_(words.quiet_text),
      error_(words.match),
      quiet_line_(words.quiet_line),
      quiet_level_(words.quiet_level),
      zero_(words.zero),
      seen_(std::size_t{1} << kSlotBits) {}

void ErrorLines::take(const LogBlock& block, const std::vector<std::size_t>& pieces) {
  auto piece = pieces.begin();
  for (; piece != pieces.end() && lines_.size() < kMaxLines; ++piece) look_at(block, *piece);
  if (piece == pieces.end()) return;
  last_block_ = block;
  last_pieces_.assign(piece, pieces.end());
}

std::vector<ErrorLine> ErrorLines::finish() {
  for (const std::size_t piece : last_pieces_) {
    look_at(last_block_, piece);
    if (lines_.size() > 2 * kMaxLines) lines_.erase(lines_.begin() + kMaxLines);
  }
  return std::move(lines_);
}

std::optional<std::size_t> ErrorLines::find_error(std::string_view line) const {
  if (quiet_line_.find(line)) return std::nullopt;
  const auto at = error_.find(line);
  return at && quiet_level_.find(line.substr(0, *at)) ? std::nullopt : at;
}

void ErrorLines::look_at(const LogBlock& block, std::size_t piece) {
  const std::uint64_t hash = hash_of(block, piece);
  std::uint64_t& slot = seen_[hash >> (64U - kSlotBits)];
  if (std::exchange(slot, hash) == hash) return;
  const std::string_view own = block.text_of(piece);
  if (std::ranges::any_of(quiet_text_, [&](const std::string& text) { return contains(own, text); })) return;
  const auto at = find_error(own);
  if (!at) return;

  // The piece may be the second half of a wrapped line.
  const LogWindow window = LogWindow::around(block, piece, false);
  const std::size_t offset = window.start_of(piece) + *at;
  std::string_view whole = window.line_around(offset);
  // A line that starts with the error is new, even after one that happens to be as long as a console is wide.
  if (const bool is_capital = own[0] == '[' || (own[0] >= 'A' && own[0] <= 'Z');
      is_capital && *at < own.find(' '))
    whole.remove_prefix(window.start_of(piece) - static_cast<std::size_t>(whole.data() - window.text.data()));
  std::string counted(whole);
  zero_.replace_all(counted, "");
  if (!find_error(counted) && (counted != whole || block.pieces[piece].ends_line)) {
    // "0 errors" has the hash of "3 errors".
    if (counted != whole) slot = 0;
    return;
  }
  ErrorLine line{{block.pieces[piece].line, window.excerpt(offset)}, std::string(whole)};
  if (!lines_.empty() && lines_.back().text.starts_with(whole)) return;
  auto next = static_cast<std::size_t>(whole.data() + whole.size() - window.text.data()) + 1;
  for (std::size_t i = 0; i < kMaxContinuations && next < window.text.size(); ++i) {
    const std::string_view more = window.line_around(next);
    if (!more.starts_with(' ') && find_error(more)) break;
    line.text.append("\n").append(more);
    next += more.size() + 1;
  }
  lines_.push_back(std::move(line));
}

}  // namespace ortvet
