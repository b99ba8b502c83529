#pragma once

#include "core/reflection.h"
#include "platform/unpacked_folder.h"
#include "probes/runtime/child.h"

namespace ortvet {

/// An environment's runtime, ready for children to load.
struct OpenRuntime {
  RuntimeChild child;
  /// The directories in which plugins may be.
  Strings package_folders;
  /// For a runtime in an archive: its files, and the place in the archive that they stand for.
  std::optional<UnpackedFolder> unpacked;
  std::string place_in_archive;

  /// The temporary directory differs each time, and means nothing to a user. This takes it out of facts.
  template <class Record>
  void hide_unpacked_folder(Record& record) const {
    if (!unpacked) return;
    const std::string temporary = unpacked->path();
    for_each_text(record, "", [&](std::string_view /*field*/, std::string& text) {
      text = replace_all(std::move(text), temporary, place_in_archive);
    });
  }
};

/// The file on disk for a path that may lead into an archive.
inline std::string outermost_file(const std::string& path) { return path.substr(0, path.find("!/")); }

}  // namespace ortvet
