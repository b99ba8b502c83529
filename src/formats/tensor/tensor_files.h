// The files in which users keep tensors. An error completes the sentence "cannot read FILE: ...".
#pragma once

#include "formats/tensor/tensor.h"

namespace ortvet {

/// A file of numpy.save. The tensor has no name.
Result<Tensor> read_npy(std::string_view bytes);

/// A serialised TensorProto, as in ONNX's test data. The tensor may have no name.
Result<Tensor> read_tensor_proto(std::string_view bytes);

}  // namespace ortvet
