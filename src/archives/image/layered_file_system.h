// The files of tar archives that lie on top of each other, by the rules of the OCI image specification's
// layer.md. Links are resolved among these files, so none leads out of them.
#pragma once

#include <map>
#include <mutex>

#include "archives/image/tar.h"

namespace ortvet {

class LayeredFileSystem : public FileSystem {
 public:
  /// Not thread-safe. An error completes "cannot read LAYER: ...".
  Result<> add_layer(Tar layer);

  Result<FileInfo> stat(const std::string& path) const override;
  Result<std::string> read(const std::string& path, std::size_t limit) const override;
  Reader read_at(const std::string& path) const override;
  Strings list(const std::string& path) const override;
  std::string real_path(const std::string& path) const override;
  bool is_executable(const std::string& path) const override;

  // Layers are counted from 1.

  /// The layer that wrote this file, or this link if it leads nowhere. 0 if there is no such path.
  int layer_of(const std::string& path) const;
  /// The libraries, programs and files of the runtime that a layer deleted, with that layer.
  const std::map<std::string, int>& removed() const { return removed_; }
  /// The directories on the way to a file that the user may not enter, and the file if the user may not read
  /// it.
  Strings denied_to(const User& user, const std::string& path) const;
  /// The first failure to get a file's content, as on a full disk. Facts that were read since then are not
  /// valid.
  Result<> state() const;

 private:
  struct Node {
    TarFile file;
    std::uint16_t layer = 0;
    /// A hard link's content may be in an earlier layer.
    std::uint16_t content_layer = 0;
  };
  using Nodes = std::map<std::string, Node, std::less<>>;

  Result<std::string> resolve(const std::string& path,
                              const std::function<void(const Nodes::value_type&)>& visit = {}) const;
  Result<const Node*> find(const std::string& path) const;
  Result<std::string> make_folders(const std::string& path);
  Result<> add(TarEntry entry);
  void remove(Nodes::iterator first, Nodes::iterator last);
  void remove_below(const std::string& folder);

  Nodes nodes_{{"/", {}}};
  std::vector<decltype(Tar::read)> contents_;
  std::map<std::string, int> removed_;
  /// The directory of the last entry, as written and as resolved. Most entries are in the same one.
  std::pair<std::string, std::string> last_folder_;
  std::size_t implied_bytes_ = 0;
  mutable std::mutex mutex_;
  mutable Result<> state_;
};

}  // namespace ortvet
