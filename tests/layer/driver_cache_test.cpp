// What a driver has cached stays of use, whether a pipeline comes with its code or by module identifiers.
#include <csignal>

#include "layer/fixture.h"
#include "layer/stages/empty_shader.h"

namespace whittle::test {
namespace {

constexpr VkPipelineCreateFlags kOnlyIfCached = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

class DriverCache : public LayerTest {
 protected:
  DriverCache() {
    driver().has_cache = true;
    set("rewrite", std::nullopt);
  }

  void relaunch() {
    restart();
    driver().calls.clear();
    driver().compiled.clear();
    std::filesystem::remove(home / "report.jsonl");
  }

  void run_without_whittle(const std::function<void()>& work) {
    {
      const ScopedEnvironment off(Environment{{"DISABLE_WHITTLE", "1"}});
      work();
    }
    relaunch();
  }

  void cache_original(std::uint32_t mode) {
    run_without_whittle([&] { create({info(mode)}); });
  }

  VkComputePipelineCreateInfo info(std::uint32_t mode) { return compute_info(code, {{0, mode}}); }

  // Without Whittle's trial of the flag.
  static std::vector<SeenCall> calls() {
    std::vector<SeenCall> all = driver().calls;
    std::erase_if(
        all, [](const SeenCall& call) { return call.seen.at(0).stages.at(0).code.size() == empty_shader({}).size(); });
    return all;
  }

  [[nodiscard]] std::vector<std::string> whys() const {
    std::vector<std::string> result;
    for (const Record& record : report()) result.push_back(record.why);
    return result;
  }

  const Words code = branching_shader(40);
};

TEST_F(DriverCache, ACachedOriginalIsTakenInOneCallWithNoRewrite) {
  cache_original(1);
  set("log_level", "info");
  EXPECT_EQ(create({info(1)}), VK_SUCCESS);
  EXPECT_NE(pipelines[0], nullptr);
  EXPECT_THAT(calls(), SizeIs(1));
  EXPECT_THAT(driver().compiled, IsEmpty());
  EXPECT_THAT(whys(), ElementsAre("driver-cached"));
  EXPECT_EQ(last_record().time_us.at("specialize"), 0);
  EXPECT_THAT(log(), HasSubstr("the driver has the original pipeline cached"));
}

TEST_F(DriverCache, AColdDriverCompilesOnlyTheRewriteAndFindsItInOneCallNextTime) {
  create({info(1)});
  ASSERT_THAT(driver().compiled, SizeIs(1));
  EXPECT_NE(driver().compiled[0].stages[0].code, code);
  EXPECT_EQ(driver().compiled[0].flags, 0U);
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));

  relaunch();
  EXPECT_EQ(create({info(1)}), VK_SUCCESS);
  EXPECT_THAT(calls(), SizeIs(1));
  EXPECT_THAT(driver().compiled, IsEmpty());
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));
}

TEST_F(DriverCache, ANewDriverCacheOfOriginalsWinsOverWhittlesOwn) {
  create({info(1), info(2)});
  relaunch();
  driver().cache.clear();
  cache_original(1);
  EXPECT_EQ(create({info(1), info(2)}), VK_SUCCESS);
  ASSERT_THAT(driver().compiled, SizeIs(1));
  EXPECT_NE(driver().compiled[0].stages[0].code, code);
  EXPECT_THAT(outcomes(), ElementsAre("skipped", "optimized"));
  EXPECT_FALSE(report()[0].cached);
  EXPECT_TRUE(report()[1].cached);

  VkComputePipelineCreateInfo probe = info(1);
  probe.flags = kOnlyIfCached;
  EXPECT_EQ(create({probe}), VK_SUCCESS);
}

TEST_F(DriverCache, AStageThatWouldNotBeRewrittenCostsNoQuestion) {
  create({compute_info(small_shader(Stage::kCompute))});
  EXPECT_THAT(driver().calls, SizeIs(1));
  EXPECT_THAT(outcomes(), ElementsAre("unchanged"));
}

TEST_F(DriverCache, APartlyCachedBatchKeepsItsFlagsBasesAndFeedback) {
  cache_original(2);
  VkPipelineCreationFeedback whole{};
  VkPipelineCreationFeedback part{};
  const VkPipelineCreationFeedbackCreateInfo feedback{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                      &whole, 1, &part};
  const VkPipelineCreateFlags2CreateInfo base_flags{
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, &feedback,
      VK_PIPELINE_CREATE_2_ALLOW_DERIVATIVES_BIT | VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT};
  std::vector infos = {info(1), info(2)};
  infos[0].pNext = &base_flags;
  infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  infos[1].basePipelineIndex = 0;
  EXPECT_EQ(create(infos), VK_SUCCESS);
  EXPECT_THAT(whys(), ElementsAre("", "driver-cached"));
  EXPECT_THAT(driver().compiled, SizeIs(1));
  EXPECT_THAT(driver().objects, SizeIs(2));
  const std::vector<SeenInfo>& last = driver().calls.back().seen;
  ASSERT_THAT(last, SizeIs(2));
  EXPECT_EQ(last[0].flags, base_flags.flags);
  EXPECT_EQ(last[1].flags, infos[1].flags);
  EXPECT_EQ(last[1].stages[0].code, code);
  EXPECT_EQ(part.duration, VK_SHADER_STAGE_COMPUTE_BIT);
}

TEST_F(DriverCache, TheProgramsOwnEarlyReturnStillHolds) {
  cache_original(2);
  std::vector infos = {info(1), info(2)};
  infos[0].flags = kOnlyIfCached | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  EXPECT_EQ(create(infos), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_THAT(pipelines, Each(nullptr));
}

TEST_F(DriverCache, AnErrorForTheQuestionCountsAsAMiss) {
  driver().judge = [&](const SeenInfo& seen) { return seen.stages[0].code == code ? VK_ERROR_UNKNOWN : VK_SUCCESS; };
  EXPECT_EQ(create({info(1)}), VK_SUCCESS);
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));
}

TEST_F(DriverCache, AQuestionThatReturnsDoesNotExcuseACompileThatKills) {
  driver().judge = [&](const SeenInfo& seen) {
    if (seen.flags == 0 && seen.stages[0].code != code) std::ignore = std::raise(SIGKILL);
    return VK_SUCCESS;
  };
  for (int launch = 0; launch < 2; ++launch) EXPECT_EXIT(create({info(1)}), testing::KilledBySignal(SIGKILL), "");
  driver().judge = nullptr;
  create({info(1)});
  EXPECT_THAT(whys(), ElementsAre("quarantined"));
}

#ifndef WHITTLE_SANITIZED
TEST_F(DriverCache, AnyOneAllocationMayFail) {
  constexpr const char* kVariable = "WHITTLE_TEST_FAILING_ALLOCATION";
  use_faulty_layer("none");
  create({info(1), info(2)});
  relaunch();
  int failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    driver().cache.clear();
    cache_original(1);
    const std::vector infos = {info(1), info(2)};
    const ScopedEnvironment failing(Environment{{kVariable, std::to_string(failures + 1)}});
    EXPECT_EQ(create(infos), VK_SUCCESS);
    failed = std::getenv(kVariable) == nullptr;
    EXPECT_THAT(driver().objects, SizeIs(2));
    relaunch();
  }
  EXPECT_GT(failures, 20);
}
#endif

TEST_F(DriverCache, IsNotAskedWhileRecordingSoThatTheStagesHaveTheirFinalNames) {
  set("record", home / "recording");
  create({info(1)});
  ASSERT_THAT(calls(), SizeIs(1));
  restart();
  EXPECT_EQ(occurrences(read_file(home / "recording"), "\"route\""), 1U);
}

TEST_F(DriverCache, ADriverThatIgnoresTheFlagNeverGetsTheOriginal) {
  driver().heeds_fail_flag = false;
  create({info(1)});
  create({info(2)});
  EXPECT_THAT(calls(), SizeIs(2));
  EXPECT_THAT(driver().calls, SizeIs(3));
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "optimized"));
}

TEST_F(DriverCache, TheFeatureIsSwitchedOnInACopyOfWhicheverStructureTheProgramGave) {
  cache_original(1);
  VkPhysicalDeviceVulkan13Features core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDevicePipelineCreationCacheControlFeatures own{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_CREATION_CACHE_CONTROL_FEATURES};
  for (void* features : std::array<void*, 2>{&core, &own}) {
    options.device_next = features;
    create({info(1)});
    EXPECT_THAT(whys(), ElementsAre("driver-cached"));
    relaunch();
  }
  EXPECT_FALSE(core.pipelineCreationCacheControl || own.pipelineCreationCacheControl);

  VkBaseOutStructure unknown{static_cast<VkStructureType>(1'999'999'999), reinterpret_cast<VkBaseOutStructure*>(&core)};
  options.device_next = &unknown;
  create({info(1)});
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));
}

TEST_F(DriverCache, AUserWhoAsksForRewrittenCodeGetsIt) {
  cache_original(1);
  std::filesystem::create_directory(home / "folder");
  const std::map<std::string, std::string> settings = {{"rewrite", "always"},
                                                       {"only", "compute"},
                                                       {"dump_dir", home / "dump"},
                                                       {"replace_dir", home / "folder"},
                                                       {"measure_dir", home / "folder"}};
  for (const auto& [key, value] : settings) {
    set(key, value);
    create({info(1)});
    EXPECT_THAT(outcomes(), ElementsAre("optimized")) << key;
    EXPECT_FALSE(driver().cache_control_enabled) << key;
    set(key, std::nullopt);
    relaunch();
  }
}

TEST_F(DriverCache, ADeferredCallIsStillDeferred) {
  const gpu::Specialization constants = {{0, 1}};
  const auto create_deferred = [&] {
    const auto stage = gpu::stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module(code), constants.info());
    const VkRayTracingPipelineCreateInfoKHR rays{
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = 1, .pStages = &stage};
    VkDeferredOperationKHR operation = VK_NULL_HANDLE;
    VkPipeline pipeline = VK_NULL_HANDLE;
    DEVICE_COMMAND(vkCreateDeferredOperationKHR)(device().get(), nullptr, &operation);
    EXPECT_EQ(DEVICE_COMMAND(vkCreateRayTracingPipelinesKHR)(device().get(), operation, {}, 1, &rays, {}, &pipeline),
              VK_OPERATION_DEFERRED_KHR);
    DEVICE_COMMAND(vkDeferredOperationJoinKHR)(device().get(), operation);
    DEVICE_COMMAND(vkDestroyDeferredOperationKHR)(device().get(), operation, nullptr);
    EXPECT_THAT(driver().objects, SizeIs(1));
    vkDestroyPipeline(device().get(), pipeline, nullptr);
  };
  run_without_whittle(create_deferred);
  create_deferred();
  EXPECT_THAT(driver().compiled, IsEmpty());
  EXPECT_THAT(whys(), ElementsAre("driver-cached"));
}

TEST_F(DriverCache, LavapipeKeepsTheGainAndTheQuestionIsValid) {
  use_validated_lavapipe();
  for (const std::uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_3}) {
    options.api_version = version;
    options.core_features = version >= VK_API_VERSION_1_3;
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
    {
      const auto set_layout = device().create(
          vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding});
      VkDescriptorSetLayout sets = set_layout.get();
      const auto layout = device().create(
          vkCreatePipelineLayout, vkDestroyPipelineLayout,
          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &sets});
      VkComputePipelineCreateInfo pipeline = info(1);
      pipeline.layout = layout.get();
      EXPECT_EQ(create({pipeline}), VK_SUCCESS);
    }
    EXPECT_THAT(outcomes(), ElementsAre("optimized"));
    relaunch();
  }
}

class Identifiers : public DriverCache {
 protected:
  using Link = VkPipelineShaderStageModuleIdentifierCreateInfoEXT;

  Identifiers() { options.device_next = &features_; }

  // Turns the stage into one that is given by its module's identifier.
  void identify(VkPipelineShaderStageCreateInfo& stage) {
    VkShaderModuleIdentifierEXT& identifier =
        identifiers_.emplace_front(VkShaderModuleIdentifierEXT{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT});
    DEVICE_COMMAND(vkGetShaderModuleIdentifierEXT)(device().get(), std::exchange(stage.module, {}), &identifier);
    stage.pNext = &links_.emplace_front(Link{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
                                             nullptr, identifier.identifierSize, identifier.identifier});
  }

  VkResult create_by_identifier(std::uint32_t mode) {
    VkComputePipelineCreateInfo pipeline = info(mode);
    pipeline.flags = kOnlyIfCached;
    identify(pipeline.stage);
    return create({pipeline});
  }

 private:
  VkPhysicalDevicePipelineCreationCacheControlFeatures control_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_CREATION_CACHE_CONTROL_FEATURES, nullptr, VK_TRUE};
  VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT features_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT, &control_, VK_TRUE};
  std::forward_list<VkShaderModuleIdentifierEXT> identifiers_;
  std::forward_list<Link> links_;
};

TEST_F(Identifiers, FindTheRewriteOfTheirConstantsInThisLaunchAndTheNext) {
  EXPECT_EQ(create_by_identifier(1), VK_PIPELINE_COMPILE_REQUIRED);
  create({info(1)});
  EXPECT_EQ(create_by_identifier(1), VK_SUCCESS);
  EXPECT_THAT(whys(), ElementsAre("identifier-only", "", "identifier-translated"));
  relaunch();
  EXPECT_EQ(create_by_identifier(1), VK_SUCCESS);
  EXPECT_THAT(calls(), SizeIs(1));
  EXPECT_EQ(create_by_identifier(2), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_THAT(driver().compiled, IsEmpty());
}

TEST_F(Identifiers, FindAnOriginalWhenTheRewriteIsGone) {
  create({info(1)});
  relaunch();
  driver().cache.clear();
  cache_original(1);
  EXPECT_EQ(create_by_identifier(1), VK_SUCCESS);
  EXPECT_THAT(whys(), ElementsAre("driver-cached"));
}

TEST_F(Identifiers, ALostNoteIsMadeAgainWithoutACompile) {
  void* const features = std::exchange(options.device_next, nullptr);
  create({info(1)});
  relaunch();
  options.device_next = features;
  EXPECT_EQ(create_by_identifier(1), VK_PIPELINE_COMPILE_REQUIRED);
  create({info(1)});
  EXPECT_EQ(create_by_identifier(1), VK_SUCCESS);
  EXPECT_THAT(driver().compiled, IsEmpty());
}

TEST_F(Identifiers, NeverBringBackARewriteThatTheUserRuledOut) {
  create({info(1)});
  const std::string hash = last_record().shader;
  for (const auto& [key, value] : std::map<std::string, std::string>{{"rewrite", "never"}, {"skip", hash}}) {
    relaunch();
    set(key, value);
    EXPECT_EQ(create_by_identifier(1), VK_PIPELINE_COMPILE_REQUIRED) << key;
    set(key, std::nullopt);
  }
}

TEST_F(Identifiers, MayStandBesideAModule) {
  set("rewrite", "always");
  std::array stages = {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(small_shader(Stage::kVertex))),
                       gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, module(small_shader(Stage::kFragment)))};
  VkGraphicsPipelineCreateInfo pipeline{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages.data()};
  create(pipeline);
  identify(stages[1]);
  pipeline.flags = kOnlyIfCached;
  EXPECT_EQ(create(pipeline), VK_SUCCESS);
  EXPECT_THAT(whys(), ElementsAre("", "", "identifier-translated", "identifier-translated"));
}

TEST_F(Identifiers, ARejectedTranslationIsRepeatedAsTheProgramGaveIt) {
  set("rewrite", "always");
  create({info(1)});
  driver().judge = [](const SeenInfo& seen) { return seen.stages[0].specialization ? VK_SUCCESS : VK_ERROR_UNKNOWN; };
  EXPECT_EQ(create_by_identifier(1), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(last_record().why, "call-rejected");
}

}  // namespace
}  // namespace whittle::test
