// Compares a provider's outputs with the CPU's.
#pragma once

#include "formats/tensor/tensor.h"
#include "ortvet/trial.h"

namespace ortvet {

/// What decides how close two providers can come.
struct Tolerance {
  /// The user's largest absolute difference, which replaces all other rules.
  std::optional<double> absolute;
  /// The model has 16-bit floats, or the device may compute with fewer bits than float32.
  bool has_low_precision = false;
  bool is_quantised = false;
  bool is_random = false;
  /// The model ranks or rounds values, and its inputs are invented.
  bool may_have_ties = false;
};

/// Sets the result's `has_nan` and `has_inf`. A tensor with no type was not read, and is skipped.
void note_special_values(const std::vector<Tensor>& outputs, TrialResult& result);

/// Sets the result's agreement. Returns the largest absolute difference between finite values.
std::optional<double> compare_outputs(const std::vector<Tensor>& expected, const std::vector<Tensor>& outputs,
                                      const Tolerance& tolerance, TrialResult& result);

}  // namespace ortvet
