// Where mutation starts. All are constructed, except the snapshot and the ELF file. scripts/fuzz adds real
// files.
#include "../unit/dll.h"
#include "../unit/support.h"
#include "formats/onnx/probe_models.h"
#include "parsers.h"

namespace ortvet {

EmbeddedFiles embedded_helper();

namespace {

std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

/// A protobuf field of up to 16,383 bytes.
std::string proto(unsigned number, const std::string& content) {
  const auto varint = [](std::size_t value) {
    return value < 128 ? std::string{static_cast<char>(value)}
                       : std::string{static_cast<char>(value | 128U), static_cast<char>(value >> 7U)};
  };
  return varint((number << 3U) | 2U) + varint(content.size()) + content;
}

}  // namespace

const std::vector<Snapshot>& recorded_machines() {
  static const std::vector<Snapshot> kMachines = [] {
    const Snapshot all = *parse_snapshot(embedded_fixtures().at("snapshot.json"));
    std::vector<Snapshot> machines;
    for (const Environment& environment : all.facts.environments)
      machines.emplace_back(all).facts.environments = {environment};
    return machines;
  }();
  return kMachines;
}

Strings elf_seeds() { return {std::string(embedded_helper().begin()->second)}; }

Strings pe_seeds() { return {dll_with({"MSVCP140.dll", "b.dll"}), dll_with({"c.dll"}, kArm64, true)}; }

Strings onnx_seeds() {
  const std::string node = proto(1, "x") + proto(2, "y");
  const std::string branch = proto(5, proto(1, "then_branch") + proto(6, proto(1, node + proto(4, "Relu"))));
  const std::string call = node + proto(4, "Twice") + proto(7, "local");
  const std::string weights =
      proto(5, proto(8, "w") + proto(13, proto(1, "location") + proto(2, "w.bin")) + "\x70\x01");
  const std::string nested =
      "\x08\x08" + proto(7, proto(1, node + proto(4, "If") + branch) + proto(1, call) + weights) +
      proto(8, "\x10\x11") +
      proto(25, proto(1, "Twice") + proto(7, node + proto(4, "Abs")) + proto(10, "local"));
  return {proof_model().bytes, proof_model(ProofKind::quantized).bytes, nested};
}

Strings snapshot_seeds() {
  Strings seeds;
  for (Snapshot machine : recorded_machines()) {
    for (auto& [hash, text] : machine.facts.bulk) text.resize(std::min<std::size_t>(text.size(), 200));
    seeds.push_back(to_json(machine));
  }
  return seeds;
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones take two lines.
Strings requirements_seeds() {
  return {"onnxruntime==1.17.3\nnumpy>=2,<3  # new\n-r more.txt\n-c pins.txt\n",
          "onnxruntime-gpu[cuda,cudnn]~=1.21.0 ; (sys_platform == 'linux' or os_name != \"nt\") and "
          "python_version >= '3.9'",
          "--extra-index-url https://packages.example/simple\n--only-binary :all:\nonnx==1.16.* \\\n "
          "--hash=sha256:00ff\n",
          "pip install -U onnxruntime-qnn 'protobuf!=5.0,<6'",
          "-e ./app\nmine @ file:///srv/mine.zip\n./onnxruntime-1.19.2-cp311-cp311-linux_aarch64.whl\n",
          as_utf16("onnxruntime-directml\r\nonnx<1.15\r\n")};
}

Strings version_seeds() {
  return {
      "1.17.3\n1.17.3rc1\n1!2.0.post1.dev3+cu118.2\nv1.18.0-beta.2\n>=1.17,!=1.18.*,<2\n~=1.17.0\n===1.17.3",
      "1.0\nonnx-1.16.2-1-cp311.cp312-abi3-manylinux_2_17_x86_64.manylinux2014_x86_64.whl\na-1-py3-none-"
      "macosx_11_0_universal2.whl",
      "2\nName: onnx\nRequires-Dist: numpy "
      "(>=1.20)\n\n[:python_version<'3.9']\nsix\n\"a,b.py\",sha256=00,12\n",
      "listen = '127.0.0.1:1'\n[[environment]]\nenv = { A = \"b\" }\n[profile.a.b]\nrequire = ['cuda', 1.5, "
      "2020-01-01]\n",
      "require=cuda%2Cavx2&strict&install=onnx+%3C2\nValidateProtobufRuntimeVersion(\n Domain.PUBLIC,\n 5,\n "
      "28,\n 3,\n '',"};
}

Strings build_seeds() {
  return {
      "--config Release --use_cuda --cuda_home /usr/local/cuda --cudnn_home=/usr --parallel 8 --build_wheel",
      "$ cd ~/ort && CC=gcc-13 ./build.sh --use_tensorrt --minimal_build \\\n --cmake_extra_defines "
      "CMAKE_CUDA_ARCHITECTURES='72;87' onnxruntime_BUILD_UNIT_TESTS=OFF 2>&1 | tee \"$LOG\"",
      "PS C:\\ort> .\\build.bat --arm64 --use_qnn --qnn_home \"C:\\Q NN\" --cmake_generator \"Visual Studio "
      "17 2022\" `\n --nvcc_threads 2",
      "python3 tools/ci_build/build.py --enable_training --use_openvino CPU --disable_rtti "
      "--allow_running_as_root",
      "cmake_minimum_required(VERSION 3.28)\nparser.add_argument(\"--use_x\", nargs=\"?\")\n#define "
      "CUDNN_MAJOR A\n"
      "#define A 9\n#if __GNUC__ > 13\n"};
}

Strings log_seeds() {
  Strings seeds{
      "2026-01-02T03:04:05.678Z \x1B[31mUnsupported model IR version: 10, max supported IR version: "
      "9\x1B[0m\r\n",
      "#12 3.456 Failed to load library libonnxruntime_providers_cuda.so with error: libcudnn.so.9: cannot "
      "open shared "
      "object file: No such file or directory\n",
      R"({"log":"ImportError: /lib/aarch64-linux-gnu/libm.so.6: version `GLIBC_2.29' not found \u0028required by /srv/lib/python3.8/site-packages/onnxruntime/capi/x.so)\n"})",
      as_utf16("C:\\Users\\a\\site-packages\r\nImportError: DLL load failed while importing "
               "onnxruntime_pybind11_state\r\n")};
  for (const Signature& signature : built_in().signatures().signature)
    seeds.push_back("Traceback (most recent call last):\nonnxruntime error: " +
                    join(signature.phrases, " 1.2\n"));
  return seeds;
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace ortvet
