// Reads .ort files, which are FlatBuffers. Field numbers are the positions in ONNX Runtime's ort.fbs.
#pragma once

#include "formats/onnx/outline.h"

namespace ortvet {

bool is_ort_format(const FileBytes& file);

/// Empty if the file is damaged.
std::optional<std::int64_t> ort_format_version(const FileBytes& file);

/// Only the main graph. Throws std::length_error for a file that is damaged, or over a limit.
Outline ort_format_outline(const FileBytes& file);

}  // namespace ortvet
