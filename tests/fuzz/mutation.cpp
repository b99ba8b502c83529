#include <nlohmann/json.hpp>

#include "core/json_text.h"
#include "parsers.h"

namespace ortvet {
namespace {

/// The standard's distributions differ from library to library, and a seed must give the same inputs
/// everywhere.
std::size_t below(std::size_t limit, std::mt19937& random) { return limit == 0 ? 0 : random() % limit; }

void mutate_bytes(std::string& bytes, std::string_view other, std::mt19937& random) {
  static const Strings kTroubles{std::string(1, '\0'),
                                 "\xFF\xFF\xFF\xFF",
                                 "\x7F",
                                 "\x80",
                                 "\x1B[2J",
                                 "\r",
                                 "\n",
                                 "\"",
                                 "'",
                                 "\\",
                                 "(",
                                 "[",
                                 "{",
                                 ".",
                                 "-",
                                 " ",
                                 "99999999999999999999",
                                 "2147483648",
                                 "\xC3\xA9",
                                 "${"};
  // Headers decide how the rest is read.
  const std::size_t at =
      below(below(2, random) == 0 ? std::min<std::size_t>(bytes.size(), 1024) : bytes.size(), random);
  const std::string& trouble = kTroubles[below(kTroubles.size(), random)];
  const std::size_t length = 1 + below(40, random);
  switch (below(8, random)) {
    case 0:
      bytes.resize(at);
      break;
    case 1:
      bytes.erase(at, length);
      break;
    case 2:
      bytes.insert(at, other.substr(below(other.size(), random), length));
      break;
    case 3:
      bytes.insert(at, trouble);
      break;
    case 4:
    case 5:
      bytes.replace(at, trouble.size(), trouble);
      break;
    default:
      bytes.replace(at, 1, 1, static_cast<char>(random()));
  }
}

void list_values(Json& json, std::vector<Json*>& all) {
  for (auto item = json.begin(); json.is_structured() && item != json.end(); ++item) {
    all.push_back(&*item);
    list_values(*item, all);
  }
}

void mutate_json(Json& document, std::string_view other, std::mt19937& random) {
  std::vector<Json*> all;
  list_values(document, all);
  if (all.empty()) return;
  Json& value = *all[below(all.size(), random)];
  const Json donor = *all[below(all.size(), random)];
  const std::size_t way = below(6, random);
  if (way == 0) {
    value = value.is_string() ? Json("") : value.is_array() ? Json::array() : Json();
  } else if (way == 1 || donor.type() == value.type()) {
    value = donor;
  } else if (value.is_string()) {
    mutate_bytes(value.get_ref<std::string&>(), other, random);
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_number()) {
    value = std::array<std::int64_t, 5>{0, -1, INT32_MAX, INT64_MAX, INT64_MIN}.at(below(5, random));
  } else if (value.is_array() && !value.empty()) {
    value.push_back(Json(value.front()));
  } else if (value.is_object() && !value.empty()) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(below(value.size(), random))));
  } else {
    value = Json::array({donor});
  }
}

}  // namespace

std::string mutated(std::string bytes, std::string_view other, std::mt19937& random) {
  Json json = bytes.starts_with('{') && below(10, random) > 0 ? parse_json(bytes).value_or({}) : Json();
  for (std::size_t changes = 1 + below(4, random); changes > 0; --changes) {
    if (json.is_object()) {
      mutate_json(json, other, random);
    } else {
      mutate_bytes(bytes, other, random);
    }
  }
  return json.is_object() ? dump_json(json) : bytes;
}

}  // namespace ortvet
