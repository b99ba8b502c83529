#include "checks/application/copy_facts.h"

namespace ortvet {

std::optional<Strings> platforms_of(const EnvironmentView& view, const RuntimeCopy& copy) {
  if (copy.path) return copy.platforms;
  const Artifact* release = view.knowledge.artifacts().find(copy.package, copy.version);
  return release != nullptr ? std::optional(release->platforms) : std::nullopt;
}

bool lacks_platform(const EnvironmentView& view, const RuntimeCopy& copy) {
  const auto platforms = platforms_of(view, copy);
  return platforms && !is_in(view.environment.application.value().platform, *platforms);
}

bool has_provider_file(const EnvironmentView& view, const RuntimeCopy& copy, const std::string& provider) {
  const Provider* known = view.knowledge.provider(provider);
  return known != nullptr && !known->library.empty() &&
         is_in(library_name_on(view.facts.system.os, known->library), copy.provider_libraries);
}

std::string origin_of(const RuntimeCopy& copy) {
  Strings parts;
  if (copy.declared_in) parts.emplace_back("the project's own dependency");
  if (!copy.required_by.empty()) parts.push_back("needed by " + prose_list(copy.required_by));
  if (copy.is_for_development) parts.emplace_back("only for development");
  if (copy.path) parts.push_back("in " + *copy.path);
  return fmt::format("{}: {}", copy.title(), join(parts, ", "));
}

std::optional<std::string> conflict_among(const CheckContext& context,
                                          const std::vector<RuntimeCopy>& copies) {
  for (auto one = copies.begin(); one != copies.end(); ++one) {
    for (auto other = one + 1; other != copies.end(); ++other) {
      if (auto reason = context.ecosystem().why_copies_conflict(context, *one, *other)) return reason;
    }
  }
  return std::nullopt;
}

}  // namespace ortvet
