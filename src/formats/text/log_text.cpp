#include "formats/text/log_text.h"

#include <re2/re2.h>

#include <array>
#include <charconv>
#include <cstring>

#include "core/strings.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxUnended = 65536;
constexpr std::size_t kMaxPiece = 1024;
constexpr std::size_t kBlockBytes = 262144;
constexpr std::size_t kBlockPieces = 16384;

constexpr auto kLetters = [] {
  std::array<char, 256> table{};
  for (std::size_t c = 0; c < table.size(); ++c) {
    const bool kept = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || c >= 0x80;
    table.at(c) = static_cast<char>(kept ? c : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : 0);
  }
  return table;
}();

/// Every byte of a log passes through here, so the loop has no branch.
void append_letters(std::string& letters, std::string_view text) {
  const std::size_t before = letters.size();
  letters.resize(before + text.size());
  char* end = letters.data() + before;
  for (const char c : text) {
    const char letter = kLetters[static_cast<unsigned char>(c)];
    *end = letter;
    end += static_cast<int>(letter != 0);
  }
  letters.resize(static_cast<std::size_t>(end - letters.data()));
}

/// Most lines can be passed over without the pattern.
bool may_have_prefix(std::string_view head) {
  if (head.size() < 6) return false;
  const bool is_stamped = head[4] == '-' || head[5] == '-' || head[3] == ' ' || head[3] == ':';
  return is_stamped || head[0] == '#' || head.starts_with("[pod/") ||
         (is_alnum(head[0]) && contains(head.substr(0, 80), "|"));
}

std::size_t length_of_prefix(std::string_view line) {
  static const RE2 kPrefix(
      "(?:"
      // CI and Kubernetes
      R"(\[?\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)\]?(?: std(?:out|err) [FP]| \d\d[OE])? ?)"
      R"(|\[pod/[\w./-]+\] ?)"
      R"(|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d [\w.-]+ [\w./@-]+(?:\[\d+\])?: ?)"  // journald
      R"(|#\d+ \d+\.\d+ ?)"                                                        // BuildKit
      R"(|[\w.-]+[-_]\d+ +\| ?|[a-z][a-z0-9_.-]+  +\| ?)"                          // Compose
      R"(|\[\d\d:\d\d:\d\d\] ?|npm (?:error|ERR!) )"
      "){1,3}",
      RE2::Latin1);
  // `gh run view --log` puts the job and the step first. Matching those in the pattern would make it read far
  // into every line.
  const std::string_view head = line.substr(0, 256);
  const std::size_t first_tab = head.find('\t');
  const std::size_t tab = first_tab == std::string_view::npos ? first_tab : head.find('\t', first_tab + 1);
  const std::size_t start =
      tab != std::string_view::npos && head.substr(tab + 1).starts_with("20") ? tab + 1 : 0;
  // A logger's level can look like a container's name.
  if (!may_have_prefix(head.substr(start)) || head.starts_with("error ") || head.starts_with("fatal "))
    return 0;
  re2::StringPiece found;
  return kPrefix.Match({head.data(), head.size()}, start, head.size(), RE2::ANCHOR_START, &found, 1)
             ? start + found.size()
             : 0;
}

struct BoxedLine {
  std::string_view text;
  /// The text reaches the right side, so it may go on in the next line.
  bool is_full = false;
};

/// The text inside the box that rich draws around a traceback. pip and uv draw only a left side.
std::optional<BoxedLine> inside_box(std::string_view line) {
  constexpr std::string_view kSide = "\u2502";
  const std::size_t start = line.find_first_not_of(' ');
  if (start == std::string_view::npos || line[start] != kSide.front()) return std::nullopt;
  // The top has a title. The top and the bottom are equally long, and must not count as wrapped lines.
  if (const std::string_view edge = trim(line); edge.ends_with("\u256E") || edge.ends_with("\u256F"))
    return BoxedLine{trim(edge, "\u2500\u256D\u256E\u256F\u2570 ")};
  if (!line.substr(start).starts_with(kSide)) return std::nullopt;
  line.remove_prefix(start + kSide.size());
  if (line.starts_with(' ')) line.remove_prefix(1);
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  if (!line.ends_with(kSide)) return BoxedLine{line};
  line.remove_suffix(kSide.size());
  const std::size_t end = line.find_last_not_of(' ') + 1;
  return BoxedLine{line.substr(0, end), end > 0 && line.size() - end <= 1};
}

/// False if a backslash does not start a JSON escape, as in a Windows path.
bool unescape_json(std::string_view text, std::string& out) {
  out.clear();
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    out += text.substr(0, at);
    const char kind = at + 1 < text.size() ? text[at + 1] : '?';
    std::uint32_t point = 0;
    const std::string_view digits = text.substr(std::min(at + 2, text.size()), 4);
    if (kind == 'u' && digits.size() == 4 &&
        std::from_chars(digits.begin(), digits.end(), point, 16).ptr == digits.end()) {
      append_utf8(out, point);
      text.remove_prefix(at + 6);
      continue;
    }
    const auto which = std::string_view("nrt\"\\/'").find(kind);
    if (which == std::string_view::npos) return false;
    out += std::string_view("\n\r\t\"\\/'")[which];
    text.remove_prefix(at + 2);
  }
  out += text;
  return true;
}

/// Also drops NUL, which a program that writes UTF-16 into a UTF-8 log leaves between its letters.
void drop_terminal_codes(std::string_view text, std::string& out) {
  out.clear();
  for (auto at = text.find('\x1b'); at != std::string_view::npos; at = text.find('\x1b')) {
    out += text.substr(0, at);
    const char kind = ++at < text.size() ? text[at] : '?';
    if (kind == '[') {
      ++at;
      while (at < text.size() && text[at] < '@' && text[at] >= ' ') ++at;
    } else if (kind == ']') {
      at = std::min(text.find_first_of("\a\\", at), text.size());
    } else if (kind == '(') {
      ++at;
    }
    text.remove_prefix(std::min(at + 1, text.size()));
  }
  out += text;
  if (contains(out, {"\0", 1})) std::erase(out, '\0');
}

/// A log may hold some control characters, and the zero bytes of lines in UTF-16.
Result<> refuse_binary(std::string_view head) {
  const auto is_control = [](char c) { return c > 0 && c < ' ' && !contains("\a\b\t\n\f\r\x1b", {&c, 1}); };
  const bool has_magic = head.starts_with("\x1f\x8b") || head.starts_with("PK\3\4") ||
                         head.starts_with("\177ELF") || head.starts_with("\x89PNG");
  if (!has_magic && std::ranges::count_if(head, is_control) * 32 <= std::ssize(head) &&
      std::ranges::count(head, '\0') * 5 <= std::ssize(head) * 4)
    return {};
  return fail("it is a binary file, not a log{}",
              head.starts_with("\x1f\x8b") || head.starts_with("PK") ? "; unpack it first" : "");
}

}  // namespace

std::string letters_of(std::string_view text) {
  std::string letters;
  append_letters(letters, text);
  return letters;
}

std::string_view LogBlock::text_of(std::size_t piece) const {
  const std::size_t end = piece + 1 < pieces.size() ? pieces[piece + 1].start : text.size();
  return std::string_view(text).substr(pieces[piece].start, end - pieces[piece].start);
}

Result<> LogText::add(std::string_view bytes) {
  if (decoder_) {
    split_lines(decoder_->decode(bytes, /*is_last=*/false));
    return {};
  }
  start_ += bytes;
  return start_.size() < TextDecoder::kDetectedBytes ? Result<>() : start_decoding();
}

Result<> LogText::start_decoding() {
  const std::string start = std::exchange(start_, "");
  auto decoder = TextDecoder::detect(start, TextDecoder::Source::log);
  ORTVET_TRY(decoder);
  if (!decoder->is_utf16())
    ORTVET_TRY(refuse_binary(std::string_view(start).substr(0, TextDecoder::kDetectedBytes)));
  decoder_ = *std::move(decoder);
  return add(start);
}

void LogText::split_lines(std::string_view text) {
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    add_raw_line(unended_.empty() ? text.substr(0, end) : unended_.append(text.substr(0, end)), true);
    unended_.clear();
    text.remove_prefix(end + 1);
    ++line_;
  }
  unended_ += text;
  if (unended_.size() < kMaxUnended) return;
  // A space is never inside an escape or a colour code.
  const std::size_t space = unended_.rfind(' ');
  const std::size_t cut = space == std::string::npos || space < kMaxUnended / 2 ? unended_.size() : space;
  add_raw_line(std::string_view(unended_).substr(0, cut), false);
  unended_.erase(0, cut);
}

void LogText::add_raw_line(std::string_view line, bool is_whole) {
  if (constexpr std::string_view kDocker = R"({"log":")"; line.starts_with(kDocker))
    line = line.substr(kDocker.size(), line.rfind(R"(","stream")") - kDocker.size());
  if (contains(line, "\\") && unescape_json(line, unescaped_)) line = unescaped_;
  if (contains(line, "\x1b") || contains(line, {"\0", 1})) {
    drop_terminal_codes(line, scratch_);
    line = scratch_;
  }
  // A log that was copied from a web page has no-break spaces.
  if (contains(line, "\u00A0")) line = scratch_ = replace_all(std::string(line), "\u00A0", " ");
  // A progress bar's carriage return ends a line, as does an escaped line break.
  for (std::size_t next_return = line.find('\r'), at = 0; at < line.size();) {
    if (next_return < at) next_return = line.find('\r', at);
    const std::size_t limit = std::min(next_return, line.size());
    const std::size_t end = std::min(line.substr(0, limit).find('\n', at), limit);
    add_line(line.substr(at, end - at), is_whole || end < line.size());
    at = end + 1;
  }
}

void LogText::add_line(std::string_view line, bool is_whole) {
  std::size_t prefix = std::exchange(at_line_start_, is_whole) ? length_of_prefix(line) : 0;
  if (prefix > 1 && (line[0] == '#' || line[prefix - 2] == '|' || line.starts_with("[pod/")))
    has_container_prefix_ = true;
  line.remove_prefix(prefix);
  if (const auto boxed = inside_box(line)) {
    line = boxed->text;
    is_whole = is_whole && !boxed->is_full;
  }
  while (!line.empty()) {
    const std::string_view piece = line.substr(0, kMaxPiece);
    line.remove_prefix(piece.size());
    block_.pieces.push_back({static_cast<std::uint32_t>(block_.text.size()),
                             static_cast<std::uint32_t>(block_.letters.size()), line_,
                             static_cast<std::uint16_t>(std::exchange(prefix, 0)), is_whole && line.empty()});
    block_.text += piece;
    append_letters(block_.letters, piece);
    if (block_.text.size() >= kBlockBytes || block_.pieces.size() >= kBlockPieces) hand_over(false);
  }
}

void LogText::hand_over(bool is_last) {
  std::vector<LogPiece>& pieces = block_.pieces;
  block_.end_own = pieces.size() - (is_last ? 0 : LogBlock::kContextPieces);
  take_(block_);
  if (is_last) return;
  // The next block starts with the pieces that this block did not handle, and the context before them.
  const auto kept = pieces.end() - static_cast<std::ptrdiff_t>(2 * LogBlock::kContextPieces);
  const LogPiece base = *kept;
  pieces.erase(pieces.begin(), kept);
  for (LogPiece& piece : pieces) {
    piece.start -= base.start;
    piece.letters -= base.letters;
  }
  block_.text.erase(0, base.start);
  block_.letters.erase(0, base.letters);
  block_.first_own = LogBlock::kContextPieces;
}

Result<> LogText::finish() {
  if (!decoder_) ORTVET_TRY(start_decoding());
  split_lines(decoder_.value().decode("", /*is_last=*/true));
  add_raw_line(unended_, true);
  if (block_.pieces.empty() || (block_.first_own == 0 && trim(block_.text).empty()))
    return fail("it is empty");
  hand_over(true);
  return {};
}

}  // namespace ortvet
