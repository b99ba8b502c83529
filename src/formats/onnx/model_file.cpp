#include "formats/onnx/model_file.h"

#include <cerrno>

#include "formats/binary/bytes.h"
#include "formats/onnx/ort_format.h"
#include "formats/text/encoding.h"

namespace ortvet {
namespace {

using Kind = Model::Kind;

/// `bytes` is the start of the file.
std::optional<Model> by_signature(std::string_view bytes, std::uint64_t size) {
  const auto is = [](Kind kind, const char* problem) { return Model{.kind = kind, .problem = problem}; };
  const std::string start = lower(trim(without_byte_order_mark(bytes)));
  if (bytes.empty()) return is(Kind::damaged, "empty");
  if (start.starts_with("version https://git-lfs.")) return is(Kind::lfs_pointer, "a Git LFS pointer");
  if (start.starts_with('<')) return is(Kind::web_page, "a web page");
  if (bytes.size() > 9 && bytes.substr(8, 2) == "{\"" && number_at(bytes, 0, 8) < size)
    return is(Kind::safetensors, "a safetensors file");
  if (bytes.starts_with("PK\3\4"))
    return contains(start, "data.pkl") || contains(start, "/data/")
               ? is(Kind::pytorch, "a PyTorch checkpoint")
               : is(Kind::archive, "a zip archive");
  if (bytes.starts_with("\x80\x02") || bytes.starts_with("\x80\x03") || bytes.starts_with("\x80\x04") ||
      bytes.starts_with("\x80\x05")) {
    return is(Kind::pytorch, "a Python pickle, as PyTorch writes");
  }
  if (bytes.starts_with("\x1F\x8B")) return is(Kind::archive, "compressed with gzip");
  if (bytes.starts_with("GGUF")) return is(Kind::foreign, "a GGUF file");
  if (bytes.starts_with("\x89HDF")) return is(Kind::foreign, "an HDF5 file, as Keras writes");
  if (bytes.size() >= 8 && bytes.substr(4, 4) == "TFL3") return is(Kind::foreign, "a TensorFlow Lite model");
  if (bytes.starts_with("\xFF\xFE"))
    return is(Kind::damaged, "UTF-16 text, as PowerShell's > makes of a binary file");
  return std::nullopt;
}

Model identify(const FileBytes& file, const InferOutputs& infer) {
  const std::string bytes = file.copy(0, 512);
  // Every exporter writes the IR version first, so a file that starts with it is worth parsing whatever
  // follows.
  const bool looks_like_onnx = bytes.starts_with('\x08') && number_at(bytes, 1, 1) < 64;
  if (looks_like_onnx && std::cmp_greater_equal(file.size(), kMaxModelSize))
    return {.kind = Kind::too_large, .problem = "over protobuf's limit of 2 GiB"};
  auto model = read_onnx(file, infer);
  if (model) return *std::move(model);
  if (model.error().code == E2BIG)
    return {.kind = Kind::too_complex, .problem = "more than ortvet reads: " + model.error().message};
  if (is_ort_format(file))
    return {.kind = Kind::ort, .problem = "in ORT format", .ort_format_version = ort_format_version(file)};
  if (auto other = by_signature(bytes, file.size())) return *std::move(other);
  if (looks_like_onnx) return {.kind = Kind::damaged, .problem = model.error().message};
  const bool is_text = std::ranges::all_of(
      bytes.substr(0, 64), [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\r'; });
  return is_text ? Model{.kind = Kind::web_page, .problem = "text, such as a server's error message"}
                 : Model{.kind = Kind::foreign, .problem = "not an ONNX model"};
}

}  // namespace

Model read_model(const FileBytes& file, const InferOutputs& infer) {
  Model model = identify(file, infer);
  model.size = static_cast<std::int64_t>(file.size());
  return model;
}

}  // namespace ortvet
