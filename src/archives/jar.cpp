#include "archives/jar.h"

#include <cerrno>

#include "archives/zip.h"
#include "formats/java/pom.h"

namespace ortvet {

namespace {

constexpr std::string_view kNativeFolder = "ai/onnxruntime/native/";
constexpr std::string_view kMetadataFolder = "META-INF/maven/com.microsoft.onnxruntime/";
constexpr std::string_view kMainClass = "ai/onnxruntime/OrtEnvironment.class";
constexpr std::size_t kMaxInnerJars = 8;
/// An inner jar that is compressed, as in a WAR, must be held in memory.
constexpr std::size_t kMaxCompressedJar = 1024 * kMiB;

bool is_library_name(const std::string& name) {
  return name.ends_with(".so") || name.ends_with(".dll") || name.ends_with(".dylib");
}

/// A long line of a manifest goes on in the next one, after a space.
Strings class_path_in(const std::string& manifest) {
  const std::string joined = replace_all(replace_all("\n" + manifest, "\r", ""), "\n ", "");
  Strings paths = split(text_after(joined, "\nClass-Path:", "\n"), " ");
  for (std::string& path : paths) path = replace_all(path, "%20", " ");
  return paths;
}

/// Spring Boot stores its jars as they are, so these can be read in place.
Result<ArchiveSource> inner_source(const ArchiveSource& outer, const ZipMember& member, std::size_t& room) {
  if (outer.read(member.offset, 4) == "PK\3\4") return outer.part(member.offset, member.size);
  if (member.size > room)
    return Error{fmt::format("its inner jars unpack to more than {} MiB", kMaxCompressedJar / kMiB), EFBIG};
  auto bytes = collect_bytes(member.unpack, room);
  ORTVET_TRY(bytes);
  room -= bytes->size();
  const auto kept = std::make_shared<const std::string>(*std::move(bytes));
  const ArchiveSource source = ArchiveSource::of_bytes(*kept);
  return ArchiveSource{
      [kept, read = source.read](std::uint64_t offset, std::size_t size) { return read(offset, size); },
      source.size};
}

void note_member(const ZipMember& member, JarRuntime& runtime) {
  const std::string& name = member.name;
  if (name == kMainClass) runtime.has_classes = true;
  if (name.ends_with("/OrtEnvironment.class") && name != kMainClass) runtime.is_relocated = true;
  if (name.starts_with(kNativeFolder) && is_library_name(name)) {
    if (const Strings parts = split(name.substr(kNativeFolder.size()), "/"); parts.size() == 2)
      runtime.libraries[parts[0]][parts[1]] = member.size;
  } else if (name.starts_with(kMetadataFolder) && name.ends_with("/pom.xml")) {
    const auto pom = parse_pom(collect_bytes(member.unpack, kMiB).value_or(""));
    if (pom && pom->id.is_runtime()) runtime.artifacts[pom->id.package()] = pom->id.version;
  }
}

bool holds_anything(const JarRuntime& runtime) {
  return runtime.has_classes || runtime.is_relocated || !runtime.libraries.empty();
}

}  // namespace

Result<Jar> read_jar(const ArchiveSource& source) {
  Jar jar;
  JarRuntime outer{.source = source};
  std::size_t room = kMaxCompressedJar;
  std::size_t inner_jars = 0;
  const auto visit = [&](const ZipMember& member) -> Result<> {
    note_member(member, outer);
    if (member.name == "META-INF/MANIFEST.MF")
      jar.class_path = class_path_in(collect_bytes(member.unpack, kMiB).value_or(""));
    if (!member.name.ends_with(".jar") || !contains(base_name(member.name), "onnxruntime")) return {};
    if (++inner_jars > kMaxInnerJars)
      return Error{fmt::format("it holds more than {} jars of ONNX Runtime", kMaxInnerJars), EFBIG};
    const auto bytes = inner_source(source, member, room);
    ORTVET_TRY(bytes);
    JarRuntime inner{member.name, *bytes};
    ORTVET_TRY(for_each_zip_member(*bytes, [&](const ZipMember& one) {
      note_member(one, inner);
      return Result<>();
    }));
    if (holds_anything(inner)) jar.runtimes.push_back(std::move(inner));
    return {};
  };
  ORTVET_TRY(for_each_zip_member(source, visit));
  if (holds_anything(outer)) jar.runtimes.insert(jar.runtimes.begin(), std::move(outer));
  return jar;
}

Result<> unpack_jar_libraries(const JarRuntime& runtime, const std::string& platform, const Strings& names,
                              const UnpackedFolder& folder) {
  const std::string start = fmt::format("{}{}/", kNativeFolder, platform);
  const auto& sizes = runtime.libraries.at(platform);
  Strings left = names;
  return for_each_zip_member(runtime.source, [&](const ZipMember& member) -> Result<> {
    if (!member.name.starts_with(start)) return {};
    const std::string name = member.name.substr(start.size());
    // An archive may have one name twice. Only the size that was counted is written.
    if (!is_in(name, left) || member.size != sizes.at(name)) return {};
    std::erase(left, name);
    return folder.add_file(name, member.unpack);
  });
}

}  // namespace ortvet
