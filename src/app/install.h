// Builds the request behind `--install` and `-r`.
#pragma once

#include "core/result.h"
#include "formats/project/project_file.h"
#include "ortvet/install.h"
#include "probes/host.h"

namespace ortvet {

/// Whether the typed text may name a file with `-r` or `-c`. Text from a request never may.
enum class TypedFiles : unsigned char { refused, read };

/// A dependency file that came as the body of a request. No path that it holds is opened.
struct SentFile {
  std::string name;
  std::string bytes;
};

struct InstallSources {
  Strings typed;
  /// Requirements files, manifests or one lock. "-" is standard input.
  Strings files;
  const SentFile* sent = nullptr;
  Selection selection;
};

/// Empty if there are no sources.
Result<std::optional<InstallRequest>> load_install_request(const InstallSources& sources,
                                                           TypedFiles typed_files);

/// The path of a project's lock, or else of its manifest or its requirements.txt.
Result<std::string> dependency_file_in(const Host& host, const std::string& directory);

}  // namespace ortvet
