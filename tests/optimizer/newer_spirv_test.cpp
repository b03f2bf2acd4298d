// Extensions that are newer than the oldest supported SPIRV-Headers and SPIRV-Tools. With those, the tests are skipped.
#include "harness.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

// A macro, as GTEST_SKIP() returns.
#define NEEDS_CAPABILITY(name)                       \
  if (!assemble("OpCapability " name).fault.empty()) \
  GTEST_SKIP() << "this SPIRV-Tools does not know the capability " name

// `data[0] = %result`, in an arm that a specialization constant switches on.
Code behind_a_constant(Parts parts) {
  parts.annotations += " OpDecorate %on SpecId 0";
  parts.globals += " %on = OpSpecConstantTrue %bool";
  parts.body = "OpSelectionMerge %end None OpBranchConditional %on %arm %end %arm = OpLabel " + parts.body +
               " OpStore %out %result OpBranch %end %end = OpLabel OpReturn";
  return assembled(parts);
}

const Values kOff{{0, 0}};

TEST(NewerSpirv, NewArithmeticIsSharedAndDroppedButNotFolded) {
  NEEDS_CAPABILITY("DotProductFloat16AccFloat32VALVE");
  for (const std::string operation :
       {"OpFmaKHR %float %one %one %one", "OpFDot2MixAcc32VALVE %float %halves %halves %one"}) {
    const Code code = behind_a_constant(
        {.preamble = R"(OpCapability Float16 OpCapability FMAKHR OpCapability DotProductFloat16AccFloat32VALVE
             OpExtension "SPV_KHR_fma" OpExtension "SPV_VALVE_mixed_float_dot_product")",
         .globals = "%one = OpConstant %float 1 %half = OpTypeFloat 16 %v2 = OpTypeVector %half 2 %halves = "
                    "OpConstantNull %v2",
         .body = repeat("%r# = " + operation + " ", 2) +
                 "%unused = OpFmaKHR %float %r0 %r0 %r0 %sum = OpFAdd %float %r0 %r1 %result = OpBitcast %uint %sum"});
    const Optimized out = optimize(code);
    EXPECT_EQ(out.count(operation.substr(0, operation.find(' '))), 1);
    EXPECT_EQ(out.count("OpFmaKHR") + out.count("OpFDot2"), 1);
    EXPECT_EQ(optimize(code, kOff).count("%float"), 0);
  }
}

TEST(NewerSpirv, OtherFloatEncodingsAreNeverTakenForIeee) {
  NEEDS_CAPABILITY("Float4EXT");
  for (const std::string type : {"16 BFloat16KHR", "8 Float8E4M3EXT", "8 Float8E5M2EXT", "4 Float4E2M1EXT"}) {
    const Code code = behind_a_constant(
        {.preamble = R"(OpCapability Float16 OpCapability BFloat16TypeKHR OpCapability Float8EXT OpCapability Float4EXT
             OpExtension "SPV_KHR_bfloat16" OpExtension "SPV_EXT_float8" OpExtension "SPV_EXT_ocp_microscaling_types")",
         .annotations = "OpDecorate %given SpecId 1",
         .globals = "%half = OpTypeFloat 16 %same_bits = OpConstant %half !0 %other = OpTypeFloat " + type +
                    " %given = OpSpecConstant %other !2 %to_other = OpTypePointer Function %other",
         .locals = "%local = OpVariable %to_other Function",
         .body = R"(OpStore %local %given %loaded = OpLoad %other %local %a = OpFConvert %float %loaded
             %b = OpFConvert %float %same_bits %sum = OpFAdd %float %a %b %result = OpBitcast %uint %sum)"});
    EXPECT_EQ(Module::analyse(code).constants()[0].kind, ScalarKind::kUnsigned);
    const Optimized out = optimize(code, {{1, 0}});
    EXPECT_EQ(out.count("OpFConvert"), 1) << type;
    EXPECT_EQ(out.count("OpSpecConstant") + out.count(" Function"), 0) << type;
  }
}

TEST(NewerSpirv, AnAbortEndsItsPathThroughAnInlinedCall) {
  NEEDS_CAPABILITY("AbortKHR");
  const Code code = behind_a_constant(
      {.preamble = R"(OpCapability AbortKHR OpExtension "SPV_KHR_abort")",
       .globals = "%checker = OpTypeFunction %uint %uint",
       .body = "%fine = OpFunctionCall %uint %check %u2 %result = OpFunctionCall %uint %check %in",
       .functions = R"(%check = OpFunction %uint None %checker %value = OpFunctionParameter %uint %c = OpLabel
           %bad = OpIEqual %bool %value %u0 OpSelectionMerge %good None OpBranchConditional %bad %fail %good
           %fail = OpLabel OpAbortKHR %uint %value %good = OpLabel OpReturnValue %value OpFunctionEnd)"});
  const Optimized out = optimize(code);
  EXPECT_EQ(out.count("OpAbortKHR %uint"), 1);
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
  EXPECT_EQ(optimize(code, kOff).count("OpAbortKHR"), 0);
}

TEST(NewerSpirv, ConstantDataStaysAndItsSpecializationIsLeftToTheDriver) {
  NEEDS_CAPABILITY("ConstantDataKHR");
  const auto with = [](const std::string& opcode, const std::string& annotations) {
    return behind_a_constant({.preamble = R"(OpCapability ConstantDataKHR OpExtension "SPV_KHR_constant_data")",
                              .annotations = annotations,
                              .globals = "%pair = OpTypeArray %uint %u2 %table = " + opcode + " %pair 11 22",
                              .body = "%result = OpCompositeExtract %uint %table 1"});
  };
  const Optimized fixed = optimize(with("OpConstantDataKHR", ""));
  EXPECT_EQ(fixed.count("OpConstantDataKHR"), 1);
  EXPECT_FALSE(fixed.result.specializable);
  const Code code = with("OpSpecConstantDataKHR", "OpDecorate %table SpecId 7");
  EXPECT_EQ(optimize(code).count("SpecId 7"), 1);
  EXPECT_TRUE(optimize(code).result.specializable);
  EXPECT_FALSE(optimize(code, kOff).result.specializable);
}

TEST(NewerSpirv, AFrozenPoisonIsOneValue) {
  NEEDS_CAPABILITY("PoisonFreezeKHR");
  const Optimized out = optimize(behind_a_constant(
      {.preamble = R"(OpCapability PoisonFreezeKHR OpExtension "SPV_KHR_poison_freeze")",
       .annotations = "OpExecutionMode %main ArithmeticPoisonKHR",
       .globals = "%poison = OpPoisonKHR %uint",
       .body =
           "%unused = OpPoisonKHR %int %frozen = OpFreezeKHR %uint %poison %result = OpIMul %uint %frozen %frozen"}));
  EXPECT_EQ(out.count("OpPoisonKHR"), 1);
  EXPECT_EQ(out.count("OpIMul %uint " + out.id_of("OpFreezeKHR") + " " + out.id_of("OpFreezeKHR")), 1);
}

Optimized with_long_vectors(const std::string& body) {
  return optimize(behind_a_constant(
      {.preamble = R"(OpCapability LongVectorEXT OpExtension "SPV_EXT_long_vector")",
       .globals =
           R"(%size = OpSpecConstant %uint 2 %v1 = OpTypeVector %uint 1 %v2 = OpTypeVector %uint 2 %v3 = OpTypeVector %uint 3
           %v6 = OpTypeVector %uint 6 %sized = OpTypeVectorIdEXT %uint %size %same = OpTypeVectorIdEXT %uint %u2
           %six = OpConstantComposite %v6 %u0 %u1 %u2 %u3 %u4 %u0 %two = OpConstantComposite %v2 %u3 %u4)",
       .body = body}));
}

TEST(NewerSpirv, LanesAreNotMiscountedPastALongVector) {
  NEEDS_CAPABILITY("LongVectorEXT");
  const Optimized shuffled =
      with_long_vectors("%v = OpVectorShuffle %v2 %six %two 1 0 %result = OpCompositeExtract %uint %v 0");
  EXPECT_THAT(shuffled.text, ContainsRegex("OpVectorShuffle %v2uint %[0-9a-z_]+ %[0-9a-z_]+ 1 0"));
  const Optimized built = with_long_vectors(
      "%single = OpCompositeConstruct %v1 %in %v = OpCompositeConstruct %v3 %single %two %result = OpCompositeExtract "
      "%uint %v 0");
  EXPECT_EQ(built.count("OpLoad"), 1) << built.text;
}

TEST(NewerSpirv, VectorTypesThatSpecializationMakesEqualAreMerged) {
  NEEDS_CAPABILITY("LongVectorEXT");
  const Optimized out =
      with_long_vectors(R"(%a = OpCompositeConstruct %sized %in %u1 %b = OpCompositeConstruct %same %u2 %in
      %x = OpVectorExtractDynamic %uint %a %in %y = OpVectorExtractDynamic %uint %b %in %result = OpIAdd %uint %x %y)");
  EXPECT_EQ(out.count("OpCompositeConstruct"), 2);
  EXPECT_EQ(out.count("= OpTypeVector") + out.count("= OpTypeCooperativeVector"), 1);
}

TEST(NewerSpirv, ADescriptorHeapKeepsTheSizesThatLayItOut) {
  NEEDS_CAPABILITY("DescriptorHeapEXT");
  const Code code = behind_a_constant(
      {.preamble = R"(OpCapability DescriptorHeapEXT OpCapability UntypedPointersKHR OpCapability SampledBuffer
           OpExtension "SPV_EXT_descriptor_heap" OpExtension "SPV_KHR_untyped_pointers")",
       .annotations = R"(OpDecorate %heap BuiltIn ResourceHeapEXT OpDecorateId %buffers ArrayStrideIdEXT %buffer_size
           OpMemberDecorateIdEXT %Layout 0 OffsetIdEXT %u0 OpMemberDecorateIdEXT %Layout 1 OffsetIdEXT %after_image)",
       .globals = R"(%image = OpTypeImage %uint Buffer 0 0 0 1 Unknown %buffer = OpTypeBufferEXT StorageBuffer
           %image_size = OpConstantSizeOfEXT %uint %image %buffer_size = OpConstantSizeOfEXT %uint %buffer
           %scale = OpSpecConstant %uint 4 %after_image = OpSpecConstantOp %uint IMul %image_size %scale
           %buffers = OpTypeRuntimeArray %buffer %Layout = OpTypeStruct %image %buffers %v4 = OpTypeVector %uint 4
           %in_heap = OpTypeUntypedPointerKHR UniformConstant %in_buffer = OpTypeUntypedPointerKHR StorageBuffer
           %heap = OpUntypedVariableKHR %in_heap UniformConstant)",
       .body = R"(%unused = OpUntypedAccessChainKHR %in_heap %Layout %heap %u1 %u4
           %descriptor = OpUntypedAccessChainKHR %in_heap %Layout %heap %u1 %in %block = OpBufferPointerEXT %in_buffer %descriptor
           %word = OpUntypedAccessChainKHR %in_buffer %Data %block %u0 %u2
           %before = OpLoad %uint %word OpStore %word %u1 %after = OpLoad %uint %word %index = OpIAdd %uint %before %after
           %at_image = OpUntypedAccessChainKHR %in_heap %Layout %heap %u0 %texels = OpLoad %image %at_image
           %texel = OpImageFetch %v4 %texels %index %result = OpCompositeExtract %uint %texel 0)"});
  const Optimized out = optimize(code);
  EXPECT_EQ(out.count("OpConstantSizeOfEXT"), 2);
  EXPECT_EQ(out.count("1 OffsetIdEXT " + out.id_of("OpSpecConstantOp") + "\n"), 1);
  EXPECT_EQ(out.count("OpUntypedAccessChainKHR"), 3);
  EXPECT_EQ(out.count("OpLoad %uint"), 3);
  EXPECT_FALSE(out.result.specializable);
  EXPECT_EQ(optimize(code, kOff).count("ResourceHeapEXT"), 0);
}

TEST(NewerSpirv, AVariableThatIsSeenThroughAnUntypedPointerStaysInMemory) {
  const Optimized out =
      optimize(assembled({.preamble = R"(OpCapability UntypedPointersKHR OpExtension "SPV_KHR_untyped_pointers")",
                          .globals = R"(%pair = OpTypeArray %uint %u2 %both = OpConstantComposite %pair %u3 %u4
           %to_pair = OpTypePointer Function %pair %untyped = OpTypeUntypedPointerKHR Function)",
                          .locals = "%local = OpVariable %to_pair Function",
                          .body = R"(OpStore %local %both %second = OpUntypedAccessChainKHR %untyped %pair %local %u1
           %x = OpLoad %uint %second OpStore %out %x OpReturn)"}));
  EXPECT_EQ(out.count("OpStore"), 2);
}

TEST(NewerSpirv, TensorAccessesAllStay) {
  NEEDS_CAPABILITY("TensorsARM");
  const Code code = behind_a_constant(
      {.preamble = R"(OpCapability TensorsARM OpExtension "SPV_ARM_tensors")",
       .annotations = "OpDecorate %tensor DescriptorSet 0 OpDecorate %tensor Binding 1",
       .globals = R"(%Tensor = OpTypeTensorARM %uint %u1 %to_tensor = OpTypePointer UniformConstant %Tensor
           %tensor = OpVariable %to_tensor UniformConstant %Place = OpTypeArray %uint %u1 %place = OpConstantComposite %Place %u2)",
       .body = R"(%t = OpLoad %Tensor %tensor %a = OpTensorReadARM %uint %t %place OpTensorWriteARM %t %place %in
           %b = OpTensorReadARM %uint %t %place %result = OpIAdd %uint %a %b)"});
  EXPECT_EQ(optimize(code).count("OpTensor"), 3);
  EXPECT_EQ(optimize(code, kOff).count("OpTypeTensorARM"), 0);
}

}  // namespace
}  // namespace whittle::test
