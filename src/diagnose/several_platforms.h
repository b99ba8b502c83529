// One report for several target platforms. Each platform is one environment.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

/// Each report is about one target platform, and there are at least two.
Report merge_platform_reports(std::vector<Report> reports);

}  // namespace ortvet
