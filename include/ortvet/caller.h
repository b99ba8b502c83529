#pragma once

#include <string>

#include "ortvet/fields.h"

namespace ortvet {

ORTVET_ENUM(Role, admin, reader, join, device)

/// Whom a token belongs to.
struct Caller {
  Role role = Role::admin;
  /// Only of a device.
  std::string device;
  bool revoked = false;
};

}  // namespace ortvet
