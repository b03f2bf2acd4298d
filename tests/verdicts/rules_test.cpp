// The validator's rules that the oldest supported Vulkan headers and SPIRV-Tools lack.
#include "layer/device/rules.h"

#include "core/formats/incident.h"
#include "incidents/fixture.h"

namespace whittle::test {
namespace {

TEST(DescriptorLayouts, EachIsInTheCacheKey) {
  std::set<std::string> keys = {fingerprint({})};
  for (const auto member :
       {&Rules::buffer_descriptor, &Rules::image_descriptor, &Rules::sampler_descriptor, &Rules::tensor_descriptor}) {
    for (const DescriptorLayout layout : {DescriptorLayout{32, 1}, DescriptorLayout{32, 16}}) {
      Rules rules;
      rules.*member = layout;
      keys.insert(fingerprint(rules));
    }
  }
  EXPECT_THAT(keys, SizeIs(9));
}

TEST_F(IncidentTest, DescriptorLayoutsAreKeptInAnIncident) {
  const fs::path stored = STORED_FORMATS "/0.1.0/incidents/20270104-124528-ed0cd5";
  const Rules rules{.environment = SPV_ENV_VULKAN_1_4, .image_descriptor = {64, 32}, .tensor_descriptor = {8, 4}};
  std::string text = read_file(stored / kIncidentFile);
  const std::size_t start = text.find('{', text.find("\"rules\""));
  write_file(home / kIncidentFile, text.replace(start, text.find('}', start) + 1 - start, rules_json(rules)));
  EXPECT_EQ(Incident::load(home.path()).rules, rules);
}

#ifdef VK_KHR_maintenance9
TEST_F(LayerTest, Maintenance9AllowsBitOperationsOfAnyWidth) {
  const Words code = assembled(R"(
    OpCapability Shader
    OpCapability Int64
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %long = OpTypeInt 64 0
    %pointer = OpTypePointer Workgroup %long
    %shared = OpVariable %pointer Workgroup
    %main = OpFunction %void None %type
    %entry = OpLabel
    %bits = OpLoad %long %shared
    %reversed = OpBitReverse %long %bits
    OpStore %shared %reversed
    OpReturn
    OpFunctionEnd)");
  VkPhysicalDeviceMaintenance9FeaturesKHR feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_9_FEATURES_KHR};
  options.device_next = &feature;
  for (const bool enabled : {true, false}) {
    restart();
    feature.maintenance9 = enabled;
    compile(code);
    EXPECT_EQ(last_record().outcome, enabled ? "optimized" : "fallback");
  }
}
#endif

#ifdef VK_EXT_descriptor_heap
TEST(DescriptorLayouts, ComeFromTheDeviceIfItEnablesHeaps) {
  VkuInstanceDispatchTable commands{};
  commands.GetPhysicalDeviceProperties2 = [](VkPhysicalDevice, VkPhysicalDeviceProperties2* properties) {
    auto& heaps = *static_cast<VkPhysicalDeviceDescriptorHeapPropertiesEXT*>(properties->pNext);
    EXPECT_EQ(heaps.pNext, nullptr) << "tensors are not enabled";
    heaps.bufferDescriptorSize = 16, heaps.bufferDescriptorAlignment = 8;
    heaps.imageDescriptorSize = 64, heaps.imageDescriptorAlignment = 32;
    heaps.samplerDescriptorSize = 4, heaps.samplerDescriptorAlignment = 2;
  };
  VkPhysicalDeviceDescriptorHeapFeaturesEXT features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features};
  EXPECT_EQ(with_descriptor_layouts({}, commands, {}, info), Rules());
  features.descriptorHeap = VK_TRUE;
  EXPECT_EQ(with_descriptor_layouts({}, commands, {}, info),
            (Rules{.buffer_descriptor = {16, 8}, .image_descriptor = {64, 32}, .sampler_descriptor = {4, 2}}));
}

TEST(DescriptorLayouts, DecideWhetherAHeapsStrideIsValid) {
  const Assembly assembly = assemble(R"(
    OpCapability Shader
    OpCapability UntypedPointersKHR
    OpCapability DescriptorHeapEXT
    OpExtension "SPV_KHR_untyped_pointers"
    OpExtension "SPV_EXT_descriptor_heap"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %heap
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %heap BuiltIn SamplerHeapEXT
    OpDecorateId %samplers ArrayStrideIdEXT %stride
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %stride = OpConstant %uint 16
    %sampler = OpTypeSampler
    %samplers = OpTypeRuntimeArray %sampler
    %pointer = OpTypeUntypedPointerKHR UniformConstant
    %heap = OpUntypedVariableKHR %pointer UniformConstant
    %main = OpFunction %void None %type
    %entry = OpLabel
    %place = OpUntypedAccessChainKHR %pointer %samplers %heap %stride
    %loaded = OpLoad %sampler %place
    OpReturn
    OpFunctionEnd)",
                                     SPV_ENV_UNIVERSAL_1_6);
  ASSERT_EQ(assembly.fault, "");
  EXPECT_EQ(judge(assembly.words, {.environment = SPV_ENV_VULKAN_1_3, .sampler_descriptor = {16, 16}}).fault, "");
  EXPECT_THAT(judge(assembly.words, {.environment = SPV_ENV_VULKAN_1_3, .sampler_descriptor = {32, 32}}).fault,
              HasSubstr("stride"));
}
#endif

}  // namespace
}  // namespace whittle::test
