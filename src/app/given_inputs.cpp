#include "app/given_inputs.h"

#include "archives/zip.h"
#include "formats/tensor/tensor_files.h"
#include "platform/files.h"

namespace ortvet {
namespace {

/// A name, which may be empty, and a path.
std::pair<std::string, std::string> name_and_path(const std::string& argument) {
  const std::size_t sign = argument.find('=');
  if (sign == std::string::npos || file_info(argument)) return {"", argument};
  return {argument.substr(0, sign), argument.substr(sign + 1)};
}

/// ONNX's test data keeps each set of inputs in a directory of its own, beside the expected outputs.
Strings tensor_files_in(const std::string& given) {
  const std::string first_set = path_in(given, "test_data_set_0");
  const std::string directory = is_folder(first_set) ? first_set : given;
  Strings paths;
  for (const std::string& name : list_folder(directory)) {
    const bool is_proto = name.starts_with("input_") && name.ends_with(".pb");
    if (is_proto || (lower(name).ends_with(".npy") && !name.starts_with('.')))
      paths.push_back(path_in(directory, name));
  }
  return paths;
}

std::string without_extension(const std::string& name) { return name.substr(0, name.rfind('.')); }

GivenTensor named_after(Tensor tensor, const std::string& file_name, const std::string& file) {
  GivenTensor given{std::move(tensor), file};
  const std::string stem = without_extension(file_name);
  if (stem.starts_with("arr_") || stem.starts_with("input_")) {
    if (const auto number = parse_int(text_after(stem, "_", "")); number >= 0)
      given.position = static_cast<std::size_t>(number.value_or(0));
  }
  if (given.tensor.name.empty()) given.tensor.name = stem;
  return given;
}

Result<std::vector<GivenTensor>> parse_tensor_file(const std::string& path, std::string_view bytes) {
  std::vector<GivenTensor> tensors;
  if (bytes.empty()) return fail("it is empty");
  if (!bytes.starts_with("PK")) {
    const bool is_proto = lower(path).ends_with(".pb");
    if (!is_proto && !bytes.starts_with("\x93NUMPY"))
      return fail("it is not a file of numpy.save or numpy.savez, nor a .pb file");
    auto tensor = is_proto ? read_tensor_proto(bytes) : read_npy(bytes);
    ORTVET_TRY(tensor);
    tensors.push_back(named_after(*std::move(tensor), base_name(path), path));
    return tensors;
  }
  constexpr std::size_t kMaxArrays = 4096;
  std::size_t members = 0;
  std::uint64_t room = kMaxTensorBytes;
  const auto visit = [&](const ZipMember& member) -> Result<> {
    if (++members > kMaxArrays) return fail("it holds more than {} files", kMaxArrays);
    if (member.name.empty()) return fail("a name in it is not ASCII; save that input as a .npy file");
    if (member.size > room) return fail("it unpacks to more than {} MiB", kMaxTensorBytes / kMiB);
    room -= member.size;
    // The Finder adds such members when it compresses files.
    if (!member.name.ends_with(".npy") || member.name.starts_with("__MACOSX/")) return {};
    const auto content = collect_bytes(member.unpack, kMaxTensorBytes);
    ORTVET_TRY(content);
    auto tensor = read_npy(*content);
    if (!tensor) return fail("{}: {}", member.name, tensor.error().message);
    tensors.push_back(named_after(*std::move(tensor), member.name, path));
    return {};
  };
  ORTVET_TRY(for_each_zip_member(ArchiveSource::of_bytes(bytes), visit));
  if (tensors.empty()) return fail("it holds no arrays of numpy.savez");
  return tensors;
}

}  // namespace

Result<std::vector<GivenTensor>> read_given_inputs(const Strings& arguments) {
  std::vector<GivenTensor> all;
  std::int64_t total = 0;
  for (const std::string& argument : arguments) {
    const auto [name, path] = name_and_path(argument);
    const Strings files = is_folder(path) ? tensor_files_in(path) : Strings{path};
    if (files.empty()) return fail("--inputs: {} is a directory with no input_N.pb or .npy file in it", path);
    const std::size_t before = all.size();
    for (const std::string& file : files) {
      const auto bytes = read_input(file, kMaxTensorBytes);
      ORTVET_TRY(bytes);
      auto tensors = parse_tensor_file(file, *bytes);
      if (!tensors) return fail("cannot read {}: {}", file, tensors.error().message);
      for (GivenTensor& given : *tensors) {
        total += std::ssize(given.tensor.bytes);
        all.push_back(std::move(given));
      }
      if (total > kMaxTensorBytes) return fail("--inputs: the inputs are larger than 1 GiB");
    }
    const bool is_alone = all.size() == before + 1;
    if (!name.empty() && !is_alone)
      return fail("--inputs: {} holds several arrays, so it cannot be '{}'", path, name);
    all.back().is_alone = is_alone && name.empty();
    if (name.empty()) continue;
    all.back().tensor.name = name;
    all.back().position.reset();
  }
  return all;
}

std::optional<std::size_t> input_for(const GivenTensor& given, const std::vector<ModelInput>& inputs) {
  if (const ModelInput* named = find_by(inputs, &ModelInput::name, given.tensor.name))
    return static_cast<std::size_t>(named - inputs.data());
  if (given.position && *given.position < inputs.size()) return given.position;
  return given.is_alone && inputs.size() == 1 ? std::optional<std::size_t>(0) : std::nullopt;
}

Strings given_input_files(const Strings& arguments) {
  Strings files;
  for (const std::string& argument : arguments) {
    const std::string path = name_and_path(argument).second;
    files.push_back(path);
    if (is_folder(path)) std::ranges::copy(tensor_files_in(path), std::back_inserter(files));
  }
  return files;
}

}  // namespace ortvet
