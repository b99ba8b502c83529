#include "knowledge/condition.h"
#include "knowledge/log_scanner.h"
#include "support.h"

namespace ortvet {
namespace {

constexpr std::array kLogTables{"signatures.toml", "known_bugs.toml", "log_forms.toml", "error_codes.toml"};

TEST(LogTables, AreValidAndEachCauseHasAFix) {
  for (const char* name : kLogTables) {
    const auto loaded = Knowledge::load({{name, std::string(embedded_knowledge().at(name))}});
    EXPECT_TRUE(loaded) << loaded.error().message;
  }
  for (const Signature* signature : log_signatures(built_in())) {
    EXPECT_NE(built_in().finding(signature->id), nullptr) << signature->id;
    if (signature->is_harmless() || signature->if_confirmed) continue;
    EXPECT_FALSE(signature->fix.empty() && signature->fixes.empty() && signature->needs.empty())
        << signature->title;
  }
}

TEST(LogTables, EachFaultHasASignatureAndACode) {
  std::set<std::string> of_codes;
  std::set<std::string> of_signatures;
  for (const auto& [api, codes] : built_in().error_codes().codes) {
    for (const ErrorCode& code : codes) of_codes.insert(code.fault);
  }
  of_codes.erase("");
  for (const Signature* signature : log_signatures(built_in()))
    of_signatures.insert(signature->faults.begin(), signature->faults.end());
  EXPECT_EQ(of_codes, of_signatures);
}

TEST(LogTables, ConditionsNameOnlyValuesThatSomethingGives) {
  std::string tables;
  for (const char* name : kLogTables) tables += embedded_knowledge().at(name);
  const auto check = [&](const std::string& when) {
    for (const std::string& name : Condition::parse(when)->names()) {
      EXPECT_TRUE(is_in(name, {"operator_is", "reader", "too_old", "wheel_lacks"}) ||
                  contains(tables, "(?P<" + name) || contains(tables, "{ " + name + " = ") ||
                  contains(tables, ", " + name + " = "))
          << when;
    }
  };
  for (const LogForm& form : built_in().log_forms().form) check(form.when);
  for (const LogForm& form : built_in().log_forms().setting) check(form.when);
  for (const Signature* signature : log_signatures(built_in())) {
    check(signature->when);
    for (const SignatureFix& fix : signature->fix) check(fix.when);
  }
}

TEST(LogTables, EachKnownBugHasItsSourceAndDate) {
  for (const Signature& bug : built_in().known_bugs().signature)
    EXPECT_TRUE(bug.source.starts_with("https://") && !bug.date.empty()) << bug.title;
}

TEST(Condition, ComparesWordsAndVersions) {
  const LogValues values{{"os", "Linux"}, {"runtime", "1.9.0"}};
  for (const char* text : {"", "os=linux", "os=darwin|linux", "libc=", "libc=musl|", "os!=", "os!=windows",
                           "os={os}", "runtime<1.21 runtime>=1.9"})
    EXPECT_TRUE(holds(text, values)) << text;
  for (const char* text : {"os=windows", "os=", "os=darwin|", "os={runtime}", "libc={libc}",
                           "libc!=", "libc=musl", "runtime>=1.21", "libc<2", "os=linux libc=musl"})
    EXPECT_FALSE(holds(text, values)) << text;
  for (const char* text : {"os", "=linux", "os==linux", "runtime<new"})
    EXPECT_FALSE(Condition::parse(text)) << text;
}

}  // namespace
}  // namespace ortvet
