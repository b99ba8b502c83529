#include "app/install.h"

#include "formats/requirements_file.h"
#include "formats/text_encoding.h"
#include "platform/files.h"

namespace ortvet {
namespace {

constexpr std::size_t kLargestRequirementsFile = 16 * kMiB;
constexpr std::size_t kMostRequirementsFiles = 200;

struct RequirementsReader {
  InstallRequest request;
  /// Those that are being read, outermost first.
  Strings open;
  std::size_t opened = 0;

  Result<> read(const std::string& path, bool constraints) {
    if (is_in(real_path(path), open)) return fail("{} includes itself", path);
    if (++opened > kMostRequirementsFiles)
      return fail("there are more than {} files", kMostRequirementsFiles);
    if (path.ends_with(".toml") || path.ends_with(".yml") || path.ends_with(".yaml") ||
        path.ends_with(".lock"))
      return fail("{} is not a requirements file; export one, as with `uv export` or `pip freeze`", path);
    const auto bytes = read_input(path, kLargestRequirementsFile);
    ORTVET_TRY(bytes);
    const auto text = decode_text(*bytes);
    if (!text) return fail("{}: {}", path, text.error().message);
    const auto include = [&](const std::string& named, bool as_constraints) {
      const std::string other = replace_all(named, "\\", "/");
      return read(path_in(parent_of(path), other), as_constraints);
    };
    open.push_back(real_path(path));
    auto result =
        read_requirements(*text, path == "-" ? "standard input" : path, constraints, include, request);
    open.pop_back();
    return result;
  }
};

}  // namespace

Result<std::optional<InstallRequest>> load_install_request(const Strings& typed, const Strings& files) {
  if (typed.empty() && files.empty()) return std::optional<InstallRequest>();
  RequirementsReader reader;
  for (const std::string& text : typed) {
    if (const auto read = read_typed_requirements(text, reader.request); !read)
      return fail("cannot check that install: {}", read.error().message);
  }
  for (const std::string& path : files) ORTVET_TRY(reader.read(path, false));
  if (std::ranges::all_of(reader.request.wishes,
                          [](const Wish& wish) { return wish.kind == Wish::Kind::constraint; }))
    return fail("{} names no package", prose_list(files));
  return std::optional(reader.request);
}

}  // namespace ortvet
