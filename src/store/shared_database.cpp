#include "store/shared_database.h"

#include "store/machine_database.h"

namespace ortvet {

SharedDatabase SharedDatabase::of_hub(Connections& connections) {
  return {std::bind_front(&Connections::read, &connections),
          std::bind_front(&Connections::write_in_background, &connections)};
}

Result<SharedDatabase> SharedDatabase::open_for_machine(const std::string& path) {
  auto opened = MachineDatabase::open(path);
  ORTVET_TRY(opened);
  const auto use = [database = std::shared_ptr<Database>(*std::move(opened)),
                    mutex = std::make_shared<std::mutex>()](const Work& work) {
    const std::scoped_lock lock(*mutex);
    const Result<> result = work(*database);
    return result ? result : fail("cannot use the events: {}", result.error().message).with_status(503);
  };
  const auto write = [use](const Work& work) {
    return use([&](Database& database) { return database.transaction([&] { return work(database); }); });
  };
  return SharedDatabase{use, write};
}

Result<Database::Rows> SharedDatabase::query(const std::string& sql, const Database::Values& values) const {
  Result<Database::Rows> rows;
  ORTVET_TRY(read([&](Database& database) {
    rows = database.query(sql, values);
    return rows ? Result<>() : rows.error();
  }));
  return rows;
}

}  // namespace ortvet
