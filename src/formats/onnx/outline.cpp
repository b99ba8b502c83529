#include "formats/onnx/outline.h"

#include <protozero/exception.hpp>

#include "formats/onnx/ort_format.h"
#include "formats/onnx/values.h"

namespace ortvet {
namespace {

constexpr int kMaxOutlineDepth = 64;

DeclaredInput declared_input(const Message& value) {
  const Message tensor = value.child(2).child(1);
  DeclaredInput input{value.text(1), element_type(tensor.number(1).value_or(0))};
  if (const auto shape = tensor.find(2)) {
    std::vector<Dimension>& dimensions = input.shape.emplace();
    for (const Message& dimension : shape->all(1))
      dimensions.push_back({dimension.number(1), dimension.text(2)});
  }
  return input;
}

void add_graph(const Message& graph, int depth, Outline& outline) {
  for (const Message& tensor : graph.all(5)) outline.weights[tensor.text(8)] = tensor.numbers(1);
  for (const Message& node : graph.all(1)) {
    const Strings outputs = node.texts(2);
    OutlineNode added{node.text(4), node.texts(1), outputs.empty() ? "" : outputs.front()};
    for (const Message& attribute : node.all(5)) {
      if (const std::string name = attribute.text(1); is_outline_attribute(name))
        added.attributes[name] = attribute.numbers(attribute.number(3) ? 3 : 8);
      if (const auto tensor = added.op == "Constant" ? attribute.find(5) : std::nullopt)
        outline.weights[added.output] = tensor->numbers(1);
      if (const auto inner = attribute.find(6); inner && depth < kMaxOutlineDepth)
        add_graph(*inner, depth + 1, outline);
    }
    outline.nodes.push_back(std::move(added));
  }
}

Outline onnx_outline(const FileBytes& file) {
  const Message graph = Message(file).child(7);
  Outline outline;
  add_graph(graph, 0, outline);
  for (const Message& value : graph.all(11)) {
    const bool is_optional = value.child(2).find(9).has_value();
    if (!is_optional) outline.inputs.push_back(declared_input(value));
  }
  return outline;
}

}  // namespace

Result<Outline> read_outline(const FileBytes& file) {
  try {
    Outline outline = is_ort_format(file) ? ort_format_outline(file) : onnx_outline(file);
    std::erase_if(outline.inputs,
                  [&](const DeclaredInput& input) { return outline.weights.contains(input.name); });
    return outline;
  } catch (const protozero::exception&) {
    return fail("it is not valid protobuf");
  } catch (const std::length_error& error) {
    return Error{error.what()};
  }
}

}  // namespace ortvet
