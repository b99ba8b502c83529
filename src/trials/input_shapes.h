// Chooses a size for each dynamic dimension of a model's inputs.
#pragma once

#include "trials/model_inputs.h"

namespace ortvet {

/// Some models work with only a few sizes, so there are several guesses, the most usual first.
inline constexpr std::size_t kShapeGuesses = 5;

/// What the user fixed.
struct GivenSizes {
  std::map<std::string, std::int64_t> dimensions;
  /// By the input's name.
  std::map<std::string, Shape> shapes;
};

struct InputShapes {
  /// In the order of the inputs.
  std::vector<Shape> shapes;
  std::map<std::string, std::int64_t> dimensions;
  // The sizes that other inputs' values refer to.
  /// The number of tokens, samples or frames in the main input.
  std::int64_t length = 1;
  /// The number of earlier tokens in the cache.
  std::int64_t past = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;
};

InputShapes choose_shapes(const std::vector<ModelInput>& inputs, const GivenSizes& given, std::size_t guess);

}  // namespace ortvet
