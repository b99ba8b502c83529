#include "knowledge/signature_matcher.h"

#include "formats/text/log_window.h"
#include "formats/text/pattern.h"

namespace ortvet {
namespace {

/// If a phrase occurs often in one block, only this many of the first and of the last places are tried.
constexpr std::size_t kPlacesTried = 6;
/// The same, once the phrase has often occurred without a match.
constexpr std::size_t kNoisyPlacesTried = 2;
constexpr std::size_t kMaxWideLooks = 100;

Strings all_phrases(const std::vector<const Signature*>& signatures, const Strings& words) {
  Strings phrases;
  for (const Signature* signature : signatures)
    std::ranges::transform(signature->phrases, std::back_inserter(phrases), letters_of);
  std::ranges::transform(words, std::back_inserter(phrases), letters_of);
  return phrases;
}

}  // namespace

/// A signature's patterns, compiled when one of its phrases first occurs.
class SignatureMatcher::Patterns {
 public:
  Patterns(const Signature& signature, Source source)
      : finder_(signature.match.empty() ? any_phrase(signature.phrases) : signature.match),
        near_(source == Source::log ? signature.near : ""),
        unless_(source == Source::log ? signature.unless : "") {}

  bool is_noisy() const { return looks_ > kMaxWideLooks; }

  std::optional<SignatureMatch> look(const LogBlock& block, std::size_t piece) {
    // A phrase that keeps occurring without a match is noise. After the limit, the phrase's own lines must
    // match the pattern.
    if (++looks_ > kMaxWideLooks && !finder_.find(LogWindow::around(block, piece, false, 1).text))
      return std::nullopt;
    for (const bool join_all : {false, true}) {
      const LogWindow window = LogWindow::around(block, piece, join_all);
      if (!unless_.empty() && unless_.find(window.text)) return std::nullopt;
      SignatureMatch match;
      const auto at = finder_.find(window.text, &match.values);
      if (!at || (!near_.empty() && !near_.find(window.text, &match.values))) continue;
      const std::size_t start = std::min(window.text.find_first_not_of(" \n", *at), window.text.size());
      match.line = {window.line_at(start), window.excerpt(start)};
      match.whole_line = window.line_around(start);
      return match;
    }
    return std::nullopt;
  }

 private:
  Pattern finder_;
  Pattern near_;
  Pattern unless_;
  std::size_t looks_ = 0;
};

SignatureMatcher::SignatureMatcher(std::vector<const Signature*> signatures, Source source,
                                   const Strings& words)
    : signatures_(std::move(signatures)),
      source_(source),
      finder_(all_phrases(signatures_, words)),
      patterns_(signatures_.size()),
      seen_(signatures_.size()) {
  for (std::size_t i = 0; i < signatures_.size(); ++i)
    owners_.insert(owners_.end(), signatures_[i]->phrases.size(), i);
  places_.resize(owners_.size());
}

SignatureMatcher::~SignatureMatcher() = default;

std::vector<std::size_t> SignatureMatcher::take(const LogBlock& block) {
  std::vector<std::size_t> with_words;
  std::size_t piece = block.first_own;
  finder_.find(block.letters, block.letters_start(block.first_own), block.letters_start(block.end_own),
               [&](std::size_t phrase, std::size_t at) {
                 if (phrase < owners_.size()) {
                   places_[phrase].push_back(at);
                   return;
                 }
                 while (block.letters_start(piece + 1) <= at) ++piece;
                 if (with_words.empty() || with_words.back() != piece) with_words.push_back(piece);
               });
  for (std::size_t phrase = 0; phrase < places_.size(); ++phrase) {
    std::vector<std::size_t>& offsets = places_[phrase];
    if (offsets.empty()) continue;
    const auto& patterns = patterns_[owners_[phrase]];
    const auto tried =
        static_cast<std::ptrdiff_t>(patterns && patterns->is_noisy() ? kNoisyPlacesTried : kPlacesTried);
    if (std::ssize(offsets) > 2 * tried) offsets.erase(offsets.begin() + tried, offsets.end() - tried);
    look_for(owners_[phrase], offsets, block);
    offsets.clear();
  }
  return with_words;
}

void SignatureMatcher::look_for(std::size_t number, const std::vector<std::size_t>& offsets,
                                const LogBlock& block) {
  const Signature& signature = *signatures_[number];
  auto& patterns = patterns_[number];
  if (!patterns) patterns = std::make_unique<Patterns>(signature, source_);
  for (const std::size_t offset : offsets) {
    const auto after = std::ranges::upper_bound(block.pieces, offset, {}, &LogPiece::letters);
    auto match = patterns->look(block, static_cast<std::size_t>(after - block.pieces.begin() - 1));
    if (!match) continue;
    match->signature = &signature;
    match->values.insert(signature.gives.begin(), signature.gives.end());
    // Another of its phrases may occur earlier in this block.
    auto& seen = seen_[number];
    if (!seen || match->line.number < seen->line.number) seen = std::move(match);
    const auto phrases = std::ranges::equal_range(owners_, number);
    finder_.drop(static_cast<std::size_t>(phrases.begin() - owners_.begin()),
                 static_cast<std::size_t>(phrases.end() - owners_.begin()));
    return;
  }
}

std::vector<SignatureMatch> SignatureMatcher::matches() const {
  std::vector<SignatureMatch> matches;
  for (const auto& match : seen_) {
    if (match) matches.push_back(*match);
  }
  return matches;
}

}  // namespace ortvet
