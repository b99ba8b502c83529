#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/files.h"
#include "platform/scratch.h"

namespace ortvet {

std::string temporary_folder(const Variables& variables) {
  const std::string folder = variable(variables, "TMPDIR");
  return folder.starts_with('/') && is_folder(folder) ? folder : "/tmp";
}

Result<ScratchFolder> ScratchFolder::make_in(const std::string& parent, const std::optional<User>& owner) {
  std::string path = parent + "/ortvet-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return system_error("cannot make a folder in " + parent_of(path));
  // The directory's owner could replace the path with a link, so the directory is emptied through a
  // descriptor.
  const auto held =
      std::make_shared<Descriptor>(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  ScratchFolder folder;
  folder.path_ = {new std::string(path), [held](const std::string* own) {
                    for (const std::string& name : list_folder(*own)) unlinkat(held->get(), name.c_str(), 0);
                    rmdir(own->c_str());
                    delete own;
                  }};
  folder.held_ = held;
  if (owner && fchown(held->get(), owner->uid, owner->gid) != 0)
    return system_error("cannot give a folder to " + owner->name);
  return folder;
}

Result<std::string> ScratchFolder::add_program(const std::string& name, std::string_view image) const {
  constexpr mode_t kForAllToRun = 0755;
  const std::string program = path_in(path(), name);
  ORTVET_TRY(write_private_file(program, image));
  if (chmod(program.c_str(), kForAllToRun) != 0 || chmod(path().c_str(), kForAllToRun) != 0)
    return system_error("cannot write " + program);
  return program;
}

Result<> ScratchFolder::share_with(const User& user) const {
  if (fchown(held_->get(), geteuid(), user.gid) != 0 || fchmod(held_->get(), 0750) != 0)
    return system_error("cannot share a folder with " + user.name);
  return {};
}

Result<> ScratchFolder::add_file(const std::string& name, std::string_view content) const {
  const Descriptor file(openat(held_->get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  struct stat folder{};
  if (!file || fstat(held_->get(), &folder) != 0 || fchown(file.get(), folder.st_uid, folder.st_gid) != 0)
    return system_error("cannot write in " + path());
  return write_all(file, content);
}

Result<std::string> ScratchFolder::read_file(const std::string& name, std::size_t limit) const {
  const Descriptor file(openat(held_->get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat folder{};
  struct stat own{};
  if (!file || fstat(held_->get(), &folder) != 0 || fstat(file.get(), &own) != 0)
    return system_error("cannot read " + name);
  if (!S_ISREG(own.st_mode) || own.st_uid != folder.st_uid) return fail("{} is not the child's file", name);
  std::string bytes(std::min<std::uint64_t>(own.st_size, limit), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t got = file.read(&bytes[done], bytes.size() - done).value_or(0);
    if (got == 0) return fail("cannot read all of {}", name);
    done += got;
  }
  return bytes;
}

Result<Descriptor> anonymous_file(const std::string& folder) {
  std::string path = folder + "/ortvet-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file || unlink(path.c_str()) != 0) return system_error("cannot write in " + folder);
  return file;
}

}  // namespace ortvet
