// Reads the types and tensors of an ONNX model, and notes in the Model what each one asks of a runtime.
//
// Field numbers are those of onnx.proto. Malformed bytes throw protozero's exceptions, which read_onnx
// catches.
#pragma once

#include <string_view>
#include <vector>

#include "formats/binary/file_bytes.h"
#include "ortvet/model.h"

namespace ortvet {

/// One protobuf message in a file. Its fields are found on demand, and only those that are asked for are
/// read.
class Message {
 public:
  explicit Message(const FileBytes& file) : Message(file, {0, file.size()}) {}

  // If a field occurs more than once, the last value is used.
  std::optional<std::int64_t> number(unsigned field) const;
  std::optional<Message> find(unsigned field) const;
  /// An absent field gives an empty message.
  Message child(unsigned field) const { return find(field).value_or(Message(*file_, {})); }
  std::string text(unsigned field) const { return child(field).str(); }
  std::vector<Message> all(unsigned field) const;
  Strings texts(unsigned field) const;
  /// The first values of a repeated number, packed or not. It is for shapes, which are short.
  std::vector<std::int64_t> numbers(unsigned field) const;

  std::uint64_t offset() const { return place_.offset; }
  std::uint64_t size() const { return place_.size; }

 private:
  Message(const FileBytes& file, FileSection place) : file_(&file), place_(place) {}
  std::string str() const;
  template <class Visit>
  void scan(unsigned field, bool wants_number, Visit visit) const;

  const FileBytes* file_;
  FileSection place_;
};

void need_ir(Model& model, std::int64_t version, const std::string& feature);

/// "float" for TensorProto.FLOAT. Empty for UNDEFINED.
std::string note_data_type(Model& model, std::int64_t number);

/// The type in a TypeProto, in the format that OperatorUse uses.
std::string note_type(Model& model, const Message& type);

/// The data type of a TensorProto. Its external file is noted, and its data is not read.
std::string note_tensor(Model& model, const Message& tensor);

}  // namespace ortvet
