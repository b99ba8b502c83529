#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "formats/binary/bytes.h"
#include "knowledge/knowledge.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/rooted_file_system.h"
#include "platform/scratch.h"
#include "probes/host.h"

namespace ortvet {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

inline const Knowledge& built_in() {
  static const Knowledge kKnowledge = *Knowledge::load();
  return kKnowledge;
}

inline ReadAt reader_of(std::string_view bytes) {
  return [bytes](std::uint64_t offset, std::size_t size) {
    return std::string(offset < bytes.size() ? bytes.substr(offset, size) : "");
  };
}

/// A real temporary folder.
class Tree {
 public:
  Tree() : root_(path_in(temporary_folder(process_variables()), "ortvet-" + *random_hex(6))) {
    EXPECT_TRUE(make_private_folder(root_));
  }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  const std::string& root() const { return root_; }

  /// A machine whose "/" is this folder.
  Host host() const { return {.files = std::make_shared<RootedFileSystem>(root_)}; }

  std::string write(const std::string& path, const std::string& content = "") const {
    std::string file = absolute_path(root_ + path, "");
    EXPECT_TRUE(make_private_folder(parent_of(file)));
    EXPECT_TRUE(write_private_file(file, content));
    return file;
  }

 private:
  std::string root_;
};

}  // namespace ortvet
