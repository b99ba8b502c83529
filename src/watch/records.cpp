#include "watch/records.h"

#include <cstring>

#include "platform/paths.h"

namespace ortvet {
namespace {

constexpr std::size_t kSlotCount = 512;
/// Sums of such counts cannot overflow.
constexpr std::int64_t kMaxCount = 1'000'000'000'000;

void parse_records(std::string_view bytes, std::vector<HookRecord>& records) {
  HookRecord record;
  for (auto end = bytes.find('\0'); end != std::string_view::npos; end = bytes.find('\0')) {
    const std::string_view text = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    if (text.empty()) {
      if (!record.kind.empty()) records.push_back(std::exchange(record, {}));
    } else if (record.kind.empty()) {
      record.kind = text;
    } else if (const auto equals = text.find('='); equals != std::string_view::npos) {
      record.fields.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    }
  }
}

}  // namespace

std::optional<std::string> HookRecord::text(std::string_view name) const {
  const auto* field = find_by(fields, &std::pair<std::string, std::string>::first, name);
  return field != nullptr ? std::optional(field->second) : std::nullopt;
}

std::optional<std::int64_t> HookRecord::number(std::string_view name) const {
  const auto value = parse_int(text(name).value_or(""));
  return value >= 0 ? value : std::nullopt;
}

Strings HookRecord::all(std::string_view name) const {
  Strings values;
  for (const auto& [own, value] : fields) {
    if (own == name) values.push_back(value);
  }
  return values;
}

std::optional<std::string> HookRecord::path(std::string_view name) const {
  const auto value = text(name);
  const auto cwd = text("cwd");
  return value && cwd ? absolute_path(*value, *cwd) : value;
}

HookFiles parse_hook_files(std::string_view records, std::string_view counters) {
  HookFiles files;
  parse_records(records, files.records);
  constexpr std::size_t kSize = kSlotCount * sizeof(SlotCounts);
  if (counters.size() < kSize) return files;
  files.slots.resize(kSlotCount);
  std::memcpy(files.slots.data(), counters.data(), kSize);
  for (SlotCounts& slot : files.slots) {
    for (std::int64_t* count : {&slot.created, &slot.replaced, &slot.runs, &slot.failed_runs})
      *count = std::clamp<std::int64_t>(*count, 0, kMaxCount);
  }
  // Parts of earlier, longer searches follow the end of the record.
  const std::string_view search = counters.substr(kSize);
  if (const auto end = search.find(std::string_view("\0\0", 2));
      end != std::string_view::npos && search[0] != '\0')
    parse_records(search.substr(0, end + 2), files.records);
  return files;
}

}  // namespace ortvet
