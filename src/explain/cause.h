// One cause that a log shows, with the values that it gives.
#pragma once

#include "checks/check_context.h"
#include "knowledge/signature_matcher.h"

namespace ortvet {

class LogCause {
 public:
  /// Adds the values that follow from the tables, such as the first release that reads an IR version.
  LogCause(const SignatureMatch& match, const Knowledge& knowledge);

  const Signature& signature() const { return *match_.signature; }
  std::string value(const std::string& name) const { return value_in(values_, name); }
  const LogValues& values() const { return values_; }
  /// Replaces each {name} with its value. Text in «» is dropped if one of its values is missing. The result
  /// is empty if any other value is missing.
  std::string fill(std::string_view text) const;

  /// The log comes from a program in another language, so no Python package is to blame.
  bool is_native() const { return !is_in(value("language"), {"", "python"}); }
  /// The goal whose check would show this problem on a machine.
  Goal goal() const;
  /// The finding, without fixes.
  Finding finding() const;
  /// What the line says beyond the title, such as the meaning of its error code.
  Strings notes() const;
  /// `for_python` leaves the package changes to the planner. Otherwise the changes are described in text.
  std::vector<Remedy> remedies(bool for_python) const;

 private:
  void add_library_values();
  std::vector<Remedy> cuda_remedies() const;
  std::vector<Remedy> written_remedies() const;

  SignatureMatch match_;
  const Knowledge* knowledge_;
  LogValues values_;
  const CudaRelease* cuda_ = nullptr;
};

}  // namespace ortvet
