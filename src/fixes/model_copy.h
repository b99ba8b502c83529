// Commands that copy a model with small changes, and need neither Python nor the onnx package.
//
// The IR version and the opset imports are top-level protobuf fields. So an import can be cut out with no
// other change, and a second IR version at the end replaces the first.
#pragma once

#include "core/shell.h"
#include "ortvet/operation.h"

namespace ortvet {

std::string copy_command(const CopyModel& copy, Shell shell);

}  // namespace ortvet
