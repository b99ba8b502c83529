#include "formats/text/phrase_finder.h"

#include <cstring>

namespace ortvet {
namespace {

constexpr unsigned kSlotBits = 16;
constexpr unsigned kFilterBits = 18;
constexpr std::size_t kLongKey = sizeof(std::uint64_t);

template <class Word>
std::uint64_t hash_of(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word * 0x9E3779B97F4A7C15ULL;
}

std::size_t slot_of(std::uint64_t hash) { return hash >> (64U - kSlotBits); }
std::size_t bit_of(std::uint64_t hash) { return hash >> (64U - kFilterBits); }

/// Counts each run of a Word's length in the phrases.
template <class Word>
std::vector<int> count_runs(const Strings& phrases) {
  std::vector<int> counts(std::size_t{1} << kSlotBits);
  for (const std::string& phrase : phrases) {
    for (std::size_t at = 0; at + sizeof(Word) <= phrase.size(); ++at)
      ++counts[slot_of(hash_of<Word>(&phrase[at]))];
  }
  return counts;
}

/// Where the two neighbouring runs start that the fewest phrases have. Those are rare in logs too.
template <class Word>
std::ptrdiff_t rarest_pair(const std::string& phrase, const std::vector<int>& counts) {
  const auto count_at = [&](std::size_t at) {
    return counts[slot_of(hash_of<Word>(&phrase[at]))] + counts[slot_of(hash_of<Word>(&phrase[at + 1]))];
  };
  std::size_t best = 0;
  for (std::size_t at = 1; at + sizeof(Word) < phrase.size(); ++at)
    best = count_at(at) < count_at(best) ? at : best;
  return static_cast<std::ptrdiff_t>(best);
}

}  // namespace

PhraseFinder::PhraseFinder(Strings phrases)
    : phrases_(std::move(phrases)),
      filter_((std::size_t{1} << kFilterBits) / 64),
      slots_(std::size_t{1} << kSlotBits) {
  const std::vector<int> long_runs = count_runs<std::uint64_t>(phrases_);
  const std::vector<int> short_runs = count_runs<std::uint32_t>(phrases_);
  for (std::size_t i = 0; i < phrases_.size(); ++i) {
    const std::string& phrase = phrases_[i];
    if (phrase.size() > kLongKey) {
      const std::ptrdiff_t best = rarest_pair<std::uint64_t>(phrase, long_runs);
      for (const std::ptrdiff_t at : {best, best + 1})
        add_key(hash_of<std::uint64_t>(phrase.data() + at), {i, at});
    } else if (phrase.size() > kShortest) {
      const std::ptrdiff_t best = rarest_pair<std::uint32_t>(phrase, short_runs);
      for (const std::ptrdiff_t at : {best, best + 1})
        add_key(hash_of<std::uint32_t>(phrase.data() + at), {i, at});
    } else if (phrase.size() == kShortest) {
      // Its second key starts one byte before it, and that byte may be any.
      add_key(hash_of<std::uint32_t>(phrase.data()), {i, 0});
      for (int before = '0'; before <= UINT8_MAX; ++before)
        add_key(hash_of<std::uint32_t>((static_cast<char>(before) + phrase).data()), {i, -1});
    }
  }
}

void PhraseFinder::add_key(std::uint64_t hash, Key key) {
  filter_[bit_of(hash) / 64] |= std::uint64_t{1} << (bit_of(hash) % 64);
  std::uint32_t& slot = slots_[slot_of(hash)];
  if (slot == 0) {
    buckets_.emplace_back();
    slot = static_cast<std::uint32_t>(buckets_.size());
  }
  key.hash = hash;
  buckets_[slot - 1].push_back(key);
}

void PhraseFinder::drop(std::size_t first, std::size_t end) {
  std::ranges::fill(filter_, 0);
  for (std::vector<Key>& bucket : buckets_) {
    std::erase_if(bucket, [&](const Key& key) { return first <= key.phrase && key.phrase < end; });
    for (const Key& key : bucket)
      filter_[bit_of(key.hash) / 64] |= std::uint64_t{1} << (bit_of(key.hash) % 64);
  }
}

void PhraseFinder::find(std::string_view text, std::size_t start, std::size_t end,
                        const std::function<void(std::size_t, std::size_t)>& found) const {
  const auto compare = [&](std::uint64_t hash, std::size_t at) {
    for (const Key& key : buckets_[slots_[slot_of(hash)] - 1]) {
      if (key.hash != hash) continue;
      const std::string& phrase = phrases_[key.phrase];
      // Before the text's start, this wraps around to a large number.
      const std::size_t first = at - static_cast<std::size_t>(key.offset);
      if (first < text.size() && phrase.size() <= text.size() - first &&
          text[first + phrase.size() - 1] == phrase.back() && text.substr(first).starts_with(phrase))
        found(key.phrase, std::max(at, first));
    }
  };
  const std::uint64_t* filter = filter_.data();
  const auto passes = [=](std::uint64_t hash) {
    return ((filter[bit_of(hash) / 64] >> (bit_of(hash) % 64)) & 1U) != 0;
  };
  for (std::size_t at = start; at < end && at + kShortest <= text.size(); at += 2) {
    if (const auto hash = hash_of<std::uint32_t>(text.data() + at); passes(hash)) compare(hash, at);
    if (at + kLongKey > text.size()) continue;
    if (const auto hash = hash_of<std::uint64_t>(text.data() + at); passes(hash)) compare(hash, at);
  }
}

}  // namespace ortvet
