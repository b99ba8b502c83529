// Whether the runtime of an image would load, by its files.
#include "checks/checks.h"
#include "checks/image/image_checks.h"
#include "checks/providers/failed_provider.h"
#include "checks/runtime/files_only.h"

namespace ortvet {
namespace {

/// A new release may no longer support the image's Python. True for a package that the tables lack.
bool has_wheel_here(const CheckContext& context, const Package& package, const WheelTag& tag) {
  if (!context.knowledge.has_wheels_of(package.name)) return true;
  const auto releases = context.knowledge.wheels().published(package.name, tag, context.python().version);
  const Published* own = find_by(*releases, &Published::version, version_or_zero(package.version));
  return own != nullptr && own->has_wheel;
}

/// Packages that are copied from another stage keep the Python and the CPU of that stage.
std::optional<Issue> wheels_of_other_stage(const CheckContext& context) {
  const auto own = context.wheel_tag();
  std::vector<const Package*> foreign;
  for (const Package& package : context.environment.packages) {
    const auto fits = [&](const std::string& text) {
      const auto tag = WheelTag::parse(text);
      return !own || !tag || own->accepts(*tag);
    };
    if (!package.wheel_tags.empty() && std::ranges::none_of(package.wheel_tags, fits))
      foreign.push_back(&package);
  }
  const auto blocker = std::ranges::find_if(
      foreign, [](const Package* one) { return one->owns_runtime || one->name == "numpy"; });
  if (!own || blocker == foreign.end()) return std::nullopt;
  const Package& first = has_foreign_wheel(context) ? *context.runtime_package() : **blocker;
  const WheelTag tag = WheelTag::parse(first.wheel_tags.front()).value_or(WheelTag{});
  const bool is_other_cpu = tag.architecture() != own->architecture();
  Issue issue{
      {.id = is_other_cpu ? "cpu.arch-mismatch"_id : "ort.library-not-found"_id,
       .subjects = {Subject::package(first.name)},
       .title = fmt::format(
           "{} {} was built for {}", first.name, first.version,
           is_other_cpu ? fmt::format("{}, and the image is for {}", tag.architecture(), own->architecture())
                        : "another Python or platform"),
       .evidence = {fmt::format("the wheel is tagged {}, and this Python is {}", tag.str(), own->str())}}};
  Needs needs;
  Strings others;
  for (const Package* package : foreign) {
    needs.reinstalled.push_back(package->owns_runtime ? kRuntime : package->name);
    if (!is_other_cpu && !has_wheel_here(context, *package, *own))
      needs.packages.push_back(fmt::format("{}!={}", needs.reinstalled.back(), package->version));
    if (package != &first) others.push_back(package->name);
  }
  if (!others.empty()) issue.finding.evidence.push_back("the same goes for " + prose_list(others));
  if (tag.python.starts_with("cp3") && own->accepts_platform(tag.platform)) {
    const std::string version = "3." + tag.python.substr(3);
    issue.remedies.push_back(
        use_base_image(fmt::format("python:{}-slim", version),
                       fmt::format("Use Python {}, which those packages are for.", version)));
  }
  issue.remedies.push_back({needs});
  issue.last_resort =
      "Install the packages in a stage that has the same base image and platform as the last one.";
  return issue;
}

/// Old GPU builds cannot even be imported without CUDA.
std::optional<Issue> lacks_accelerator_library(const CheckContext& context, const Linkage& linkage) {
  for (const MissingLibrary& missing : linkage.missing) {
    const Product* product = context.knowledge.accelerators.product_of(missing.name);
    if (const Provider* provider =
            product != nullptr ? context.knowledge.provider(product->provider) : nullptr) {
      auto issue = missing_libraries(
          {context, *provider, {}, {context.runtime_name(), context.runtime_subject()}, linkage});
      if (issue) issue->finding.provider = provider->name;
      return issue;
    }
  }
  return std::nullopt;
}

std::optional<Issue> fault_in_runtime(const CheckContext& context) {
  const auto& runtime = context.environment.runtime;
  const Linkage* linkage = runtime && runtime->linkage ? &*runtime->linkage : nullptr;
  // No wheel is for musl, so another wheel would not help.
  auto issue = context.facts.system.libc == "musl" ? std::nullopt : wheels_of_other_stage(context);
  if (!issue && linkage != nullptr) issue = fault_in_platform(context, *linkage);
  if (const Package* package = context.runtime_package(); !issue && package != nullptr)
    issue = fault_in_package(context, *package);
  if (issue || linkage == nullptr) return issue;
  issue = lacks_accelerator_library(context, *linkage);
  if (!issue) issue = fault_in_library(context, *linkage);
  if (issue) add_system_packages(context, *linkage, *issue);
  return issue;
}

}  // namespace

void check_image_runtime(const CheckContext& context, Issues& found) {
  const auto links = context.environment.application.value_or(Application{}).links;
  for (Issue& earlier : found) {
    add_glibc_base_image(context, earlier);
    if (links && earlier.finding.id == "system.library-missing"_id)
      add_system_packages(context, links->linkage, earlier);
  }
  auto issue = fault_in_runtime(context);
  if (!issue || std::ranges::any_of(
                    found, [&](const Issue& earlier) { return earlier.finding.id == issue->finding.id; }))
    return;
  add_glibc_base_image(context, *issue);
  issue->required = context.goal.requires_runtime();
  found.push_back(*std::move(issue));
}

}  // namespace ortvet
