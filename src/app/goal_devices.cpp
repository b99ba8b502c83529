#include "app/goal_devices.h"

#include <re2/re2.h>

#include "packages/gpu_fit.h"

namespace ortvet {
namespace {

constexpr int kMaxDeviceNumber = 63;

/// The newest CUDA of a driver such as "570" or "570.133.20".
Result<std::string> cuda_of_driver(const std::string& driver, const AcceleratorsTable& table) {
  const auto version = Version::parse(driver);
  std::string cuda;
  for (const auto& [branch, newest] : table.driver_cuda) {
    if (version && version->part(0) < 1000 && *version >= version_or_zero(branch)) cuda = newest;
  }
  if (cuda.empty())
    return fail("--target-driver: '{}' is not an NVIDIA driver version from 450 on, such as 570", driver);
  return cuda;
}

}  // namespace

Result<ProviderDevice> parse_provider_device(const std::string& word, const Knowledge& knowledge) {
  const std::string name = word.substr(0, word.find(':'));
  const std::string device = upper(word.substr(name.size() + 1));
  const Provider* provider = knowledge.provider(name);
  if (provider == nullptr)
    return fail("cannot require '{}': '{}' is not a provider; write one as in cuda:1 or openvino:gpu", word,
                name);
  Strings choices;
  for (const std::string kind : {"CPU", "GPU", "NPU"}) {
    if (!provider->can_use(kind) && find_by(provider->choose, &DeviceChoice::device, kind) == nullptr)
      continue;
    if (kind == device) return ProviderDevice{provider->name, kind};
    choices.push_back(lower(kind));
  }
  if (!provider->index_option.empty()) {
    const auto number = parse_int(device);
    if (number && *number >= 0 && *number <= kMaxDeviceNumber)
      return ProviderDevice{provider->name, std::to_string(*number)};
    choices = {fmt::format("a number from 0 to {}", kMaxDeviceNumber)};
  }
  return fail("cannot require '{}': {}", word,
              choices.empty() ? fmt::format("{} has no devices to choose from", name)
                              : fmt::format("after '{}:' comes {}", name, prose_list(choices, "or")));
}

std::vector<ProviderDevice> devices_to_try(const GoalOptions& words, const Knowledge& knowledge) {
  std::vector<ProviderDevice> devices;
  for (const std::string& word : split(join(words.require, ","), ", ")) {
    if (!contains(word, ":")) continue;
    if (const auto device = parse_provider_device(word, knowledge)) devices.push_back(*device);
  }
  return devices;
}

Strings only_required_providers(const GoalOptions& words, const Knowledge& knowledge) {
  Strings names;
  for (const std::string& word : split(join(words.require, ","), ", ")) {
    const Provider* provider = knowledge.provider(text_after(word, "", ":"));
    if (provider == nullptr) return {};
    names.push_back(provider->name);
  }
  return words.target_gpu || words.target_driver ? Strings() : names;
}

Result<> add_target_gpu(const GoalOptions& words, const Knowledge& knowledge, Goal& goal) {
  if (!words.target_gpu) return words.target_driver ? fail("--target-driver needs --target-gpu") : Result<>();
  if (goal.build) return fail("--target-gpu chooses packages, so it does not go with --build");
  static const RE2 kCapability(R"((?:sm_|compute_)?([3-9]|[12]\d)\.?(\d)[af]?)");
  std::string major;
  std::string minor;
  if (!RE2::FullMatch(lower(trim(*words.target_gpu)), kCapability, &major, &minor))
    return fail(
        "--target-gpu: '{}' is not a compute capability, such as 8.6; `nvidia-smi "
        "--query-gpu=compute_cap --format=csv` prints it",
        *words.target_gpu);
  NvidiaDriver target{.gpus = {{"the target GPU", major + "." + minor}}};
  if (words.target_driver) {
    const auto cuda = cuda_of_driver(*words.target_driver, knowledge.accelerators);
    ORTVET_TRY(cuda);
    target.version = *words.target_driver;
    target.cuda = *cuda;
  }
  goal.target_gpu = target;
  add_once(goal.providers, kCudaProvider);
  return {};
}

}  // namespace ortvet
