#include "trial_files.h"

#include <stdexcept>

#include "formats/onnx/profile.h"
#include "formats/tensor/tensor_files.h"
#include "parsers.h"
#include "trials/comparison.h"
#include "trials/input_values.h"

namespace ortvet {

namespace {

/// Larger inputs are allowed, but take too long to fill.
constexpr std::size_t kMostFuzzedElements = 100'000;

void must_hold(bool property, const char* what) {
  if (!property) throw std::logic_error(what);
}

std::string npy_file(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

bool check_outline(std::string_view bytes) {
  auto outline = read_outline(FileBytes(bytes));
  if (!outline) return false;
  const std::vector<ModelInput> inputs = describe_inputs(*std::move(outline));
  const InputShapes shapes = choose_shapes(inputs, {}, bytes.size() % kShapeGuesses);
  const auto is_slow = [](const Shape& shape) { return element_count(shape) > kMostFuzzedElements; };
  if (std::ranges::any_of(shapes.shapes, is_slow)) return true;
  for (const Tensor& tensor : make_inputs(inputs, shapes, {}).value_or({}).tensors)
    must_hold(static_cast<bool>(check_size(tensor)), "an invented input fills its shape");
  return true;
}

Strings outline_seeds() {
  Strings seeds = onnx_seeds();
  seeds.emplace_back(embedded_fixtures().at("lookup.ort"));
  return seeds;
}

bool check_tensor_file(std::string_view bytes) {
  static_cast<void>(read_profile(bytes));
  const auto tensor = bytes.starts_with('\x93') ? read_npy(bytes) : read_tensor_proto(bytes);
  if (!tensor) return false;
  must_hold(static_cast<bool>(check_size(*tensor)), "a tensor fills its shape");
  TrialResult result;
  compare_outputs({*tensor}, {*tensor}, {}, result);
  must_hold(result.agreement == Agreement::same, "a tensor equals itself");
  if (const ElementType* other = element_type(std::ssize(bytes) % 14))
    static_cast<void>(converted(*tensor, *other));
  return true;
}

Strings tensor_seeds() {
  return {
      npy_file("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }\n", "abcdefghijklmnop"),
      npy_file("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 1, 3), }\n", "abcdefghijkl"),
      npy_file("{'descr': '<U2', 'fortran_order': False, 'shape': (), }\n", std::string("a\0\0\0b\0\0\0", 8)),
      "\x08\x02\x10\x07\x3A\x02\x01\x02\x42\x01x",
      "\x08\x01\x10\x01\x4A\x04wxyz",
      R"({"dur" :3,"name" :"a_kernel_time","args" : {"op_name" : "Add","input_type_shape" : [{"int64":[1]}]}},)"};
}

}  // namespace ortvet
