#include "formats/text/xml.h"

#include <expat.h>

#include <memory>

#include "core/units.h"

namespace ortvet {

namespace {

constexpr std::size_t kMaxXmlBytes = 4 * kMiB;
constexpr std::size_t kMaxXmlDepth = 64;

struct XmlBuilder {
  XML_Parser parser;
  /// The first holds the root.
  std::vector<XmlElement> open{{}};
  bool is_too_deep = false;

  std::size_t tag_begin() const { return static_cast<std::size_t>(XML_GetCurrentByteIndex(parser)); }
  std::size_t tag_end() const {
    return tag_begin() + static_cast<std::size_t>(XML_GetCurrentByteCount(parser));
  }

  static void XMLCALL start(void* self, const XML_Char* name, const XML_Char** /*attributes*/) {
    XmlBuilder& builder = *static_cast<XmlBuilder*>(self);
    builder.open.push_back({.name = name, .begin = builder.tag_begin(), .content_begin = builder.tag_end()});
    builder.is_too_deep = builder.open.size() > kMaxXmlDepth;
    if (builder.is_too_deep) XML_StopParser(builder.parser, XML_FALSE);
  }

  static void XMLCALL finish(void* self, const XML_Char* /*name*/) {
    XmlBuilder& builder = *static_cast<XmlBuilder*>(self);
    XmlElement element = std::move(builder.open.back());
    builder.open.pop_back();
    element.text = std::string(trim(element.text));
    element.content_end = builder.tag_begin();
    element.end = builder.tag_end();
    builder.open.back().children.push_back(std::move(element));
  }

  static void XMLCALL add_text(void* self, const XML_Char* text, int size) {
    static_cast<XmlBuilder*>(self)->open.back().text.append(text, static_cast<std::size_t>(size));
  }
};

}  // namespace

const XmlElement& XmlElement::operator[](std::string_view child) const {
  static const XmlElement kNone;
  const XmlElement* found = find_by(children, &XmlElement::name, child);
  return found != nullptr ? *found : kNone;
}

Result<XmlElement> parse_xml(std::string_view bytes) {
  if (bytes.size() > kMaxXmlBytes) return fail("it is larger than {} MiB", kMaxXmlBytes / kMiB);
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  if (!parser) return fail("there is not enough memory");
  XmlBuilder builder{parser.get()};
  XML_SetUserData(parser.get(), &builder);
  XML_SetElementHandler(parser.get(), XmlBuilder::start, XmlBuilder::finish);
  XML_SetCharacterDataHandler(parser.get(), XmlBuilder::add_text);
  // Maven accepts HTML's entities, such as &oslash;. This skips them, and opens no other file.
  XML_UseForeignDTD(parser.get(), XML_TRUE);
  if (XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), XML_TRUE) == XML_STATUS_OK)
    return std::move(builder.open.front().children.front());
  return fail("line {}: {}", XML_GetCurrentLineNumber(parser.get()),
              builder.is_too_deep ? fmt::format("it is nested more than {} levels deep", kMaxXmlDepth)
                                  : XML_ErrorString(XML_GetErrorCode(parser.get())));
}

}  // namespace ortvet
