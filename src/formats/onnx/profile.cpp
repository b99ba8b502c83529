#include "formats/onnx/profile.h"

#include <unordered_map>
#include <utility>

#include "core/strings.h"

namespace ortvet {
namespace {

constexpr std::string_view kKernelSuffix = "_kernel_time\"";
/// An event's time or size is below this, so that sums cannot overflow.
constexpr std::int64_t kLargestProfileNumber = 1'000'000'000'000;

/// The rest of the line after `"key" :`, without the quote that opens a text.
std::string_view after_key(std::string_view line, std::string_view key) {
  const std::size_t at = line.find("\"" + std::string(key) + "\" :");
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + key.size() + 4);
  return line.substr(std::min(line.find_first_not_of(" \""), line.size()));
}

std::string profile_text(std::string_view line, std::string_view key) {
  return text_after(after_key(line, key), "", "\",}");
}

std::int64_t profile_number(std::string_view line, std::string_view key) {
  return std::clamp<std::int64_t>(parse_int(profile_text(line, key)).value_or(0), 0, kLargestProfileNumber);
}

/// The types in a list such as [{"int64":[1,16]},{"float":[]}].
Strings types_in(std::string_view line, std::string_view key) {
  Strings types;
  std::string_view rest = after_key(line, key);
  while (rest.starts_with("[{\"") || rest.starts_with(",{\"")) {
    types.push_back(text_after(rest, "\"", "\""));
    rest.remove_prefix(std::min(rest.find('}'), rest.size() - 1) + 1);
  }
  return types;
}

ProfiledNode profiled_node(std::string name, std::string_view line) {
  const Strings inputs = types_in(line, "input_type_shape");
  return {.name = std::move(name),
          .op = profile_text(line, "op_name"),
          .provider = profile_text(line, "provider"),
          .takes_only_integers =
              !inputs.empty() &&
              std::ranges::all_of(
                  inputs, [](const std::string& type) { return is_in(type, {"int64", "int32", "bool"}); }),
          .uses_half_precision = is_in("float16", inputs) || is_in("bfloat16", inputs),
          .output_bytes = profile_number(line, "output_size")};
}

}  // namespace

std::vector<ProfiledNode> read_profile(std::string_view text) {
  std::vector<ProfiledNode> complete;
  std::vector<ProfiledNode> running;
  std::unordered_map<std::string, std::size_t> positions;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string_view name = after_key(line, "name");
    if (name.starts_with("model_run\"")) {
      complete = std::exchange(running, {});
      positions.clear();
    } else if (const std::size_t end = name.find(kKernelSuffix); end != std::string_view::npos) {
      std::string node(name.substr(0, end));
      const auto [entry, is_new] =
          positions.emplace(node + " " + profile_text(line, "node_index"), running.size());
      if (is_new) running.push_back(profiled_node(std::move(node), line));
      running[entry->second].microseconds += profile_number(line, "dur");
    }
  }
  // The runtime stops recording after a million events.
  return complete.empty() ? running : complete;
}

}  // namespace ortvet
