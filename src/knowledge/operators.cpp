#include "knowledge/operators.h"

namespace ortvet {
namespace {

std::string operator_key(const OperatorUse& use) { return use.domain + " " + use.name; }

struct Formal {
  std::string variable;
  std::string fixed_type;
};

Formal formal_at(const Strings& formals, std::size_t index) {
  if (index >= formals.size() && (formals.empty() || !formals.back().ends_with('*'))) return {};
  const std::string text(trim(formals[std::min(index, formals.size() - 1)], "*?"));
  return {text.substr(0, text.find('=')), text_after(text, "=", "")};
}

}  // namespace

std::map<std::string, std::string> Schema::bind(const OperatorUse& use) const {
  std::map<std::string, std::string> bound;
  for (const auto& [formals, types] : {std::tie(inputs, use.inputs), std::tie(outputs, use.outputs)}) {
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (const Formal formal = formal_at(formals, i); !formal.variable.empty() && !types[i].empty())
        bound.emplace(formal.variable, types[i]);
    }
  }
  return bound;
}

Kernels::Kernels(std::string_view text) {
  for (const std::string& line : split(text, "\n")) add(line);
}

void Kernels::add(std::string_view line) {
  const Strings words = split(line, " ");
  if (words.size() < 3) return;
  Row row{parse_int(text_after(words[2], "", "-")).value_or(0), parse_int(text_after(words[2], "-", ""))};
  for (std::size_t i = 3; i < words.size(); ++i)
    row.types[text_after(words[i], "", "=")] = split(text_after(words[i], "=", ""), "|");
  rows_[words[0] + " " + words[1]].push_back(std::move(row));
}

const std::vector<Kernels::Row>& Kernels::of(const OperatorUse& use) const {
  static const std::vector<Row> kNone;
  const auto found = rows_.find(operator_key(use));
  return found == rows_.end() ? kNone : found->second;
}

Operators::Operators(const OperatorsTable& table)
    : kernel_lines_(split(table.kernels, "\n")),
      oldest_(version_or_zero(table.oldest)),
      newest_(version_or_zero(table.newest)) {
  for (const std::string& line : split(table.schemas, "\n")) {
    const Strings words = split(line, " ");
    if (words.size() < 5) continue;
    const Schema schema{parse_int(words[2]).value_or(0), split(words[3], ";-"), split(words[4], ";-"),
                        words.size() > 5};
    newest_opsets_[words[0]] = std::max(newest_opsets_[words[0]], schema.since);
    schemas_[words[0] + " " + words[1]].push_back(schema);
  }
}

const Schema* Operators::schema(const OperatorUse& use) const {
  const auto versions = schemas_.find(operator_key(use));
  if (versions == schemas_.end()) return nullptr;
  const auto later = std::ranges::upper_bound(versions->second, use.opset, {}, &Schema::since);
  return later == versions->second.begin() ? nullptr : &*std::prev(later);
}

void Operators::infer_outputs(OperatorUse& use) const {
  const Schema* definition = schema(use);
  if (definition == nullptr) return;
  auto bound = definition->bind(use);
  if (use.name == "CastLike" && use.inputs.size() == 2) bound["T2"] = use.inputs[1];
  for (std::size_t i = 0; i < use.outputs.size(); ++i) {
    const Formal formal = formal_at(definition->outputs, i);
    if (use.outputs[i].empty())
      use.outputs[i] = formal.fixed_type.empty() ? bound[formal.variable] : formal.fixed_type;
  }
}

std::shared_ptr<const Kernels> Operators::kernels_of(const Version& runtime) const {
  if (runtime.part(0) != newest_.part(0) || runtime.part(1) > newest_.part(1)) return nullptr;
  const std::int64_t minor = std::max(runtime.part(1), oldest_.part(1));
  return of_releases_.get(std::to_string(minor), [&] {
    Kernels kernels;
    for (const std::string& line : kernel_lines_) {
      if (parse_int(text_after(line, "", "-")) <= minor && minor <= parse_int(text_after(line, "-", " ")))
        kernels.add(text_after(line, " ", ""));
    }
    return kernels;
  });
}

std::shared_ptr<const Kernels> Operators::kernels_in(const std::string& text) const {
  return of_snapshots_.get(text, [&] { return Kernels(text); });
}

}  // namespace ortvet
