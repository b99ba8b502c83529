// The container image that a user names.
#pragma once

#include "app/scope.h"
#include "archives/image/image.h"
#include "ortvet/model.h"

namespace ortvet {

/// The start of a model's path that leads into the image.
inline constexpr std::string_view kInImage = "image:";

class NamedImage {
 public:
  /// `given` is a path, PATH:NAME, or "-" for standard input. `with_models` says that a model in it will be
  /// read.
  static Result<NamedImage> open(const std::string& given, const std::string& platform, bool with_models,
                                 const Variables& variables);

  /// The paths in `where` are those of the image.
  Result<Snapshot> snapshot(const TargetOptions& where, const Knowledge& knowledge) const;
  /// Each path starts with kInImage.
  Result<std::vector<Model>> models(const Strings& paths, const Knowledge& knowledge) const;

 private:
  Error unreadable(const Error& error) const;

  std::string given_;
  std::string scratch_folder_;
  OpenImage image_;
};

/// Whether a file or directory that may also be a snapshot is an image.
bool is_image_path(const std::string& given);

}  // namespace ortvet
