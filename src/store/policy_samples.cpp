#include "store/policy_samples.h"

#include "platform/clock.h"

namespace ortvet {
namespace {

constexpr std::int64_t kSampleSeconds = 60;
constexpr std::int64_t kSamplesKept = 1000;

}  // namespace

Result<> add_policy_sample(const SharedDatabase& database, const std::string& profile, const Tally& counts) {
  const std::int64_t minute = unix_seconds_now() / kSampleSeconds * kSampleSeconds;
  return database.write([&](Database& open) -> Result<> {
    ORTVET_TRY(
        open.run("DELETE FROM policy_samples WHERE profile = ? AND (sampled_at = ? OR sampled_at <= "
                 "(SELECT sampled_at FROM policy_samples WHERE profile = ? ORDER BY sampled_at DESC LIMIT 1 "
                 "OFFSET ?))",
                 {profile, minute, profile, kSamplesKept - 1}));
    return open.run("INSERT INTO policy_samples VALUES (?, ?, ?, ?, ?, ?)",
                    {profile, minute, counts.ok, counts.warning, counts.unknown, counts.error});
  });
}

Result<std::vector<PolicySample>> policy_samples(const SharedDatabase& database, const std::string& profile) {
  const auto rows = database.query(
      "SELECT sampled_at, ok, warning, unknown_devices, error FROM policy_samples WHERE profile = ? ORDER BY "
      "sampled_at",
      {profile});
  ORTVET_TRY(rows);
  std::vector<PolicySample> samples;
  for (const Strings& row : *rows)
    samples.push_back({timestamp_of(number_in(row[0])),
                       {number_in(row[1]), number_in(row[2]), number_in(row[3]), number_in(row[4])}});
  return samples;
}

}  // namespace ortvet
