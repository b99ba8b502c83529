// The dynamic loader of glibc or musl. The order is that of ld.so(8).
#pragma once

#include <deque>

#include "formats/binary/elf.h"
#include "probes/loader/loader.h"

namespace ortvet {

class ElfLoader : public Loader {
 public:
  ElfLoader(const Host& host, LoadingProcess process);

  Linkage resolve(const std::string& path, const OnDemandImports& on_demand) override;
  std::optional<std::string> find(const std::string& name) override;
  Strings folders() const override;
  Strings program_folders() const override { return program_rpath_; }
  std::optional<LibraryFile> describe(const std::string& path) override;

 private:
  struct Object {
    std::string path;
    /// The RPATH directories of the objects that caused this one to load.
    Strings inherited;
    bool on_demand = false;
  };

  /// Null if the file cannot be read.
  const Elf* elf(const std::string& path);
  /// Adds a directory to a search path, after the glibc-hwcaps subdirectories that the loader tries first.
  void add_folder(Strings& folders, const std::string& folder) const;
  /// The cache's files of that name, in the order in which the loader prefers them.
  Strings cached(const std::string& name) const;
  Strings expand(const std::optional<std::string>& list, const std::string& origin) const;
  Strings folders_for(const Object& object);
  /// The RPATH directories that this object's imports inherit.
  Strings inherited_rpath(const Object& object);
  std::optional<std::string> search(const std::string& name, const Strings& folders, MissingLibrary& missing);
  void check_versions(const Object& object, Linkage& linkage);

  LoadingProcess process_;
  bool musl_;
  /// Such as "glibc-hwcaps/x86-64-v3", best first.
  Strings hwcaps_;
  Strings program_rpath_;
  Strings library_path_;
  Strings defaults_;
  std::multimap<std::string, std::string> cache_;
  std::map<std::string, std::string> loaded_;
  std::map<std::string, Result<Elf>> parsed_;
};

}  // namespace ortvet
