#include "store/sqlite_guard.h"

#include <spdlog/spdlog.h>

#include <cerrno>

namespace ortvet {

Result<> check_integrity(Database& database) {
  const auto faults = database.number("SELECT count(*) FROM pragma_quick_check(1) WHERE quick_check != 'ok'");
  if (!faults && faults.error().code != EILSEQ) return faults.error();
  return faults && *faults == 0 ? Result<>() : Error{"it is damaged", EBADMSG};
}

SqliteGuard::SqliteGuard(std::string path, std::string advice)
    : path_(std::move(path)),
      advice_(std::move(advice)),
      trusted_(file_info(path_).value_or({})),
      inode_(trusted_.inode),
      log_inode_(file_info(path_ + "-wal").value_or({}).inode) {}

Error SqliteGuard::set_fault(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (fault_) {
    fault_ = Error{message, EILSEQ};
    spdlog::error("nothing more is stored in {}: {}", printable(path_), message);
  }
  return fault_.error();
}

Result<> SqliteGuard::check_same_file(const std::string& path, std::uint64_t inode) {
  if (inode == 0) return {};
  const auto info = file_info(path);
  if (info && info->inode == inode) return {};
  if (!info && !is_absent(path)) return info.error();
  return set_fault(fmt::format(
      "{} or its state directory was deleted or replaced while in use; stop ortvet, put the directory "
      "back or restore a backup, and start ortvet again",
      base_name(path)));
}

Result<> SqliteGuard::check() {
  if (const std::scoped_lock lock(mutex_); !fault_) return fault_;
  ORTVET_TRY(check_same_file(path_, inode_));
  return check_same_file(path_ + "-wal", log_inode_);
}

Result<> SqliteGuard::observe(const Result<>& result) {
  if (result || (result.error().code != EILSEQ && result.error().code != EBADMSG)) return result;
  return set_fault(fmt::format("{} is damaged; {}", base_name(path_), advice_));
}

Result<> SqliteGuard::check_contents() {
  ORTVET_TRY(check());
  const FileInfo now = file_info(path_).value_or({});
  if (now == trusted_) return {};
  // A connection that is in use would read the pages from its cache.
  const auto fresh = open_sqlite(path_);
  ORTVET_TRY(observe(fresh ? check_integrity(**fresh) : fresh.error()));
  trusted_ = now;
  return {};
}

Result<> SqliteGuard::write(const Database& writer, const std::function<Result<>()>& work) {
  ORTVET_TRY(check_contents());
  const std::int64_t checkpoints = writer.checkpoints();
  const Result<> result = observe(work());
  // A change without a checkpoint is another program's, and the next call must see it.
  if (writer.checkpoints() != checkpoints) trusted_ = file_info(path_).value_or({});
  return result ? check() : result;
}

}  // namespace ortvet
