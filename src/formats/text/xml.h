// An XML file as a tree of elements, each with its place in the file, so that it can also be edited.
// Attributes are not kept.
#pragma once

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

struct XmlElement {
  std::string name;
  /// Its own text, trimmed.
  std::string text;
  std::vector<XmlElement> children;
  /// Offsets in the bytes: the start of its first tag, its content, and the end of its last tag.
  std::size_t begin = 0;
  std::size_t content_begin = 0;
  std::size_t content_end = 0;
  std::size_t end = 0;

  explicit operator bool() const { return !name.empty(); }
  /// The first child of that name, or else an element with no name.
  const XmlElement& operator[](std::string_view child) const;
};

/// The message of a syntax error starts with its line.
Result<XmlElement> parse_xml(std::string_view bytes);

}  // namespace ortvet
