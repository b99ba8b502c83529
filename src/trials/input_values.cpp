#include "trials/input_values.h"

#include <cmath>
#include <random>

namespace ortvet {
namespace {

constexpr double kSampleRate = 16'000;
/// Vocabularies keep their special tokens at the start or at the end, so ids stay away from both.
constexpr std::int64_t kHighestId = 2000;
constexpr double kHighestIdWithoutTable = 31;
constexpr double kGeneratedTokens = 16;

struct ValueRule {
  InputValues::Known values;
  double lowest = 0;
  double highest = 0;
};

ValueRule constant_rule(double value) { return {InputValues::constant, value, value}; }

ValueRule ids_rule(const ModelInput& input) {
  if (!input.table_rows) return {InputValues::ids, 1, kHighestIdWithoutTable};
  const std::int64_t type_limit = input.type->size == 1 ? 127 : kHighestId;
  const std::int64_t highest = std::min((*input.table_rows - 1) * 3 / 4, type_limit);
  return {InputValues::ids, std::floor(static_cast<double>(highest) / 2), static_cast<double>(highest)};
}

ValueRule setting_rule(const ModelInput& input) {
  if (input.has_word({"max"}) && !input.type->is_floating()) return constant_rule(kGeneratedTokens);
  const bool is_fraction = input.has_word({"threshold", "thresh", "ratio"}) && input.type->is_floating();
  return constant_rule(is_fraction ? 0.5 : 1);
}

ValueRule signal_rule(const ModelInput& input) {
  if (input.type->is_floating())
    return input.role == InputRole::image ? ValueRule{InputValues::random, 0, 1}
                                          : ValueRule{InputValues::random, -0.5, 0.5};
  const bool is_signed = input.type->kind == ElementType::Kind::signed_integer;
  return is_signed ? ValueRule{InputValues::random, -128, 127} : ValueRule{InputValues::random, 0, 255};
}

ValueRule rule_for(const ModelInput& input, const InputShapes& shapes) {
  const auto past = static_cast<double>(shapes.past);
  const auto length = static_cast<double>(shapes.length);
  switch (input.role) {
    case InputRole::ids:
      return ids_rule(input);
    case InputRole::positions:
      return {InputValues::positions, past, past + std::max(length, 1.0) - 1};
    case InputRole::mask:
      // A padding mask marks what to leave out, and any other mask marks what to keep.
      return constant_rule(input.has_word({"padding", "pad"}) ? 0 : 1);
    case InputRole::length:
      return constant_rule(input.has_word({"total"}) ? past + length : length);
    case InputRole::sample_rate:
      return constant_rule(kSampleRate);
    case InputRole::image_size:
      return constant_rule(static_cast<double>(std::min(shapes.height, shapes.width)));
    case InputRole::setting:
      return setting_rule(input);
    case InputRole::uses_cache:
      return constant_rule(past > 0 ? 1 : 0);
    case InputRole::segments:
    case InputRole::index:
    case InputRole::state:
      return constant_rule(0);
    case InputRole::text:
      return {InputValues::words};
    default:
      return signal_rule(input);
  }
}

void fill_tensor(Tensor& tensor, std::size_t count, const ValueRule& rule, std::mt19937& generator) {
  const double range = rule.highest - rule.lowest;
  tensor.bytes.reserve(count * tensor.type->size);
  for (std::size_t i = 0; i < count; ++i) {
    if (rule.values == InputValues::words) {
      tensor.bytes.append("hello world").push_back('\0');
    } else if (rule.values == InputValues::positions) {
      tensor.append(rule.lowest + std::fmod(static_cast<double>(i), range + 1));
    } else {
      // The standard's distributions differ between libraries, and its generators do not.
      const double fraction = std::ldexp(static_cast<double>(generator()), -32);
      const bool is_whole = rule.values == InputValues::ids || !tensor.type->is_floating();
      tensor.append(rule.lowest + (is_whole ? std::floor(fraction * (range + 1)) : fraction * range));
    }
  }
}

}  // namespace

Result<InputSet> make_inputs(const std::vector<ModelInput>& inputs, const InputShapes& shapes,
                             const std::vector<Tensor>& given) {
  InputSet set;
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): trials must be repeatable.
  std::mt19937 generator(1);
  std::int64_t room = kMaxTensorBytes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ModelInput& input = inputs[i];
    if (input.type == nullptr)
      return fail("ortvet cannot pass the input '{}', which is a sequence, a map or a tensor of a rare type",
                  input.name);
    TrialInput& described = set.described.emplace_back(
        TrialInput{input.name, input.type->name, shapes.shapes[i], InputValues::given});
    if (const Tensor* own = find_by(given, &Tensor::name, input.name)) {
      set.tensors.push_back(*own);
      continue;
    }
    const auto count = element_count(described.shape);
    if (count)
      room -=
          static_cast<std::int64_t>(std::uint64_t{*count} * (input.type->is_text() ? 16 : input.type->size));
    if (!count || room < 0 || described.shape.size() > kMaxRank)
      return fail("with '{}' of shape {}, the inputs would be larger than 1 GiB", input.name,
                  shape_text(described.shape));
    const ValueRule rule = rule_for(input, shapes);
    described.values = rule.values;
    if (!input.type->is_text()) {
      described.lowest = rule.lowest;
      described.highest = rule.highest;
    }
    fill_tensor(set.tensors.emplace_back(Tensor{input.name, input.type, described.shape}), *count, rule,
                generator);
  }
  return set;
}

}  // namespace ortvet
