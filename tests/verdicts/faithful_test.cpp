// A call is replayed as the program made it, or not at all.
#include <cmath>
#include <nlohmann/json.hpp>
#include <vulkan/utility/vk_struct_helper.hpp>

#include "cli/replaying/builder.h"
#include "incidents/fixture.h"
#include "layer/describing/describer.h"

namespace whittle::test {
namespace {

using nlohmann::json;

class RoundTrip : public testing::Test {
 protected:
  template <class Info>
  json describe(const Info& info) {
    JsonWriter out;
    Describer(objects_, out).write(info.sType, &info);
    return json::parse(out.text());
  }

  template <class Info>
  const Info& rebuilt(const Info& info) {
    return *static_cast<const Info*>(builder_.build(info.sType, json::array({describe(info)})));
  }

 private:
  Objects objects_;
  cli::Builder builder_;
};

TEST_F(RoundTrip, KeepsABorderColourAndAnEndlessLevelOfDetail) {
  VkSamplerCustomBorderColorCreateInfoEXT border = vku::InitStructHelper();
  border.customBorderColor = {.int32 = {-1, 2, 0, 4}};
  VkSamplerCreateInfo sampler = vku::InitStructHelper(&border);
  sampler.maxLod = INFINITY;
  const VkSamplerCreateInfo& copy = rebuilt(sampler);
  EXPECT_GT(copy.maxLod, VK_LOD_CLAMP_NONE);
  ASSERT_NE(copy.pNext, nullptr);
  EXPECT_THAT(static_cast<decltype(&border)>(const_cast<void*>(copy.pNext))->customBorderColor.int32,
              ElementsAre(-1, 2, 0, 4));
}

TEST_F(RoundTrip, MarksAPointerThatMayDangleAndAnUnknownSetLayout) {
  VkPipelineViewportWScalingStateCreateInfoNV scaling = vku::InitStructHelper();
  scaling.viewportCount = 1;
  scaling.pViewportWScalings = dangling<VkViewportWScalingNV>();
  EXPECT_EQ(describe(scaling)["pViewportWScalings"]["left_out"], scaling.sType);
  const std::array sets = {VkDescriptorSetLayout(), std::bit_cast<VkDescriptorSetLayout>(std::uint64_t{8})};
  const VkPipelineLayoutCreateInfo layout{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 2, .pSetLayouts = sets.data()};
  EXPECT_EQ(describe(layout)["pSetLayouts"], R"([null, {"left_out": 32}])"_json);
}

TEST(GraphicsState, VendorsArraysAreReadOnlyWhereTheyMustBeValid) {
  const std::array states = {VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV, VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV,
                             VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV};
  const VkPipelineDynamicStateCreateInfo dynamic{.dynamicStateCount = 3, .pDynamicStates = states.data()};
  const VkPipelineRasterizationStateCreateInfo rasterization{};
  for (const bool is_dynamic : {false, true}) {
    const VkGraphicsPipelineCreateInfo info{.pRasterizationState = &rasterization,
                                            .pDynamicState = is_dynamic ? &dynamic : nullptr};
    const whittle::GraphicsState state(info, VK_SHADER_STAGE_VERTEX_BIT, {});
    for (const bool enabled : {false, true}) {
      const VkPipelineViewportWScalingStateCreateInfoNV scaling{.viewportWScalingEnable = enabled};
      const VkPipelineCoverageModulationStateCreateInfoNV modulation{.coverageModulationTableEnable = enabled};
      EXPECT_EQ(state.is_read("pViewportWScalings", &scaling), enabled && !is_dynamic);
      EXPECT_EQ(state.is_read("pCoverageModulationTable", &modulation), enabled && !is_dynamic);
    }
    EXPECT_EQ(state.is_read("pShadingRatePalettes", nullptr), !is_dynamic);
    EXPECT_EQ(state.is_read("pColorAttachmentSamples", nullptr), true);
  }
}

class Faithful : public IncidentTest {
 protected:
  // The driver crashes on the rewritten sum.spv in a child process, which leaves an incident.
  void crash(const std::function<void(VkComputePipelineCreateInfo&)>& complete) {
    const auto call = [&] {
      VkComputePipelineCreateInfo info = compute_info(gpu::read_spirv(home / "sum.spv"), {{0, kCrashes - 1}});
      complete(info);
      create({info});
    };
    EXPECT_EXIT(call(), testing::KilledBySignal(SIGSEGV), "");
  }

  void expect_no_verdict(const std::string& incident, const std::string& cause) const {
    for (const Arguments& command :
         {Arguments{"replay", incident}, {"replay", "--here", incident}, {"reduce", incident, "-o", "out"}}) {
      const ProcessResult result = whittle(command);
      EXPECT_EQ(result.status, 1);
      EXPECT_EQ(result.out, "");
      EXPECT_THAT(result.err, AllOf(HasSubstr("cannot be replayed"), HasSubstr(cause)));
    }
    EXPECT_FALSE(fs::exists(home / "out"));
  }

  // A copy of a stored graphics incident, in the folder "edited", with one value set.
  void edit(const std::string& pointer, const json& value) const {
    fs::remove_all(home / "edited");
    fs::copy(STORED_FORMATS "/0.1.0/incidents/20270104-124529-26b1bd", home / "edited");
    json incident = json::parse(read_file(home / "edited/incident.json"));
    incident[json::json_pointer(pointer)] = value;
    write_file(home / "edited/incident.json", incident.dump());
  }
};

TEST_F(Faithful, AnUnknownStructureMeansNoVerdict) {
  const VkBaseInStructure unknown{static_cast<VkStructureType>(1000999000)};
  crash([&](VkComputePipelineCreateInfo& info) { info.stage.pNext = &unknown; });
  expect_no_verdict("last", "a structure with sType 1000999000 was left out");
}

TEST_F(Faithful, EveryKindOfGapMeansNoVerdict) {
  const std::vector<std::tuple<std::string, json, std::string>> gaps = {
      {"/device/create_info/pNext/-", R"({"left_out": 1000999000})"_json, "sType 1000999000"},
      {"/create_infos/0/layout/pSetLayouts/0", R"({"left_out": 32})"_json, "DESCRIPTOR_SET_LAYOUT_CREATE_INFO"},
      {"/create_infos/0/pNext", R"([{"sType": "VkFromALaterWhittle"}])"_json, "does not know VkFromALaterWhittle"},
      {"/create_infos/0/renderPass", nullptr, "its renderPass was not recorded"},
      {"/create_infos/0/pNext", R"([{"sType": "VkPipelineLibraryCreateInfoKHR", "pLibraries": [null]}])"_json,
       "pLibraries"},
      {"/create_infos/0/pNext", R"([{"sType": "VkPipelineLibraryCreateInfoKHR", "pLibraries": [{}]},
                                    {"sType": "VkGraphicsPipelineLibraryCreateInfoEXT", "flags": 8}])"_json,
       "adds to its libraries"},
      {"/create_infos/0/pViewportState/pNext",
       R"([{"sType": "VkPipelineViewportWScalingStateCreateInfoNV", "viewportWScalingEnable": 1}])"_json,
       "pViewportWScalings"}};
  for (const auto& [pointer, value, cause] : gaps) {
    edit(pointer, value);
    expect_no_verdict("edited", cause);
  }
}

TEST_F(Faithful, AStructureThatOnlyTakesFeedbackIsNoGap) {
  edit("/create_infos/0/renderPass/pNext/0/left_out", VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT);
  EXPECT_EQ(whittle({"replay", "edited"}).status, 3);
}

TEST_F(Faithful, OnlyAPassCountsOnADeviceThatLacksAnExtension) {
  edit("/device/create_info/ppEnabledExtensionNames/0", "VK_NOBODY_has_this");
  const ProcessResult result = whittle({"replay", "edited"});
  EXPECT_EQ(result.out, "original:  passes\n");
  EXPECT_THAT(result.err,
              HasSubstr("no verdict: the call does not pass here, but this device lacks VK_NOBODY_has_this"));
  EXPECT_EQ(result.status, 1);
}

TEST_F(Faithful, CodeMustMatchItsHash) {
  for (const char* file : {"18f727f0e88ad44a.original.spv", "18f727f0e88ad44a-f847bf89623b343d.rewritten.spv"}) {
    edit("/version", 1);
    std::string bytes = read_file(home / "edited" / file);
    bytes.at(bytes.size() / 2) ^= 1;
    write_file(home / "edited" / file, bytes);
    const ProcessResult result = whittle({"replay", "edited"});
    EXPECT_THAT(result.err, HasSubstr(file + std::string(" is damaged or was edited")));
    EXPECT_EQ(result.out, "");
  }
}

#ifdef VK_EXT_descriptor_heap
TEST_F(RoundTrip, KeepsTheMemberOfAUnionThatIsInUse) {
  VkSamplerCreateInfo sampler = vku::InitStructHelper();
  sampler.maxLod = 2.5;
  std::array<VkDescriptorSetAndBindingMappingEXT, 3> mappings{};
  for (VkDescriptorSetAndBindingMappingEXT& mapping : mappings) {
    mapping = vku::InitStructHelper();
    mapping.sourceData.constantOffset.pEmbeddedSampler = dangling<VkSamplerCreateInfo>();
  }
  mappings[0].sourceData.constantOffset = {.heapOffset = 64, .pEmbeddedSampler = &sampler};
  mappings[1].source = VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT;
  mappings[1].sourceData.pushAddressOffset = 24;
  mappings[2].source = static_cast<VkDescriptorMappingSourceEXT>(999);
  EXPECT_EQ(describe(mappings[1])["sourceData"], R"({"pushAddressOffset": 24})"_json);
  EXPECT_EQ(describe(mappings[2])["sourceData"]["left_out"], mappings[2].sType);

  VkShaderDescriptorSetAndBindingMappingInfoEXT info = vku::InitStructHelper();
  info.mappingCount = 2;
  info.pMappings = mappings.data();
  const auto& copy = rebuilt(info);
  ASSERT_EQ(copy.mappingCount, 2);
  EXPECT_EQ(copy.pMappings[0].sourceData.constantOffset.heapOffset, 64);
  EXPECT_EQ(copy.pMappings[0].sourceData.constantOffset.pEmbeddedSampler->maxLod, 2.5);
  EXPECT_EQ(copy.pMappings[1].source, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT);
  EXPECT_EQ(copy.pMappings[1].sourceData.pushAddressOffset, 24);
}

TEST_F(Faithful, APipelineWithADescriptorHeapIsReplayed) {
  REQUIRE_NEW_VULKAN();
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses = vku::InitStructHelper();
  addresses.bufferDeviceAddress = VK_TRUE;
  VkPhysicalDeviceMaintenance5Features maintenance = vku::InitStructHelper(&addresses);
  maintenance.maintenance5 = VK_TRUE;
  VkPhysicalDeviceDescriptorHeapFeaturesEXT heaps = vku::InitStructHelper(&maintenance);
  heaps.descriptorHeap = VK_TRUE;
  options.device_next = &heaps;
  options.device_extensions = {VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME};
  VkDescriptorSetAndBindingMappingEXT mapping = vku::InitStructHelper();
  mapping.bindingCount = 1;
  mapping.resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT;
  mapping.source = VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT;
  mapping.sourceData.pushAddressOffset = 8;
  VkShaderDescriptorSetAndBindingMappingInfoEXT mappings = vku::InitStructHelper();
  mappings.mappingCount = 1;
  mappings.pMappings = &mapping;
  VkPipelineCreateFlags2CreateInfo flags = vku::InitStructHelper();
  flags.flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT;
  crash([&](VkComputePipelineCreateInfo& info) {
    info.pNext = &flags;
    info.stage.pNext = &mappings;
    info.layout = VK_NULL_HANDLE;
  });
  EXPECT_THAT(whittle({"replay", "last"}).out, testing::StartsWith("original:  passes\nrewritten: crashes"));
  // The validation layer would complain of a binding without a mapping.
  set_environment({{"VK_LAYER_PATH", new_vulkan_prefix() / "share/vulkan/explicit_layer.d"},
                   {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"}});
  EXPECT_THAT(whittle({"replay", "--here", "--code", "original", "last"}).out,
              AllOf(HasSubstr("it returned VK_SUCCESS"), Not(HasSubstr("VUID"))));
}
#endif

}  // namespace
}  // namespace whittle::test
