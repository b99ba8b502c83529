// Invents values for the inputs that the user did not give. They are the same on every machine.
#pragma once

#include "ortvet/trial.h"
#include "trials/input_shapes.h"

namespace ortvet {

/// Both lists are in the order of the model's inputs.
struct InputSet {
  std::vector<Tensor> tensors;
  std::vector<TrialInput> described;
};

/// Fails if an input is of a type that ortvet cannot write, or if the inputs would be too large.
Result<InputSet> make_inputs(const std::vector<ModelInput>& inputs, const InputShapes& shapes,
                             const std::vector<Tensor>& given);

}  // namespace ortvet
