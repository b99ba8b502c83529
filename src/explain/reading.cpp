#include "explain/reading.h"

#include "explain/forms.h"
#include "explain/setting.h"
#include "knowledge/condition.h"

namespace ortvet {
namespace {

class Reader {
 public:
  Reader(const LogSummary& log, const Knowledge& knowledge)
      : knowledge_(knowledge), reading_{.setting = setting_values(log.clues, knowledge)} {
    for (const Signature* signature : log_signatures(knowledge)) {
      if (signature->phrases.empty() || !signature->faults.empty()) for_lines_.push_back(signature);
    }
    std::ranges::stable_sort(for_lines_, {}, &Signature::rank);
  }

  LogReading read(const LogSummary& log) && {
    for (SignatureMatch match : log.matches) {
      match.values = complete(match.whole_line, std::move(match.values));
      if (applies(*match.signature, match.values)) reading_.matches.push_back(std::move(match));
    }
    std::vector<std::pair<LogLine, LogValues>> others;
    for (const ErrorLine& line : log.error_lines) {
      LogValues values = complete(line.text, {});
      if (!has_harmless_phrase(line, values) && !match_line(line, values))
        others.emplace_back(line.shown, std::move(values));
    }
    add_other_errors(others);
    reading_.is_accounted_for = reading_.other_errors.empty() && log.has_all_error_lines;
    std::ranges::stable_sort(reading_.matches, {}, [](const SignatureMatch& one) {
      return std::pair(one.signature->rank, one.line.number);
    });
    return std::move(reading_);
  }

 private:
  LogValues complete(std::string_view line, LogValues values) const {
    add_line_values(line, knowledge_, values);
    values.insert(reading_.setting.begin(), reading_.setting.end());
    if (const Provider* provider = knowledge_.provider(value_in(values, "provider")))
      values["provider"] = short_provider_name(provider->name);
    return values;
  }

  static bool applies(const Signature& signature, const LogValues& values) {
    const auto runtime = Version::parse(value_in(values, "runtime"));
    const auto releases = Specifier::parse(signature.releases);
    return holds(signature.when, values) && (!runtime || !releases || releases->allows(*runtime));
  }

  /// A failure on the same line as a harmless warning is still a failure.
  bool has_harmless_phrase(const ErrorLine& line, const LogValues& values) const {
    const bool is_failure = !is_in(value_in(values, "form"), {"", "warning"});
    const std::string letters = letters_of(line.text);
    // A later line of the text may be another message, so a warning's phrase must start on the first.
    const std::size_t first_line = letters_of(text_after(line.text, "", "\n")).size();
    return std::ranges::any_of(reading_.matches, [&](const SignatureMatch& match) {
      const Signature& signature = *match.signature;
      if (!signature.is_harmless() || (is_failure && !signature.is_mistake)) return false;
      const bool may_start_later = signature.is_mistake || values.contains("level");
      return std::ranges::any_of(signature.phrases, [&](const std::string& phrase) {
        return letters.find(letters_of(phrase)) < (may_start_later ? letters.size() : first_line);
      });
    });
  }

  /// The signature of the best rank that fits the line takes it. True if that one is harmless or a mistake.
  bool match_line(const ErrorLine& line, const LogValues& values) {
    for (const Signature* signature : for_lines_) {
      if (!signature->faults.empty() && !is_in(value_in(values, "fault"), signature->faults)) continue;
      if (!applies(*signature, values)) continue;
      SignatureMatch match{signature, line.shown};
      if (signature->phrases.empty() &&
          (!occurs(signature->match, line.text, match.values) ||
           (!signature->unless.empty() && occurs(signature->unless, line.text, match.values))))
        continue;
      match.values.insert(signature->gives.begin(), signature->gives.end());
      match.values.insert(values.begin(), values.end());
      if (find_by(reading_.matches, &SignatureMatch::signature, signature) == nullptr)
        reading_.matches.push_back(std::move(match));
      return signature->is_harmless();
    }
    return false;
  }

  /// A mistake stops the program, which says so in its own words. A line of a known form is another error.
  void add_other_errors(const std::vector<std::pair<LogLine, LogValues>>& lines) {
    const bool has_mistake = std::ranges::any_of(
        reading_.matches, [](const SignatureMatch& one) { return one.signature->is_mistake; });
    std::optional<LogLine> traceback;
    for (const auto& [line, values] : lines) {
      const std::string form = value_in(values, "form");
      if (has_mistake && is_in(form, {"", "traceback", "warning"})) continue;
      if (form == "traceback") {
        traceback = line;
      } else {
        reading_.other_errors.push_back(line);
      }
    }
    if (reading_.other_errors.empty() && traceback) reading_.other_errors.push_back(*traceback);
  }

  const Knowledge& knowledge_;
  /// The signatures that are matched on what the forms find in a line.
  std::vector<const Signature*> for_lines_;
  LogReading reading_;
};

}  // namespace

LogReading read_summary(const LogSummary& log, const Knowledge& knowledge) {
  return Reader(log, knowledge).read(log);
}

}  // namespace ortvet
