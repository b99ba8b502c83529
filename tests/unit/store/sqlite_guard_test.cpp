#include "store/sqlite_guard.h"

#include <fstream>
#include <thread>

#include "support.h"

namespace ortvet {
namespace {

class GuardedDatabase : public testing::Test {
 protected:
  void SetUp() override {
    database = *open_sqlite(path);
    ASSERT_TRUE(database->script("CREATE TABLE used (a); CREATE TABLE other (a); PRAGMA journal_mode = WAL"));
    ASSERT_TRUE(insert());
    guard = std::make_unique<SqliteGuard>(path, "restore a backup");
    // The system gives changes within one tick of its clock the same time.
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }

  Result<> insert() const { return database->run("INSERT INTO used VALUES (1)"); }

  void zero_the_other_table() const {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const std::string page(4096, '\0');
    file.seekp(2 * std::ssize(page));
    file << page;
  }

  Tree tree;
  std::string path = path_in(tree.root(), "test.db");
  std::unique_ptr<Database> database;
  std::unique_ptr<SqliteGuard> guard;
};

TEST_F(GuardedDatabase, FindsDamageThatWasDoneDuringAWrite) {
  EXPECT_TRUE(guard->write(*database, [&] {
    zero_the_other_table();
    return insert();
  }));
  const Result<> next = guard->write(*database, [&] { return insert(); });
  ASSERT_FALSE(next);
  EXPECT_EQ(next.error().message, "test.db is damaged; restore a backup");
}

TEST_F(GuardedDatabase, ChangesTheMainFileOnlyInACheckpoint) {
  const FileInfo before = *file_info(path);
  EXPECT_TRUE(guard->write(*database, [&] { return insert(); }));
  EXPECT_EQ(database->checkpoints(), 0);
  EXPECT_EQ(*file_info(path), before);

  database->checkpoint_after(1);
  EXPECT_TRUE(
      guard->write(*database, [&] { return database->run("INSERT INTO used VALUES (zeroblob(9999))"); }));
  EXPECT_EQ(database->checkpoints(), 1);
  EXPECT_GT(file_info(path)->size, before.size);
  EXPECT_TRUE(guard->check_contents());
}

}  // namespace
}  // namespace ortvet
