// Whether the checkout has what build.py reads, and whether its build directory fits the command.
#include "checks/build/review.h"

namespace ortvet {
namespace {

/// protobuf 3.21.12 is also called 21.12, and its generated code needs the same major version.
std::int64_t protobuf_major(const Version& version) {
  return version.release.size() > 2 && version.part(0) < 20 ? version.part(1) : version.part(0);
}

void check_build_directories(Build& build, const Checkout& checkout) {
  const std::string generator = build.command().value("--cmake_generator");
  for (const CMakeCache& cache : checkout.caches) {
    if (!cache.is_moved && (generator.empty() || cache.generator.empty() || cache.generator == generator))
      continue;
    build.report({{.id = "build.stale-tree"_id,
                   .title = cache.is_moved ? "The build directory was configured in another place"
                                           : fmt::format("The build directory is for {}, and not for {}",
                                                         cache.generator, generator),
                   .evidence = {"CMake refuses the CMakeCache.txt in " + cache.directory}},
                  {{.text = fmt::format("Delete {}, or name another --build_dir.", cache.directory)}}});
  }
}

}  // namespace

void check_checkout(Build& build) {
  const auto& checkout = build.checkout();
  if (!checkout) return;
  if (checkout->lacks_downloads) {
    build.report({{.id = "build.source-incomplete"_id,
                   .title = "The checkout lacks cmake/deps.txt",
                   .evidence = {"CMake reads the list of dependencies from that file"}},
                  {{.text = "Restore the file with git, or clone the release again."}}});
  }
  const bool updates =
      build.has("--update") || (!build.has("--build") && !build.has("--test") && !build.has("--clean"));
  if (!updates) return;
  if (checkout->lacks_git && !build.has("--skip_submodule_sync")) {
    build.report(
        {{.id = "build.source-incomplete"_id,
          .title = "The source is not a git clone, and build.py updates its submodules",
          .evidence = {"a source archive has no .git"}},
         {{.text = "Add --skip_submodule_sync.", .edit = BuildEdit{.add = {{"--skip_submodule_sync"}}}},
          {.text = "Clone the release with `git clone --recursive`."}}});
  }
  check_build_directories(build, *checkout);
}

void check_protoc(Build& build) {
  const Tool* protoc = build.named_tool("protoc").empty() ? nullptr : build.tool("protoc");
  const auto& checkout = build.checkout();
  if (protoc == nullptr || !checkout) return;
  const std::string entry = text_after("\n" + checkout->downloads, "\nprotobuf;", ";");
  const auto wanted = Version::parse(replace_all(text_after(entry, "/tags/v", ""), ".zip", ""));
  const auto has = Version::parse(protoc->version.value_or(""));
  if (!wanted || !has || protobuf_major(*wanted) == protobuf_major(*has)) return;
  build.report(
      {{.id = "build.protobuf-mismatch"_id,
        .severity = Severity::warning,
        .title = fmt::format("protoc is {}, and {} builds with protobuf {}", has->str(), build.name(),
                             wanted->str()),
        .evidence = {"the code that protoc writes compiles only with the protobuf of the same release"}},
       {{.text =
             fmt::format("Give --path_to_protoc_exe a protoc {}, or leave the flag out.", wanted->str())}}});
}

}  // namespace ortvet
