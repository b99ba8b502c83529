#include "render/junit_page.h"

namespace ortvet {
namespace {

std::string xml_text(std::string_view text) {
  static const std::vector<std::pair<const char*, const char*>> kEscapes{
      {"&", "&amp;"},   {"<", "&lt;"},        {">", "&gt;"},
      {"\"", "&quot;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}};
  std::string escaped = printable(text);
  for (const auto& [from, to] : kEscapes) escaped = replace_all(std::move(escaped), from, to);
  return escaped;
}

std::string junit_counts(const std::vector<JunitCase>& cases) {
  using enum JunitCase::Result;
  const auto count = [&](JunitCase::Result result) {
    return std::ranges::count(cases, result, &JunitCase::result);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(), count(failure),
                     count(error), count(skipped));
}

std::string junit_case(const JunitCase& one, const std::string& suite) {
  using enum JunitCase::Result;
  std::string details = xml_text(one.message);
  for (const std::string& line : one.details) details += "\n" + xml_text(line);
  const char* tag = one.result == failure ? "failure" : one.result == error ? "error" : "skipped";
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"0\">\n      {}\n    </testcase>\n",
                     xml_text(suite), xml_text(one.name),
                     one.result == passed ? fmt::format("<system-out>{}</system-out>", details)
                                          : fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag,
                                                        xml_text(one.message), details));
}

}  // namespace

JunitCase::Result junit_result(Status status) {
  using enum JunitCase::Result;
  return status == Status::error ? failure : status == Status::unknown ? error : passed;
}

std::string junit_document(const std::vector<JunitSuite>& suites) {
  std::string body;
  std::vector<JunitCase> all;
  for (const JunitSuite& suite : suites) {
    if (suite.cases.empty()) continue;
    all.insert(all.end(), suite.cases.begin(), suite.cases.end());
    body += fmt::format("  <testsuite name=\"{}\" {} time=\"0\">\n", xml_text(suite.name),
                        junit_counts(suite.cases));
    for (const JunitCase& one : suite.cases) body += junit_case(one, suite.name);
    body += "  </testsuite>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ortvet\" {}>\n{}</testsuites>\n",
      junit_counts(all), body);
}

}  // namespace ortvet
