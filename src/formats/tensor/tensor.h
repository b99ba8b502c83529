// A tensor's values as ONNX Runtime holds them: in row-major order, and little-endian.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"
#include "core/strings.h"
#include "core/units.h"

namespace ortvet {

/// For all the inputs of one model together, and for all its outputs.
inline constexpr std::int64_t kMaxTensorBytes = kGiB;
inline constexpr std::size_t kMaxRank = 32;

using Shape = std::vector<std::int64_t>;

struct ElementType {
  enum class Kind : unsigned char { floating, signed_integer, unsigned_integer, boolean, text };
  /// As in onnx.proto, but in lower case.
  const char* name;
  int number;
  Kind kind;
  /// In bytes. 0 for text.
  std::size_t size;

  bool is_floating() const { return kind == Kind::floating; }
  bool is_text() const { return kind == Kind::text; }
};

/// Null for a type that ortvet cannot read or write, such as float8.
const ElementType* element_type(std::int64_t number);
const ElementType* element_type(ElementType::Kind kind, std::size_t size);

struct Tensor {
  std::string name;
  const ElementType* type = nullptr;
  Shape shape;
  /// Each text ends with a NUL.
  std::string bytes;

  // These three methods are not for text.
  std::size_t size() const { return bytes.size() / type->size; }
  double at(std::size_t index) const;
  /// The value must fit the type.
  void append(double value);
};

/// Empty if a dimension is negative, or if there are more elements than `kMaxTensorBytes`.
std::optional<std::size_t> element_count(const Shape& shape);

/// Fails unless the bytes hold exactly the elements of the shape.
Result<> check_size(const Tensor& tensor);

/// Fails if a value does not fit the other type. Rounding to a smaller floating-point type is allowed.
Result<Tensor> converted(Tensor tensor, const ElementType& type);

/// "1x3x224x224", or "scalar".
std::string shape_text(const Shape& shape);

}  // namespace ortvet
