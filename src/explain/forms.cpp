#include "explain/forms.h"

#include "formats/text/pattern.h"
#include "knowledge/condition.h"

namespace ortvet {
namespace {

void decode_error_code(const ErrorCodesTable& table, LogValues& values) {
  const auto codes = table.codes.find(value_in(values, "api"));
  if (codes == table.codes.end()) return;
  const std::string given = lower(value_in(values, "code"));
  for (const ErrorCode& code : codes->second) {
    if (std::ranges::none_of(code.is, [&](const std::string& one) { return lower(one) == given; })) continue;
    values.emplace("meaning", code.means);
    if (!code.fault.empty()) values.emplace("fault", code.fault);
    return;
  }
}

/// Whether ONNX has the operator in the model's opset, only in later ones, or not at all.
void look_up_operator(const Knowledge& knowledge, LogValues& values) {
  const auto opset = parse_int(value_in(values, "opset"));
  if (!opset || !values.contains("operator")) return;
  const Operators& operators = knowledge.operators();
  const auto exists_in = [&](std::int64_t number) {
    return operators.schema({kOnnxDomain, values.at("operator"), number}) != nullptr;
  };
  values["operator_is"] = exists_in(*opset)                                ? "current"
                          : exists_in(operators.newest_opset(kOnnxDomain)) ? "later"
                                                                           : "custom";
}

}  // namespace

bool occurs(const std::string& pattern, std::string_view text, LogValues& values) {
  // Each error line of each log meets the same patterns.
  static const BoundedCache<Pattern> kCompiled{1024};
  return pattern.empty() || kCompiled.get(pattern, [&] { return Pattern(pattern); })->find(text, &values);
}

void apply_forms(const std::vector<LogForm>& forms, std::string_view text, LogValues& values) {
  for (const LogForm& form : forms) {
    if (!holds(form.when, values) || (!form.of.empty() && !values.contains(form.of))) continue;
    const std::string part = value_in(values, form.of);
    if (occurs(form.match, form.of.empty() ? text : part, values))
      values.insert(form.gives.begin(), form.gives.end());
  }
}

void add_line_values(std::string_view line, const Knowledge& knowledge, LogValues& values) {
  apply_forms(knowledge.log_forms().form, line, values);
  decode_error_code(knowledge.error_codes(), values);
  look_up_operator(knowledge, values);
}

}  // namespace ortvet
