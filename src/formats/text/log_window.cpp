#include "formats/text/log_window.h"

#include "core/strings.h"

namespace ortvet {
namespace {

constexpr std::size_t kContextBytes = 2500;
constexpr std::size_t kNarrowestConsole = 40;
constexpr std::size_t kShownBefore = 100;
constexpr std::size_t kShownInAll = 260;

std::size_t columns_of(const LogBlock& block, std::size_t piece) {
  const auto is_first_byte = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
  return block.pieces[piece].prefix +
         static_cast<std::size_t>(std::ranges::count_if(block.text_of(piece), is_first_byte));
}

/// The width at which a console wrapped the lines. It is 0 unless the longest lines all have the same length,
/// or a common console width.
std::size_t console_width(const LogBlock& block, std::size_t first, std::size_t end) {
  std::size_t widest = 0;
  int count = 0;
  for (std::size_t i = first; i < end; ++i) {
    if (!block.pieces[i].ends_line) return 0;
    const std::size_t columns = columns_of(block, i);
    count = columns > widest ? 1 : count + static_cast<int>(columns == widest);
    widest = std::max(widest, columns);
  }
  // Repeated warnings are equally long too, but each starts a message of its own.
  for (std::size_t i = first; i + 1 < end; ++i) {
    const bool starts_message = contains(block.text_of(i + 1).substr(0, 64), ":onnxruntime:");
    if (starts_message && contains(block.text_of(i), ":onnxruntime:") && columns_of(block, i) == widest)
      return 0;
  }
  return widest >= kNarrowestConsole && (count > 1 || (widest % 20 == 0 && widest <= 120)) ? widest : 0;
}

}  // namespace

LogWindow LogWindow::around(const LogBlock& block, std::size_t piece, bool join_all, std::size_t reach) {
  const auto is_near = [&](std::size_t low, std::size_t high) {
    return high - low <= std::min(reach, LogBlock::kContextPieces) &&
           block.pieces[high].start - block.pieces[low].start <= kContextBytes;
  };
  std::size_t first = piece;
  std::size_t end = piece + 1;
  while (first > 0 && is_near(first - 1, piece)) --first;
  while (end < block.pieces.size() && is_near(piece, end)) ++end;
  const std::size_t width = console_width(block, first, end);
  LogWindow window{.first_piece = first};
  for (std::size_t i = first; i < end; ++i) {
    window.starts.emplace_back(window.text.size(), block.pieces[i].line);
    window.text += join_all && block.pieces[i].ends_line ? trim(block.text_of(i)) : block.text_of(i);
    if (block.pieces[i].ends_line && !join_all && (width == 0 || columns_of(block, i) != width))
      window.text += '\n';
  }
  return window;
}

std::int64_t LogWindow::line_at(std::size_t offset) const {
  return (std::ranges::upper_bound(starts, offset, {}, &std::pair<std::size_t, std::int64_t>::first) - 1)
      ->second;
}

std::string_view LogWindow::line_around(std::size_t offset) const {
  const std::size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  return std::string_view(text).substr(start, text.find('\n', offset) - start);
}

std::string LogWindow::excerpt(std::size_t offset) const {
  const std::string_view whole = line_around(offset);
  const auto before = offset - static_cast<std::size_t>(whole.data() - text.data());
  const std::string line = without_credentials(whole);
  const std::size_t at = std::min(without_credentials(whole.substr(0, before)).size(), line.size());
  const std::size_t from = line.size() <= kShownInAll ? 0 : std::max(kShownBefore, at) - kShownBefore;
  const std::string shown = line.substr(from, kShownInAll);
  return (from > 0 ? "..." : "") + printable(trim(shown)) + (from + shown.size() < line.size() ? "..." : "");
}

}  // namespace ortvet
