// Finds the line of a native program that called the runtime.
#pragma once

#include <map>

#include "probes/host.h"

namespace ortvet {

class SourceLines {
 public:
  explicit SourceLines(const Host& host) : host_(host) {}

  /// `libraries` has the process's files by their load addresses. Gives "app.c:12" if the file has debug
  /// information and addr2line is installed, or else the file's name.
  std::optional<std::string> at(const std::map<std::int64_t, std::string>& libraries,
                                std::int64_t return_address);

 private:
  std::string look_up(const std::string& path, std::int64_t offset) const;

  const Host& host_;
  std::map<std::pair<std::string, std::int64_t>, std::string> known_;
};

}  // namespace ortvet
