// What a model's graph and names tell about each of its inputs.
#pragma once

#include <map>

#include "formats/onnx/outline.h"

namespace ortvet {

/// What an input is for. `index` is a single id, such as a speaker's. `setting` is a number that tunes the
/// model, such as a speed. `cache` holds attention's keys and values, and `state` is recurrent state.
enum class InputRole : unsigned char {
  ids,
  segments,
  index,
  positions,
  mask,
  length,
  sample_rate,
  image_size,
  setting,
  uses_cache,
  cache,
  state,
  image,
  audio,
  features,
  text
};

struct ModelInput : DeclaredInput {
  InputRole role = InputRole::features;
  /// The number of rows of the smallest table in which the input's values are looked up.
  std::optional<std::int64_t> table_rows;
  /// By axis: the sizes that the weights demand, such as a convolution's channels.
  std::map<std::size_t, std::int64_t> implied_sizes;

  /// Whether the name has one of these words. "past_key_values.0" has the words past, key and values.
  bool has_word(const Strings& words) const;
};

std::vector<ModelInput> describe_inputs(Outline outline);

}  // namespace ortvet
