#include "application_files.h"

#include <zlib.h>

#include "archives/jar.h"
#include "archives/pyinstaller.h"
#include "archives/zip.h"
#include "formats/dotnet/deps_json.h"
#include "formats/java/build_edit.h"
#include "formats/java/class_path.h"
#include "formats/java/gradle.h"
#include "formats/node/node_lock.h"

namespace ortvet {
namespace {

void require_property(bool property, const char* what) {
  if (!property) throw std::logic_error(what);
}

std::string little_endian(std::size_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i, value >>= 8U) bytes += static_cast<char>(value & 0xFFU);
  return bytes;
}

std::string big_endian(std::size_t value) {
  std::string bytes = little_endian(value, 4);
  std::ranges::reverse(bytes);
  return bytes;
}

std::vector<Bytef> zlib_bytes(const std::string& text) { return {text.begin(), text.end()}; }

std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> packed(size);
  compress(packed.data(), &size, zlib_bytes(text).data(), text.size());
  packed.resize(size);
  return {packed.begin(), packed.end()};
}

void unpack_within(const std::function<Result<>(const ByteSink&)>& unpack, std::uint64_t size) {
  require_property(collect_bytes(unpack, kMiB).value_or("").size() <= size,
                   "a member is no larger than it says");
}

std::string pom_with(const std::string& content) {
  return "<project>\n  <groupId>g</groupId><artifactId>a</artifactId><version>1</version>\n" + content +
         "</project>\n";
}

}  // namespace

std::string zip_of(const std::vector<std::pair<std::string, std::string>>& members) {
  std::string body;
  std::string directory;
  for (const auto& [name, content] : members) {
    const std::string header = little_endian(20, 2) + std::string(8, '\0') +
                               little_endian(crc32_z(0, zlib_bytes(content).data(), content.size()), 4) +
                               little_endian(content.size(), 4) + little_endian(content.size(), 4) +
                               little_endian(name.size(), 4);
    directory += fmt::format("PK\1\2{}{}{}{}{}", little_endian(20, 2), header, std::string(10, '\0'),
                             little_endian(body.size(), 4), name);
    body += fmt::format("PK\3\4{}{}{}", header, name, content);
  }
  return body + directory + "PK\5\6" + little_endian(0, 4) + little_endian(members.size(), 2) +
         little_endian(members.size(), 2) + little_endian(directory.size(), 4) +
         little_endian(body.size(), 4) + little_endian(0, 2);
}

bool check_jar(std::string_view bytes) {
  static_cast<void>(for_each_zip_member(ArchiveSource::of_bytes(bytes), [](const ZipMember& member) {
    unpack_within(member.unpack, member.size);
    return Result<>();
  }));
  const auto jar = read_jar(ArchiveSource::of_bytes(bytes));
  require_property(jar || !jar.error().message.empty(), "a refusal gives its reason");
  return static_cast<bool>(jar);
}

Strings jar_seeds() {
  const std::string runtime =
      zip_of({{"ai/onnxruntime/OrtEnvironment.class", "class"},
              {"ai/onnxruntime/native/linux-x64/libonnxruntime.so", std::string(300, 'x')},
              {"META-INF/maven/com.microsoft.onnxruntime/onnxruntime/pom.xml",
               "<project><groupId>com.microsoft.onnxruntime</groupId><artifactId>onnxruntime</"
               "artifactId><version>1.20.0</version></project>"}});
  return {runtime, zip_of({{"META-INF/MANIFEST.MF", "Class-Path: lib/a.jar\r\n  b%20c.jar\r\n"},
                           {"BOOT-INF/lib/onnxruntime-1.20.0.jar", runtime}})};
}

bool check_bundle(std::string_view bytes) {
  const ArchiveSource program = ArchiveSource::of_bytes(bytes);
  const auto bundle = read_bundle(program);
  if (!bundle) return false;
  static_cast<void>(bundle_has_module(program, *bundle, "onnxruntime"));
  for (const BundleEntry& entry : bundle->entries) {
    require_property(entry.offset + entry.stored_size <= bytes.size(), "an entry is inside the program");
    unpack_within([&](const ByteSink& sink) { return unpack_bundle_entry(program, entry, sink); },
                  entry.size);
  }
  return true;
}

Strings bundle_seeds() {
  std::string data;
  std::string contents;
  const auto add = [&](char kind, const std::string& name, const std::string& content, bool is_compressed) {
    const std::string stored = is_compressed ? deflated(content) : content;
    contents += big_endian(19 + name.size()) + big_endian(data.size()) + big_endian(stored.size()) +
                big_endian(content.size()) + static_cast<char>(is_compressed) + kind + name + '\0';
    data += stored;
  };
  add('b', "onnxruntime/capi/libonnxruntime_providers_shared.so", std::string(5000, 'x'), true);
  add('n', "libonnxruntime.so", "onnxruntime/capi/libonnxruntime.so", false);
  add('o', "pyi-contents-directory _internal", "", false);
  add('z', "PYZ.pyz", std::string("PYZ\0abcd", 8) + big_endian(12) + "\x0Bonnxruntime", false);
  std::string library = "libpython3.11.so.1.0";
  library.resize(64);
  return {"MZ" + std::string(1000, 'p') + data + contents + "MEI\014\013\012\013\016" +
          big_endian(data.size() + contents.size() + 88) + big_endian(data.size()) +
          big_endian(contents.size()) + big_endian(311) + library};
}

bool check_java_build(std::string_view bytes) {
  const bool is_pom = bytes.starts_with('<');
  const auto pom = parse_pom(bytes);
  const std::string text(bytes);
  const auto script = parse_gradle_build(
      {text, text, "v=1.2", "[libraries]\nort = 'com.microsoft.onnxruntime:onnxruntime:1.1'"});
  if (is_pom ? !pom : !script) return false;
  const Pom& declared = is_pom ? *pom : script->declared;
  // Every parent and every dependency is this same file.
  const PomSource source{[&](const Coordinates&) { return declared; },
                         [](const Coordinates&) { return Strings{"1.1", "2"}; }};
  const ClassPath path = resolve_class_path(effective_pom(declared, source),
                                            is_pom ? Mediation::nearest : Mediation::highest, source);
  require_property(path.copies.size() <= 2, "each artifact is on a class path once");
  using Action = EditJavaDependency::Action;
  for (const Action action : {Action::require, Action::remove, Action::exclude}) {
    const auto edited = edit_manifest(
        bytes, {is_pom ? "pom.xml" : "build.gradle", action, kJavaCpuPackage, "1.29.0", "", "x:y"});
    require_property(!is_pom || !edited || parse_pom(*edited), "an edited POM can be read");
  }
  return true;
}

Strings java_build_seeds() {
  return {
      pom_with("<properties><ort>1.20.0</ort></"
               "properties>\n<dependencies>\n<dependency><groupId>com.microsoft.onnxruntime</groupId>"
               "<artifactId>onnxruntime</artifactId><version>${ort}</version></dependency>\n</dependencies>"),
      pom_with("<parent><groupId>p</groupId></parent><dependencies><dependency><groupId>x</"
               "groupId><artifactId>y</artifactId>"
               "<exclusions/></dependency></"
               "dependencies><dependencyManagement><dependencies><dependency><groupId>b</groupId>"
               "<scope>import</scope></dependency></dependencies></dependencyManagement>"),
      "def w = '1.+' // a\ndependencies {\n  implementation \"com.microsoft.onnxruntime:onnxruntime:$w\"\n  "
      "api(libs.ort)\n"
      "  implementation('x:y:${v}') { exclude group: 'a', module: 'b' }\n  if (a) { api project(':b') } /* c "
      "*/\n}\n"};
}

bool check_node_files(std::string_view bytes) {
  static const PackageJson kProject{.dependencies = {{"a", "^1", "dependencies"}}};
  bool is_read = static_cast<bool>(parse_deps_json(bytes));
  const PackageJson project = parse_package_json(bytes).value_or(kProject);
  for (const char* name : {"package-lock.json", "pnpm-lock.yaml", "yarn.lock"}) {
    const auto reached = parse_node_lock(name, bytes, project.dependencies.empty() ? kProject : project,
                                         bytes.size() % 8 == 0 ? "b/c" : "");
    if (!reached) continue;
    require_property(!reached->empty(), "the project itself is reached");
    is_read |= !runtime_copies_in(*reached).empty();
  }
  return is_read;
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): each seed takes several lines.
Strings node_seeds() {
  return {
      R"({"packages":{"node_modules/a":{"link":true,"resolved":"b"},"b":{"dependencies":{"onnxruntime-node":"1"}},)"
      R"("b/node_modules/onnxruntime-node":{"version":"1.20.1","dependencies":{"a":"1"}}}})",
      R"({"dependencies":{"a":{"requires":{"onnxruntime-node":"1"},"dependencies":{"onnxruntime-node":{"version":"1.14.0"}}}}})",
      "importers:\n  .:\n    dependencies:\n      a: {specifier: ^1, version: 1.0.0(x@1)}\n      b: "
      "{version: 'link:../b'}\n"
      "snapshots:\n  a@1.0.0(x@1):\n    dependencies:\n      onnxruntime-node: 1.20.1\n  "
      "onnxruntime-node@1.20.1: {}\n",
      "a@^1, \"a@npm:1\":\n  version \"1.0.0\"\n  dependencies:\n    onnxruntime-node "
      "\"1\"\n\nonnxruntime-node@1:\n  version: 1.20.1\n",
      R"({"runtimeTarget":{"name":"t"},"targets":{"t":{"Microsoft.ML.OnnxRuntime/1.2":{"runtimeTargets":)"
      R"({"runtimes/linux-x64/native/libonnxruntime.so":{"rid":"linux-x64"}}}}}})"};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace ortvet
