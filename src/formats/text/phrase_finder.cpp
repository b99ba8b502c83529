#include "formats/text/phrase_finder.h"

#include <cstring>

namespace ortvet {
namespace {

constexpr unsigned kSlotBits = 16;
constexpr unsigned kFilterBits = 18;

template <class Word>
std::uint64_t hash_of(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word * 0x9E3779B97F4A7C15ULL;
}

std::size_t slot_of(std::uint64_t hash) { return hash >> (64U - kSlotBits); }
std::size_t bit_of(std::uint64_t hash) { return hash >> (64U - kFilterBits); }

}  // namespace

PhraseFinder::PhraseFinder(Strings phrases)
    : phrases_(std::move(phrases)),
      filter_((std::size_t{1} << kFilterBits) / 64),
      slots_(std::size_t{1} << kSlotBits) {
  constexpr std::size_t kKey = sizeof(std::uint64_t);
  std::vector<std::uint16_t> uses(slots_.size());
  for (const std::string& phrase : phrases_) {
    for (std::size_t at = 0; at + kKey <= phrase.size(); ++at)
      ++uses[slot_of(hash_of<std::uint64_t>(&phrase[at]))];
  }
  for (std::size_t i = 0; i < phrases_.size() && buckets_.size() < UINT16_MAX; ++i) {
    const std::string& phrase = phrases_[i];
    if (phrase.size() < kShortest) continue;
    const auto uses_at = [&](std::size_t at) { return uses[slot_of(hash_of<std::uint64_t>(&phrase[at]))]; };
    std::size_t key_at = 0;
    for (std::size_t at = 1; at + kKey <= phrase.size(); ++at)
      key_at = uses_at(at) < uses_at(key_at) ? at : key_at;
    const std::uint64_t hash = phrase.size() < kKey ? hash_of<std::uint32_t>(phrase.data())
                                                    : hash_of<std::uint64_t>(&phrase[key_at]);
    filter_[bit_of(hash) / 64] |= std::uint64_t{1} << (bit_of(hash) % 64);
    std::uint16_t& slot = slots_[slot_of(hash)];
    if (slot == 0) {
      buckets_.emplace_back();
      slot = static_cast<std::uint16_t>(buckets_.size());
    }
    buckets_[slot - 1].push_back({i, key_at});
  }
}

void PhraseFinder::find(std::string_view text, std::size_t start, std::size_t end,
                        const std::function<void(std::size_t, std::size_t)>& found) const {
  const auto look_in = [&](std::size_t slot, std::size_t at) {
    if (slot == 0) return;
    for (const auto& [phrase, key_at] : buckets_[slot - 1]) {
      const std::string& whole = phrases_[phrase];
      const std::size_t last = at - key_at + whole.size() - 1;
      if (key_at <= at && last < text.size() && text[last] == whole.back() &&
          text.substr(at - key_at).starts_with(whole))
        found(phrase, at);
    }
  };
  const std::uint64_t* filter = filter_.data();
  const auto passes = [&](std::uint64_t hash) {
    return (filter[bit_of(hash) / 64] >> (bit_of(hash) % 64)) & 1U;
  };
  const std::size_t last_long = text.size() - std::min(text.size(), sizeof(std::uint64_t) - 1);
  std::size_t at = start;
  for (const std::size_t stop = std::min(end, last_long); at < stop; ++at) {
    const std::uint64_t brief = hash_of<std::uint32_t>(text.data() + at);
    const std::uint64_t full = hash_of<std::uint64_t>(text.data() + at);
    if ((passes(brief) | passes(full)) == 0) continue;
    if (passes(brief) != 0) look_in(slots_[slot_of(brief)], at);
    if (passes(full) != 0 && (passes(brief) == 0 || slot_of(full) != slot_of(brief)))
      look_in(slots_[slot_of(full)], at);
  }
  for (; at < end && at + kShortest <= text.size(); ++at)
    look_in(slots_[slot_of(hash_of<std::uint32_t>(text.data() + at))], at);
}

}  // namespace ortvet
