#include "trials/input_shapes.h"

#include <array>

namespace ortvet {
namespace {

struct UsualSizes {
  std::int64_t height;
  std::int64_t width;
  std::int64_t tokens;
  /// A model with a cache gets the tokens of one step, after those in the cache.
  std::int64_t step;
  std::int64_t past;
  std::int64_t samples;
  /// The samples of one step, for a model that has state.
  std::int64_t chunk;
  std::int64_t frames;
};

// The first guess decodes one token, and does not start with an empty cache, because several providers refuse
// empty tensors. The third image is a line of text.
constexpr std::array<UsualSizes, kShapeGuesses> kUsualSizes{{{224, 224, 16, 1, 15, 16'000, 512, 100},
                                                             {640, 640, 128, 16, 0, 160'000, 1536, 3000},
                                                             {48, 320, 1, 1, 1, 1280, 256, 16},
                                                             {256, 256, 64, 16, 16, 512, 16'000, 1},
                                                             {512, 512, 512, 1, 127, 480'000, 160, 256}}};
/// An image of this fixed height or less is a line of text.
constexpr std::int64_t kTallestLine = 64;
constexpr std::int64_t kLineWidth = 320;
/// Whisper takes exactly 30 seconds.
constexpr std::int64_t kWhisperFrames = 3000;

class ShapeChooser {
 public:
  ShapeChooser(const std::vector<ModelInput>& inputs, const GivenSizes& given, const UsualSizes& usual)
      : inputs_(inputs),
        given_(given),
        usual_(usual),
        has_cache_(find_by(inputs, &ModelInput::role, InputRole::cache) != nullptr),
        has_state_(find_by(inputs, &ModelInput::role, InputRole::state) != nullptr),
        chosen_{.shapes = std::vector<Shape>(inputs.size()), .height = usual.height, .width = usual.width} {}

  InputShapes choose() {
    // Each input can use the sizes of those before it.
    const auto turn_of = [&](const ModelInput& input) {
      if (given_.shapes.contains(input.name)) return 0;
      if (input.role == InputRole::mask || input.role == InputRole::positions ||
          input.role == InputRole::segments)
        return 2;
      return 1;
    };
    for (int turn = 0; turn <= 2; ++turn) {
      for (std::size_t i = 0; i < inputs_.size(); ++i) {
        if (turn_of(inputs_[i]) == turn) chosen_.shapes[i] = shape_of(inputs_[i]);
      }
    }
    return chosen_;
  }

 private:
  /// Without a declared shape, an input is taken for a batch of sequences.
  static std::vector<Dimension> dimensions_of(const ModelInput& input) {
    return input.shape.value_or(std::vector<Dimension>(input.role == InputRole::image ? 4 : 2));
  }

  static bool is_own_cache(const ModelInput& input) {
    return input.role == InputRole::cache && !input.has_word({"encoder", "cross"});
  }

  Shape shape_of(const ModelInput& input) {
    const std::vector<Dimension> dimensions = dimensions_of(input);
    const bool is_given = given_.shapes.contains(input.name);
    Shape shape = is_given ? given_.shapes.at(input.name) : Shape();
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
      if (!is_given) shape.push_back(size_of(input, dimensions, axis));
      if (!dimensions[axis].name.empty() && axis < shape.size())
        chosen_.dimensions.emplace(dimensions[axis].name, shape[axis]);
    }
    note_main_sizes(input, shape);
    return shape;
  }

  void note_main_sizes(const ModelInput& input, const Shape& shape) {
    if (shape.empty()) return;
    const std::size_t last = shape.size() - 1;
    if (is_own_cache(input) && last > 0) chosen_.past = shape[last - 1];
    if (input.role == InputRole::image && last >= 2) {
      const std::size_t width_axis = shape[last] <= 4 ? last - 1 : last;
      chosen_.height = shape[width_axis - 1];
      chosen_.width = shape[width_axis];
    }
    const bool is_sequence =
        input.role == InputRole::ids || input.role == InputRole::audio || input.role == InputRole::features;
    if (!is_sequence || (main_ != nullptr && (main_->role == InputRole::ids || input.role != InputRole::ids)))
      return;
    main_ = &input;
    // Features are frames by channels, unless only their last dimension is dynamic.
    const std::vector<Dimension> declared = dimensions_of(input);
    const bool has_frames_first = input.role == InputRole::features && last == 2 && declared.size() == 3 &&
                                  (declared[2].size || input.implied_sizes.contains(2));
    chosen_.length = shape[has_frames_first ? 1 : last];
  }

  std::optional<std::int64_t> named_size(const std::string& name) const {
    if (given_.dimensions.contains(name)) return given_.dimensions.at(name);
    if (chosen_.dimensions.contains(name)) return chosen_.dimensions.at(name);
    return std::nullopt;
  }

  /// For a name such as "past_sequence_length + 1".
  std::optional<std::int64_t> sum_in(const std::string& name) const {
    if (!contains(name, "+")) return std::nullopt;
    std::int64_t sum = 0;
    for (const std::string& term : split(name, "+")) {
      const auto size = parse_int(term) ? parse_int(term) : named_size(term);
      if (!size || *size < 0 || *size > kMaxTensorBytes) return std::nullopt;
      sum += *size;
    }
    return sum;
  }

  std::int64_t size_of(const ModelInput& input, const std::vector<Dimension>& dimensions,
                       std::size_t axis) const {
    const Dimension& dimension = dimensions[axis];
    if (dimension.size) return *dimension.size;
    // A decoder's mask covers the cache too, even where it shares its dimension's name with the ids.
    const bool covers_cache = input.role == InputRole::mask && has_cache_ && axis > 0 &&
                              axis + 1 == dimensions.size() && !input.has_word({"encoder", "cross"});
    if (covers_cache &&
        (!given_.dimensions.contains(dimension.name) || chosen_.dimensions.contains(dimension.name)))
      return chosen_.past + chosen_.length;
    if (const auto size = named_size(dimension.name)) return *size;
    if (const auto size = sum_in(dimension.name)) return *size;
    if (input.implied_sizes.contains(axis)) return input.implied_sizes.at(axis);
    const std::string name = lower(dimension.name);
    if (contains(name, "batch") || input.role == InputRole::state) return 1;
    if (input.role == InputRole::image) return image_size(dimensions, axis);
    return axis == 0 && dimensions.size() > 1 ? 1 : inner_size(input, dimensions.size(), axis);
  }

  std::int64_t image_size(const std::vector<Dimension>& dimensions, std::size_t axis) const {
    const std::size_t last = dimensions.size() - 1;
    const bool has_channels_last =
        dimensions[last].size.value_or(5) <= 4 || contains(lower(dimensions[last].name), "channel");
    const std::size_t width_axis = has_channels_last ? last - 1 : last;
    if (axis == width_axis)
      return dimensions[axis - 1].size.value_or(kLineWidth) <= kTallestLine ? kLineWidth : usual_.width;
    if (axis + 1 == width_axis) return usual_.height;
    return axis == (has_channels_last ? last : last - 2) ? 3 : 1;
  }

  std::int64_t inner_size(const ModelInput& input, std::size_t rank, std::size_t axis) const {
    switch (input.role) {
      case InputRole::ids:
        return has_cache_ ? usual_.step : usual_.tokens;
      case InputRole::cache:
        if (axis + 2 != rank) return 1;
        return is_own_cache(input) ? usual_.past : usual_.tokens;
      case InputRole::audio:
        return has_state_ ? usual_.chunk : usual_.samples;
      case InputRole::features:
        return feature_size(input);
      case InputRole::mask:
        if (input.has_word({"pixel", "image"})) return axis + 1 == rank ? chosen_.width : chosen_.height;
        return input.has_word({"encoder", "cross"}) ? usual_.tokens : chosen_.length;
      case InputRole::positions:
      case InputRole::segments:
        return chosen_.length;
      default:
        return 1;
    }
  }

  std::int64_t feature_size(const ModelInput& input) const {
    if (input.has_word({"embeds", "embeddings"}) && has_cache_) return usual_.step;
    if (input.has_word({"hidden", "embeds", "embeddings"})) return usual_.tokens;
    const bool is_whisper = input.name == "input_features" && input.implied_sizes.contains(1);
    return is_whisper && &usual_ == kUsualSizes.data() ? kWhisperFrames : usual_.frames;
  }

  const std::vector<ModelInput>& inputs_;
  const GivenSizes& given_;
  const UsualSizes& usual_;
  bool has_cache_;
  bool has_state_;
  /// The input whose length the masks and the lengths refer to.
  const ModelInput* main_ = nullptr;
  InputShapes chosen_;
};

}  // namespace

InputShapes choose_shapes(const std::vector<ModelInput>& inputs, const GivenSizes& given, std::size_t guess) {
  return ShapeChooser(inputs, given, kUsualSizes.at(guess)).choose();
}

}  // namespace ortvet
