#include "formats/onnx/graph.h"

#include <cerrno>
#include <protozero/exception.hpp>
#include <unordered_map>
#include <unordered_set>

#include "formats/onnx/values.h"

namespace ortvet {
namespace {

constexpr int kMaxGraphDepth = 64;
constexpr std::size_t kMaxNodeVisits = 5'000'000;
constexpr std::size_t kMaxOperatorUses = 50'000;
constexpr std::size_t kMaxTypesKept = 32;
constexpr std::size_t kMaxName = 200;

std::string domain_name(std::string_view domain) {
  return std::string(domain.empty() ? kOnnxDomain : domain.substr(0, kMaxName));
}

void note_setting(const Message& attribute, OperatorUse& use) {
  static const Strings kDeciding{"layout", "locale", "is_case_sensitive", "case_change_action"};
  if (!is_in(attribute.text(1), kDeciding) || use.settings.size() >= kDeciding.size()) return;
  const auto number = attribute.number(3);
  use.settings.push_back(fmt::format(
      "{}={}", attribute.text(1), number ? std::to_string(*number) : attribute.text(4).substr(0, kMaxName)));
}

/// The values of one graph or function.
struct Values {
  const Values* outer = nullptr;
  int depth = 0;
  /// A function's own imports.
  std::map<std::string, std::int64_t> opsets;
  std::unordered_map<std::string, const std::string*> types;
  std::unordered_set<std::string> results;

  std::string type_of(const std::string& name) const {
    const auto found = types.find(name);
    if (found != types.end()) return *found->second;
    return outer != nullptr ? outer->type_of(name) : "";
  }
};

class GraphWalker {
 public:
  explicit GraphWalker(const InferOutputs& infer) : infer_(infer) {}

  Result<Model> read(const Message& file) {
    model_.ir_version = file.number(1).value_or(0);
    model_.opsets = imports(file, 8);
    const auto graph = file.find(7);
    // The opsets follow the graph, so a file that is cut between two fields lacks them.
    if (!graph || model_.opsets.empty() || model_.ir_version <= 0)
      return fail("incomplete: it has no {}", !graph                  ? "graph"
                                              : model_.opsets.empty() ? "opset"
                                                                      : "IR version");
    if (file.find(26)) need_ir(model_, 11, "device configurations");
    for (const Message& function : file.all(25)) add_function(function);
    walk_graph(*graph, {});
    note_unused_imports(file);
    return std::move(model_);
  }

 private:
  void note_unused_imports(const Message& file) {
    // With a length below 128, a field's tag and length take two bytes.
    constexpr std::uint64_t kHeadSize = 2;
    for (const Message& entry : file.all(8)) {
      const std::string domain = domain_name(entry.text(1));
      if (entry.size() < 128 && !used_domains_.contains(domain))
        model_.unused_imports[domain] = {entry.offset() - kHeadSize, entry.offset() + entry.size()};
    }
  }

  static std::map<std::string, std::int64_t> imports(const Message& holder, unsigned field) {
    std::map<std::string, std::int64_t> opsets;
    for (const Message& entry : holder.all(field))
      opsets[domain_name(entry.text(1))] = entry.number(2).value_or(0);
    return opsets;
  }

  void add_function(const Message& function) {
    functions_.insert_or_assign({domain_name(function.text(10)), function.text(1), function.text(13)},
                                function);
    used_domains_.insert(domain_name(function.text(10)));
    for (const auto& [domain, version] : imports(function, 9)) used_domains_.insert(domain);
    need_ir(model_, 8, "functions");
    if (function.find(11)) need_ir(model_, 9, "functions with default attributes");
    if (function.find(12) || !function.text(13).empty())
      need_ir(model_, 10, "function overloads or value_info");
  }

  void set_type(Values& values, const std::string& name, const std::string& type) {
    if (!name.empty() && !type.empty()) values.types[name] = &*type_names_.insert(type).first;
  }

  /// Returns the types of the graph's outputs.
  Strings walk_graph(const Message& graph, Values values) {
    for (const unsigned field : {13U, 12U, 11U}) {
      for (const Message& value : graph.all(field))
        set_type(values, value.text(1), note_type(model_, value.child(2)));
    }
    for (const Message& tensor : graph.all(5)) set_type(values, tensor.text(8), note_tensor(model_, tensor));
    for (const Message& sparse : graph.all(15)) note_tensor(model_, sparse.child(1));
    Strings outputs;
    for (const Message& value : graph.all(12)) outputs.push_back(value.text(1));
    if (values.depth == 0) values.results = {outputs.begin(), outputs.end()};
    return walk_nodes(graph.all(1), outputs, values);
  }

  Strings walk_nodes(const std::vector<Message>& nodes, const Strings& outputs, Values& values) {
    if (values.depth > kMaxGraphDepth) throw std::length_error("its graphs or functions nest over 64 deep");
    for (const Message& node : nodes) walk_node(node, values);
    Strings types;
    for (const std::string& name : outputs) types.push_back(values.type_of(name));
    return types;
  }

  Strings call(const Message& function, const Strings& inputs, const Values& caller) {
    const auto key = std::pair(function.offset(), inputs);
    if (const auto known = calls_.find(key); known != calls_.end()) return known->second;
    Values values{.depth = caller.depth + 1, .opsets = imports(function, 9)};
    const auto names = function.texts(4);
    for (std::size_t i = 0; i < std::min(names.size(), inputs.size()); ++i)
      set_type(values, names[i], inputs[i]);
    return calls_[key] = walk_nodes(function.all(7), function.texts(5), values);
  }

  /// Returns the type that the attribute gives to the node's first output, if it gives one.
  std::string walk_attribute(const Message& attribute, const OperatorUse& use, const Values& values) {
    const std::string name = attribute.text(1);
    std::string type;
    if (const auto tensor = attribute.find(5)) type = note_tensor(model_, *tensor);
    for (const Message& tensor : attribute.all(10)) note_tensor(model_, tensor);
    if (const auto sparse = attribute.find(22)) note_tensor(model_, sparse->child(1));
    if (const auto declared = attribute.find(14)) note_type(model_, *declared);
    for (const unsigned field : {6U, 11U}) {
      for (const Message& graph : attribute.all(field))
        walk_graph(graph, {&values, values.depth + 1, values.opsets});
    }
    if (use.domain != kOnnxDomain) return "";
    if (name == "to" || name == "dtype" || name == "output_dtype" || name == "output_datatype") {
      const std::string named = note_data_type(model_, attribute.number(3).value_or(0));
      return use.name == "SequenceEmpty" ? "" : named;
    }
    if (use.name != "Constant" && use.name != "ConstantOfShape") return "";
    return name.starts_with("value_int") ? "int64" : name.starts_with("value_float") ? "float" : type;
  }

  void walk_node(const Message& node, Values& values) {
    if (++visits_ > kMaxNodeVisits || model_.operators.size() > kMaxOperatorUses)
      throw std::length_error("it has too many nodes, or kinds of node");
    OperatorUse use{domain_name(node.text(7)), node.text(4).substr(0, kMaxName)};
    used_domains_.insert(use.domain);
    for (const auto* opsets : {&values.opsets, &model_.opsets}) {
      if (opsets->contains(use.domain)) use.opset = opsets->at(use.domain);
    }
    if (node.find(10)) need_ir(model_, 11, "device configurations");
    for (const std::string& name : node.texts(1)) use.inputs.push_back(values.type_of(name));
    const auto outputs = node.texts(2);
    for (const std::string& name : outputs) {
      const auto declared = values.types.find(name);
      use.outputs.push_back(declared != values.types.end() ? *declared->second : "");
      use.gives_result = use.gives_result || values.results.contains(name);
    }
    for (const Message& attribute : node.all(5)) {
      note_setting(attribute, use);
      const std::string type = walk_attribute(attribute, use, values);
      if (!type.empty() && !outputs.empty()) use.outputs.front() = type;
    }

    const auto function = functions_.find({use.domain, node.text(4), node.text(8)});
    if (function != functions_.end()) {
      use.outputs = call(function->second, use.inputs, values);
    } else {
      infer_(use);
    }
    for (std::size_t i = 0; i < std::min(outputs.size(), use.outputs.size()); ++i) {
      if (outputs[i].empty()) use.outputs[i].clear();
      set_type(values, outputs[i], use.outputs[i]);
    }
    if (function != functions_.end()) return;
    for (Strings* types : {&use.inputs, &use.outputs}) types->resize(std::min(types->size(), kMaxTypesKept));
    model_.operators.insert(std::move(use));
  }

  const InferOutputs& infer_;
  Model model_;
  /// By domain, name and overload.
  std::map<std::tuple<std::string, std::string, std::string>, Message> functions_;
  /// Output types by function and input types, so that nested calls do not multiply the work.
  std::map<std::pair<std::uint64_t, Strings>, Strings> calls_;
  std::set<std::string> type_names_;
  std::set<std::string> used_domains_{kOnnxDomain};
  std::size_t visits_ = 0;
};

}  // namespace

Result<Model> read_onnx(const FileBytes& file, const InferOutputs& infer) {
  try {
    return GraphWalker(infer).read(Message(file));
  } catch (const protozero::end_of_buffer_exception&) {
    return fail("cut short");
  } catch (const protozero::exception&) {
    return fail("damaged: it is not valid protobuf");
  } catch (const std::length_error& error) {
    return Error{error.what(), E2BIG};
  }
}

}  // namespace ortvet
