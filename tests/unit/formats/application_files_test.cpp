#include "../fuzz/application_files.h"
#include "archives/jar.h"
#include "archives/pyinstaller.h"
#include "formats/java/build_edit.h"
#include "formats/java/class_path.h"
#include "formats/java/gradle.h"
#include "formats/node/node_lock.h"
#include "support.h"

namespace ortvet {
namespace {

std::string titles_of(const std::vector<RuntimeCopy>& copies) {
  Strings titles;
  for (const RuntimeCopy& copy : copies) titles.push_back(copy.title());
  return join(titles, ", ");
}

std::string pom_dependency(const std::string& coordinates, const std::string& more = "") {
  const Coordinates id = Coordinates::parse(replace_all(coordinates, "ORT", kJavaGroup));
  return fmt::format(
      "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>{}</dependency>",
      id.group, id.artifact, id.version, more);
}

std::string pom_of(const std::string& dependencies, const std::string& more = "") {
  return "<project><artifactId>a</artifactId>" + more + "<dependencies>" + dependencies +
         "</dependencies></project>";
}

/// x:engine:1 brings the CPU artifact 1.22.0.
PomSource repository() {
  return {[](const Coordinates& id) -> std::optional<Pom> {
            if (id.str() != "x:engine:1") return std::nullopt;
            return *parse_pom(pom_of(pom_dependency("ORT:onnxruntime:1.22.0")));
          },
          [](const Coordinates&) { return Strings{"1.9.0", "1.17.3", "2.0"}; }};
}

std::string by_maven(const std::string& text) {
  return titles_of(
      resolve_class_path(effective_pom(*parse_pom(text), repository()), Mediation::nearest, repository())
          .copies);
}

std::string by_gradle(const std::string& script, GradleFiles files = {}) {
  files.script = replace_all(script, "ORT", kJavaGroup);
  const GradleBuild build = *parse_gradle_build(files);
  return build.undecided_line
             ? "undecided"
             : titles_of(resolve_class_path(build.declared, Mediation::highest, repository()).copies);
}

TEST(ClassPath, MavenTakesTheNearestVersion) {
  const std::string engine = pom_dependency("x:engine:1");
  EXPECT_EQ(by_maven(pom_of(engine)), "onnxruntime 1.22.0");
  EXPECT_EQ(by_maven(pom_of(engine + pom_dependency("ORT:onnxruntime:${v}"),
                            "<properties><v>1.18.0</v></properties>")),
            "onnxruntime 1.18.0");
  EXPECT_EQ(by_maven(pom_of(engine, "<dependencyManagement><dependencies>" +
                                        pom_dependency("ORT:onnxruntime:1.19.0") +
                                        "</dependencies></dependencyManagement>")),
            "onnxruntime 1.19.0");
  EXPECT_EQ(by_maven(pom_of(engine + pom_dependency("ORT:onnxruntime_gpu:1.18.0"))),
            "onnxruntime 1.22.0, onnxruntime_gpu 1.18.0");
  EXPECT_EQ(
      by_maven(pom_of(pom_dependency(
          "x:engine:1",
          "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"))),
      "");
}

TEST(ClassPath, GradleTakesTheHighestVersionUnlessOneIsForced) {
  EXPECT_EQ(by_gradle("api 'x:engine:1'\napi 'ORT:onnxruntime:1.18.0'"), "onnxruntime 1.22.0");
  EXPECT_EQ(by_gradle("api 'x:engine:1'\napi 'ORT:onnxruntime:1.18.0!!'"), "onnxruntime 1.18.0");
  EXPECT_EQ(by_gradle("api 'x:engine:1'\nresolutionStrategy { force 'ORT:onnxruntime:1.17.0' }"),
            "onnxruntime 1.17.0");
  EXPECT_EQ(by_gradle("api('x:engine:1') { exclude group: 'ORT' }"), "");
  EXPECT_EQ(by_gradle("api 'ORT:onnxruntime:1.15.1'\napi 'ORT:onnxruntime:1.18.0'"), "onnxruntime 1.18.0");
  EXPECT_EQ(by_gradle("api 'ORT:onnxruntime:1.+'"), "onnxruntime 1.17.3");
}

TEST(ClassPath, AGradleScriptIsReadInItsUsualForms) {
  const GradleFiles files{.properties = "ort = 1.20.0",
                          .catalog =
                              "[versions]\nv = '1.20.0'\n[libraries]\nonnx-runtime = { module = "
                              "'com.microsoft.onnxruntime:onnxruntime', version.ref = 'v' }"};
  for (const char* script : {R"(implementation("ORT:onnxruntime:$ort"))", "implementation(libs.onnx.runtime)",
                             "implementation group: 'ORT',\n  name: 'onnxruntime', version: ort",
                             "val v = \"1.20.0\"\ndependencies { runtimeOnly(\"ORT:onnxruntime:${v}\") }",
                             "// api 'ORT:onnxruntime_gpu:1.1'\napi 'ORT:onnxruntime:1.20.0' /* old */"})
    EXPECT_EQ(by_gradle(script, files), "onnxruntime 1.20.0") << script;
  EXPECT_EQ(by_gradle("if (gpu) { api 'ORT:onnxruntime_gpu:1.20.0' }"), "undecided");
  EXPECT_EQ(by_gradle(R"(api "ORT:onnxruntime:${unknown}")"), "undecided");
}

TEST(JavaBuildEdit, KeepsTheRestOfTheFile) {
  using Action = EditJavaDependency::Action;
  const auto edit = [](const std::string& file, const std::string& text, Action action) {
    return edit_manifest(text, {file, action, kJavaCpuPackage, "1.29.0", "", "x:engine"}).value_or("refused");
  };
  const std::string pom = pom_of(pom_dependency("ORT:onnxruntime:${onnx}"),
                                 "<!-- é -->\r\n<properties><onnx>1.18.0</onnx></properties>");
  EXPECT_EQ(edit("pom.xml", pom, Action::require), replace_all(pom, "1.18.0", "1.29.0"));
  EXPECT_EQ(by_maven(edit("pom.xml", pom, Action::remove)), "");
  EXPECT_EQ(edit("pom.xml", pom, Action::exclude), "refused");
  EXPECT_EQ(by_maven(edit("pom.xml", pom_of(pom_dependency("x:engine:1")), Action::exclude)), "");
  const std::string line = "  api 'com.microsoft.onnxruntime:onnxruntime:1.18.0'\n";
  EXPECT_EQ(edit("build.gradle", "//" + line + line, Action::require),
            "//" + line + replace_all(line, "18", "29"));
  EXPECT_EQ(edit("build.gradle", "{\n" + line + "}", Action::remove), "{\n}");
}

std::string locked(const std::string& name, const std::string& text) {
  const auto reached = parse_node_lock(name, text, {.dependencies = {{"a", "^1", "dependencies"}}}, "");
  return reached ? titles_of(runtime_copies_in(*reached)) : reached.error().message;
}

TEST(NodeLock, EachFormatLeadsToTheRuntime) {
  const Strings seeds = node_seeds();
  EXPECT_EQ(locked("package-lock.json", seeds[0]), "onnxruntime-node 1.20.1");
  EXPECT_EQ(locked("package-lock.json", seeds[1]), "onnxruntime-node 1.14.0");
  EXPECT_EQ(locked("pnpm-lock.yaml", seeds[2]), "onnxruntime-node 1.20.1");
  EXPECT_EQ(locked("yarn.lock", seeds[3]), "onnxruntime-node 1.20.1");
  EXPECT_EQ(locked("yarn.lock", "#\n<<<<<<< HEAD\n"), "it has a merge conflict");
}

TEST(NodeLock, MayHaveThousandsOfPackages) {
  std::string others;
  for (int i = 0; i < 5000; ++i) others += fmt::format(R"("node_modules/p{}":{{}},)", i);
  EXPECT_EQ(locked("package-lock.json",
                   replace_all(node_seeds()[0], R"({"packages":{)", R"({"packages":{)" + others)),
            "onnxruntime-node 1.20.1");
}

TEST(Archives, AJarInsideAJarIsReadInPlace) {
  if (!kLinux) GTEST_SKIP() << "other systems need a build that has libarchive";
  const std::string bytes = jar_seeds()[1];
  const auto jar = read_jar(ArchiveSource::of_bytes(bytes));
  ASSERT_TRUE(jar) << jar.error().message;
  EXPECT_EQ(jar->class_path, (Strings{"lib/a.jar", "b c.jar"}));
  EXPECT_EQ(jar->runtimes.at(0).artifacts.at(kJavaCpuPackage), "1.20.0");
  EXPECT_EQ(jar->runtimes.at(0).libraries.at("linux-x64").at("libonnxruntime.so"), 300);
  const std::string many = zip_of({9, {"lib/onnxruntime.jar", jar_seeds()[0]}});
  EXPECT_EQ(read_jar(ArchiveSource::of_bytes(many)).error().message,
            "it holds more than 8 jars of ONNX Runtime");
}

TEST(Archives, AnEntryOfABundleMayNotGrowPastItsSize) {
  const std::string bytes = bundle_seeds()[0];
  const ArchiveSource program = ArchiveSource::of_bytes(bytes);
  const Bundle bundle = *read_bundle(program);
  EXPECT_EQ(bundle.python_version, "3.11");
  EXPECT_EQ(bundle.contents_directory, "_internal");
  BundleEntry entry = bundle.entries.front();
  const auto unpack = [&](const ByteSink& sink) { return unpack_bundle_entry(program, entry, sink); };
  EXPECT_EQ(*collect_bytes(unpack, kMiB), std::string(5000, 'x'));
  entry.size = 10;
  EXPECT_THAT(collect_bytes(unpack, kMiB).error().message, HasSubstr("is damaged"));
}

TEST(Archives, NoNameLeadsOutOfTheUnpackedDirectory) {
  const auto folder = UnpackedFolder::make({}, std::nullopt, 1);
  ASSERT_TRUE(folder);
  const auto write = [](const ByteSink& sink) { return sink("x"); };
  EXPECT_TRUE(folder->add_file("a/b", write));
  for (const char* name : {"../b", "a/../../b", "/b", R"(a\..\..\b)", "C:b", ""}) {
    EXPECT_FALSE(folder->add_file(name, write)) << name;
    EXPECT_FALSE(folder->add_link("c", name)) << name;
  }
}

}  // namespace
}  // namespace ortvet
