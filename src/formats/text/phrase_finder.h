// Finds hundreds of fixed phrases in one pass.
//
// An automaton, such as RE2's, must finish one byte before it can start the next. Here each position is only
// hashed and looked up, so the processor works on many at once.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/strings.h"

namespace ortvet {

class PhraseFinder {
 public:
  static constexpr std::size_t kShortest = 4;

  /// Phrases shorter than kShortest are never found.
  explicit PhraseFinder(Strings phrases);

  /// Reports the index and position of each phrase whose key is in [start, end), in text order. The
  /// position is that of the key.
  void find(std::string_view text, std::size_t start, std::size_t end,
            const std::function<void(std::size_t phrase, std::size_t at)>& found) const;

 private:
  /// A phrase is looked up by its key: the 8 bytes that the fewest other phrases have, or the first 4 of a
  /// shorter phrase. Many phrases start alike, and would otherwise be compared one by one.
  struct Keyed {
    std::size_t phrase = 0;
    std::size_t key_at = 0;
  };

  Strings phrases_;
  /// One bit for the hash of each key. It fits the fastest cache, and turns away nearly every position.
  std::vector<std::uint64_t> filter_;
  /// Indexed by the hash of a key. The value is the bucket's index plus 1, or 0 for no bucket.
  std::vector<std::uint16_t> slots_;
  std::vector<std::vector<Keyed>> buckets_;
};

}  // namespace ortvet
