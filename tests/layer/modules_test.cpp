// Shader modules, specialization values, and what a stage carries besides its code.
#include <sys/mman.h>

#include <cstring>

#include "core/text/hash.h"
#include "layer/fixture.h"

namespace whittle::test {
namespace {

// A copy that crashes whoever writes to it.
template <class T>
std::shared_ptr<const T> read_only(const T& value) {
  void* page = mmap(nullptr, sizeof value, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(page, &value, sizeof value);
  mprotect(page, sizeof value, PROT_READ);
  return {static_cast<const T*>(page), [page](const T*) { munmap(page, sizeof(T)); }};
}

class Modules : public LayerTest {
 protected:
  // Gives the reason, having checked that the driver got the application's own create info.
  std::string skip_reason(const VkComputePipelineCreateInfo& info) {
    const std::vector infos = {info};
    EXPECT_EQ(create(infos), VK_SUCCESS);
    EXPECT_EQ(driver().calls.back().infos, infos.data());
    EXPECT_EQ(last_record().outcome, "skipped");
    return last_record().reason;
  }

  std::string skip_reason(const std::vector<VkSpecializationMapEntry>& entries) {
    const std::array<std::uint32_t, 2> data{};
    const VkSpecializationInfo values{gpu::count(entries), entries.data(), sizeof data, data.data()};
    VkComputePipelineCreateInfo info = compute_info(code);
    info.stage.pSpecializationInfo = &values;
    return skip_reason(info);
  }

  VkComputePipelineCreateInfo chained_info(const void* chain) {
    VkComputePipelineCreateInfo info = compute_info(code);
    info.stage.module = VK_NULL_HANDLE;
    info.stage.pNext = chain;
    return info;
  }

  std::string shader_of(VkShaderModule handle) {
    gpu::create_compute_pipeline(device(), {}, handle);
    return last_record().shader;
  }

  const Words code = branching_shader();
  VkShaderModuleCreateInfo chained{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size() * 4, .pCode = code.data()};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, .requiredSubgroupSize = 32};
  VkBaseInStructure unknown{.sType = static_cast<VkStructureType>(1000999000)};
};

TEST_F(Modules, AreForwardedUnchangedAndCopied) {
  Words transient = code;
  const VkComputePipelineCreateInfo info = compute_info(transient, {{0, 1}});
  EXPECT_EQ(driver().modules.at(info.stage.module).code, code);
  std::ranges::fill(transient, 0);
  create({info});
  EXPECT_EQ(last_record().outcome, "optimized");
  EXPECT_THAT(driver().modules, SizeIs(1)) << "the substitute goes when the call returns";
}

TEST_F(Modules, OneServesStagesWithDifferentValues) {
  const VkComputePipelineCreateInfo first = compute_info(code, {{0, 1}});
  VkComputePipelineCreateInfo second = compute_info(code, {{0, 2}});
  second.stage.module = first.stage.module;
  create({first, second, first});
  const std::vector<SeenInfo>& seen = driver().calls.at(0).seen;
  EXPECT_NE(seen[0].stages[0].code, seen[1].stages[0].code);
  EXPECT_EQ(seen[0].stages[0].code, seen[2].stages[0].code);
}

TEST_F(Modules, CodeThatIsNotSpirvIsForwarded) {
  Words swapped = code;
  for (std::uint32_t& word : swapped) word = __builtin_bswap32(word);
  Words glsl(8);
  std::memcpy(glsl.data(), "#version 450\nvoid main() {}\n", 29);
  for (const Words& other : {swapped, glsl, Words{code[0]}}) {
    EXPECT_THAT(skip_reason(compute_info(other)), HasSubstr("not SPIR-V"));
  }
}

TEST_F(Modules, ThoseNotUnderstoodAreLeftAloneWithAReason) {
  Words truncated = code;
  truncated.back() = 0x0009'0038;
  EXPECT_NE(skip_reason(compute_info(truncated)), "");
  VkComputePipelineCreateInfo info = compute_info(code);
  info.stage.pName = "other";
  EXPECT_EQ(skip_reason(info), "the module has no such entry point");
  EXPECT_EQ(skip_reason(compute_info(small_shader(Stage::kVertex))), "the module has no such entry point");
  EXPECT_EQ(occurrences(log(), "whittle: "), 1) << "only the truncated one is invalid";
}

TEST_F(Modules, AReusedHandleNamesItsNewCode) {
  auto first = gpu::create_module(device(), code);
  VkShaderModule handle = first.get();
  EXPECT_EQ(shader_of(handle), shader_hash(code));
  first.reset();
  driver().next_module = handle;
  ASSERT_EQ(module(branching_shader(4)), handle);
  EXPECT_EQ(shader_of(handle), shader_hash(branching_shader(4)));
}

TEST_F(Modules, AHandleThatTwoShareLastsUntilBothAreGone) {
  auto first = gpu::create_module(device(), code);
  driver().next_module = first.get();
  VkShaderModule handle = module(code);
  first.reset();
  EXPECT_EQ(shader_of(handle), shader_hash(code));

  driver().next_module = handle;
  module(branching_shader(4));
  EXPECT_EQ(shader_of(handle), "");
  EXPECT_EQ(last_record().outcome, "skipped");
}

TEST_F(Modules, SubstitutesUseTheCallsAllocatorAndCache) {
  const VkAllocationCallbacks allocator{};
  const VkComputePipelineCreateInfo info = compute_info(code);
  auto* const cache = reinterpret_cast<VkPipelineCache>(std::uintptr_t{0x77});
  VkPipeline pipeline = VK_NULL_HANDLE;
  ASSERT_EQ(vkCreateComputePipelines(device().get(), cache, 1, &info, &allocator, &pipeline), VK_SUCCESS);
  vkDestroyPipeline(device().get(), pipeline, &allocator);
  EXPECT_THAT(driver().module_allocators, ElementsAre(nullptr, &allocator));
  ASSERT_THAT(driver().calls, SizeIs(1));
  EXPECT_EQ(driver().calls[0].allocator, &allocator);
  EXPECT_EQ(driver().calls[0].cache, cache);
}

TEST_F(Modules, AStageKeepsItsFlagsAndItsChain) {
  subgroup.pNext = &unknown;
  VkComputePipelineCreateInfo info = compute_info(code);
  info.pNext = &unknown;
  info.stage.pNext = &subgroup;
  info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  create({info});
  EXPECT_NE(last_stage().code, code);
  EXPECT_EQ(last_stage().flags, info.stage.flags);
  EXPECT_THAT(last_stage().chain, ElementsAre(subgroup.sType, unknown.sType));
  EXPECT_EQ(driver().calls[0].seen[0].next, &unknown);
}

TEST_F(Modules, ChainedCodeIsReplacedWithoutWritingToTheProgramsStructures) {
  chained.pNext = &unknown;
  const auto second = read_only(chained);
  subgroup.pNext = const_cast<VkShaderModuleCreateInfo*>(second.get());
  const auto first = read_only(subgroup);
  const auto info = read_only(chained_info(first.get()));
  VkPipeline pipeline = VK_NULL_HANDLE;
  ASSERT_EQ(vkCreateComputePipelines(device().get(), {}, 1, info.get(), nullptr, &pipeline), VK_SUCCESS);
  vkDestroyPipeline(device().get(), pipeline, nullptr);

  const SeenStage seen = last_stage();
  EXPECT_EQ(seen.module, VK_NULL_HANDLE);
  EXPECT_THAT(seen.chain, ElementsAre(subgroup.sType, chained.sType, unknown.sType));
  EXPECT_EQ(seen.required_subgroup_size, 32);
  EXPECT_NE(seen.code, code);
  EXPECT_EQ(seen.code, compile(code).code);
}

TEST_F(Modules, ChainedCodeBehindAnUnknownStructureIsLeftAlone) {
  unknown.pNext = reinterpret_cast<const VkBaseInStructure*>(&chained);
  EXPECT_EQ(skip_reason(chained_info(&unknown)), "an unknown structure (sType 1000999000) precedes the stage's code");
}

TEST_F(Modules, AHandleWinsOverChainedCode) {
  VkComputePipelineCreateInfo info = compute_info(branching_shader(4));
  info.stage.pNext = &chained;
  create({info});
  EXPECT_EQ(last_record().shader, shader_hash(branching_shader(4)));
  EXPECT_EQ(last_record().outcome, "optimized");
}

TEST_F(Modules, WithoutACacheIdentifiersKeepNamingWhatTheDriverCompiled) {
  set("cache_size", "0");
  const VkPipelineShaderStageModuleIdentifierCreateInfoEXT by_identifier{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT};
  EXPECT_THAT(skip_reason(chained_info(&by_identifier)), HasSubstr("given by a module identifier"));

  VkShaderModuleIdentifierEXT identifier{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
  DEVICE_COMMAND(vkGetShaderModuleCreateInfoIdentifierEXT)(device().get(), &chained, &identifier);
  EXPECT_THAT(skip_reason(compute_info(code)), HasSubstr("uses this module's identifier"));

  const VkComputePipelineCreateInfo other = compute_info(branching_shader(4));
  create({other});
  EXPECT_EQ(last_record().outcome, "optimized");
  DEVICE_COMMAND(vkGetShaderModuleIdentifierEXT)(device().get(), other.stage.module, &identifier);
  EXPECT_THAT(skip_reason(other), HasSubstr("uses this module's identifier"));
}

TEST_F(Modules, SomeFlagsMakeWhittleStandAside) {
  VkComputePipelineCreateInfo info = compute_info(code);
  info.flags = VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV;
  EXPECT_THAT(skip_reason(info), HasSubstr("device-generated commands"));
  info.flags = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT;
  EXPECT_THAT(skip_reason(info), HasSubstr("disabled optimization"));

  VkPipelineCreateFlags2CreateInfo flags{.sType = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO};
  info.pNext = &flags;
  create({info});
  EXPECT_EQ(last_record().outcome, "optimized") << "the chained flags replace the member";
  flags.flags = VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT;
  EXPECT_THAT(skip_reason(info), HasSubstr("device-generated commands"));
}

TEST_F(Modules, PipelineBinariesMakeWhittleStandAside) {
  VkPhysicalDevicePipelineBinaryFeaturesKHR feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR,
                                                    nullptr, VK_TRUE};
  options.device_next = &feature;
  EXPECT_THAT(skip_reason(compute_info(code)), HasSubstr("the device uses pipeline binaries"));

  driver().reads_stages = false;
  const VkPipelineBinaryInfoKHR binaries{.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, .binaryCount = 1};
  chained.pCode = dangling<std::uint32_t>();
  VkComputePipelineCreateInfo info = chained_info(&chained);
  info.pNext = &binaries;
  EXPECT_THAT(skip_reason(info), HasSubstr("made from pipeline binaries"));
}

TEST_F(Modules, MalformedValuesAreLeftToTheDriver) {
  EXPECT_EQ(skip_reason({{0, 0, 1}}), "constant 0 is given in 1 bytes, but its type takes 4");
  EXPECT_EQ(skip_reason({{0, 0, 8}}), "constant 0 is given in 8 bytes, but its type takes 4");
  EXPECT_EQ(skip_reason({{0, 0, 4}, {5, 4, 4}, {0, 4, 4}}), "constant 0 is given twice");
  EXPECT_EQ(skip_reason({{0, 6, 4}}), "constant 0 lies outside the specialization data");
  EXPECT_EQ(skip_reason({{0, 4, SIZE_MAX - 2}}), "constant 0 lies outside the specialization data");
}

TEST_F(Modules, ValuesAreReadBytewiseAndPaddingIsIgnored) {
  const Words expected = compile(code, {{0, 2}, {40, 0, 3}}).code;
  const std::array<std::uint8_t, 9> data = {0xaa, 2, 0, 0, 0, 0xbb, 0xcc, 0xdd, 0xee};
  const std::array entries = {VkSpecializationMapEntry{40, 2, 3}, VkSpecializationMapEntry{0, 1, 4}};
  const VkSpecializationInfo values{2, entries.data(), data.size(), data.data()};
  VkComputePipelineCreateInfo info = compute_info(code);
  info.stage.pSpecializationInfo = &values;
  create({info});
  EXPECT_EQ(last_stage().code, expected);
  EXPECT_TRUE(last_record().cached);
  EXPECT_EQ(last_stage().specialization, nullptr) << "no constant is left for the driver to set";
}

}  // namespace
}  // namespace whittle::test
