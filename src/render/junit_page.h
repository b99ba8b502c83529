// JUnit XML, as Jenkins, GitLab and GitHub's test reporters read it.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

struct JunitCase {
  enum class Result : unsigned char { passed, failure, error, skipped };
  std::string name;
  Result result = Result::passed;
  std::string message;
  Strings details;
};

struct JunitSuite {
  std::string name;
  std::vector<JunitCase> cases;
};

/// "Could not be checked" is JUnit's error, and "not met" its failure.
JunitCase::Result junit_result(Status status);

std::string junit_document(const std::vector<JunitSuite>& suites);

}  // namespace ortvet
