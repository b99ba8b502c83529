#include <filesystem>

#include "formats/binary/cuda_code.h"
#include "formats/binary/elf.h"
#include "formats/binary/loader_cache.h"
#include "formats/onnx/model_file.h"
#include "formats/onnx/probe_models.h"
#include "platform/files.h"
#include "support.h"

namespace ortvet {
namespace {

Model model_of(std::string_view bytes) {
  return read_model(FileBytes(bytes), [](OperatorUse& use) { built_in().operators().infer_outputs(use); });
}

TEST(Elf, ReadsThisProgram) {
  if (!kLinux) GTEST_SKIP() << "it reads the files of Linux";
  // Under qemu, stat on the link itself gives the size of qemu.
  const auto program = random_access(std::filesystem::read_symlink("/proc/self/exe").string());
  const Elf elf = *read_elf(program);
  EXPECT_THAT(elf.needed, Contains("libc.so.6"));
  EXPECT_THAT(elf.versions_needed.at("libc.so.6"), Contains(testing::StartsWith("GLIBC_2.")));
  EXPECT_THAT(elf.interpreter, HasSubstr("/ld-"));
  EXPECT_FALSE(elf.executable_stack);
  EXPECT_TRUE(find_elf_section(program, ".text"));
  EXPECT_THAT(read_cuda_code(program).architectures, IsEmpty());
}

TEST(Elf, IsRefusedWhenCutAndSurvivesAnySpoiltByte) {
  if (!kLinux) GTEST_SKIP() << "it reads the files of Linux";
  std::string bytes = *read_head("/bin/true");
  for (std::size_t size = 0; size < 4096; ++size)
    EXPECT_FALSE(read_elf(reader_of(std::string_view(bytes).substr(0, size)))) << size;
  for (std::size_t at = 0; at < 4096; ++at) {
    const char kept = std::exchange(bytes[at], '\xFF');
    static_cast<void>(read_elf(reader_of(bytes)));
    EXPECT_THAT(read_cuda_code(reader_of(bytes)).architectures, IsEmpty());
    bytes[at] = kept;
  }
}

TEST(LoaderCache, ListsLibcAndSurvivesTruncation) {
  if (!kLinux) GTEST_SKIP() << "it reads the files of Linux";
  const std::string bytes = *read_head("/etc/ld.so.cache", 16 * kMiB);
  EXPECT_TRUE(parse_loader_cache(bytes).contains("libc.so.6"));
  for (std::size_t size = 0; size < 256; ++size)
    EXPECT_FALSE(parse_loader_cache(bytes.substr(0, size)).contains("libc.so.6"));
}

TEST(OnnxModel, TypesAreFollowedFromNodeToNode) {
  const Model model = model_of(proof_model().bytes);
  EXPECT_THAT(model.operators,
              ElementsAre(OperatorUse{kOnnxDomain, "Conv", 13, {"float", "float"}, {"float"}},
                          OperatorUse{kOnnxDomain, "MatMul", 13, {"float", "float"}, {"float"}},
                          OperatorUse{kOnnxDomain, "Relu", 13, {"float"}, {"float"}, {}, true}));
}

TEST(OnnxModel, IsRefusedWhenCutAndSurvivesAnySpoiltByte) {
  std::string bytes = proof_model(ProofKind::quantized).bytes;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_EQ(model_of(std::string_view(bytes).substr(0, at)).kind, Model::Kind::damaged) << at;
    const char kept = std::exchange(bytes[at], '\xFF');
    EXPECT_EQ(model_of(bytes).size, std::ssize(bytes));
    bytes[at] = kept;
  }
}

}  // namespace
}  // namespace ortvet
