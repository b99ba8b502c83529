// The format is described in numpy/lib/format.py: a signature, a version, a Python dict, and the data.
#include <map>

#include "formats/binary/bytes.h"
#include "formats/tensor/tensor_files.h"
#include "formats/text/encoding.h"

namespace ortvet {
namespace {

constexpr std::string_view kNpySignature = "\x93NUMPY";
constexpr std::uint32_t kLastCodePoint = 0x10FFFF;

/// A type such as '<f4'.
struct NumpyType {
  const ElementType* element = nullptr;
  bool is_big_endian = false;
  bool is_unicode = false;
  std::size_t item_size = 0;
};

Result<NumpyType> numpy_type(const std::string& code) {
  static const std::map<char, ElementType::Kind> kKinds{{'f', ElementType::Kind::floating},
                                                        {'i', ElementType::Kind::signed_integer},
                                                        {'u', ElementType::Kind::unsigned_integer},
                                                        {'b', ElementType::Kind::boolean},
                                                        {'U', ElementType::Kind::text},
                                                        {'S', ElementType::Kind::text}};
  if (code == "|O")
    return fail(
        "it holds pickled Python objects. Save plain arrays, for example numpy.savez(file, **inputs)");
  const std::int64_t size = code.size() > 2 ? parse_int(code.substr(2)).value_or(0) : 0;
  const Error unknown = fail("its type '{}' is not one that a model takes", code);
  if (size < 1 || size > std::int64_t{kMiB} || !kKinds.contains(code[1])) return unknown;
  const ElementType::Kind kind = kKinds.at(code[1]);
  const auto count = static_cast<std::size_t>(size);
  const ElementType* element = element_type(kind, kind == ElementType::Kind::text ? 0 : count);
  if (element == nullptr) return unknown;
  return NumpyType{element, code[0] == '>', code[1] == 'U', code[1] == 'U' ? 4 * count : count};
}

void append_item(std::string_view item, const NumpyType& type, std::string& bytes) {
  if (type.is_unicode) {
    for (std::size_t at = 0; at < item.size(); at += 4) {
      const auto point = static_cast<std::uint32_t>(number_at(item, at, 4, type.is_big_endian));
      const bool is_valid = point <= kLastCodePoint && (point < 0xD800 || point > 0xDFFF);
      if (point != 0) append_utf8(bytes, is_valid ? point : '?');
    }
  } else if (type.element->is_text()) {
    bytes += text_at(item, 0);
  } else if (type.is_big_endian) {
    bytes.append(item.rbegin(), item.rend());
  } else {
    bytes += item;
  }
  if (type.element->is_text()) bytes += '\0';
}

/// Where a row-major index is in column-major order.
std::size_t column_major_index(std::size_t index, const Shape& shape) {
  std::size_t position = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto size = static_cast<std::size_t>(shape[axis]);
    position = (position * size) + (index % size);
    index /= size;
  }
  return position;
}

}  // namespace

Result<Tensor> read_npy(std::string_view bytes) {
  if (!bytes.starts_with(kNpySignature)) return fail("it is not a file of numpy.save");
  const std::size_t length_size = number_at(bytes, 6, 1) == 1 ? 2 : 4;
  const std::uint64_t data_start = 8 + length_size + number_at(bytes, 8, length_size);
  if (data_start > bytes.size()) return fail("it is cut short");
  const std::string header =
      replace_all(std::string(bytes.substr(0, data_start).substr(8 + length_size)), " ", "");
  const std::string_view data = bytes.substr(data_start);
  if (!contains(header, "'descr':'") || !contains(header, "'shape':("))
    return fail("its header is damaged, or it holds records with named fields");
  const auto type = numpy_type(text_after(header, "'descr':'", "'"));
  ORTVET_TRY(type);
  Tensor tensor{.type = type->element};
  // Python 2 wrote sizes as 3L.
  for (const std::string& size : split(text_after(header, "'shape':(", ")"), ",L"))
    tensor.shape.push_back(parse_int(size).value_or(-1));
  const auto count = element_count(tensor.shape);
  if (count && tensor.shape.size() <= kMaxRank && data.size() == std::uint64_t{*count} * type->item_size) {
    const bool is_column_major = contains(header, "'fortran_order':True");
    for (std::size_t i = 0; i < *count; ++i) {
      const std::size_t position = is_column_major ? column_major_index(i, tensor.shape) : i;
      append_item(data.substr(position * type->item_size, type->item_size), *type, tensor.bytes);
    }
  }
  ORTVET_TRY(check_size(tensor));
  return tensor;
}

}  // namespace ortvet
