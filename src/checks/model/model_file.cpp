// What is wrong with a model's files, whichever runtime loads the model.
#include "checks/checks.h"

namespace ortvet {
namespace {

using Kind = Model::Kind;

constexpr std::size_t kExternalShown = 5;

Remedy remedy_for(const Model& model) {
  switch (model.kind) {
    case Kind::lfs_pointer:
      return {.text = "Install Git LFS, and run `git lfs pull` in the repository that the model came from."};
    case Kind::web_page:
      return {.text =
                  "Download the model again, from the link to the file itself (\"raw\" or \"resolve\", not "
                  "\"blob\"). `curl --fail --location` does not save error pages."};
    case Kind::archive:
      return {.text = "Unpack the archive, and check the model that is inside."};
    case Kind::pytorch:
    case Kind::safetensors:
      return {.text =
                  "These are weights for another framework, and renaming does not convert them. Export the "
                  "model, for example with torch.onnx.export."};
    case Kind::foreign:
      return {.text =
                  "Pass the .onnx file, or export the model to ONNX. A file of external weights is not the "
                  "model."};
    case Kind::too_large:
      return {.text =
                  "Export the model again with its weights in a separate file: save_as_external_data=True in "
                  "onnx.save."};
    default:
      return {.text =
                  "Download or export the model again, and compare its size or checksum with the original."};
  }
}

void check_external_files(const Model& model, Issues& found) {
  Strings faults;
  std::size_t unchecked = 0;
  for (const auto& [location, file] : model.external_files) {
    if (location.empty() || location.starts_with('/') || is_in("..", split(location, "/"))) {
      faults.push_back(
          fmt::format("'{}' is outside the model's directory, where the runtime refuses to look", location));
    } else if (!file.checked) {
      ++unchecked;
    } else if (!file.size) {
      faults.push_back(location + " is not beside the model");
    } else if (*file.size < file.bytes_needed) {
      faults.push_back(
          fmt::format("{} has {} bytes, and the model needs {}", location, *file.size, file.bytes_needed));
    }
  }
  if (!faults.empty()) {
    const std::string title =
        fmt::format("{} lacks {} of weights", model.name, counted(faults.size(), "file"));
    faults.resize(std::min(faults.size(), kExternalShown));
    found.push_back({.finding = {.id = "model.external-data-missing"_id,
                                 .subjects = {Subject::file(model.name)},
                                 .title = title,
                                 .evidence = faults},
                     .remedies = {{.text = "Copy or download the weights into the model's directory, with "
                                           "their original file names."}},
                     .required = true});
  } else if (unchecked > 0) {
    found.push_back(
        {{.id = "model.not-judged"_id,
          .severity = Severity::info,
          .title = fmt::format(
              "The weights of {} were not checked: they are in {} that did not come with the model",
              model.name, counted(unchecked, "file")),
          .evidence = {"the model refers to " + model.external_files.begin()->first}},
         {{.text = "To check the weights, run `ortvet check --model FILE` where the model is."}}});
  }
}

void check_one_file(const Model& model, Issues& found) {
  const std::string title = fmt::format("{} is {}", model.name, model.problem);
  if (model.kind == Kind::onnx) {
    check_external_files(model, found);
  } else if (model.kind == Kind::being_written) {
    found.push_back({.finding = {.id = "model.not-judged"_id,
                                 .severity = Severity::warning,
                                 .title = title + ", so it was not judged",
                                 .evidence = {"the model or its weights changed while ortvet read them"}},
                     .remedies = {{.text = "Check again when the copy has finished. To replace a model in "
                                           "one step, copy it beside the old one and rename it."}},
                     .unknown = true,
                     .required = true});
  } else if (model.kind != Kind::ort && model.kind != Kind::too_complex) {
    found.push_back(
        {.finding = {.id = model.kind == Kind::too_large ? "model.too-large"_id : "model.corrupt"_id,
                     .subjects = {Subject::file(model.name)},
                     .title = title,
                     .evidence = {fmt::format("the file has {} bytes", model.size)}},
         .remedies = {remedy_for(model)},
         .required = true});
  }
}

}  // namespace

void check_model_file(const CheckContext& context, Issues& found) {
  for (const Model& model : context.goal.models) check_one_file(model, found);
}

}  // namespace ortvet
