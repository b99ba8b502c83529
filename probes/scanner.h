// Runs all probes at once and puts their results in a fixed order.
#pragma once

#include <functional>
#include <memory>

#include "knowledge/knowledge.h"
#include "ortvet/snapshot.h"
#include "probes/context.h"
#include "probes/fingerprint.h"

namespace ortvet {

class PythonTrust;

/// Where to look.
struct Scope {
  std::vector<Target> chosen;
  bool discover = false;
  Strings search;
  bool with_kernels = true;
  bool with_runtime = true;
  /// What a build command names: SDK folders by kind, and programs by the tool that they stand for.
  std::map<std::string, std::string> sdks;
  std::map<std::string, std::string> tools;
};

struct Scan {
  Snapshot snapshot;
  /// While this holds, so does the snapshot.
  Fingerprint fingerprint;
};

class Scanner {
 public:
  /// What is done for an environment whose files are as they were. With `changes`, nothing. With `routine`,
  /// all but the proofs that passed on accelerators, which a program may be using.
  enum class Depth : unsigned char { changes, routine, everything };
  /// Told how many environments are done, out of how many. It is called from several threads.
  using Progress = std::function<void(std::size_t done, std::size_t total)>;

  Scanner(Host host, Scope scope, std::shared_ptr<const Knowledge> knowledge)
      : host_(std::move(host)), scope_(std::move(scope)), knowledge_(std::move(knowledge)) {}

  /// One call at a time. A stop request ends it early, and the result is then worthless.
  Scan scan(Depth depth, const std::stop_token& stop = {}, const Progress& progress = {});

 private:
  struct Probed {
    Environment environment;
    Fingerprint fingerprint;
    std::int64_t took_ms = 0;
  };

  Probed probe_one(const Target& target, const std::shared_ptr<PythonTrust>& trust) const;
  std::vector<Probed> probe_all(const std::vector<Target>& targets, Depth depth, const Progress& progress);

  Host host_;
  Scope scope_;
  std::shared_ptr<const Knowledge> knowledge_;
  std::map<std::string, Probed> last_;
};

}  // namespace ortvet
