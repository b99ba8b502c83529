// The files behind the models that a user names.
#pragma once

#include "app/model.h"
#include "platform/file_system.h"

namespace ortvet {

/// A directory stands for the .onnx and .ort files in it and below it.
Result<std::vector<Model>> load_models(const Strings& paths, const Knowledge& knowledge,
                                       const Variables& variables);

/// The same for files that do not change, such as those of an image.
Result<std::vector<Model>> load_models_in(const FileSystem& files, const Strings& paths,
                                          const Knowledge& knowledge);

/// The model's file, and then its files of weights.
Strings files_of(const Model& model);

/// Equal for equal content, on any machine. Files that have not changed are not read again.
std::string model_hash(const Model& model);

}  // namespace ortvet
