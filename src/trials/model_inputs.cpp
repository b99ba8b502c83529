#include "trials/model_inputs.h"

#include <numeric>
#include <span>
#include <unordered_set>

namespace ortvet {
namespace {

/// The nodes that matter are close to the input.
constexpr std::size_t kMaxValuesFollowed = 200;

/// Follows an input through the graph, to the first nodes that have weights.
class InputTracer {
 public:
  explicit InputTracer(const Outline& outline) : outline_(outline) {
    for (const OutlineNode& node : outline.nodes) {
      producers_[node.output] = &node;
      for (const std::string& name : node.inputs) consumers_[name].push_back(&node);
    }
  }

  /// Returns whether the input is the initial state of a recurrent operator.
  bool trace(ModelInput& input) const {
    Value start{input.name, std::vector<std::size_t>(input.shape ? input.shape->size() : 0)};
    std::iota(start.axes.begin(), start.axes.end(), 0);
    std::vector<Value> waiting{start};
    std::unordered_set<std::string> seen;
    bool is_state = false;
    for (std::size_t i = 0; i < waiting.size() && i < kMaxValuesFollowed; ++i) {
      const Value value = waiting[i];
      const auto users = consumers_.find(value.name);
      if (users == consumers_.end()) continue;
      for (const OutlineNode* node : users->second) {
        note_table(*node, value, input);
        is_state = note_sizes(*node, value, input) || is_state;
        if (auto next = passed_on(*node, value); next && seen.insert(next->name).second)
          waiting.push_back(*std::move(next));
      }
    }
    return is_state;
  }

 private:
  struct Value {
    std::string name;
    /// For each of this value's axes, the input's axis. Empty once that is not known.
    std::vector<std::size_t> axes;
    bool has_same_numbers = true;
  };

  static std::int64_t attribute(const OutlineNode& node, const std::string& name, std::int64_t usual) {
    const auto found = node.attributes.find(name);
    return found == node.attributes.end() || found->second.empty() ? usual : found->second.front();
  }

  static bool takes_at(const OutlineNode& node, std::size_t position, const Value& value) {
    return position < node.inputs.size() && node.inputs[position] == value.name;
  }

  /// The size of one axis of a node's weight, which may be stored in another type. 0 if it is not known.
  std::int64_t weight_size(const OutlineNode& node, std::size_t position, std::int64_t axis) const {
    std::string name = position < node.inputs.size() ? node.inputs[position] : "";
    for (int step = 0; step < 3 && !outline_.weights.contains(name) && producers_.contains(name); ++step) {
      const OutlineNode& source = *producers_.at(name);
      if (source.inputs.empty() ||
          !is_in(source.op, {"DequantizeLinear", "QuantizeLinear", "Cast", "Identity"}))
        return 0;
      name = source.inputs.front();
    }
    const auto found = outline_.weights.find(name);
    if (found == outline_.weights.end() || axis < 0 || axis >= std::ssize(found->second)) return 0;
    return std::clamp<std::int64_t>(found->second[static_cast<std::size_t>(axis)], 0, kMaxTensorBytes);
  }

  void note_table(const OutlineNode& node, const Value& value, ModelInput& input) const {
    std::int64_t rows = 0;
    if (is_in(node.op, {"Gather", "GatherBlockQuantized"}) && takes_at(node, 1, value))
      rows = weight_size(node, 0, attribute(node, "axis", 0));
    for (const std::size_t position : {0U, 1U}) {
      if (node.op.ends_with("EmbedLayerNormalization") && takes_at(node, position, value))
        rows = weight_size(node, position + 2, 0);
    }
    if (rows > 0 && value.has_same_numbers)
      input.table_rows = std::min(rows, input.table_rows.value_or(rows));
  }

  /// Returns whether the value is the node's initial state.
  bool note_sizes(const OutlineNode& node, const Value& value, ModelInput& input) const {
    const auto imply = [&](std::size_t axis, std::int64_t size) {
      if (size > 0 && axis < value.axes.size()) input.implied_sizes.emplace(value.axes[axis], size);
    };
    const std::size_t last = value.axes.size() - 1;
    const bool is_recurrent = is_in(node.op, {"LSTM", "GRU", "RNN"});
    if (is_recurrent && (takes_at(node, 5, value) || takes_at(node, 6, value))) {
      imply(0, weight_size(node, 2, 0));
      imply(2, weight_size(node, 2, 2));
      return true;
    }
    if (!takes_at(node, 0, value)) return false;
    if (is_recurrent) imply(last, weight_size(node, 1, 2));
    if (is_in(node.op, {"Conv", "ConvInteger", "FusedConv", "QLinearConv"}))
      imply(1, weight_size(node, node.op == "QLinearConv" ? 3 : 1, 1) *
                   std::clamp<std::int64_t>(attribute(node, "group", 1), 0, kMaxTensorBytes));
    if (node.op == "ConvTranspose") imply(1, weight_size(node, 1, 0));
    if (is_in(node.op, {"MatMul", "MatMulInteger", "DynamicQuantizeMatMul", "Gemm", "FusedGemm"}) &&
        weight_size(node, 1, 2) == 0)
      imply(last, weight_size(node, 1, attribute(node, "transB", 0)));
    return false;
  }

  /// The node's output, if it still shows the input's axes or its numbers.
  static std::optional<Value> passed_on(const OutlineNode& node, const Value& value) {
    static const Strings kKeepAxes{"Add",
                                   "Sub",
                                   "Mul",
                                   "Div",
                                   "Clip",
                                   "Relu",
                                   "Pad",
                                   "BatchNormalization",
                                   "LayerNormalization",
                                   "QuantizeLinear",
                                   "DequantizeLinear",
                                   "DynamicQuantizeLinear"};
    static const Strings kKeepNumbers{"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Slice",
                                      "Split",   "Expand",  "Gather",  "Concat"};
    if (!takes_at(node, 0, value)) return std::nullopt;
    if (is_in(node.op, {"Cast", "Identity"})) return Value{node.output, value.axes, value.has_same_numbers};
    if (is_in(node.op, kKeepAxes)) return Value{node.output, value.axes, false};
    if (is_in(node.op, kKeepNumbers)) return Value{node.output, {}, value.has_same_numbers};
    if (node.op != "Transpose") return std::nullopt;
    Value moved{node.output, {}, value.has_same_numbers};
    for (const std::int64_t axis : node.attributes.contains("perm") ? node.attributes.at("perm") : Shape()) {
      if (axis < 0 || axis >= std::ssize(value.axes)) return Value{node.output, {}, value.has_same_numbers};
      moved.axes.push_back(value.axes[static_cast<std::size_t>(axis)]);
    }
    return moved;
  }

  const Outline& outline_;
  std::unordered_map<std::string, const OutlineNode*> producers_;
  std::unordered_map<std::string, std::vector<const OutlineNode*>> consumers_;
};

/// A scalar, a short list, or one number for each item of the batch.
bool is_short(const ModelInput& input) {
  constexpr std::int64_t kShort = 4;
  if (!input.shape) return false;
  const std::vector<Dimension>& shape = *input.shape;
  return shape.empty() || (shape.size() == 1 && shape.front().size.value_or(1) <= kShort) ||
         (shape.size() == 2 && shape.back().size.value_or(kShort + 1) <= kShort);
}

bool is_state_by_name(const ModelInput& input) {
  if (input.has_word({"states"}) && input.has_word({"hidden"})) return false;
  if (input.has_word({"encoder", "last"}) && input.has_word({"hidden"})) return false;
  const bool is_letter =
      input.has_word({"h", "c", "hx", "cx", "hn", "cn"}) && input.shape && input.shape->size() < 4;
  return is_letter || input.has_word({"state", "states", "hidden", "cache", "cached", "caches", "processed"});
}

InputRole role_of_integers(const ModelInput& input) {
  if (input.has_word({"position", "positions", "pos"})) return InputRole::positions;
  if (input.has_word({"type", "segment", "segments", "bbox"})) return InputRole::segments;
  if (input.has_word({"past", "offset"}) && is_short(input)) return InputRole::state;
  if (input.has_word({"sid", "speaker", "spk", "lang", "language"})) return InputRole::index;
  if (input.has_word({"max", "min", "num", "top"}) && is_short(input)) return InputRole::setting;
  if (input.has_word({"len", "lens", "length", "lengths", "seqlen", "seqlens"})) return InputRole::length;
  if (input.table_rows || input.has_word({"ids", "tokens"}) || !is_short(input)) return InputRole::ids;
  return InputRole::setting;
}

InputRole role_of_signal(const ModelInput& input) {
  const std::size_t rank = input.shape ? input.shape->size() : 2;
  const auto size_at = [&](std::size_t axis) {
    return input.shape ? input.shape->at(axis).size : std::nullopt;
  };
  const bool has_open_end = rank > 0 && !size_at(rank - 1) && !input.implied_sizes.contains(rank - 1);
  const bool is_named_audio =
      input.has_word({"audio", "wav", "wave", "waveform", "waveforms", "samples", "pcm", "signal", "speech"});
  if (rank >= 4 || (rank == 3 && (size_at(0) == 3 || size_at(2) == 3))) return InputRole::image;
  if (has_open_end &&
      ((rank == 1 && is_named_audio) || rank == 2 || (rank == 3 && size_at(1).value_or(3) <= 2)))
    return InputRole::audio;
  return is_short(input) ? InputRole::setting : InputRole::features;
}

InputRole role_of_input(const ModelInput& input, bool is_initial_state) {
  const ElementType& type = *input.type;
  if (type.is_text()) return InputRole::text;
  if (input.has_word({"use"}) && input.has_word({"cache", "past"})) return InputRole::uses_cache;
  if (input.has_word({"mask", "masks"}) && !input.has_word({"has"})) return InputRole::mask;
  if (is_short(input) &&
      (input.has_word({"sr"}) || (input.has_word({"rate"}) && input.has_word({"sample", "sampling"}))))
    return InputRole::sample_rate;
  if (is_short(input) && input.has_word({"size", "sizes", "shape"})) return InputRole::image_size;
  const bool is_attention = input.has_word({"past", "kv"}) ||
                            (input.has_word({"cache"}) && input.has_word({"k", "v", "key", "value"}));
  if (is_attention && type.is_floating() && !is_short(input)) return InputRole::cache;
  if (is_initial_state || is_state_by_name(input)) return InputRole::state;
  if (type.kind == ElementType::Kind::boolean) return is_short(input) ? InputRole::index : InputRole::mask;
  // Pixels and sound also come as 8-bit and 16-bit integers, and Keras passes ids as floats.
  const bool is_signal = (type.is_floating() || type.size <= 2) && !input.table_rows;
  return is_signal ? role_of_signal(input) : role_of_integers(input);
}

}  // namespace

bool ModelInput::has_word(const Strings& words) const {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
    const bool is_upper = name[i] >= 'A' && name[i] <= 'Z';
    if (is_upper && i > 0 && is_lower(name[i - 1])) spaced += ' ';
    spaced += is_upper || is_lower(name[i]) ? name[i] : ' ';
  }
  return std::ranges::any_of(split(lower(spaced), " "),
                             [&](const std::string& word) { return is_in(word, words); });
}

std::vector<ModelInput> describe_inputs(Outline outline) {
  const InputTracer tracer(outline);
  std::vector<ModelInput> inputs;
  for (DeclaredInput& declared : outline.inputs) {
    // Exporters also mark a dynamic dimension with a size of -1 or 0, or with a name that means nothing.
    for (Dimension& dimension : declared.shape ? std::span(*declared.shape) : std::span<Dimension>()) {
      if (dimension.size < 1) dimension.size.reset();
      if (dimension.size || is_in(dimension.name, {"?", "-1", "None"})) dimension.name.clear();
    }
    ModelInput& input = inputs.emplace_back(ModelInput{declared});
    const bool is_initial_state = tracer.trace(input);
    if (input.type != nullptr) input.role = role_of_input(input, is_initial_state);
  }
  return inputs;
}

}  // namespace ortvet
