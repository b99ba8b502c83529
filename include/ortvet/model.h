// What decides whether a runtime can load a model. It holds no weights.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/strings.h"

namespace ortvet {

inline constexpr const char* kOnnxDomain = "ai.onnx";
inline constexpr const char* kOnnxMlDomain = "ai.onnx.ml";

/// An operator with the types that a model gives it. Nodes that are alike count once.
struct OperatorUse {
  std::string domain;
  std::string name;
  std::int64_t opset = 0;
  /// "float" for a tensor, else as "seq(tensor(float))". Empty where it is absent or could not be inferred.
  Strings inputs;
  Strings outputs;
  /// The few attributes that can decide whether the operator loads, such as "layout=1".
  Strings settings;
  /// The node produces one of the model's outputs, so no optimiser can drop it.
  bool gives_result = false;

  auto operator<=>(const OperatorUse&) const = default;
};

struct ExternalFile {
  /// The file size that the tensors need.
  std::int64_t bytes_needed = 0;
  /// False where there is no directory to look in, as with an upload.
  bool checked = false;
  /// Absent if the file is missing.
  std::optional<std::int64_t> size;
};

struct ByteRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  auto operator<=>(const ByteRange&) const = default;
};

struct Model {
  enum class Kind : unsigned char {
    onnx,
    ort,
    too_large,
    too_complex,
    lfs_pointer,
    web_page,
    archive,
    pytorch,
    safetensors,
    foreign,
    damaged,
    /// Another program kept changing the file.
    being_written
  };

  /// The name as the user typed it. A check only shows it, and never opens it.
  std::string name;
  Kind kind = Kind::onnx;
  /// For any kind but onnx: what the file is instead.
  std::string problem;
  std::int64_t size = 0;

  std::int64_t ir_version = 0;
  /// The lowest IR version that has every feature that the model uses.
  std::int64_t ir_needed = 0;
  std::string ir_needed_for;
  std::map<std::string, std::int64_t> opsets;
  /// Calls of the model's own functions are replaced by the operators that the functions use.
  std::set<OperatorUse> operators;
  std::set<std::string> data_types;
  /// By location.
  std::map<std::string, ExternalFile> external_files;
  /// The opset imports of domains that no node uses, with their places in the file.
  std::map<std::string, ByteRange> unused_imports;
  /// Only for the ORT format.
  std::optional<std::int64_t> ort_format_version;
  /// Connects the model with its trials. A server uses a hash of the model and its weights. Empty unless the
  /// goal needs trials.
  std::string id;

  /// Whether a runtime has a chance to load the model, as far as its files show.
  bool is_worth_trying() const {
    return (kind == Kind::onnx || kind == Kind::ort || kind == Kind::too_complex) &&
           std::ranges::all_of(external_files, [](const auto& entry) {
             return !entry.second.checked || entry.second.size >= entry.second.bytes_needed;
           });
  }

  /// 0 for a domain that the model does not import.
  std::int64_t opset_of(const std::string& domain) const {
    return opsets.contains(domain) ? opsets.at(domain) : 0;
  }
};

}  // namespace ortvet
