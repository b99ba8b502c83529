// What `explain` says about a log as a whole. Its JSON form is public, as part of a Report.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ortvet/fields.h"

namespace ortvet {

struct LogLine {
  std::int64_t number = 0;
  std::string text;
  ORTVET_FIELDS(number, text)
};

/// `family`: the log shows which part fails, but not why. `mistake`: the program misuses the model or the
/// API.
ORTVET_ENUM(LogOutcome, cause, family, mistake, harmless, unknown)

/// Where a log was written, as far as it shows. docs/explain.md lists the values.
struct LogSetting {
  std::optional<std::string> os;
  std::optional<std::string> architecture;
  std::optional<std::string> libc;
  std::optional<std::string> language;
  std::optional<std::string> packaging;
  bool in_container = false;
  std::optional<std::string> python_version;
  std::optional<std::string> runtime_version;
  std::optional<std::string> site_packages;
  std::optional<std::string> interpreter;
  ORTVET_FIELDS(os, architecture, libc, language, packaging, in_container, python_version, runtime_version,
                site_packages, interpreter)
};

struct LogVerdict {
  LogOutcome outcome = LogOutcome::unknown;
  LogSetting setting;
  ORTVET_FIELDS(outcome, setting)
};

}  // namespace ortvet
