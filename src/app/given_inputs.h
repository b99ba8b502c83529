// The tensors that a user gives with --inputs.
#pragma once

#include "trials/model_inputs.h"

namespace ortvet {

struct GivenTensor {
  /// Its name may be empty.
  Tensor tensor;
  /// Where it came from, for messages.
  std::string file;
  /// For a tensor such as arr_0 or input_0.pb: which of the model's inputs it is.
  std::optional<std::size_t> position;
  /// It is a file of its own, so it may be any model's only input.
  bool is_alone = false;
};

/// Each argument is PATH or NAME=PATH. A path is a .npz, .npy or .pb file, or a directory of such files.
Result<std::vector<GivenTensor>> read_given_inputs(const Strings& arguments);

/// The position of the model's input that the tensor is for.
std::optional<std::size_t> input_for(const GivenTensor& given, const std::vector<ModelInput>& inputs);

/// The files whose change changes what `read_given_inputs` returns.
Strings given_input_files(const Strings& arguments);

}  // namespace ortvet
