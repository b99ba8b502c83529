// The parts of a graph that tell what its inputs must look like. Subgraphs are merged into the main graph.
#pragma once

#include <unordered_map>

#include "formats/binary/file_bytes.h"
#include "formats/tensor/tensor.h"

namespace ortvet {

struct Dimension {
  /// Absent for a dynamic dimension.
  std::optional<std::int64_t> size;
  std::string name;
};

struct DeclaredInput {
  std::string name;
  /// Null for anything but a tensor of a type that ortvet can write.
  const ElementType* type = nullptr;
  /// Absent if not even the number of dimensions is declared.
  std::optional<std::vector<Dimension>> shape;
};

struct OutlineNode {
  std::string op;
  Strings inputs;
  /// Only the first output.
  std::string output;
  /// Only the attributes that `is_outline_attribute` names.
  std::unordered_map<std::string, Shape> attributes;
};

inline bool is_outline_attribute(std::string_view name) {
  return name == "axis" || name == "group" || name == "perm" || name == "transB";
}

struct Outline {
  /// Without optional inputs, and without those that have a default value.
  std::vector<DeclaredInput> inputs;
  std::vector<OutlineNode> nodes;
  /// The shapes of the initializers and the constants.
  std::unordered_map<std::string, Shape> weights;
};

/// For ONNX and for the ORT format. Weights are skipped, and never read.
Result<Outline> read_outline(const FileBytes& file);

}  // namespace ortvet
