#include "hub/configurations.h"

#include "hub/messages.h"
#include "platform/files.h"

namespace ortvet {
namespace {

/// Measured as the size of the JSON. Parsed configurations take about twice as much memory.
constexpr std::size_t kParsedBudget = 32 * kMiB;
constexpr std::size_t kTextsBudget = 32 * kMiB;

}  // namespace

Configurations::Configurations(FleetStore& store)
    : store_(store), parsed_(kParsedBudget), texts_(kTextsBudget) {}

Result<std::string> Configurations::text(const std::string& hash) {
  if (const auto known = texts_.find(hash)) return *known;
  const auto json = store_.text(hash);
  ORTVET_TRY(json);
  auto read = read_stored_text(*json);
  ORTVET_TRY(read);
  texts_.keep(hash, *read, read->size());
  return read;
}

Result<Facts> Configurations::facts(const std::string& hash, bool with_texts) {
  auto parsed = parsed_.find(hash);
  if (parsed == nullptr) {
    const auto json = store_.configuration(hash);
    ORTVET_TRY(json);
    if (json->empty()) return fail("its snapshot was replaced during this request").with_status(410);
    auto read = read_configuration(*json);
    ORTVET_TRY(read);
    parsed = parsed_.keep(hash, *std::move(read), json->size());
  }
  Facts facts = *parsed;
  if (!with_texts) facts.bulk.clear();
  for (auto& [name, value] : facts.bulk) {
    auto found = text(value);
    ORTVET_TRY(found);
    value = *std::move(found);
  }
  return facts;
}

}  // namespace ortvet
