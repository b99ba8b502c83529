// Devices as RFC 4180 rows, for a spreadsheet.
#pragma once

#include "ortvet/fleet.h"

namespace ortvet {

std::string csv_head();
std::string csv_row(const DeviceSummary& device);

}  // namespace ortvet
