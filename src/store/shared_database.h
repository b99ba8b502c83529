// A daemon's or a hub's database, for the stores that both have.
#pragma once

#include "store/connections.h"

namespace ortvet {

/// Safe to use from any thread. An error's status is 503.
struct SharedDatabase {
  using Work = Connections::Work;
  std::function<Result<>(const Work&)> read;
  /// Atomic and durable. The work may be run more than once.
  std::function<Result<>(const Work&)> write;

  static SharedDatabase of_hub(Connections& connections);
  static Result<SharedDatabase> open_for_machine(const std::string& path);

  Result<Database::Rows> query(const std::string& sql, const Database::Values& values = {}) const;
};

}  // namespace ortvet
