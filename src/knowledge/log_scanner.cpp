#include "knowledge/log_scanner.h"

namespace ortvet {
namespace {

std::vector<const Signature*> signatures_and_clues(const Knowledge& knowledge) {
  std::vector<const Signature*> all = log_signatures(knowledge);
  for (const Signature& clue : knowledge.log_forms().clue) all.push_back(&clue);
  return all;
}

}  // namespace

std::vector<const Signature*> log_signatures(const Knowledge& knowledge) {
  std::vector<const Signature*> all;
  for (const SignaturesTable* table : {&knowledge.known_bugs(), &knowledge.signatures()}) {
    for (const Signature& signature : table->signature) {
      if (!signature.id.empty()) all.push_back(&signature);
    }
  }
  return all;
}

LogScanner::LogScanner(const Knowledge& knowledge)
    : matcher_(signatures_and_clues(knowledge), SignatureMatcher::Source::log,
               knowledge.log_forms().errors.words),
      error_lines_(knowledge.log_forms().errors),
      text_([this](const LogBlock& block) { error_lines_.take(block, matcher_.take(block)); }) {}

Result<LogSummary> LogScanner::finish() {
  ORTVET_TRY(text_.finish());
  LogSummary summary{.error_lines = error_lines_.finish(), .has_all_error_lines = error_lines_.is_complete()};
  for (SignatureMatch& match : matcher_.matches()) {
    if (match.signature->id.empty()) {
      summary.clues.merge(match.values);
    } else {
      summary.matches.push_back(std::move(match));
    }
  }
  if (text_.has_container_prefix()) summary.clues.emplace("container", "yes");
  return summary;
}

}  // namespace ortvet
