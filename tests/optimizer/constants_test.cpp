// Specialization constants: how values are matched, frozen and evaluated, and where constants are used.
#include "harness.h"

namespace whittle::test {
namespace {

const char* const kTwoConstants = R"(
    layout(constant_id = 7) const uint A = 10;
    layout(constant_id = 2) const uint B = 20;
    void main() { data[0] = A * 100 + B; })";

TEST(Constants, AreMatchedBySpecIdAndOthersTakeTheirDefaults) {
  const Optimized out = optimize_and_run(compute(kTwoConstants), 320, {{7, 3}, {99, 5}});
  EXPECT_EQ(out.count("Spec"), 0);
  EXPECT_EQ(out.count("OpIMul"), 0);
  EXPECT_FALSE(out.result.specializable);
}

TEST(Constants, AreListedWithTheirNamesTypesAndDefaults) {
  const Module module = Module::analyse(compute(R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(constant_id = 0) const bool ON = true;
      layout(constant_id = 1) const int16_t SMALL = -2s;
      layout(constant_id = 2) const double WIDE = 1.0;
      void main() { data[0] = uint(ON) + uint(SMALL) + uint(WIDE); })"));
  const auto constant = [](const char* name, ScalarKind kind, std::uint32_t size, std::uint64_t bits) {
    return testing::FieldsAre(testing::_, name, kind, size, bits);
  };
  EXPECT_THAT(
      std::vector(module.constants().begin(), module.constants().end()),
      testing::ElementsAre(constant("ON", ScalarKind::kBool, 4, 1), constant("SMALL", ScalarKind::kSigned, 2, 0xfffe),
                           constant("WIDE", ScalarKind::kFloat, 8, 0x3ff0000000000000)));
}

TEST(Constants, AnyNonZeroValueIsTrue) {
  optimize_and_run(compute("layout(constant_id = 0) const bool ON = false; void main() { data[0] = ON ? 5 : 6; }"), 5,
                   {{0, 0x100}});
}

TEST(Constants, ARepeatedIdIsRefused) {
  EXPECT_THAT(refusal_of(compute(kTwoConstants), {{7, 1}, {7, 2}}), HasSubstr("7 is given twice"));
}

TEST(Constants, AllThatShareAnIdAreSet) {
  const Optimized out = optimize(assembled({.annotations = "OpDecorate %a SpecId 0 OpDecorate %b SpecId 0",
                                            .globals = "%a = OpSpecConstant %uint 1 %b = OpSpecConstant %uint 2",
                                            .body = "%sum = OpIAdd %uint %a %b OpStore %out %sum OpReturn"}),
                                 {{0, 21}});
  EXPECT_EQ(out.count("OpConstant %uint 42"), 1);
}

TEST(Constants, NarrowAndWideLiteralsAreExtendedAndFloatsKeepTheirBits) {
  const Optimized out = optimize(compute(R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(constant_id = 0) const int8_t A = int8_t(0);
      layout(constant_id = 1) const uint16_t B = 0us;
      layout(constant_id = 2) const int64_t C = 0l;
      layout(constant_id = 3) const float D = 0.0;
      void main() {
        data[0] = uint(int8_t(data[1]) * A) + uint(uint16_t(data[1]) * B) + uint(int64_t(data[1]) * C);
        data[1] = floatBitsToUint(D);
      })"),
                                 {{0, 0x1fd}, {1, 0xffff8000}, {2, 0xffffffff00000001}, {3, 1}}, {.strip_debug = true});
  EXPECT_EQ(out.count("OpConstant %char -3"), 1);
  EXPECT_EQ(out.count("OpConstant %ushort 32768"), 1);
  EXPECT_EQ(out.count("OpConstant %long -4294967295"), 1);
  EXPECT_EQ(out.count("OpConstant %float 0x1p-149"), 1);
}

TEST(Constants, UnsetOnesCanStaySpecializable) {
  const Optimized out = optimize(compute(kTwoConstants), {{7, 3}}, {.keep_unset = true});
  EXPECT_TRUE(out.result.specializable);
  EXPECT_EQ(out.count("SpecId"), 1);
  optimize_and_run(out.result.words, 304, {{2, 4}});
}

TEST(Constants, OperationsOnVectorsAreEvaluated) {
  const Optimized out = optimize_and_run(compute(R"(
      layout(constant_id = 0) const int K = 1;
      const ivec3 V = ivec3(K, 2, 3).zxy + ivec3(K);
      const uint PICK = uint(K > 4 ? V.y : V.z);
      void main() { data[0] = PICK + uint(V.x); })"),
                                         18, {{0, 5}});
  EXPECT_EQ(out.count("Spec"), 0);
}

TEST(Constants, AnInexactOperationStaysWithAllThatIsBuiltOnIt) {
  const Code code = assembled({.annotations = "OpDecorate %k SpecId 0",
                               .globals = R"(%v2 = OpTypeVector %float 2
                                           %k = OpSpecConstant %float 1
                                           %q = OpSpecConstantOp %float QuantizeToF16 %k
                                           %pair = OpSpecConstantComposite %v2 %q %k)",
                               .body = R"(%f = OpVectorExtractDynamic %float %pair %in
                                        %u = OpBitcast %uint %f OpStore %out %u OpReturn)"});
  EXPECT_EQ(optimize(code, {{0, 0x3f800001}}).count("OpSpecConstant"), 2);
  EXPECT_EQ(optimize(code, {{0, 0x40000000}}).count("OpSpecConstant"), 0);
}

TEST(Constants, UndefinedIntegerOperationsAreLeftToTheDriver) {
  for (const auto& [op, a, b] : std::vector<std::tuple<std::string, int, int>>{{"UDiv", 1, 0},
                                                                               {"SDiv", INT32_MIN, -1},
                                                                               {"SRem", -7, 2},
                                                                               {"SMod", 7, -2},
                                                                               {"UMod", 1, 0},
                                                                               {"ShiftLeftLogical", 1, 32},
                                                                               {"ShiftRightArithmetic", 1, -1}}) {
    const Code code =
        assembled({.annotations = "OpDecorate %a SpecId 0 OpDecorate %b SpecId 1",
                   .globals = "%a = OpSpecConstant %uint 1 %b = OpSpecConstant %uint 1 %c = OpSpecConstantOp %uint " +
                              op + " %a %b",
                   .body = "%d = Op" + op + " %uint %a %b OpStore %out %c OpStore %at_one %d OpReturn"});
    EXPECT_EQ(optimize(code, {{0, static_cast<std::uint32_t>(a)}, {1, static_cast<std::uint32_t>(b)}}).count(op), 2)
        << op;
    EXPECT_EQ(optimize(code, {{0, 6}, {1, 3}}).count(op), 0) << op;
  }
}

const char* const kSizedArray = R"(
    layout(constant_id = 0) const int N = 8;
    layout(std140, binding = 1) uniform Block { uint items[N]; uint after; };
    void main() { data[0] = items[data[1]] + after; })";

TEST(Constants, AnArraysLengthChangesButNotTheLayout) {
  const Optimized out = optimize(compute(kSizedArray), {{0, 2}});
  EXPECT_THAT(out.text, HasSubstr("OpTypeArray %uint " + out.id_of("OpConstant %int 2") + "\n"));
  EXPECT_EQ(out.count("ArrayStride 16"), 1);
  EXPECT_EQ(out.count("OpMemberDecorate %Block 1 Offset 128"), 1);
}

TEST(Constants, AnArrayOfLengthZeroIsRefused) {
  EXPECT_THAT(refusal_of(compute(kSizedArray), {{0, 0}}), HasSubstr("length is not positive"));
}

TEST(Constants, TheWorkgroupSizeStaysUnreadAndUnmerged) {
  const Code code = compute("layout(local_size_x_id = 0) in; void main() { data[0] = uvec3(4, 1, 1)[data[1]]; }");
  const Optimized out = optimize(code, {{0, 4}}, {.strip_debug = true});
  EXPECT_EQ(out.count("OpConstantComposite %v3uint %uint_4 %uint_1 %uint_1"), 2);
  EXPECT_EQ(out.count("%gl_WorkGroupSize"), 2);
  EXPECT_EQ(out.count("BuiltIn WorkgroupSize"), 1);
  EXPECT_EQ(out.count("LocalSizeId"), 0);
  EXPECT_EQ(optimize(code, {}, {.keep_unset = true}).count("BuiltIn WorkgroupSize"), 1);
}

TEST(Constants, ExecutionModesAndDecorationsKeepTheirsAlive) {
  const Optimized sized =
      optimize(compute("layout(local_size_x_id = 0) in; void main() {}", {.spirv_minor = 6}), {{0, 48}});
  EXPECT_THAT(sized.text, HasSubstr("LocalSizeId %uint_48 "));
  const Optimized decorated = optimize(from_text(R"(; Version: 1.4
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %shared OpExecutionMode %main LocalSize 1 1 1
      OpDecorateId %x UniformId %scope
      %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 %scope = OpConstant %uint 3
      %pointer = OpTypePointer Workgroup %uint %shared = OpVariable %pointer Workgroup
      %main = OpFunction %void None %fn %entry = OpLabel
      %x = OpLoad %uint %shared OpStore %shared %x OpReturn OpFunctionEnd)"));
  EXPECT_EQ(decorated.count("UniformId %uint_3"), 1);
}

TEST(Constants, CooperativeMatrixTypesThatBecomeEqualAreMerged) {
  const Optimized out = optimize(from_text(R"(
      OpCapability Shader OpCapability CooperativeMatrixKHR OpCapability VulkanMemoryModel
      OpExtension "SPV_KHR_cooperative_matrix" OpExtension "SPV_KHR_vulkan_memory_model"
      OpMemoryModel Logical Vulkan
      OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 32 1 1
      OpDecorate %rows SpecId 0
      %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0
      %subgroup = OpConstant %uint 3 %use = OpConstant %uint 2 %n = OpConstant %uint 16 %rows = OpSpecConstant %uint 8
      %A = OpTypeCooperativeMatrixKHR %uint %subgroup %n %n %use
      %B = OpTypeCooperativeMatrixKHR %uint %subgroup %rows %n %use
      %pointer = OpTypePointer Workgroup %uint %shared = OpVariable %pointer Workgroup
      %main = OpFunction %void None %fn %entry = OpLabel
      %a = OpCooperativeMatrixLengthKHR %uint %A %b = OpCooperativeMatrixLengthKHR %uint %B
      OpStore %shared %a OpStore %shared %b OpReturn OpFunctionEnd)"),
                                 {{0, 16}});
  EXPECT_EQ(out.count("OpTypeCooperativeMatrixKHR"), 1);
}

TEST(Constants, ArraysThatBecomeEqualKeepTheirOwnStrides) {
  const Optimized out = optimize(compute(R"(
      layout(constant_id = 0) const int N = 8;
      layout(std140, binding = 1) uniform Wide { uint wide[N]; };
      layout(std430, binding = 2) buffer Tight { uint tight[4]; };
      void main() { data[0] = wide[data[1]] + tight[data[1]]; })"),
                                 {{0, 4}});
  EXPECT_EQ(out.count("OpTypeArray"), 2);
}

TEST(Constants, ReplicatedCompositesAreFrozenAndOtherExoticFormsRefused) {
  const Optimized out = optimize(
      assembled({.preamble = R"(OpCapability ReplicatedCompositesEXT OpExtension "SPV_EXT_replicated_composites")",
                 .annotations = "OpDecorate %k SpecId 0",
                 .globals = R"(%v4 = OpTypeVector %uint 4 %k = OpSpecConstant %uint 1
                                                        %all = OpSpecConstantCompositeReplicateEXT %v4 %k)",
                 .body = R"(%x = OpVectorExtractDynamic %uint %all %in %y = OpCompositeExtract %uint %all 3
                                                     OpStore %out %x OpStore %at_one %y OpReturn)"}),
      {{0, 9}}, {.strip_debug = true});
  EXPECT_THAT(out.text, ContainsRegex("OpConstantCompositeReplicateEXT %v4uint %uint_9"));
  EXPECT_EQ(out.count("OpCompositeExtract"), 0);
  EXPECT_THAT(refusal_of(assembled({.globals = R"(%text = OpSpecConstantStringAMDX "node")"})),
              HasSubstr("OpSpecConstantStringAMDX"));
}

}  // namespace
}  // namespace whittle::test
