// Notices that a SQLite file in use was damaged, deleted or replaced.
//
// SQLite goes on committing in all three cases, into a file that nobody can read afterwards. So the first
// such fault is logged, and then lasts until the process restarts.
#pragma once

#include <mutex>

#include "platform/files.h"
#include "store/database.h"

namespace ortvet {

/// Reads the whole file. The error's code is EBADMSG if the file is damaged.
Result<> check_integrity(Database& database);

/// Safe to call from any thread. A lasting fault has the code EILSEQ, and its message names no directory.
class SqliteGuard {
 public:
  /// A connection must have the file open. `advice` says how to restore a damaged file.
  SqliteGuard(std::string path, std::string advice);

  /// Fails after any fault, and looks for a deleted or replaced file.
  Result<> check();
  /// Like `check`, and checks the file's integrity if another program has changed the file. Only one thread
  /// at a time may call this or `write`.
  Result<> check_contents();
  /// Runs `work`, which uses `writer`, between two checks.
  Result<> write(const Database& writer, const std::function<Result<>()>& work);
  /// Passes a result on, and keeps it as the fault if it shows damage.
  Result<> observe(const Result<>& result);

 private:
  Error set_fault(const std::string& message);
  Result<> check_same_file(const std::string& path, std::uint64_t inode);

  std::string path_;
  std::string advice_;
  /// The file after its last integrity check, or after our own last checkpoint.
  FileInfo trusted_;
  std::uint64_t inode_;
  /// 0 if there is no write-ahead log.
  std::uint64_t log_inode_;
  std::mutex mutex_;
  Result<> fault_;
};

}  // namespace ortvet
