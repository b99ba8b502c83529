// The table and the details of one model's trials, in words. Each format lays them out.
#pragma once

#include "render/wording.h"

namespace ortvet {

/// The columns before this one hold words, and the others hold numbers.
inline constexpr std::size_t kTrialTextColumns = 3;

struct TrialRows {
  /// The model's name, and its environment if the report has several.
  std::string heading;
  /// The first row is the header.
  std::vector<Strings> table;
  Details details;
};

TrialRows trial_rows(const Report& report, const TriedModel& model, bool verbose);

/// "OpenVINO (GPU)".
std::string trial_name(const Trial& trial);
/// "ran", or "failed to load".
std::string trial_outcome(const Trial& trial);
/// Three digits or more, and no exponent.
std::string milliseconds_text(double milliseconds);

}  // namespace ortvet
