// Field numbers are those of TensorProto in onnx.proto.
#include <array>
#include <bit>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>

#include "formats/tensor/tensor_files.h"

namespace ortvet {
namespace {

using ProtoWire = protozero::pbf_wire_type;

/// The field may be packed or not.
void append_varints(protozero::pbf_reader& message, std::vector<std::int64_t>& numbers) {
  if (message.wire_type() == ProtoWire::varint) {
    numbers.push_back(message.get_int64());
  } else if (message.wire_type() == ProtoWire::length_delimited) {
    for (const std::int64_t number : message.get_packed_int64()) numbers.push_back(number);
  } else {
    message.skip();
  }
}

Result<Tensor> parse_tensor_proto(std::string_view bytes) {
  Tensor tensor;
  Shape type_number;
  std::vector<std::int64_t> integers;
  for (protozero::pbf_reader message(bytes.data(), bytes.size()); message.next();) {
    const unsigned field = message.tag();
    if (field == 1 || field == 2) {
      append_varints(message, field == 1 ? tensor.shape : type_number);
    } else if (field == 5 || field == 7 || field == 11) {
      append_varints(message, integers);
    } else if (field == 13) {
      return fail("its data is in another file");
    } else if (message.wire_type() != ProtoWire::length_delimited) {
      message.skip();
    } else if (const std::string content = message.get_string(); field == 8) {
      tensor.name = content;
    } else if (field == 4 || field == 9 || field == 10) {
      tensor.bytes += content;
    } else if (field == 6) {
      tensor.bytes += content + '\0';
    }
  }
  tensor.type = type_number.empty() ? nullptr : element_type(type_number.back());
  if (tensor.type == nullptr) return fail("it is not a tensor of a type that ortvet reads");
  // Small integers, and the bits of a float16, are each stored as a varint.
  for (const std::int64_t number : integers)
    tensor.bytes.append(std::bit_cast<std::array<char, sizeof(number)>>(number).data(), tensor.type->size);
  ORTVET_TRY(check_size(tensor));
  return tensor;
}

}  // namespace

Result<Tensor> read_tensor_proto(std::string_view bytes) {
  try {
    return parse_tensor_proto(bytes);
  } catch (const protozero::exception&) {
    return fail("it is cut short, or it is not a TensorProto");
  }
}

}  // namespace ortvet
