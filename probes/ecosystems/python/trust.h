// Decides whether a Python that ortvet discovered by itself may be run.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "platform/trust.h"
#include "probes/runtime/child.h"

namespace ortvet {

/// Exists for one scan. The files of a base Python are checked once, however many environments share it.
class PythonTrust {
 public:
  /// Fails, with the reason, if an untrusted user could change what this interpreter runs. Otherwise returns
  /// the user to switch to, if any. `also` has more paths that must pass. Thread-safe.
  Result<std::optional<User>> check(const FileSystem& files, const PythonFacts& layout,
                                    const Strings& also = {});

  /// Whether only the users who can change the interpreter can change what it would import from a directory.
  static bool may_import_from(const FileSystem& files, const PythonFacts& layout, const std::string& folder);

 private:
  /// Empty if these trees alone do not pass the check.
  const std::optional<TrustCheck>& checked_once(const Strings& trees);

  std::mutex mutex_;
  std::map<Strings, std::shared_future<std::optional<TrustCheck>>> bases_;
};

}  // namespace ortvet
