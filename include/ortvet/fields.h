// Declares a struct's JSON form beside its members, without pulling the JSON library into the header.
//
// The JSON names are the member names, unless ORTVET_AS gives another. core/json_codec.h does the encoding
// and decoding.
#pragma once

#include <string>
#include <string_view>
#include <tuple>

// The methods are templates, so that only the code that uses them pays for compiling a long tuple.
#define ORTVET_FIELDS(...)                                      \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  template <class Tie = ::ortvet::TieFields>                    \
  auto fields() {                                               \
    return Tie{}(__VA_ARGS__);                                  \
  }                                                             \
  template <class Tie = ::ortvet::TieFields>                    \
  auto fields() const {                                         \
    return Tie{}(__VA_ARGS__);                                  \
  }

/// Goes before a member in ORTVET_FIELDS, and gives the name that was released for it.
#define ORTVET_AS(name)

/// Gives the name that was released for a struct in the OpenAPI document.
#define ORTVET_SCHEMA_NAME(name) static constexpr std::string_view kSchemaName = #name;

/// Declares an enum whose JSON form is the name of its value.
#define ORTVET_ENUM(Name, ...)                                                  \
  enum class Name : unsigned char { __VA_ARGS__ };                              \
  constexpr std::string_view value_names(Name /*tag*/) { return #__VA_ARGS__; } \
  inline std::string_view name_of(Name value) {                                 \
    return ::ortvet::nth_name(#__VA_ARGS__, static_cast<std::size_t>(value));   \
  }

/// Declares an enum for snapshots. It keeps a value that this version does not know, so that an older hub
/// does not refuse or change what a newer agent sends.
#define ORTVET_OPEN_ENUM(Name, ...)                                                            \
  struct Name : ::ortvet::OpenEnum {                                                           \
    enum Known : unsigned char { __VA_ARGS__ };                                                \
    Name(Known value = {}) : OpenEnum{std::string(::ortvet::nth_name(#__VA_ARGS__, value))} {} \
    bool operator==(const Name& other) const { return text == other.text; }                    \
  };

namespace ortvet {

struct TieFields {
  template <class... Members>
  auto operator()(Members&... members) const {
    return std::tie(members...);
  }
};

struct OpenEnum {
  std::string text;
};

/// One name out of "a, b, c", or nothing past the end. A trailing underscore, which lets a C++ keyword be a
/// name, is dropped.
constexpr std::string_view nth_name(std::string_view names, std::size_t index) {
  for (; index > 0; --index) {
    const auto comma = names.find(", ");
    if (comma == std::string_view::npos) return {};
    names.remove_prefix(comma + 2);
  }
  names = names.substr(0, names.find(','));
  if (constexpr std::string_view kAlias = "ORTVET_AS("; names.starts_with(kAlias))
    return names.substr(kAlias.size(), names.find(')') - kAlias.size());
  if (names.ends_with('_')) names.remove_suffix(1);
  return names;
}

}  // namespace ortvet
