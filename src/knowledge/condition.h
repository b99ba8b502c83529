// The `when` of a signature, a form or a fix. signatures.toml describes how it is written.
#pragma once

#include "core/result.h"
#include "knowledge/signatures.h"

namespace ortvet {

class Condition {
 public:
  static Result<Condition> parse(std::string_view text);

  bool holds(const LogValues& values) const;
  Strings names() const;

 private:
  enum class Test : unsigned char { is, is_not, below, from };
  struct Term {
    std::string name;
    Test test = Test::is;
    /// In lower case. An empty one stands for a missing value.
    Strings options;
  };

  std::vector<Term> terms_;
};

/// An empty condition holds, and one that does not parse does not.
bool holds(std::string_view condition, const LogValues& values);

}  // namespace ortvet
