#include "platform/scratch.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/windows/win32.h"

namespace ortvet {
namespace {

std::string scratch_name(const std::string& folder) {
  return path_in(folder, "ortvet-" + random_hex(6).value_or("new"));
}

/// A virus scanner, or a child that is still ending, holds a file for a moment.
void remove_scratch(const std::string& folder) {
  for (int attempt = 0; attempt < 40; ++attempt) {
    for (const std::string& name : list_folder(folder)) DeleteFileW(long_path(path_in(folder, name)).c_str());
    if (RemoveDirectoryW(long_path(folder).c_str()) != 0) return;
    Sleep(25);
  }
}

}  // namespace

std::string temporary_folder(const Variables& variables) {
  for (const char* name : {"TMP", "TEMP", "USERPROFILE"}) {
    if (const std::string folder = variable(variables, name); is_windows_path(folder) && is_folder(folder))
      return absolute_path(folder, "");
  }
  return path_in(safe_cwd(), "Temp");
}

Result<ScratchFolder> ScratchFolder::make_in(const std::string& parent,
                                             const std::optional<User>& /*owner*/) {
  const std::string path = scratch_name(parent);
  if (CreateDirectoryW(long_path(path).c_str(), private_access()) == 0)
    return system_error("cannot make a folder in " + parent_of(path));
  ScratchFolder folder;
  folder.path_ = {new std::string(path), [](const std::string* own) {
                    remove_scratch(*own);
                    delete own;
                  }};
  return folder;
}

Result<std::string> ScratchFolder::add_program(const std::string& name, std::string_view image) const {
  const std::string program = path_in(path(), name + kProgramSuffix);
  ORTVET_TRY(write_private_file(program, image));
  return program;
}

Result<> ScratchFolder::share_with(const User& /*user*/) const { return {}; }

Result<> ScratchFolder::add_file(const std::string& name, std::string_view content) const {
  return write_private_file(path_in(path(), name), content);
}

// On Windows a child always runs as ortvet's own user.
Result<std::string> ScratchFolder::read_file(const std::string& name, std::size_t limit) const {
  return read_head(path_in(path(), name), limit);
}

Result<Descriptor> anonymous_file(const std::string& folder) {
  Descriptor file = owned(CreateFileW(long_path(scratch_name(folder)).c_str(), GENERIC_READ | GENERIC_WRITE,
                                      0, private_access(), CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE, nullptr));
  if (!file) return system_error("cannot write in " + folder);
  return file;
}

}  // namespace ortvet
