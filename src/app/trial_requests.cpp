#include "app/trial_requests.h"

#include <cmath>
#include <set>

#include "app/given_inputs.h"
#include "platform/files.h"

namespace ortvet {
namespace {

constexpr int kMaxRuns = 10'000;
constexpr std::size_t kMaxProviderOptions = 32;
constexpr std::size_t kNamesListed = 12;

using ProviderOptions = std::map<std::string, std::map<std::string, std::string>>;

/// Splits at the last "=". The value is empty if there is none.
std::pair<std::string, std::string> name_and_value(const std::string& text) {
  const std::size_t sign = std::min(text.rfind('='), text.size());
  return {std::string(trim(text.substr(0, sign))), std::string(trim(text.substr(sign), "= "))};
}

Result<GivenSizes> parse_sizes(const GoalOptions& words) {
  GivenSizes sizes;
  for (const std::string& text : split(join(words.dim, ","), ",")) {
    const auto [name, value] = name_and_value(text);
    const auto size = parse_int(value);
    if (name.empty() || !size || *size < 0 || *size > kMaxTensorBytes)
      return fail("--dim: '{}' must be a name and a size, such as batch_size=4", text);
    sizes.dimensions[name] = *size;
  }
  for (const std::string& text : words.shape) {
    const auto [name, value] = name_and_value(text);
    Shape shape;
    for (const std::string& size :
         value == "scalar" ? Strings() : split(replace_all(value, "\u00d7", "x"), "xX,[]() "))
      shape.push_back(parse_int(size).value_or(-1));
    if (name.empty() || value.empty() || shape.size() > kMaxRank ||
        std::ranges::any_of(shape, [](auto size) { return size < 0; }))
      return fail("--shape: '{}' must be an input and its sizes, such as images=1x3x224x224", text);
    if (!element_count(shape)) return fail("--shape: '{}' is larger than 1 GiB", text);
    sizes.shapes[name] = shape;
  }
  return sizes;
}

Result<ProviderOptions> parse_provider_options(const Strings& texts, const Knowledge& knowledge) {
  ProviderOptions options;
  if (texts.size() > kMaxProviderOptions)
    return fail("--option: there are more than {}", kMaxProviderOptions);
  for (const std::string& text : texts) {
    const std::string name = text_after(text, "", ":=");
    const std::string key(trim(text_after(text, ":", "=")));
    if (!text.starts_with(name + ":") || key.empty() || !contains(text, "="))
      return fail("--option: '{}' must be PROVIDER:KEY=VALUE, such as openvino:device_type=GPU", text);
    const Provider* provider = knowledge.provider(name);
    if (provider == nullptr && !name.ends_with("ExecutionProvider")) {
      Strings known;
      for (const Provider& one : knowledge.providers.provider)
        known.push_back(lower(short_provider_name(one.name)));
      return fail("--option: '{}' is not a provider{}", name, did_you_mean(lower(name), known));
    }
    if (provider != nullptr && provider->name == kCpuProvider)
      return fail("--option: the CPU provider takes no options");
    options[provider != nullptr ? provider->name : name][key] = text.substr(text.find('=') + 1);
  }
  return options;
}

Result<std::vector<ModelInput>> read_model_inputs(const Model& model) {
  if (!model.is_worth_trying()) return std::vector<ModelInput>();
  auto outline = read_outline({random_access(model.name), static_cast<std::uint64_t>(model.size)});
  if (!outline) return fail("ortvet cannot read its inputs, because {}", outline.error().message);
  return describe_inputs(*std::move(outline));
}

Result<> check_shape(const Shape& shape, const ModelInput& input) {
  if (!input.shape) return {};
  const std::vector<Dimension>& declared = *input.shape;
  if (std::ranges::equal(shape, declared,
                         [](auto size, const Dimension& one) { return one.size.value_or(size) == size; }))
    return {};
  Strings sizes;
  for (const Dimension& one : declared)
    sizes.push_back(one.size ? std::to_string(*one.size) : one.name.empty() ? "?" : one.name);
  return fail("its shape is {}, and the model takes [{}]", shape_text(shape), join(sizes, ", "));
}

/// The names that the models have, and those of the user's that were used.
struct NameUse {
  Strings dimensions;
  Strings inputs;
  std::set<const GivenTensor*> used;
  bool has_all_inputs = true;
};

Result<> add_given_inputs(TrialRequest& request, const std::vector<GivenTensor>& given, NameUse& names) {
  const std::vector<ModelInput>& inputs = *request.inputs;
  for (const ModelInput& input : inputs) {
    add_once(names.inputs, input.name);
    for (const Dimension& one : input.shape.value_or(std::vector<Dimension>())) {
      if (!one.name.empty()) add_once(names.dimensions, one.name);
    }
    if (!request.sizes.shapes.contains(input.name)) continue;
    if (const auto fits = check_shape(request.sizes.shapes.at(input.name), input); !fits)
      return fail("--shape: '{}' does not fit {}: {}", input.name, request.model.name, fits.error().message);
  }
  for (const GivenTensor& one : given) {
    const auto position = input_for(one, inputs);
    if (!position) continue;
    const ModelInput& input = inputs[*position];
    names.used.insert(&one);
    if (input.type == nullptr) continue;
    const auto fits = check_shape(one.tensor.shape, input);
    auto tensor = fits ? converted(one.tensor, *input.type) : fits.error();
    if (!tensor)
      return fail("--inputs: {} does not fit the input '{}' of {}: {}", one.file, input.name,
                  request.model.name, tensor.error().message);
    tensor->name = input.name;
    request.sizes.shapes[input.name] = tensor->shape;
    std::erase_if(request.given, [&](const Tensor& earlier) { return earlier.name == input.name; });
    request.given.push_back(*std::move(tensor));
  }
  names.has_all_inputs = names.has_all_inputs && request.given.size() == inputs.size();
  return {};
}

Error unknown_name(const char* flag, const char* what, const std::string& name, Strings known) {
  const std::string hint = did_you_mean(name, known);
  if (known.size() > kNamesListed) {
    known.resize(kNamesListed);
    known.emplace_back("others");
  }
  return fail("{}: there is no {} '{}'{}", flag, what, name,
              !hint.empty()   ? hint
              : known.empty() ? fmt::format("; no {} has a name", what)
                              : "; the names are " + prose_list(known));
}

Result<> check_names(const GivenSizes& sizes, const std::vector<GivenTensor>& given, const NameUse& names) {
  for (const auto& [name, size] : sizes.dimensions) {
    if (!is_in(name, names.dimensions))
      return unknown_name("--dim", "dynamic dimension", name, names.dimensions);
  }
  for (const auto& [name, shape] : sizes.shapes) {
    if (!is_in(name, names.inputs)) return unknown_name("--shape", "input", name, names.inputs);
  }
  // A tokenizer may give more arrays than the model takes.
  for (const GivenTensor& one : given) {
    if (!names.used.contains(&one) && !names.has_all_inputs)
      return unknown_name("--inputs", "input", one.tensor.name, names.inputs);
  }
  return {};
}

}  // namespace

Result<std::vector<TrialRequest>> read_trial_requests(const GoalOptions& words,
                                                      const std::vector<Model>& models,
                                                      const Settings& settings, const Knowledge& knowledge) {
  if (words.tolerance && !(std::isfinite(*words.tolerance) && *words.tolerance >= 0))
    return fail("--tolerance must be a number that is not negative");
  if (words.runs && (*words.runs < 1 || *words.runs > kMaxRuns))
    return fail("--runs must be from 1 to {}", kMaxRuns);
  const auto sizes = parse_sizes(words);
  ORTVET_TRY(sizes);
  const auto options = parse_provider_options(words.option, knowledge);
  ORTVET_TRY(options);
  const auto given = read_given_inputs(words.inputs);
  ORTVET_TRY(given);
  std::vector<TrialRequest> requests;
  NameUse names;
  bool are_all_read = true;
  for (const Model& model : models) {
    TrialRequest& request = requests.emplace_back(TrialRequest{model,
                                                               read_model_inputs(model),
                                                               *sizes,
                                                               {},
                                                               *options,
                                                               words.tolerance,
                                                               words.runs,
                                                               std::chrono::seconds(settings.trial_timeout)});
    if (settings.trial_memory) request.memory_limit = *settings.trial_memory * std::int64_t{kMiB};
    are_all_read = are_all_read && request.inputs && model.is_worth_trying();
    if (request.inputs) ORTVET_TRY(add_given_inputs(request, *given, names));
  }
  // A damaged model has a finding of its own, which is more useful than an error about its inputs.
  if (are_all_read) ORTVET_TRY(check_names(*sizes, *given, names));
  return requests;
}

std::vector<ProviderDevice> providers_to_try(const Goal& goal) {
  // Any provider may be the one that meets `--require gpu`.
  return goal.devices.empty() ? goal.provider_devices : std::vector<ProviderDevice>();
}

}  // namespace ortvet
