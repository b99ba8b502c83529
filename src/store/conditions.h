#pragma once

#include "ortvet/protocol.h"
#include "store/database.h"

namespace ortvet {

/// Labels as a table has them: ",key=value,key=value,".
inline std::string labels_column(const Labels& labels) {
  std::string text = ",";
  for (const auto& [key, value] : labels) text += fmt::format("{}={},", key, value);
  return text;
}

/// Conditions for a WHERE clause, and their values.
struct Conditions {
  std::string sql;
  Strings texts;

  void add(const char* condition, const Strings& values) {
    sql += fmt::format(" AND {}", condition);
    texts.insert(texts.end(), values.begin(), values.end());
  }
  void add_labels(const Labels& labels) {
    for (const auto& label : labels) add("instr(labels, ?) > 0", {labels_column({label})});
  }
  Database::Values values() const { return {texts.begin(), texts.end()}; }
};

}  // namespace ortvet
