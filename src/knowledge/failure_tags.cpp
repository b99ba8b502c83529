#include "knowledge/failure_tags.h"

#include "core/hash.h"
#include "knowledge/signature_matcher.h"

namespace ortvet {
namespace {

std::string line_at(std::string_view text, std::int64_t number) {
  for (; number > 1 && contains(text, "\n"); --number) text.remove_prefix(text.find('\n') + 1);
  return std::string(trim(text.substr(0, text.find('\n'))));
}

/// A signature lists its most telling phrase first, so that phrase's line is the best evidence.
std::string evidence_line(std::string_view text, const SignatureMatch& match) {
  const Signature& signature = *match.signature;
  const std::string line = signature.match.empty() ? line_with(text, signature.phrases.front()) : "";
  return line.empty() ? line_at(text, match.line.number) : line;
}

/// A copy of the table from 0.1.0, given with --knowledge, has no tags.
const SignaturesTable& table_with_tags(const Knowledge& knowledge) {
  const SignaturesTable& given = knowledge.signatures();
  if (std::ranges::any_of(given.signature, [](const Signature& one) { return one.tag.has_value(); }))
    return given;
  static const Knowledge kBuiltIn = *Knowledge::load();
  return kBuiltIn.signatures();
}

}  // namespace

std::shared_ptr<const FailureTags> find_failure_tags(const Knowledge& knowledge, const std::string& text) {
  const SignaturesTable& table = table_with_tags(knowledge);
  return table.tags_found.get(sha256_hex(text), [&] {
    std::vector<const Signature*> tagged;
    for (const Signature& signature : table.signature) {
      if (signature.tag) tagged.push_back(&signature);
    }
    SignatureMatcher matcher(tagged, SignatureMatcher::Source::probe);
    LogText lines([&](const LogBlock& block) { matcher.take(block); });
    FailureTags tags;
    // A crashing library may print any bytes, and a NUL would make the text count as binary.
    if (!lines.add(replace_all(text, {"\0", 1}, " ")) || !lines.finish()) return tags;
    for (const SignatureMatch& match : matcher.matches()) {
      if (const auto& tag = match.signature->tag)
        tags.try_emplace(*tag, TaggedLine{evidence_line(text, match), match.values, match.signature});
    }
    return tags;
  });
}

}  // namespace ortvet
