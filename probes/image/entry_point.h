// Follows an image's entry point to the programs that it starts: through wrappers such as tini, through
// `sh -c`, and through start scripts. A script is read from top to bottom, as if every branch were taken.
#pragma once

#include "probes/context.h"

namespace ortvet {

struct StartedProgram {
  /// With the variables and the working directory that it would have.
  Target target;
  /// As in Image::program.
  std::string word;
};

struct EntryPoint {
  /// The file of the first word, whether or not it exists. Empty if the image has no entry point.
  std::string file;
  /// In the order in which they are started.
  std::vector<StartedProgram> programs;
  /// As in Image.
  Strings computed_variables;
  /// The directories of the Python scripts that are started.
  Strings source_folders;
};

/// The host has the image's variables and working directory.
EntryPoint follow_entry_point(const Host& host, const Strings& command);

}  // namespace ortvet
