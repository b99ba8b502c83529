#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "trials/comparison.h"
#include "trials/input_values.h"
#include "trials/placement.h"

namespace ortvet {
namespace {

using testing::ElementsAre;

// The numbers of onnx.proto.
constexpr int kFloat32 = 1;
constexpr int kInt64 = 7;
constexpr int kBoolean = 9;
constexpr int kFloat16 = 10;

/// Each dimension is a size or a name.
DeclaredInput declared(std::string name, int type, const Strings& dimensions) {
  std::vector<Dimension> shape;
  for (const std::string& text : dimensions) shape.push_back({parse_int(text), text});
  return {std::move(name), element_type(type), shape};
}

/// "name 1x16 0..5" for each input.
Strings invented(Outline outline, const GivenSizes& given = {}) {
  const std::vector<ModelInput> inputs = describe_inputs(std::move(outline));
  Strings lines;
  for (const TrialInput& one :
       make_inputs(inputs, choose_shapes(inputs, given, 0), {}).value_or({}).described)
    lines.push_back(fmt::format("{} {} {}..{}", one.name, shape_text(one.shape), one.lowest.value(),
                                one.highest.value()));
  return lines;
}

Outline decoder() {
  return {.inputs = {declared("input_ids", kInt64, {"batch", "sequence"}),
                     declared("attention_mask", kInt64, {"batch", "total"}),
                     declared("position_ids", kInt64, {"batch", "sequence"}),
                     declared("past_key_values.0.key", kFloat32, {"batch", "3", "past", "8"}),
                     declared("use_cache_branch", kBoolean, {"1"})},
          .nodes = {{"Reshape", {"input_ids", "shape"}, "flat"}, {"Gather", {"table", "flat"}, "embedded"}},
          .weights = {{"table", {41, 8}}}};
}

TEST(InventedInputs, ADecoderGetsOneStepAfterItsCache) {
  EXPECT_THAT(invented(decoder()),
              ElementsAre("input_ids 1x1 15..30", "attention_mask 1x16 1..1", "position_ids 1x1 15..15",
                          "past_key_values.0.key 1x3x15x8 -0.5..0.5", "use_cache_branch 1 1..1"));
}

TEST(InventedInputs, TheMaskAndThePositionsFollowTheUsersSizes) {
  EXPECT_THAT(invented(decoder(), {.dimensions = {{"sequence", 4}, {"past", 0}, {"batch", 2}}}),
              ElementsAre("input_ids 2x4 15..30", "attention_mask 2x4 1..1", "position_ids 2x4 0..3",
                          "past_key_values.0.key 2x3x0x8 -0.5..0.5", "use_cache_branch 1 0..0"));
}

TEST(InventedInputs, WeightsGiveTheSizesThatAreNotDeclared) {
  EXPECT_THAT(invented({.inputs = {declared("x", kFloat32, {"n", "h", "w", "channels"})},
                        .nodes = {{"Transpose", {"x"}, "t", {{"perm", {0, 3, 1, 2}}}},
                                  {"Conv", {"t", "w"}, "y", {{"group", {2}}}}},
                        .weights = {{"w", {8, 2, 3, 3}}}}),
              ElementsAre("x 1x224x224x4 0..1"));
  EXPECT_THAT(invented({.inputs = {declared("x", kFloat32, {"t", "1", "f"}),
                                   declared("start", kFloat32, {"a", "1", "b"})},
                        .nodes = {{"GRU", {"x", "W", "R", "", "", "start"}, "y"}},
                        .weights = {{"W", {2, 15, 7}}, {"R", {2, 15, 5}}}}),
              ElementsAre("x 1x1x7 -0.5..0.5", "start 2x1x5 0..0"));
}

TEST(InventedInputs, SoundComesWithItsLengthAndRate) {
  EXPECT_THAT(
      invented({.inputs = {declared("waveforms", kFloat32, {"-1", "?"}),
                           declared("waveformsLens", kInt64, {"-1"}), declared("sr", kInt64, {})}}),
      ElementsAre("waveforms 1x16000 -0.5..0.5", "waveformsLens 1 16000..16000", "sr scalar 16000..16000"));
}

TEST(InventedInputs, IdsThatComeAsFloatsAreWholeNumbers) {
  const auto inputs =
      describe_inputs({.inputs = {declared("input_1", kFloat32, {"n", "t"})},
                       .nodes = {{"Cast", {"input_1"}, "ids"}, {"Gather", {"table", "ids"}, "y"}},
                       .weights = {{"table", {5, 8}}}});
  const Tensor ids = make_inputs(inputs, choose_shapes(inputs, {}, 0), {})->tensors.front();
  ASSERT_EQ(ids.size(), 16U);
  for (std::size_t i = 0; i < ids.size(); ++i) EXPECT_THAT(ids.at(i), testing::AnyOf(1, 2, 3));
}

Tensor tensor_of(const std::vector<double>& values, int type = kFloat32) {
  Tensor tensor{"y", element_type(type), {std::ssize(values)}};
  for (const double value : values) tensor.append(value);
  return tensor;
}

TEST(Tensors, EveryFloat16KeepsItsBits) {
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    const Tensor read{
        "", element_type(kFloat16), {1}, {static_cast<char>(bits & 0xFFU), static_cast<char>(bits >> 8U)}};
    if (std::isnan(read.at(0))) continue;
    ASSERT_EQ(tensor_of({read.at(0)}, kFloat16).bytes, read.bytes) << bits;
  }
  EXPECT_EQ(tensor_of({1, -2, 65504}, kFloat16).bytes, std::string("\0\x3C\0\xC0\xFF\x7B", 6));
}

std::string agreement(const Tensor& expected, const Tensor& output, const Tolerance& tolerance = {}) {
  TrialResult result;
  compare_outputs({expected}, {output}, tolerance, result);
  EXPECT_EQ(result.failed_stage.has_value(), result.agreement == Agreement::different);
  return result.agreement.text;
}

TEST(Comparison, TheToleranceSuitsTheType) {
  const Tensor right = tensor_of({10, 0, -10, 5});
  EXPECT_EQ(agreement(right, tensor_of({10.005, 0.005, -10, 5})), "same");
  EXPECT_EQ(agreement(right, tensor_of({10.1, 0, -10, 5})), "different");
  EXPECT_EQ(agreement(right, tensor_of({10.1, 0, -10, 5}), {.has_low_precision = true}), "same");
  EXPECT_EQ(agreement(right, tensor_of({11, 0, -10, 5}), {.is_quantised = true}), "rounding");
  EXPECT_EQ(agreement(right, tensor_of({0, 10, 5, -10}), {.is_quantised = true}), "different");
  EXPECT_EQ(agreement(right, tensor_of({11, 0, -10, 5}), {.absolute = 1}), "same");
  EXPECT_EQ(agreement(right, tensor_of({11, 0, -10, 5}), {.absolute = 0.5, .is_quantised = true}),
            "different");
  EXPECT_EQ(agreement(tensor_of({5000}, kInt64), tensor_of({5001}, kInt64)), "different");
}

TEST(Comparison, MaskedScoresHideNoError) {
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(agreement(tensor_of({-3e38, 1}), tensor_of({-3e38, 2})), "different");
  EXPECT_EQ(agreement(tensor_of({-3e38, -infinity, 1}), tensor_of({-infinity, -infinity, 1})), "same");
}

TEST(Comparison, RandomModelsAndTiesAreNotCalledWrongButNanIs) {
  const Tensor right = tensor_of({1, 2});
  EXPECT_EQ(agreement(right, tensor_of({7, 8, 9}), {.is_random = true}), "random");
  EXPECT_EQ(agreement(right, tensor_of({2, 1}), {.may_have_ties = true}), "undecided");
  EXPECT_EQ(agreement(right, tensor_of({1, std::nan("")}), {.is_random = true, .may_have_ties = true}),
            "different");
  EXPECT_EQ(agreement(right, tensor_of({1, 2, 3})), "different");
  EXPECT_EQ(agreement(right, {"y", nullptr, {2}}), "not_compared");
}

std::string event(const std::string& name, const std::string& op, const std::string& provider, int time,
                  const char* type = "float") {
  return fmt::format(R"({{"cat" : "Node","dur" :{},"name" :"{}_kernel_time","args" : {{"op_name" : "{}",)"
                     R"("input_type_shape" : [{{"{}":[1,2]}}],"provider" : "{}ExecutionProvider"}}}},)"
                     "\n",
                     time, name, op, type, provider);
}

constexpr const char* kEndOfRun = "{\"cat\" : \"Session\",\"name\" :\"model_run\",\"args\" : {}},\n";

TEST(Placement, ComesFromTheLastRunAndTheLog) {
  const std::string run = event("a \"b\"", "Conv", "CUDA", 30) + event("a \"b\"", "Conv", "CUDA", 30) +
                          event("copy", "MemcpyToHost", "CUDA", 10) + event("/det", "Det", "CPU", 29) +
                          event("index", "Gather", "CPU", 1, "int64") + kEndOfRun;
  const auto profile = read_profile(event("cold", "Relu", "CUDA", 9000) + kEndOfRun + run);
  TrialResult result{"CUDAExecutionProvider"};
  note_placement(
      profile,
      {.assigned_nodes = 99,
       .load_log = "[I:onnxruntime] CUDA kernel not found in registries for Op type: Det node name: /det\n"},
      *Knowledge::load(), result);
  EXPECT_EQ(result.nodes.value().total, 3);
  EXPECT_EQ(result.nodes.value().on_provider, 1);
  EXPECT_EQ(result.copies, 1);
  Strings fallbacks;
  for (const FallbackOperator& one : result.fallbacks) fallbacks.push_back(one.op + " " + one.reason.text);
  EXPECT_THAT(fallbacks, ElementsAre("Det no_kernel", "Gather shapes"));
  EXPECT_EQ(slowest_operators(profile).front().op, "Conv");
  EXPECT_EQ(slowest_operators(profile).front().share, 0.6);
}

TEST(Placement, AFusedOperatorIsNoSubgraph) {
  TrialResult result{"XnnpackExecutionProvider"};
  note_placement(read_profile(event("XnnpackExecutionProvider_Conv_0", "Conv", "Xnnpack", 5) + kEndOfRun), {},
                 *Knowledge::load(), result);
  EXPECT_EQ(result.nodes.value().on_provider, 1);
}

TEST(Placement, ASubgraphsNodesAreUnknownUnlessTheRuntimeListsThem) {
  const auto profile = read_profile(event("DnnlExecutionProvider_DNNL_1_0", "DNNL_1", "Dnnl", 5) +
                                    event("det", "Det", "CPU", 5) + kEndOfRun);
  TrialResult result{"DnnlExecutionProvider"};
  note_placement(profile, {}, *Knowledge::load(), result);
  EXPECT_EQ(result.nodes.value().on_provider, std::nullopt);
  EXPECT_EQ(result.nodes.value().subgraphs, 1);
  note_placement(profile, {.assigned_nodes = 40}, *Knowledge::load(), result);
  EXPECT_EQ(result.nodes.value().total, 41);
}

}  // namespace
}  // namespace ortvet
