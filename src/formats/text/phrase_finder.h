// Finds thousands of fixed phrases in one pass.
//
// An automaton, such as RE2's, must finish one byte before it can start the next. Here every second position
// is only hashed and looked up, so the processor works on many at once.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/strings.h"

namespace ortvet {

class PhraseFinder {
 public:
  static constexpr std::size_t kShortest = 4;

  /// The phrases and the text are as `letters_of` gives them. Phrases shorter than kShortest are never found.
  explicit PhraseFinder(Strings phrases);

  /// Reports each phrase that has a key in [start, end), in text order, with a position inside the phrase. It
  /// may report one twice.
  void find(std::string_view text, std::size_t start, std::size_t end,
            const std::function<void(std::size_t phrase, std::size_t at)>& found) const;

  /// Stops looking for the phrases whose index is in [first, end).
  void drop(std::size_t first, std::size_t end);

 private:
  /// A phrase has two keys, one byte apart: 8 bytes that few other phrases have, or 4 bytes of a short
  /// phrase. Many phrases start alike, and would otherwise be compared one by one.
  struct Key {
    std::size_t phrase = 0;
    std::ptrdiff_t offset = 0;
    std::uint64_t hash = 0;
  };

  void add_key(std::uint64_t hash, Key key);

  Strings phrases_;
  /// One bit for the hash of each key. It fits the fastest cache, and turns away nearly every position.
  std::vector<std::uint64_t> filter_;
  /// Indexed by the hash of a key. The value is the bucket's index plus 1, or 0 for no bucket.
  std::vector<std::uint32_t> slots_;
  std::vector<std::vector<Key>> buckets_;
};

}  // namespace ortvet
