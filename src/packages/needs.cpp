#include "packages/needs.h"

namespace ortvet {

void narrow_runtime_choice(std::optional<Strings>& choice, const Strings& allowed) {
  if (!choice) choice = allowed;
  std::erase_if(*choice, [&](const std::string& name) { return !is_in(name, allowed); });
}

void Needs::merge(const Needs& other) {
  for (const auto list : {&Needs::packages, &Needs::reinstalled, &Needs::newest, &Needs::limits,
                          &Needs::conda_build, &Needs::apps, &Needs::preferred}) {
    std::ranges::copy(other.*list, std::back_inserter(this->*list));
    remove_repeats(this->*list);
  }
  near.insert(other.near.begin(), other.near.end());
  onnx_fits = onnx_fits || other.onnx_fits;
  gpu_fits = gpu_fits || other.gpu_fits;
  if (other.runtime_from) narrow_runtime_choice(runtime_from, *other.runtime_from);
}

}  // namespace ortvet
