// Validation under the device's rules, and every way back to the original code.
#include "core/text/hash.h"
#include "layer/fixture.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

class Fallback : public LayerTest {
 protected:
  [[nodiscard]] std::vector<fs::path> faults() const {
    const fs::path folder = home / "state/whittle/faults";
    return fs::exists(folder) ? std::vector<fs::path>(fs::directory_iterator(folder), {}) : std::vector<fs::path>();
  }

  // The driver fails any stage that is not one of these.
  static void accept_only(const std::vector<Words>& accepted, VkResult failure) {
    driver().judge = [=](const SeenInfo& info) {
      return std::ranges::count(accepted, info.stages[0].code) > 0 ? VK_SUCCESS : failure;
    };
  }

  const Words code = branching_shader();
};

// Valid only with scalar block layout.
Words tightly_packed_shader() {
  return compile_glsl(
      "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
      "layout(binding = 0, scalar) buffer Data { vec3 a; vec3 b; }; void main() { a = b; }");
}

TEST_F(Fallback, InvalidOutputNeverReachesTheDriverAndIsSaved) {
  use_faulty_layer("invalid");
  const VkComputePipelineCreateInfo info = compute_info(code, {{0, 2}});
  ASSERT_EQ(create({info}), VK_SUCCESS);
  EXPECT_THAT(driver().module_allocators, SizeIs(1));
  EXPECT_EQ(last_stage().code, code);
  EXPECT_EQ(last_stage().specialization, info.stage.pSpecializationInfo);
  EXPECT_EQ(last_record().outcome, "fallback");
  EXPECT_EQ(last_record().bytes_out, last_record().bytes_in);

  ASSERT_THAT(faults(), SizeIs(1));
  EXPECT_THAT(log(), AllOf(HasSubstr("error: compute shader " + shader_hash(code)), HasSubstr("with constants 0=2"),
                           HasSubstr("Whittle is at fault"), HasSubstr("OpFunctionEnd"), HasSubstr(faults()[0])));
  EXPECT_EQ(gpu::read_spirv(faults()[0] / "original.spv"), code);
  EXPECT_THAT(find_fault(gpu::read_spirv(faults()[0] / "rewritten.spv"), {}).value_or(""), HasSubstr("OpFunctionEnd"));
  EXPECT_THAT(read_file(faults()[0] / "fault.txt"), testing::StartsWith("whittle-fault 1\n"));

  restart();
  EXPECT_EQ(compile(code, {{0, 2}}).code, code);
}

TEST_F(Fallback, GivesTheRightResultOnLavapipe) {
  use_lavapipe();
  use_faulty_layer("invalid");
  EXPECT_EQ(gpu::run_compute(device(), code, Words(4), {{0, 2}})[0], 102);
  EXPECT_THAT(outcomes(), ElementsAre("fallback"));
}

TEST_F(Fallback, TheLogWritesConstantsInTheirOwnTypes) {
  use_faulty_layer("invalid");
  compile(compile_glsl("layout(constant_id = 0) const bool b = false; layout(constant_id = 1) const int i = 0;"
                       "layout(constant_id = 2) const float f = 0; layout(binding = 0) buffer Data { float data; };"
                       "void main() { if (b) data = f * float(i); }"),
          {{0, 7}, {1, 0xfffffffd}, {2, 0x3fc00000}, {3, 255}});
  EXPECT_THAT(log(), HasSubstr("with constants 0=true 1=-3 2=1.5 3=0xff"));
}

TEST_F(Fallback, SavedFaultsAreBounded) {
  use_faulty_layer("invalid");
  for (std::uint32_t i = 0; i < 105; ++i) compile(code, {{0, i}});
  EXPECT_THAT(faults(), SizeIs(100));
}

TEST_F(Fallback, AStateFolderThatCannotBeWrittenIsSaidToBe) {
  use_faulty_layer("invalid");
  write_file(home / "state", "a file in the folder's place");
  EXPECT_EQ(compile(code).code, code);
  EXPECT_THAT(log(), HasSubstr("The modules could not be saved."));
}

TEST_F(Fallback, InvalidInputIsNotBlamedOnWhittle) {
  const Words invalid = tightly_packed_shader();
  for (int launch = 1; launch <= 2; ++launch) {
    EXPECT_EQ(compile(invalid).code, invalid);
    EXPECT_EQ(compile(invalid, {{0, 1}}).code, invalid);
    EXPECT_EQ(last_record().cached, launch == 2);
    EXPECT_EQ(occurrences(log(), "the input was already invalid: "), launch);
    restart();
  }
  EXPECT_THAT(outcomes(), Each("fallback"));
  const std::string fault = find_fault(invalid, {SPV_ENV_VULKAN_1_3, true}).value();
  EXPECT_THAT(last_record().reason, HasSubstr(fault.substr(0, fault.find('\n'))));
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Fallback, InputThatItsConstantsMakeInvalidIsNotBlamedOnWhittle) {
  const Words sized = compile_glsl(
      "layout(constant_id = 0) const int size = 4; layout(binding = 0) buffer Data { uint data[]; };"
      "shared uint table[size]; void main() { table[data[0]] = 1; data[1] = table[data[2]]; }");
  for (const std::uint32_t size : {0U, 0xffffffffU}) {
    const SeenStage seen = compile(sized, {{0, size}});
    EXPECT_EQ(seen.code, sized);
    EXPECT_NE(seen.specialization, nullptr);
    EXPECT_THAT(last_record().reason, Not(HasSubstr("Whittle is at fault")));
  }
  use_faulty_layer("invalid");
  restart();
  compile(sized, {{0, 4}});
  EXPECT_THAT(last_record().reason, HasSubstr("Whittle is at fault"));
}

TEST_F(Fallback, RunningOutOfMemoryPassesTheCallOn) {
  use_faulty_layer("out-of-memory");
  EXPECT_EQ(compile(code).code, code);
  EXPECT_THAT(log(), HasSubstr("out of memory"));
}

#ifndef WHITTLE_SANITIZED
TEST_F(Fallback, AnyOneAllocationMayFail) {
  constexpr const char* kVariable = "WHITTLE_TEST_FAILING_ALLOCATION";
  use_faulty_layer("none");
  set("log_level", "info");
  const Words small = branching_shader(0);
  const Words rewritten = compile(small, {{0, 1}}).code;
  int failures = 0;
  // Until a whole launch, with a rejection and its retry, needs fewer allocations than that.
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    restart();
    fs::remove_all(home / "cache");
    driver().calls.clear();
    accept_only({small}, VK_ERROR_UNKNOWN);
    const ScopedEnvironment failing(Environment{{kVariable, std::to_string(failures + 1)}});
    try {
      EXPECT_EQ(compile(small, {{0, 1}}).code, small);
      EXPECT_THAT(driver().calls.at(0).seen[0].stages[0].code, testing::AnyOf(small, rewritten));
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), testing::MatchesRegex("vkCreate(Instance|Device) gave VK_ERROR_OUT_OF_HOST_MEMORY"));
    }
    restart();
    failed = std::getenv(kVariable) == nullptr;
  }
  EXPECT_GT(failures, 200);
}
#endif

TEST_F(Fallback, ARejectedPipelineIsRetriedWithTheOriginal) {
  accept_only({code}, VK_ERROR_UNKNOWN);
  const VkComputePipelineCreateInfo info = compute_info(code, {{0, 1}});
  EXPECT_EQ(create({info}), VK_SUCCESS);
  ASSERT_THAT(driver().calls, SizeIs(2));
  EXPECT_EQ(last_stage().module, info.stage.module);
  EXPECT_EQ(last_stage().specialization, info.stage.pSpecializationInfo);
  EXPECT_THAT(outcomes(), ElementsAre("fallback"));
  EXPECT_THAT(log(), HasSubstr("returned VK_ERROR_UNKNOWN for a call with this rewritten stage, and VK_SUCCESS"));
  ASSERT_THAT(faults(), SizeIs(1));
  EXPECT_EQ(gpu::read_spirv(faults()[0] / "rewritten.spv"), driver().calls[0].seen[0].stages[0].code);
}

TEST_F(Fallback, ABatchThatFailsInPartIsUndoneAndRetriedWhole) {
  int judged = 0;
  driver().judge = [&](const SeenInfo&) { return ++judged == 2 ? VK_ERROR_UNKNOWN : VK_SUCCESS; };
  std::vector infos = {compute_info(code, {{0, 0}}), compute_info(code, {{0, 1}}), compute_info(code, {{0, 2}})};
  infos[2].basePipelineIndex = 1;
  EXPECT_EQ(create(infos), VK_SUCCESS);
  EXPECT_THAT(pipelines, Each(Not(VK_NULL_HANDLE)));
  EXPECT_THAT(driver().objects, SizeIs(3));
  ASSERT_THAT(driver().calls, SizeIs(2));
  EXPECT_EQ(driver().calls[0].seen.at(2).base_index, 1);
  EXPECT_EQ(driver().calls[1].infos, infos.data());
  EXPECT_THAT(outcomes(), Each("fallback"));
  EXPECT_EQ(last_record().reason, "the driver failed another part of the same call");
  EXPECT_THAT(faults(), SizeIs(1));
  EXPECT_THAT(log(), AllOf(HasSubstr("constants 0=1"), Not(HasSubstr("constants 0=2"))));
}

TEST_F(Fallback, AnEarlyReturnKeepsItsMeaning) {
  const Words bad = branching_shader(4);
  accept_only({code}, VK_ERROR_UNKNOWN);
  std::vector infos = {compute_info(code), compute_info(bad), compute_info(code)};
  infos[1].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  EXPECT_EQ(create(infos), VK_ERROR_UNKNOWN);
  EXPECT_THAT(pipelines, ElementsAre(Not(VK_NULL_HANDLE), VK_NULL_HANDLE, VK_NULL_HANDLE));
  EXPECT_EQ(last_record().result, "VK_ERROR_UNKNOWN");
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Fallback, ADriverOutOfMemoryIsNoFaultOfWhittles) {
  accept_only({}, VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EQ(create({compute_info(code)}), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  accept_only({code}, VK_ERROR_OUT_OF_HOST_MEMORY);
  EXPECT_EQ(create({compute_info(code)}), VK_SUCCESS);
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Fallback, ARefusedModuleLeavesTheOriginalInPlace) {
  driver().judge_module = [&](const Words& words) { return words == code ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY; };
  const SeenStage seen = compile(code, {{0, 1}});
  EXPECT_EQ(seen.code, code);
  EXPECT_NE(seen.specialization, nullptr);
  EXPECT_EQ(last_record().reason, "the driver returned VK_ERROR_OUT_OF_HOST_MEMORY for the rewritten module");
}

TEST_F(Fallback, AFailureWithNothingRewrittenIsNotRetried) {
  set("rewrite", "never");
  accept_only({}, VK_ERROR_UNKNOWN);
  EXPECT_EQ(create({compute_info(code)}), VK_ERROR_UNKNOWN);
  EXPECT_THAT(driver().calls, SizeIs(1));
}

class DeviceRules : public LayerTest {
 protected:
  // On a new device, which shares the cache with those before it.
  bool allows(const Words& code, void* features = nullptr) {
    restart();
    options.device_next = features;
    compile(code);
    EXPECT_THAT(last_record().reason, testing::AnyOf("", HasSubstr("the input was already invalid")));
    return last_record().outcome == "optimized";
  }

  bool allows_spirv(unsigned minor) { return allows(compile_glsl("void main() {}", Stage::kCompute, {minor})); }

  VkPhysicalDeviceVulkan12Features features12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
};

TEST_F(DeviceRules, TheLowerOfTheProgramsAndTheDriversVersionCounts) {
  const std::map<std::uint32_t, unsigned> newest_spirv = {
      {0, 0}, {VK_API_VERSION_1_0, 0}, {VK_API_VERSION_1_1, 3}, {VK_API_VERSION_1_2, 5}};
  for (const auto& [version, minor] : newest_spirv) {
    options.api_version = version;
    EXPECT_TRUE(allows_spirv(minor)) << version;
    EXPECT_FALSE(allows_spirv(minor + 1)) << version;
  }
  options.api_version = VK_API_VERSION_1_4;
  EXPECT_TRUE(allows_spirv(6));
  driver().api_version = VK_API_VERSION_1_1;
  EXPECT_FALSE(allows_spirv(4));
  options.device_extensions = {VK_KHR_SPIRV_1_4_EXTENSION_NAME};
  EXPECT_TRUE(allows_spirv(4));
}

TEST_F(DeviceRules, ScalarLayoutCountsOnlyWhenEnabled) {
  const Words code = tightly_packed_shader();
  VkPhysicalDeviceScalarBlockLayoutFeatures feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES,
                                                    nullptr, VK_TRUE};
  EXPECT_TRUE(allows(code, &feature));
  EXPECT_FALSE(allows(code, &features12));
  features12.scalarBlockLayout = VK_TRUE;
  EXPECT_TRUE(allows(code, &features12));
}

TEST_F(DeviceRules, StandardUniformLayoutCountsOnlyWhenEnabled) {
  const Words code = compile_glsl(
      "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
      "layout(binding = 1, std430) uniform Table { uint table[4]; }; layout(binding = 0) buffer Data { uint data; };"
      "void main() { data = table[data]; }");
  VkPhysicalDeviceUniformBufferStandardLayoutFeatures feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, nullptr, VK_TRUE};
  EXPECT_TRUE(allows(code, &feature));
  EXPECT_FALSE(allows(code));
  features12.uniformBufferStandardLayout = VK_TRUE;
  EXPECT_TRUE(allows(code, &features12));
}

TEST_F(DeviceRules, RelaxedLayoutComesWithItsExtensionOrVulkan11) {
  const Words code = compile_glsl(
      "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
      "layout(binding = 0, scalar) buffer Data { float a; vec3 b; }; void main() { b = vec3(a); }",
      Stage::kCompute, {.spirv_minor = 0});
  EXPECT_TRUE(allows(code));
  options.api_version = VK_API_VERSION_1_0;
  EXPECT_FALSE(allows(code));
  options.device_extensions = {VK_KHR_RELAXED_BLOCK_LAYOUT_EXTENSION_NAME};
  EXPECT_TRUE(allows(code));
}

TEST_F(DeviceRules, ScalarWorkgroupLayoutCountsOnlyWhenEnabled) {
  const Words code = compile_glsl(
      "#version 450\n#extension GL_EXT_scalar_block_layout : require\n#extension GL_EXT_shared_memory_block : require\n"
      "layout(scalar) shared Both { vec3 a; vec3 b; }; void main() { a = b; }",
      Stage::kCompute, {.spirv_minor = 4});
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, nullptr, VK_TRUE, VK_TRUE};
  EXPECT_TRUE(allows(code, &feature));
  EXPECT_FALSE(allows(code));
}

TEST_F(DeviceRules, Maintenance4AllowsLocalSizeId) {
  options.api_version = VK_API_VERSION_1_2;
  const Words code = assembled(R"(; Version: 1.3
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionModeId %main LocalSizeId %one %one %one
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %main = OpFunction %void None %type
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)");
  VkPhysicalDeviceMaintenance4Features feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, nullptr,
                                               VK_TRUE};
  EXPECT_TRUE(allows(code, &feature));
  EXPECT_FALSE(allows(code));
}

TEST_F(DeviceRules, Maintenance8AllowsOffsetsOutsideGathers) {
  const Words code = assembled(R"(
    OpCapability Shader
    OpCapability ImageGatherExtended
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %source DescriptorSet 0
    OpDecorate %source Binding 0
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %ivec2 = OpTypeVector %int 2
    %ivec4 = OpTypeVector %int 4
    %image = OpTypeImage %int 2D 0 0 0 1 Unknown
    %image_pointer = OpTypePointer UniformConstant %image
    %ivec2_pointer = OpTypePointer Workgroup %ivec2
    %ivec4_pointer = OpTypePointer Workgroup %ivec4
    %source = OpVariable %image_pointer UniformConstant
    %place = OpVariable %ivec2_pointer Workgroup
    %result = OpVariable %ivec4_pointer Workgroup
    %main = OpFunction %void None %type
    %entry = OpLabel
    %loaded = OpLoad %image %source
    %at = OpLoad %ivec2 %place
    %texel = OpImageFetch %ivec4 %loaded %at Offset %at
    OpStore %result %texel
    OpReturn
    OpFunctionEnd)");
  VkPhysicalDeviceMaintenance8FeaturesKHR feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_8_FEATURES_KHR, nullptr,
                                                  VK_TRUE};
  EXPECT_TRUE(allows(code, &feature));
  EXPECT_FALSE(allows(code));
}

}  // namespace
}  // namespace whittle::test
