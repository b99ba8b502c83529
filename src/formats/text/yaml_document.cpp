// libyaml's own loader has no limits, so the tree is built here from the parser's events.
#include <yaml.h>

#include <map>
#include <memory>
#include <set>

#include "core/units.h"
#include "formats/text/document.h"
#include "formats/text/encoding.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxYamlDepth = 64;
constexpr std::size_t kMaxYamlValues = 1000000;
/// The memory that anchors and aliases may copy. A few nested aliases could otherwise fill any memory.
constexpr std::size_t kMaxYamlCopies = 16 * kMiB;

std::string yaml_text(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

class YamlBuilder {
 public:
  bool is_complete() const { return root_.has_value(); }
  Document take() { return std::move(root_).value_or(Document{}); }

  Result<> add(const yaml_event_t& event) {
    const int line = static_cast<int>(event.start_mark.line) + 1;
    switch (event.type) {
      case YAML_SEQUENCE_START_EVENT:
        return open({Document::Kind::list, line}, event.data.sequence_start.anchor);
      case YAML_MAPPING_START_EVENT:
        return open({Document::Kind::table, line}, event.data.mapping_start.anchor);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: {
        Open last = std::move(open_.back());
        open_.pop_back();
        return place(std::move(last.value), last.anchor);
      }
      case YAML_SCALAR_EVENT: {
        const auto& scalar = event.data.scalar;
        std::string text = yaml_text(scalar.value);
        const bool is_null =
            scalar.style == YAML_PLAIN_SCALAR_STYLE && (text.empty() || text == "~" || text == "null");
        return place({is_null ? Document::Kind::absent : Document::Kind::text,
                      line,
                      {},
                      is_null ? "" : std::move(text)},
                     yaml_text(scalar.anchor));
      }
      case YAML_ALIAS_EVENT: {
        const auto found = anchors_.find(yaml_text(event.data.alias.anchor));
        if (found == anchors_.end()) return fail("an alias names no earlier anchor");
        ORTVET_TRY(count_copy(found->second, open_.size()));
        return place(found->second, "");
      }
      case YAML_STREAM_END_EVENT:
        root_.emplace();
        return {};
      default:
        return {};
    }
  }

 private:
  /// A list or a table whose end has not been read.
  struct Open {
    Document value;
    std::string anchor;
    std::optional<std::string> next_key;
    std::set<std::string> keys;
  };

  static Error too_deep() { return fail("it is nested more than {} levels deep", kMaxYamlDepth); }

  Result<> open(Document value, const yaml_char_t* anchor) {
    if (open_.size() == kMaxYamlDepth) return too_deep();
    open_.push_back({std::move(value), yaml_text(anchor)});
    return {};
  }

  Result<> count_copy(const Document& value, std::size_t depth) {
    copied_ += sizeof(Document) + value.key.size() + value.text.size();
    if (depth > kMaxYamlDepth) return too_deep();
    if (copied_ > kMaxYamlCopies)
      return fail("its aliases expand to more than {} MiB", kMaxYamlCopies / kMiB);
    for (const Document& item : value.items) ORTVET_TRY(count_copy(item, depth + 1));
    return {};
  }

  Result<> place(Document value, const std::string& anchor) {
    if (++values_ > kMaxYamlValues) return fail("it has too many values");
    if (!anchor.empty()) {
      ORTVET_TRY(count_copy(value, 0));
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      root_ = std::move(value);
      return {};
    }
    Open& parent = open_.back();
    if (parent.value.is_table() && !parent.next_key) {
      // A second `dependencies` would otherwise hide the first.
      if (!parent.keys.insert(value.text).second) return fail("a key is given twice");
      parent.next_key = value.text;
      return {};
    }
    value.key = parent.next_key.value_or("");
    parent.next_key.reset();
    parent.value.items.push_back(std::move(value));
    return {};
  }

  std::vector<Open> open_;
  std::map<std::string, Document> anchors_;
  std::size_t copied_ = 0;
  std::size_t values_ = 0;
  std::optional<Document> root_;
};

Error yaml_error(const yaml_parser_t& parser, std::string_view text) {
  const std::string_view problem = parser.problem == nullptr ? "it is not YAML" : parser.problem;
  if (parser.error == YAML_READER_ERROR) return fail("{}; save the file as UTF-8", problem);
  return fail("line {}: {}{}", parser.problem_mark.line + 1, problem,
              contains(problem, "cannot start any token") && contains(text, "\t")
                  ? "; YAML is indented with spaces, not tabs"
                  : "");
}

}  // namespace

Result<Document> parse_yaml_document(std::string_view bytes) {
  const auto text = decode_text(bytes);
  ORTVET_TRY(text);
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) return fail("there is not enough memory");
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parser_owner(&parser,
                                                                                   yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text->data()), text->size());
  YamlBuilder builder;
  while (!builder.is_complete()) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return yaml_error(parser, *text);
    const std::unique_ptr<yaml_event_t, decltype(&yaml_event_delete)> event_owner(&event, yaml_event_delete);
    if (const auto added = builder.add(event); !added)
      return fail("line {}: {}", event.start_mark.line + 1, added.error().message);
  }
  return builder.take();
}

}  // namespace ortvet
