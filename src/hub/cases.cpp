#include "hub/cases.h"

#include "core/units.h"
#include "hub/messages.h"

namespace ortvet {
namespace {

/// Free disk is rounded down to whole GiB, so that devices still fall into groups.
constexpr std::int64_t kDiskStep = kGiB;
constexpr std::size_t kOutlinesPerCase = 3;

}  // namespace

Cases::Cases(Outlines& outlines, const FleetQuestion& question)
    : relevance_(outlines.relevance_of(question.goal)), matters_(outlines.packages_that_matter(relevance_)) {}

std::size_t Cases::add(const SharedOutline& outline, std::string_view readings) {
  key_ = outline->usual.empty() ? outline->configuration
         : relevance_.is_build  ? outline->for_build
                                : outline->usual;
  for (const std::uint32_t number :
       relevance_.packages.empty() ? std::span<const std::uint32_t>() : outline->packages) {
    // A package that arrived after the question is taken to matter.
    if (number >= matters_.size() || matters_[number])
      key_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  std::vector<Disk> disks =
      relevance_.is_build && !readings.empty() ? read_readings(readings).disks : std::vector<Disk>();
  for (Disk& disk : disks) {
    disk.free_bytes -= disk.free_bytes % kDiskStep;
    key_ += fmt::format(" {} {}", disk.free_bytes, disk.path);
  }
  const auto [entry, is_new] = positions_.try_emplace(key_, cases_.size());
  Case& one = is_new ? cases_.emplace_back(Case{key_, {}, std::move(disks)}) : cases_[entry->second];
  if (one.outlines.size() < kOutlinesPerCase &&
      std::ranges::find(one.outlines, outline) == one.outlines.end())
    one.outlines.push_back(outline);
  return entry->second;
}

}  // namespace ortvet
