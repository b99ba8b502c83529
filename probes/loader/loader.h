// Resolves a library's imports as the system's loader would, by reading files.
//
// The real loader stops at the first missing library, and on Windows it does not even name that library.
// Also, a provider's library fails or crashes when it is loaded on its own, even if nothing is wrong.
#pragma once

#include <memory>

#include "ortvet/linkage.h"
#include "probes/host.h"

namespace ortvet {

/// The process that would load the library.
struct LoadingProcess {
  /// Empty for a program with no search path of its own.
  std::string executable;
  std::string architecture;
  std::string cwd = safe_cwd();
  Variables variables;
  /// The libraries that the process has loaded already. They are reused by name, wherever they came from.
  Strings loaded;
};

struct LibraryFile {
  /// The name by which the loader knows the library: its soname, or else its file name.
  std::string name;
  /// Whether the process could load this library.
  bool fits = false;
  Strings versions_defined;
};

/// For each library name, the libraries that it opens at run time. "$ORIGIN/NAME" is a DLL that the library
/// looks for in its own directory first.
using OnDemandImports = std::map<std::string, Strings>;

/// The base class reads no imports. macOS uses only the base class.
class Loader {
 public:
  static std::unique_ptr<Loader> of_this_system(const Host& host, LoadingProcess process);
  explicit Loader(const Host& host) : files_(host.files) {}
  virtual ~Loader() = default;

  virtual Linkage resolve(const std::string& path, const OnDemandImports& on_demand);
  /// The file that the program itself gets when it loads a library by name.
  virtual std::optional<std::string> find(const std::string& name);
  /// Every directory that `find` may search.
  virtual Strings folders() const;
  /// The directories that the program itself adds to the search for every library.
  virtual Strings program_folders() const { return {}; }
  /// Empty if the file is not a library, or cannot be read.
  virtual std::optional<LibraryFile> describe(const std::string& path);

 protected:
  std::shared_ptr<const FileSystem> files_;
};

}  // namespace ortvet
