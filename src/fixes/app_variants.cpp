#include "fixes/app_variants.h"

#include "packages/app_solver.h"

namespace ortvet {
namespace {

/// "fastembed" for "fastembed-gpu", and nothing for "cpu".
std::string without_hardware(const std::string& name) {
  Strings words = split(name, "-");
  std::erase_if(words, [](const std::string& word) {
    return is_in(word, {"cpu", "gpu", "cuda", "dml", "directml", "openvino", "qnn", "rocm"});
  });
  return join(words, "-");
}

/// The forms that differ from `app` in one extra or in the name, and then those without its hardware extra.
std::vector<Requirement> other_forms(const Inventory& inventory, const Requirement& app) {
  const Knowledge& knowledge = inventory.view().knowledge;
  std::vector<Requirement> forms;
  for (std::size_t i = 0; i < app.extras.size(); ++i) {
    for (const std::string& extra : knowledge.app_package(app.name)->extras) {
      if (extra != app.extras[i] && without_hardware(extra) == without_hardware(app.extras[i]))
        forms.emplace_back(app).extras[i] = extra;
    }
  }
  // The two packages have the same files, so an installed one rules the other out.
  const bool is_installed = inventory.installed(app.name) != nullptr;
  for (const auto& [name, package] : knowledge.apps().table().packages) {
    if (!is_installed && name != app.name && without_hardware(name) == without_hardware(app.name))
      forms.emplace_back(app).name = name;
  }
  Requirement bare = app;
  if (std::erase_if(bare.extras, [](const std::string& extra) { return without_hardware(extra).empty(); }) >
      0)
    forms.push_back(bare);
  return forms;
}

}  // namespace

std::optional<Requirement> variant_of_app(const Inventory& inventory, const Requirement& app,
                                          const std::string& runtime) {
  const InstallCommand command = wheels_only_command(inventory.view());
  PipSimulator simulator(inventory);
  simulator.begin(command, {});
  for (const Requirement& form : other_forms(inventory, app)) {
    const Resolution resolution = simulator.resolve({form});
    if (!resolution.unmet.empty() || resolution.gave_up) continue;
    const Strings runtimes = runtimes_in(resolution, inventory.view().knowledge);
    if (runtimes == Strings{runtime} || (runtimes.empty() && form.extras.size() < app.extras.size()))
      return form;
  }
  return std::nullopt;
}

}  // namespace ortvet
