#include "formats/onnx/values.h"

#include <fmt/format.h>

#include <array>
#include <protozero/types.hpp>
#include <protozero/varint.hpp>

#include "core/units.h"

namespace ortvet {
namespace {

constexpr int kMaxTypeDepth = 16;
constexpr std::size_t kMaxRepeats = 2'000'000;
constexpr std::uint64_t kMaxTextSize = kMiB;
constexpr std::size_t kMaxExternalFiles = 100'000;
constexpr std::int64_t kMaxExtent = 0x1000'0000'0000'0000;

struct DataType {
  const char* name;
  /// The IR version that added this type.
  int ir;
};

constexpr std::array<DataType, 29> kDataTypes{{{"", 0},
                                               {"float", 0},
                                               {"uint8", 0},
                                               {"int8", 0},
                                               {"uint16", 0},
                                               {"int16", 0},
                                               {"int32", 0},
                                               {"int64", 0},
                                               {"string", 0},
                                               {"bool", 0},
                                               {"float16", 0},
                                               {"double", 0},
                                               {"uint32", 0},
                                               {"uint64", 0},
                                               {"complex64", 0},
                                               {"complex128", 0},
                                               {"bfloat16", 4},
                                               {"float8e4m3fn", 9},
                                               {"float8e4m3fnuz", 9},
                                               {"float8e5m2", 9},
                                               {"float8e5m2fnuz", 9},
                                               {"uint4", 10},
                                               {"int4", 10},
                                               {"float4e2m1", 11},
                                               {"float8e8m0", 12},
                                               {"uint2", 13},
                                               {"int2", 13},
                                               {"float6e2m3", 14},
                                               {"float6e3m2", 14}}};

std::string type_name(Model& model, const Message& type, int depth) {
  const auto wrapped = [&](const char* wrapper, const std::string& inner) {
    return inner.empty() ? inner : fmt::format("{}({})", wrapper, inner);
  };
  const auto inner = [&](const Message& holder, unsigned field) {
    return depth < kMaxTypeDepth ? type_name(model, holder.child(field), depth + 1) : "";
  };
  const auto element = [&](const Message& holder) {
    return note_data_type(model, holder.number(1).value_or(0));
  };
  if (const auto tensor = type.find(1))
    return depth == 0 ? element(*tensor) : wrapped("tensor", element(*tensor));
  if (const auto sequence = type.find(4)) return wrapped("seq", inner(*sequence, 1));
  if (const auto sparse = type.find(8)) return wrapped("sparse_tensor", element(*sparse));
  if (const auto optional = type.find(9)) {
    need_ir(model, 8, "optional values");
    return wrapped("optional", inner(*optional, 1));
  }
  // Runtimes spell maps in more than one way, so a map's type is left unknown.
  if (const auto map = type.find(5)) inner(*map, 2);
  return "";
}

}  // namespace

/// Calls `visit` with the number that the field holds, or else with its length, and with where its bytes
/// start.
template <class Visit>
void Message::scan(unsigned field, bool wants_number, Visit visit) const {
  using Wire = protozero::pbf_wire_type;
  const std::uint64_t end = place_.offset + place_.size;
  for (std::uint64_t at = place_.offset; at < end;) {
    const std::string_view head = file_->peek(at).substr(
        0, static_cast<std::size_t>(std::min<std::uint64_t>(FileBytes::kPeekSize, end - at)));
    const char* next = head.data();
    const auto varint = [&] { return protozero::decode_varint(&next, head.data() + head.size()); };
    const std::uint64_t key = varint();
    const auto wire = static_cast<Wire>(key & 7U);
    if (key >> 3U == 0) throw protozero::invalid_tag_exception();
    const bool is_fixed = wire == Wire::fixed32 || wire == Wire::fixed64;
    if (!is_fixed && wire != Wire::varint && wire != Wire::length_delimited)
      throw protozero::unknown_pbf_wire_type_exception();
    const std::uint64_t value = wire == Wire::fixed32 ? 4 : wire == Wire::fixed64 ? 8 : varint();
    const std::uint64_t length = wire == Wire::varint ? 0 : value;
    at += static_cast<std::uint64_t>(next - head.data());
    if (length > end - at) throw protozero::end_of_buffer_exception();
    if (key >> 3U == field && wire == (wants_number ? Wire::varint : Wire::length_delimited))
      visit(value, at);
    at += length;
  }
}

std::optional<std::int64_t> Message::number(unsigned field) const {
  std::optional<std::int64_t> found;
  scan(field, true,
       [&](std::uint64_t value, std::uint64_t /*at*/) { found = static_cast<std::int64_t>(value); });
  return found;
}

std::optional<Message> Message::find(unsigned field) const {
  std::optional<Message> found;
  scan(field, false, [&](std::uint64_t size, std::uint64_t at) { found = Message(*file_, {at, size}); });
  return found;
}

std::vector<Message> Message::all(unsigned field) const {
  std::vector<Message> found;
  scan(field, false, [&](std::uint64_t size, std::uint64_t at) {
    if (found.size() == kMaxRepeats) throw std::length_error("a list has over two million entries");
    found.push_back(Message(*file_, {at, size}));
  });
  return found;
}

Strings Message::texts(unsigned field) const {
  Strings found;
  for (const Message& one : all(field)) found.push_back(one.str());
  return found;
}

std::vector<std::int64_t> Message::numbers(unsigned field) const {
  constexpr std::size_t kMost = 64;
  std::vector<std::int64_t> found;
  scan(field, true, [&](std::uint64_t value, std::uint64_t /*at*/) {
    if (found.size() < kMost) found.push_back(static_cast<std::int64_t>(value));
  });
  const std::string packed = text(field);
  for (const char* next = packed.data(); next != packed.data() + packed.size() && found.size() < kMost;)
    found.push_back(
        static_cast<std::int64_t>(protozero::decode_varint(&next, packed.data() + packed.size())));
  return found;
}

std::string Message::str() const {
  if (place_.size > kMaxTextSize) throw std::length_error("a name is longer than 1 MiB");
  return place_.size == 0 ? "" : file_->copy(place_.offset, static_cast<std::size_t>(place_.size));
}

void need_ir(Model& model, std::int64_t version, const std::string& feature) {
  if (version <= model.ir_needed) return;
  model.ir_needed = version;
  model.ir_needed_for = feature;
}

std::string note_data_type(Model& model, std::int64_t number) {
  if (number <= 0) return "";
  if (number >= std::ssize(kDataTypes)) {
    need_ir(model, std::max<std::int64_t>(model.ir_version, kDataTypes.back().ir + 1),
            "a data type that is newer than ortvet");
    return "";
  }
  const DataType& type = kDataTypes.at(static_cast<std::size_t>(number));
  need_ir(model, type.ir, type.name);
  return *model.data_types.emplace(type.name).first;
}

std::string note_type(Model& model, const Message& type) { return type_name(model, type, 0); }

std::string note_tensor(Model& model, const Message& tensor) {
  if (tensor.number(14) == 1) {
    std::map<std::string, std::string> entries;
    for (const Message& entry : tensor.all(13)) entries[entry.text(1)] = entry.text(2);
    const auto extent = [&](const char* key) {
      return std::clamp<std::int64_t>(parse_int(entries[key]).value_or(0), 0, kMaxExtent);
    };
    if (model.external_files.size() == kMaxExternalFiles)
      throw std::length_error("it names over 100,000 files");
    ExternalFile& file = model.external_files[entries["location"].substr(0, 1024)];
    file.bytes_needed = std::max(file.bytes_needed, extent("offset") + extent("length"));
  }
  return note_data_type(model, tensor.number(2).value_or(0));
}

}  // namespace ortvet
