// The shapes of config/knowledge/log_forms.toml and error_codes.toml, which say what each field means.
#pragma once

#include "knowledge/signatures.h"

namespace ortvet {

/// Which lines of a log look like errors.
struct ErrorWords {
  Strings words;
  Strings quiet_text;
  std::string match;
  std::string quiet_line;
  std::string quiet_level;
  std::string zero;
  ORTVET_FIELDS(words, quiet_text, match, quiet_line, quiet_level, zero)
};

struct LogForm {
  std::string when;
  std::string of;
  std::string match;
  LogValues gives;
  ORTVET_FIELDS(when, of, match, gives)
};

struct LogFormsTable {
  std::string source;
  std::string date;
  ErrorWords errors;
  std::vector<Signature> clue;
  std::vector<LogForm> setting;
  std::vector<LogForm> form;
  ORTVET_FIELDS(source, date, errors, clue, setting, form)
};

struct ErrorCode {
  Strings is;
  std::string means;
  std::string fault;
  ORTVET_FIELDS(is, means, fault)
};

struct ErrorCodesTable {
  std::string source;
  std::string date;
  /// By the name of the API that returns them.
  std::map<std::string, std::vector<ErrorCode>> codes;
  ORTVET_FIELDS(source, date, codes)
};

}  // namespace ortvet
