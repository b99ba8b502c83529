#include "formats/tensor/tensor.h"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace ortvet {
namespace {

using ElementKind = ElementType::Kind;

constexpr std::array<ElementType, 13> kElementTypes{{{"float", 1, ElementKind::floating, 4},
                                                     {"uint8", 2, ElementKind::unsigned_integer, 1},
                                                     {"int8", 3, ElementKind::signed_integer, 1},
                                                     {"uint16", 4, ElementKind::unsigned_integer, 2},
                                                     {"int16", 5, ElementKind::signed_integer, 2},
                                                     {"int32", 6, ElementKind::signed_integer, 4},
                                                     {"int64", 7, ElementKind::signed_integer, 8},
                                                     {"string", 8, ElementKind::text, 0},
                                                     {"bool", 9, ElementKind::boolean, 1},
                                                     {"float16", 10, ElementKind::floating, 2},
                                                     {"double", 11, ElementKind::floating, 8},
                                                     {"uint32", 12, ElementKind::unsigned_integer, 4},
                                                     {"uint64", 13, ElementKind::unsigned_integer, 8}}};

// IEEE 754 binary16 has a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
constexpr unsigned kHalfSign = 0x8000;
constexpr unsigned kHalfInfinity = 0x7C00;
constexpr unsigned kHalfOne = 1024;

double from_half(unsigned bits) {
  const int exponent = static_cast<int>((bits & kHalfInfinity) / kHalfOne);
  const double fraction = bits % kHalfOne;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + kHalfOne, exponent - 25);
  if (exponent == 31)
    size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  return (bits & kHalfSign) != 0 ? -size : size;
}

unsigned to_half(double value) {
  if (std::isnan(value)) return kHalfInfinity + 1;
  const unsigned sign = std::signbit(value) ? kHalfSign : 0;
  const double size = std::abs(value);
  if (size >= 65520) return sign + kHalfInfinity;
  const int exponent = std::max(size == 0 ? -14 : std::ilogb(size), -14);
  // The leading 1 of a normal number carries into the exponent.
  const auto steps = static_cast<unsigned>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return sign + (static_cast<unsigned>(exponent + 14) * kHalfOne) + steps;
}

bool fits_type(double value, const ElementType& type) {
  if (type.is_floating()) return true;
  if (type.kind == ElementKind::boolean) return value == 0 || value == 1;
  const bool is_signed = type.kind == ElementKind::signed_integer;
  const double end = std::ldexp(1, static_cast<int>(8 * type.size) - (is_signed ? 1 : 0));
  return value == std::floor(value) && value >= (is_signed ? -end : 0) && value < end;
}

}  // namespace

const ElementType* element_type(std::int64_t number) {
  const auto* found = std::ranges::find(kElementTypes, number, &ElementType::number);
  return found == kElementTypes.end() ? nullptr : found;
}

const ElementType* element_type(ElementType::Kind kind, std::size_t size) {
  const auto* found = std::ranges::find_if(
      kElementTypes, [&](const ElementType& type) { return type.kind == kind && type.size == size; });
  return found == kElementTypes.end() ? nullptr : found;
}

double Tensor::at(std::size_t index) const {
  if (type->is_floating() && type->size == sizeof(float)) {
    float value = 0;
    std::memcpy(&value, &bytes[index * sizeof(float)], sizeof(float));
    return value;
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * type->size], type->size);
  if (type->is_floating())
    return type->size == 2 ? from_half(static_cast<unsigned>(bits)) : std::bit_cast<double>(bits);
  const bool is_negative = type->kind == ElementKind::signed_integer && bits >> ((8 * type->size) - 1) != 0;
  if (!is_negative) return static_cast<double>(bits);
  if (type->size < sizeof(bits)) bits |= ~std::uint64_t{0} << (8 * type->size);
  return static_cast<double>(std::bit_cast<std::int64_t>(bits));
}

void Tensor::append(double value) {
  std::uint64_t bits = 0;
  if (!type->is_floating()) {
    bits = value < 0 ? std::bit_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                     : static_cast<std::uint64_t>(value);
  } else if (type->size == sizeof(double)) {
    bits = std::bit_cast<std::uint64_t>(value);
  } else {
    bits = type->size == 2 ? to_half(value) : std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  bytes.append(std::bit_cast<std::array<char, sizeof(bits)>>(bits).data(), type->size);
}

std::optional<std::size_t> element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) {
    if (size < 0 || size > kMaxTensorBytes) return std::nullopt;
    count *= size;
    if (count > kMaxTensorBytes) return std::nullopt;
  }
  return static_cast<std::size_t>(count);
}

Result<> check_size(const Tensor& tensor) {
  if (tensor.shape.size() > kMaxRank) return fail("it has more than {} dimensions", kMaxRank);
  const auto count = element_count(tensor.shape);
  if (!count) return fail("its shape {} is negative, or larger than 1 GiB", shape_text(tensor.shape));
  const bool is_whole = tensor.type->is_text()
                            ? std::cmp_equal(std::ranges::count(tensor.bytes, '\0'), *count)
                            : tensor.bytes.size() == std::uint64_t{*count} * tensor.type->size;
  if (!is_whole)
    return fail("its data does not fit its shape {}; the file may be cut short", shape_text(tensor.shape));
  return {};
}

Result<Tensor> converted(Tensor tensor, const ElementType& type) {
  if (tensor.type == &type) return tensor;
  if (tensor.type->is_text() || type.is_text())
    return fail("it is {}, and the model takes {}", tensor.type->name, type.name);
  Tensor result{tensor.name, &type, tensor.shape};
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    if (!fits_type(tensor.at(i), type))
      return fail("it holds {}, and the model takes {}", tensor.at(i), type.name);
    result.append(tensor.at(i));
  }
  return result;
}

std::string shape_text(const Shape& shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, "x"));
}

}  // namespace ortvet
