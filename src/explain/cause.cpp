#include "explain/cause.h"

#include <climits>

#include "checks/goal_needs.h"
#include "explain/wheel_values.h"
#include "formats/python/pip_command.h"
#include "knowledge/condition.h"

namespace ortvet {

LogCause::LogCause(const SignatureMatch& match, const Knowledge& knowledge)
    : match_(match), knowledge_(&knowledge), values_(match.values) {
  if (values_.contains("package")) values_["package"] = normalize_name(value("package"));
  if (signature().check == LogCheck::install) add_wheel_values(knowledge.wheels(), values_);
  if (!value("library").empty()) add_library_values();
  const std::string required = fill(signature().require);
  if (const Provider* provider = knowledge.provider(required.empty() ? value("provider") : required))
    values_["provider"] = short_provider_name(provider->name);

  Model model{.ir_version = parse_int(value("ir")).value_or(0)};
  model.opsets[value("domain") == kOnnxMlDomain ? kOnnxMlDomain : kOnnxDomain] =
      parse_int(value("opset")).value_or(0);
  const bool has_limits = !value("ir").empty() || (!value("opset").empty() &&
                                                   is_in(value("domain"), {"", kOnnxDomain, kOnnxMlDomain}));
  if (const auto reader = has_limits ? first_runtime_that_reads(knowledge, model) : std::nullopt)
    values_["reader"] = *reader;
  const auto limit = value("ir").empty() ? std::nullopt : parse_int(value("limit"));
  if (const auto writer =
          limit ? first_onnx_beyond(knowledge, {static_cast<int>(*limit), INT_MAX}) : std::nullopt)
    values_["writer"] = *writer;
}

void LogCause::add_library_values() {
  const AcceleratorsTable& table = knowledge_->accelerators;
  const std::string library = as_on_linux(value("library"));
  const Product* product = table.product_of(library);
  if (product == nullptr) return;
  const bool numbered = is_in(library_stem(library), product->numbered_by) && !library_major(library).empty();
  values_["product"] = product->name + (numbered ? " " + library_major(library) : "");
  if (!product->provider.empty()) values_.emplace("provider", product->provider);
  std::vector<const CudaRelease*> releases;
  for (const CudaRelease& release : table.cuda) {
    const auto is_it = [&](const CudaLibrary& one) {
      return one.name == library || one.name == library + ".0";
    };
    if (std::ranges::any_of(release.library, is_it)) releases.push_back(&release);
  }
  // cuDNN 9 is used with two CUDA releases, so another line must tell which.
  if (releases.size() > 1)
    std::erase_if(releases,
                  [&](const CudaRelease* one) { return std::to_string(one->major) != value("cuda"); });
  if (releases.size() == 1) cuda_ = releases.front();
}

std::string LogCause::fill(std::string_view text) const {
  constexpr std::string_view kOpen = "«";
  constexpr std::string_view kClose = "»";
  std::string filled;
  while (!text.empty()) {
    if (text.starts_with(kOpen)) {
      const std::size_t end = std::min(text.find(kClose), text.size());
      filled += fill(text.substr(kOpen.size(), end - kOpen.size()));
      text.remove_prefix(std::min(end + kClose.size(), text.size()));
    } else if (text.starts_with('{')) {
      const std::string name = text_after(text, "{", "}");
      if (value(name).empty()) return {};
      filled += value(name);
      text.remove_prefix(std::min(name.size() + 2, text.size()));
    } else {
      filled += text.front();
      text.remove_prefix(1);
    }
  }
  return filled;
}

Goal LogCause::goal() const {
  Goal goal;
  const std::string required = fill(signature().require);
  goal.training = required == "training" || required == "ortmodule";
  goal.ortmodule = required == "ortmodule";
  goal.dlpack = required == "dlpack";
  if (const Provider* provider =
          signature().check == LogCheck::provider ? knowledge_->provider(value("provider")) : nullptr)
    goal.providers = {provider->name};
  // Only a package that knowledge lists may reach a command.
  if (signature().check == LogCheck::install && !knowledge_->wheels().of(value("package")).empty()) {
    const std::string pin = value("pin").empty() ? value("bounds") : "==" + value("pin");
    InstallRequest request;
    if (read_typed_requirements(value("package") + (Specifier::parse(pin) ? pin : ""), request))
      goal.install = request;
  }
  return goal;
}

Finding LogCause::finding() const {
  const CatalogueEntry* entry = knowledge_->finding(signature().id);
  Finding finding{.id = signature().id,
                  .severity = signature().is_harmless() || signature().is_unrecognised() ? Severity::info
                                                                                         : Severity::error,
                  .title = fill(signature().title),
                  .log = match_.line};
  if (const Provider* provider =
          signature().id.starts_with("ep.") ? knowledge_->provider(value("provider")) : nullptr)
    finding.provider = provider->name;
  if (entry != nullptr) finding.references = entry->references;
  if (entry != nullptr && finding.title.empty()) finding.title = entry->summary;
  if (!signature().source.empty()) finding.references.insert(finding.references.begin(), signature().source);
  return finding;
}

Strings LogCause::notes() const {
  Strings notes{fill("{api} error {code} means: {meaning}"), fill(signature().note)};
  if (!signature().releases.empty())
    notes.push_back("the bug was reported for ONNX Runtime " + signature().releases);
  std::erase(notes, "");
  return notes;
}

std::vector<Remedy> LogCause::cuda_remedies() const {
  // preload_dlls() does not support CUDA 11.
  constexpr int kFirstPreloaded = 12;
  if (cuda_ == nullptr || cuda_->major < kFirstPreloaded || signature().id != "ep.library-missing"_id)
    return {};
  Remedy remedy{
      .text = fill("Then call onnxruntime.preload_dlls() before you create a session. Before 1.21, add "
                   "the directories under site-packages/nvidia to {search_path}."),
      .manual = true};
  for (const CudaLibrary& library : cuda_->library) add_once(remedy.needs.packages, library.package);
  return {remedy};
}

std::vector<Remedy> LogCause::remedies(bool for_python) const {
  std::vector<Remedy> remedies = for_python ? cuda_remedies() : std::vector<Remedy>();
  for (const std::string& text : signature().needs) {
    const auto requirement = Requirement::parse(fill(text));
    // A name from a log must not reach a command.
    if (!requirement ||
        (requirement->name != kRuntime && knowledge_->wheels().of(requirement->name).empty() &&
         !knowledge_->package_of_module(requirement->name)))
      continue;
    if (for_python) remedies.push_back({{.packages = {requirement->str()}}});
    if (!for_python && requirement->name == kRuntime)
      remedies.push_back(
          {.text = fill("Use ONNX Runtime " + requirement->specifier.str() + "«, from {runtime_package}».")});
  }
  const Provider* provider =
      signature().id == "ep.not-in-build"_id ? knowledge_->provider(value("provider")) : nullptr;
  if (provider != nullptr && for_python && !provider->distributions.empty())
    remedies.push_back(
        {{.packages = {kRuntime}, .runtime_from = provider->distributions, .reinstalled = {kRuntime}},
         provider->needs.empty() ? "" : "The provider also needs " + provider->needs + "."});
  if (provider != nullptr && for_python && provider->distributions.empty() && !provider->plugins.empty())
    remedies.push_back(
        {{.packages = {provider->plugins.front().distribution}}, "Your program must register this plugin."});
  std::ranges::move(written_remedies(), std::back_inserter(remedies));
  if (provider != nullptr && !provider->otherwise.empty() &&
      (provider->otherwise_on.empty() || is_in(value("architecture"), provider->otherwise_on))) {
    const bool is_impossible =
        !provider->systems.empty() && !value("os").empty() && !is_in(value("os"), provider->systems);
    if (is_impossible) remedies.clear();
    remedies.push_back({.text = provider->otherwise});
  }
  return remedies;
}

std::vector<Remedy> LogCause::written_remedies() const {
  std::vector<Remedy> remedies;
  const auto add = [&](const std::string& text, const std::vector<Strings>& commands) {
    Remedy remedy{.text = fill(text)};
    for (const Strings& words : commands) remedy.operations.emplace_back(RunTool{words});
    if (!remedy.text.empty()) remedies.push_back(remedy);
  };
  for (const SignatureFix& fix : signature().fix) {
    if (holds(fix.when, values_)) add(fix.text, fix.run);
  }
  if (!remedies.empty()) return remedies;
  for (const std::string& text : signature().fixes)
    add(text, &text == &signature().fixes.front() ? signature().run : std::vector<Strings>());
  return remedies;
}

}  // namespace ortvet
