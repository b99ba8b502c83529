#include "formats/text/toml_edit.h"

namespace ortvet {

std::string toml_string(std::string_view text) {
  return '"' + replace_all(replace_all(std::string(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

Result<TomlDocument> TomlDocument::parse(std::string text) {
  auto spans = toml_spans(text);
  ORTVET_TRY(spans);
  TomlDocument document;
  document.text_ = std::move(text);
  document.spans_ = *std::move(spans);
  return document;
}

const TomlSpan* TomlDocument::find(const Strings& path) const {
  return find_by(spans_, &TomlSpan::path, path);
}

std::vector<const TomlSpan*> TomlDocument::items_of(const TomlSpan& array) const {
  std::vector<const TomlSpan*> items;
  for (const TomlSpan& span : spans_) {
    if (span.is_item && span.path == array.path) items.push_back(&span);
  }
  return items;
}

std::size_t TomlDocument::start_of_line(std::size_t at) const {
  return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
}

std::size_t TomlDocument::end_of_line(std::size_t at) const {
  return std::min(text_.find_first_of("\r\n", at), text_.size());
}

std::string TomlDocument::line_ending() const { return contains(text_, "\r\n") ? "\r\n" : "\n"; }

std::string TomlDocument::replace(std::size_t begin, std::size_t end, std::string_view text) const {
  return std::string(text_).replace(begin, end - begin, text);
}

std::string TomlDocument::replace_string(const TomlSpan& span, const std::string& text) const {
  const bool stays_literal = text_[span.begin] == '\'' && !contains(text, "'");
  return replace(span.begin, span.end, stays_literal ? "'" + text + "'" : toml_string(text));
}

std::string TomlDocument::with_new_key(const Strings& path, const std::string& value) const {
  const Strings table(path.begin(), path.end() - 1);
  const std::string header = "[" + join(table, ".") + "]";
  const std::string entry = path.back() + " = " + value;
  const std::string newline = line_ending();
  const TomlSpan* last = nullptr;
  for (const TomlSpan& span : spans_) {
    const bool is_child =
        span.path.size() == path.size() && std::equal(table.begin(), table.end(), span.path.begin());
    // An array of tables has headers, and no key.
    const bool has_own_line =
        span.kind != TomlSpan::Kind::table && !span.is_item &&
        trim(text_.substr(start_of_line(span.key), span.key - start_of_line(span.key))).empty();
    if (is_child && has_own_line && (last == nullptr || span.end > last->end)) last = &span;
  }
  if (last != nullptr) {
    const std::size_t start = start_of_line(last->key);
    const std::size_t end = end_of_line(last->end);
    return replace(end, end, newline + text_.substr(start, last->key - start) + entry);
  }
  if (const TomlSpan* own = find(table);
      own != nullptr && text_.compare(own->begin, header.size(), header) == 0)
    return replace(end_of_line(own->begin), end_of_line(own->begin), newline + entry);
  return text_ + (text_.ends_with('\n') ? "" : newline) + newline + header + newline + entry + newline;
}

Result<std::string> TomlDocument::set(const Strings& path, const std::string& value) const {
  const TomlSpan* old = find(path);
  const bool is_replaced = old != nullptr && old->kind != TomlSpan::Kind::table;
  const auto edited = parse(is_replaced ? replace(old->begin, old->end, value) : with_new_key(path, value));
  if (!edited || edited->find(path) == nullptr)
    return fail("[{}] is not written as a table with one key on each line",
                join({path.begin(), path.end() - 1}, "."));
  return edited->text();
}

Result<std::string> TomlDocument::append(const Strings& path, const std::string& value) const {
  const TomlSpan* array = find(path);
  if (array == nullptr) return set(path, "[" + value + "]");
  if (array->kind != TomlSpan::Kind::array || text_.compare(array->begin, 2, "[[") == 0)
    return fail("{} is not a list of strings", join(path, "."));
  const auto items = items_of(*array);
  if (items.empty()) return replace(array->begin + 1, array->begin + 1, value);
  const TomlSpan& last = *items.back();
  const std::size_t start = start_of_line(last.begin);
  const std::size_t end = end_of_line(last.end);
  if (start <= array->begin || end >= array->end) return replace(last.end, last.end, ", " + value);
  const bool has_comma = trim(text_.substr(last.end, end - last.end)).starts_with(',');
  const std::string indent = text_.substr(start, text_.find_first_not_of(" \t", start) - start);
  return replace(end, end, line_ending() + indent + value + (has_comma ? "," : ""))
      .insert(last.end, has_comma ? "" : ",");
}

std::string TomlDocument::erase(const TomlSpan& span) const {
  const auto after_spaces = [&](std::size_t at) {
    return std::min(text_.find_first_not_of(" \t", at), text_.size());
  };
  std::size_t begin = span.is_item ? span.begin : span.key;
  std::size_t end = after_spaces(span.end);
  const std::size_t start = start_of_line(begin);
  const bool starts_line = after_spaces(start) == begin;
  if (end < text_.size() && text_[end] == ',') {
    end = after_spaces(end + 1);
  } else if (const std::size_t before = text_.find_last_not_of(" \t", begin - 1);
             !starts_line && text_[before] == ',') {
    begin = before;
    end = span.end;
  }
  if (starts_line && end == end_of_line(end))
    return replace(start, std::min(text_.find('\n', end), text_.size() - 1) + 1, "");
  return replace(begin, end, "");
}

}  // namespace ortvet
