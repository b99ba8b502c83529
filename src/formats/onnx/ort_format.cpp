#include "formats/onnx/ort_format.h"

#include <stdexcept>

namespace ortvet {
namespace {

/// Tables may share their parts, so a small file could otherwise take for ever to read.
constexpr std::uint64_t kMaxBytesVisited = 256 * kMiB;
/// What one read counts as.
constexpr std::uint64_t kBytesPerRead = 8;

class FlatFile {
 public:
  explicit FlatFile(const FileBytes& file) : file_(file) {}

  std::uint64_t number(std::uint64_t at, std::size_t size) {
    visit(at, size);
    return number_at(file_.peek(at), 0, size);
  }
  /// Where the offset that is stored at `at` leads.
  std::uint64_t follow(std::uint64_t at) { return at + number(at, 4); }
  std::string text(std::uint64_t at) {
    const std::uint64_t size = number(at, 4);
    visit(at + 4, size);
    return file_.copy(at + 4, static_cast<std::size_t>(size));
  }

 private:
  void visit(std::uint64_t at, std::uint64_t size) {
    if (at > file_.size() || size > file_.size() - at) throw std::length_error("it is cut short or damaged");
    visited_ += std::max(size, kBytesPerRead);
    if (visited_ > kMaxBytesVisited) throw std::length_error("its graph is too large");
  }

  const FileBytes& file_;
  std::uint64_t visited_ = 0;
};

/// A table at position 0 is absent, and so are all its fields.
struct FlatTable {
  FlatFile* file;
  std::uint64_t at = 0;

  /// Where the field's value is, or 0.
  std::uint64_t place(std::uint64_t field) const {
    if (at == 0) return 0;
    const std::uint64_t fields =
        at - static_cast<std::uint64_t>(static_cast<std::int32_t>(file->number(at, 4)));
    const std::uint64_t slot = 4 + (2 * field);
    const std::uint64_t offset = slot < file->number(fields, 2) ? file->number(fields + slot, 2) : 0;
    return offset == 0 ? 0 : at + offset;
  }
  std::int64_t number(std::uint64_t field, std::size_t size) const {
    const std::uint64_t found = place(field);
    return found == 0 ? 0 : static_cast<std::int64_t>(file->number(found, size));
  }
  FlatTable child(std::uint64_t field) const {
    const std::uint64_t found = place(field);
    return {file, found == 0 ? 0 : file->follow(found)};
  }
  std::string text(std::uint64_t field) const {
    const std::uint64_t found = child(field).at;
    return found == 0 ? "" : file->text(found);
  }
  /// Calls `read` with the place of each item of a vector.
  template <class Read>
  auto items(std::uint64_t field, std::uint64_t item_size, Read read) const {
    std::vector<decltype(read(at))> found;
    const std::uint64_t start = child(field).at;
    const std::uint64_t count = start == 0 ? 0 : file->number(start, 4);
    // The count may be wrong, so nothing is reserved for it.
    while (found.size() < count) found.push_back(read(start + 4 + (found.size() * item_size)));
    return found;
  }
  std::vector<FlatTable> tables(std::uint64_t field) const {
    return items(field, 4, [&](std::uint64_t item) { return FlatTable{file, file->follow(item)}; });
  }
  Strings texts(std::uint64_t field) const {
    return items(field, 4, [&](std::uint64_t item) { return file->text(file->follow(item)); });
  }
  Shape numbers(std::uint64_t field) const {
    return items(field, 8,
                 [&](std::uint64_t item) { return static_cast<std::int64_t>(file->number(item, 8)); });
  }
};

DeclaredInput ort_input(const FlatTable& value) {
  constexpr int kTensorType = 1;
  constexpr int kFixedSize = 1;
  DeclaredInput input{value.text(0)};
  if (value.child(2).number(1, 1) != kTensorType) return input;
  const FlatTable tensor = value.child(2).child(2);
  input.type = element_type(tensor.number(0, 4));
  if (tensor.child(1).at == 0) return input;
  std::vector<Dimension>& dimensions = input.shape.emplace();
  for (const FlatTable& dimension : tensor.child(1).tables(0)) {
    const FlatTable size = dimension.child(0);
    dimensions.push_back(
        {size.number(0, 1) == kFixedSize ? std::optional(size.number(1, 8)) : std::nullopt, size.text(2)});
  }
  return input;
}

OutlineNode ort_node(const FlatTable& node) {
  const Strings outputs = node.texts(9);
  OutlineNode read{node.text(5), node.texts(8), outputs.empty() ? "" : outputs.front()};
  for (const FlatTable& attribute : node.tables(10)) {
    if (const std::string name = attribute.text(0); is_outline_attribute(name))
      read.attributes[name] = name == "perm" ? attribute.numbers(9) : Shape{attribute.number(4, 8)};
  }
  return read;
}

}  // namespace

bool is_ort_format(const FileBytes& file) { return file.size() >= 8 && file.copy(4, 4) == "ORTM"; }

std::optional<std::int64_t> ort_format_version(const FileBytes& file) {
  try {
    FlatFile flat(file);
    return parse_int(FlatTable{&flat, flat.follow(0)}.text(0));
  } catch (const std::length_error&) {
    return std::nullopt;
  }
}

Outline ort_format_outline(const FileBytes& file) {
  FlatFile flat(file);
  const FlatTable graph = FlatTable{&flat, flat.follow(0)}.child(1).child(7);
  Outline outline;
  for (const FlatTable& tensor : graph.tables(0)) outline.weights[tensor.text(0)] = tensor.numbers(2);
  for (const FlatTable& node : graph.tables(2)) outline.nodes.push_back(ort_node(node));
  std::unordered_map<std::string, FlatTable> values;
  for (const FlatTable& value : graph.tables(1)) values.emplace(value.text(0), value);
  for (const std::string& name : graph.texts(5))
    outline.inputs.push_back(values.contains(name) ? ort_input(values.at(name)) : DeclaredInput{name});
  return outline;
}

}  // namespace ortvet
