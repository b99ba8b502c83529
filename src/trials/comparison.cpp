#include "trials/comparison.h"

#include <cmath>
#include <limits>

namespace ortvet {
namespace {

// A difference is measured against the expected value, or against the output's root mean square if that is
// larger. Sums cancel, so a small value can carry the error of large ones.
constexpr double kFloatTolerance = 1e-3;
constexpr double kLowPrecisionTolerance = 5e-2;
/// An output that is nearly zero everywhere is measured against this instead.
constexpr double kSmallestScale = 1e-2;
/// Larger values stand for minus infinity in masked scores, and say nothing about the output's scale.
constexpr double kLargestOrdinaryValue = 1e30;
/// Up to this root mean square error, as a part of the scale, a quantised model was only rounded otherwise.
constexpr double kRoundingError = 0.25;
constexpr double kNoMatch = std::numeric_limits<double>::infinity();

struct OutputGap {
  double largest = 0;
  /// The largest difference as a multiple of what is allowed.
  double excess = 0;
  /// The root mean square of the differences, as a part of the scale.
  double typical = 0;
  bool has_new_special_values = false;
};

double scale_of(const Tensor& tensor) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0, size = tensor.size(); i < size; ++i) {
    const double value = tensor.at(i);
    if (!(std::abs(value) < kLargestOrdinaryValue)) continue;
    sum += value * value;
    ++count;
  }
  return std::max(std::sqrt(sum / std::max(count, 1.0)), kSmallestScale);
}

OutputGap difference_of(const Tensor& expected, const Tensor& output, const Tolerance& tolerance) {
  if (expected.bytes == output.bytes) return {};
  if (expected.type->is_text()) return {.excess = kNoMatch, .typical = kNoMatch};
  const bool is_coarse = tolerance.has_low_precision || tolerance.is_quantised;
  const double relative = is_coarse ? kLowPrecisionTolerance : kFloatTolerance;
  const double scale = scale_of(expected);
  // Pixels and quantised values may be rounded to the next integer. Labels and indices must be equal.
  const double integer_step =
      expected.type->size <= 2 && expected.type->kind != ElementType::Kind::boolean ? 1 : 0;
  OutputGap found;
  double squares = 0;
  for (std::size_t i = 0, size = expected.size(); i < size; ++i) {
    const double right = expected.at(i);
    const double value = output.at(i);
    if (!std::isfinite(right) || right == value) continue;
    if (!std::isfinite(value)) {
      found.has_new_special_values |= std::abs(right) < kLargestOrdinaryValue;
      continue;
    }
    const double gap = std::min(std::abs(value - right), std::numeric_limits<double>::max());
    const double measure = std::max(std::abs(right), scale);
    const double allowed =
        tolerance.absolute.value_or(expected.type->is_floating() ? relative * measure : integer_step);
    found.largest = std::max(found.largest, gap);
    found.excess = std::max(found.excess, allowed > 0 ? gap / allowed : kNoMatch);
    squares += (gap / measure) * (gap / measure);
  }
  found.typical = std::sqrt(squares / static_cast<double>(expected.size()));
  return found;
}

Agreement agreement_of(const OutputGap& worst, const Tolerance& tolerance) {
  if (worst.has_new_special_values) return Agreement::different;
  if (tolerance.is_random) return Agreement::random;
  if (worst.excess <= 1) return Agreement::same;
  if (tolerance.absolute) return Agreement::different;
  if (tolerance.is_quantised && worst.typical <= kRoundingError) return Agreement::rounding;
  return tolerance.may_have_ties ? Agreement::undecided : Agreement::different;
}

bool has_nan_or_inf(const Tensor& tensor, bool (*is_special)(double)) {
  if (tensor.type == nullptr || !tensor.type->is_floating()) return false;
  for (std::size_t i = 0, size = tensor.size(); i < size; ++i) {
    if (is_special(tensor.at(i))) return true;
  }
  return false;
}

}  // namespace

void note_special_values(const std::vector<Tensor>& outputs, TrialResult& result) {
  for (const Tensor& output : outputs) {
    if (!has_nan_or_inf(output, [](double value) { return !std::isfinite(value); })) continue;
    result.has_nan = result.has_nan || has_nan_or_inf(output, [](double value) { return std::isnan(value); });
    result.has_inf = result.has_inf || has_nan_or_inf(output, [](double value) { return std::isinf(value); });
  }
}

std::optional<double> compare_outputs(const std::vector<Tensor>& expected, const std::vector<Tensor>& outputs,
                                      const Tolerance& tolerance, TrialResult& result) {
  OutputGap worst;
  bool is_complete = true;
  std::optional<double> largest;
  for (std::size_t i = 0; i < std::max(expected.size(), outputs.size()); ++i) {
    const Tensor& either = i < expected.size() ? expected[i] : outputs[i];
    OutputGap found{.excess = kNoMatch, .typical = kNoMatch};
    const bool is_paired = i < expected.size() && i < outputs.size();
    if (is_paired && expected[i].shape == outputs[i].shape) {
      if (expected[i].type == nullptr || expected[i].type != outputs[i].type) {
        is_complete = false;
        continue;
      }
      found = difference_of(expected[i], outputs[i], tolerance);
      largest = std::max(largest.value_or(0), found.largest);
    } else if (is_paired && element_count(expected[i].shape) == 0 && element_count(outputs[i].shape) == 0) {
      continue;
    } else if (worst.excess < kNoMatch) {
      result.has_other_shape = true;
    }
    if (found.has_new_special_values || found.excess > std::max(worst.excess, 1.0))
      result.worst_output = either.name;
    worst = {0, std::max(worst.excess, found.excess), std::max(worst.typical, found.typical),
             worst.has_new_special_values || found.has_new_special_values};
  }
  result.agreement = agreement_of(worst, tolerance);
  if (result.agreement == Agreement::same && !is_complete) result.agreement = Agreement::not_compared;
  if (result.agreement == Agreement::different) result.failed_stage = TrialStage::output;
  if (result.agreement == Agreement::random) {
    result.worst_output.reset();
    result.has_other_shape = false;
  }
  return tolerance.is_random ? std::nullopt : largest;
}

}  // namespace ortvet
