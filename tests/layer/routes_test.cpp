// Graphics pipelines and their libraries, shader objects, and ray tracing, over the recording driver.
#include <utility>

#include "core/text/names.h"
#include "layer/fixture.h"

namespace whittle::test {
namespace {

class Routes : public LayerTest {
 protected:
  using Kinds = std::vector<std::pair<Stage, VkShaderStageFlagBits>>;

  std::vector<VkPipelineShaderStageCreateInfo> stages(const Kinds& kinds) {
    std::vector<VkPipelineShaderStageCreateInfo> infos;
    for (const auto& [stage, bit] : kinds) {
      infos.push_back(gpu::stage_info(bit, module(originals.emplace_back(small_shader(stage))), constants.info()));
    }
    return infos;
  }

  std::vector<VkPipelineShaderStageCreateInfo> vertex_and_fragment() {
    return stages({{Stage::kVertex, VK_SHADER_STAGE_VERTEX_BIT}, {Stage::kFragment, VK_SHADER_STAGE_FRAGMENT_BIT}});
  }

  [[nodiscard]] bool is_original(const SeenStage& stage) const { return std::ranges::count(originals, stage.code) > 0; }

  // The names of the stages that the last call's records and the driver both show as rewritten.
  [[nodiscard]] std::vector<std::string> rewritten() const {
    std::vector<std::string> seen;
    for (const SeenInfo& info : driver().calls.back().seen) {
      for (const SeenStage& stage : info.stages) {
        if (!is_original(stage)) seen.emplace_back(vulkan_stage_name(stage.kind));
      }
    }
    std::vector<std::string> reported;
    for (const Record& record : report()) {
      if (record.call == last_record().call && record.outcome == "optimized") reported.push_back(record.stage);
    }
    EXPECT_EQ(seen, reported);
    return seen;
  }

  void reject_rewritten(VkShaderStageFlagBits kind) {
    driver().judge = [this, kind](const SeenInfo& info) {
      const auto bad = [&](const SeenStage& stage) { return stage.kind == kind && !is_original(stage); };
      return std::ranges::any_of(info.stages, bad) ? VK_ERROR_UNKNOWN : VK_SUCCESS;
    };
  }

  const gpu::Specialization constants{{0, 1}};
  std::vector<Words> originals;
};

// Every state pointer dangles, apart from those that the caller sets.
VkGraphicsPipelineCreateInfo graphics_info(std::span<const VkPipelineShaderStageCreateInfo> stages) {
  static constexpr VkPipelineRasterizationStateCreateInfo kDiscard{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .rasterizerDiscardEnable = VK_TRUE};
  return {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
          .stageCount = gpu::count(stages),
          .pStages = stages.data(),
          .pVertexInputState = dangling<VkPipelineVertexInputStateCreateInfo>(),
          .pInputAssemblyState = dangling<VkPipelineInputAssemblyStateCreateInfo>(),
          .pTessellationState = dangling<VkPipelineTessellationStateCreateInfo>(),
          .pViewportState = dangling<VkPipelineViewportStateCreateInfo>(),
          .pRasterizationState = &kDiscard,
          .pMultisampleState = dangling<VkPipelineMultisampleStateCreateInfo>(),
          .pDepthStencilState = dangling<VkPipelineDepthStencilStateCreateInfo>(),
          .pColorBlendState = dangling<VkPipelineColorBlendStateCreateInfo>()};
}

TEST_F(Routes, EveryClassicStageIsRewrittenAndItsFeedbackStaysInPlace) {
  const auto all = stages({{Stage::kFragment, VK_SHADER_STAGE_FRAGMENT_BIT},
                           {Stage::kVertex, VK_SHADER_STAGE_VERTEX_BIT},
                           {Stage::kTessellationControl, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
                           {Stage::kTessellationEvaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
                           {Stage::kGeometry, VK_SHADER_STAGE_GEOMETRY_BIT}});
  VkPipelineCreationFeedback whole{};
  std::array<VkPipelineCreationFeedback, 5> each{};
  const VkPipelineCreationFeedbackCreateInfo feedback{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                      &whole, gpu::count(each), each.data()};
  gpu::GraphicsState state(all, {}, {});
  const VkPipelineTessellationStateCreateInfo patches{VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO};
  state.info.pTessellationState = &patches;
  state.info.pNext = &feedback;
  ASSERT_EQ(create(state.info), VK_SUCCESS);
  EXPECT_THAT(rewritten(),
              ElementsAre("fragment", "vertex", "tessellation-control", "tessellation-evaluation", "geometry"));
  for (std::size_t i = 0; i < each.size(); ++i) {
    EXPECT_EQ(each.at(i).duration, all[i].stage);
    EXPECT_EQ(state.stages[i].module, all[i].module);
  }
}

TEST_F(Routes, PipelinesThatShareAStageArrayEachGetTheirOwnCopy) {
  const auto shared = vertex_and_fragment();
  const gpu::GraphicsState state(shared, {}, {});
  std::array infos = {state.info, state.info, state.info};
  infos[1].flags = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT;
  std::array<VkPipeline, 3> made{};
  ASSERT_EQ(vkCreateGraphicsPipelines(device().get(), {}, 3, infos.data(), nullptr, made.data()), VK_SUCCESS);
  for (VkPipeline pipeline : made) vkDestroyPipeline(device().get(), pipeline, nullptr);
  EXPECT_THAT(rewritten(), SizeIs(4));
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "optimized", "skipped", "skipped", "optimized", "optimized"));
}

TEST_F(Routes, TaskAndMeshStagesAreRewrittenThoughIgnoredStateDangles) {
  const auto mesh =
      stages({{Stage::kTask, VK_SHADER_STAGE_TASK_BIT_EXT}, {Stage::kMesh, VK_SHADER_STAGE_MESH_BIT_EXT}});
  ASSERT_EQ(create(graphics_info(mesh)), VK_SUCCESS);
  EXPECT_THAT(rewritten(), ElementsAre("task", "mesh"));
}

TEST_F(Routes, ALibraryIsReadOnlyForTheStateThatItSupplies) {
  const auto both = vertex_and_fragment();
  const VkPipelineRenderingCreateInfo rendering{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                .colorAttachmentCount = 1,
                                                .pColorAttachmentFormats = dangling<VkFormat>()};
  VkGraphicsPipelineLibraryCreateInfoEXT library{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                 &rendering};
  VkGraphicsPipelineCreateInfo info = graphics_info(both);
  info.pNext = &library;
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;

  library.flags = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
  ASSERT_EQ(create(info), VK_SUCCESS);
  EXPECT_THAT(rewritten(), ElementsAre("vertex"));

  library.flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  info.pRasterizationState = dangling<VkPipelineRasterizationStateCreateInfo>();
  info.pMultisampleState = nullptr;
  info.pDepthStencilState = nullptr;
  ASSERT_EQ(create(info), VK_SUCCESS);
  EXPECT_THAT(rewritten(), ElementsAre("fragment"));
}

TEST_F(Routes, ALinkCallAndAnInterfaceLibraryCarryNoCode) {
  driver().reads_stages = false;
  VkPipeline part = VK_NULL_HANDLE;
  const VkPipelineLibraryCreateInfoKHR link{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 1, &part};
  VkGraphicsPipelineCreateInfo info = graphics_info({dangling<VkPipelineShaderStageCreateInfo>(), 2});
  info.pRasterizationState = dangling<VkPipelineRasterizationStateCreateInfo>();
  info.pNext = &link;
  EXPECT_EQ(create(info), VK_SUCCESS);

  const VkGraphicsPipelineLibraryCreateInfoEXT library{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                       nullptr,
                                                       VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT};
  info.pNext = &library;
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  info.pVertexInputState = nullptr;
  info.pInputAssemblyState = nullptr;
  EXPECT_EQ(create(info), VK_SUCCESS);
  EXPECT_EQ(driver().calls.back().infos, &info);
  EXPECT_THAT(report(), IsEmpty());
}

TEST_F(Routes, ShaderGroupsForGeneratedCommandsAreLeftAlone) {
  const VkGraphicsPipelineShaderGroupsCreateInfoNV groups{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV};
  gpu::GraphicsState state(vertex_and_fragment(), {}, {});
  state.info.pNext = &groups;
  ASSERT_EQ(create(state.info), VK_SUCCESS);
  EXPECT_THAT(rewritten(), IsEmpty());
  EXPECT_THAT(last_record().reason, HasSubstr("device-generated commands"));
}

class ShaderObjects : public Routes {
 protected:
  VkShaderCreateInfoEXT shader(Stage stage, VkShaderStageFlagBits bit, VkShaderCreateFlagsEXT flags = 0) {
    const Words& code = originals.emplace_back(small_shader(stage));
    return {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
            .flags = flags,
            .stage = bit,
            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
            .codeSize = code.size() * 4,
            .pCode = code.data(),
            .pName = "main",
            .pSpecializationInfo = constants.info()};
  }

  std::vector<VkShaderCreateInfoEXT> linked() {
    return {shader(Stage::kVertex, VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_CREATE_LINK_STAGE_BIT_EXT),
            shader(Stage::kFragment, VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_CREATE_LINK_STAGE_BIT_EXT)};
  }

  void make(const std::vector<VkShaderCreateInfoEXT>& infos) {
    std::vector<VkShaderEXT> shaders(infos.size());
    EXPECT_EQ(
        DEVICE_COMMAND(vkCreateShadersEXT)(device().get(), gpu::count(infos), infos.data(), nullptr, shaders.data()),
        VK_SUCCESS);
    EXPECT_THAT(shaders, Each(Not(VK_NULL_HANDLE)));
    for (VkShaderEXT made : shaders) DEVICE_COMMAND(vkDestroyShaderEXT)(device().get(), made, nullptr);
  }
};

TEST_F(ShaderObjects, LinkedOnesAreRewrittenInOneCall) {
  make(linked());
  EXPECT_THAT(driver().calls, SizeIs(1));
  EXPECT_THAT(rewritten(), ElementsAre("vertex", "fragment"));
  EXPECT_EQ(last_stage().flags, VK_SHADER_CREATE_LINK_STAGE_BIT_EXT);
  EXPECT_EQ(last_record().route, "shader-object");
}

TEST_F(ShaderObjects, ARejectionRetriesThemAll) {
  reject_rewritten(VK_SHADER_STAGE_FRAGMENT_BIT);
  make(linked());
  EXPECT_THAT(rewritten(), IsEmpty());
  EXPECT_THAT(outcomes(), ElementsAre("fallback", "fallback"));
}

TEST_F(ShaderObjects, BinariesAndIndirectlyBoundOnesAreLeftAlone) {
  std::vector infos = {shader(Stage::kVertex, VK_SHADER_STAGE_VERTEX_BIT),
                       shader(Stage::kVertex, VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT),
                       shader(Stage::kCompute, VK_SHADER_STAGE_COMPUTE_BIT)};
  infos[0].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
  make(infos);
  EXPECT_THAT(rewritten(), ElementsAre("compute"));
  EXPECT_THAT(report()[0].reason, HasSubstr("binary"));
  EXPECT_THAT(report()[1].reason, HasSubstr("device-generated commands"));
}

class RayTracing : public Routes {
 protected:
  void SetUp() override {
    ASSERT_EQ(DEVICE_COMMAND(vkCreateDeferredOperationKHR)(device().get(), nullptr, &operation), VK_SUCCESS);
  }

  void TearDown() override {
    DEVICE_COMMAND(vkDestroyDeferredOperationKHR)(device().get(), operation, nullptr);
    vkDestroyPipeline(device().get(), pipeline, nullptr);
    EXPECT_THAT(driver().modules, SizeIs(all.size())) << "no substitute is left";
  }

  VkResult make(VkDeferredOperationKHR deferred = VK_NULL_HANDLE) {
    vkDestroyPipeline(device().get(), std::exchange(pipeline, {}), nullptr);
    return DEVICE_COMMAND(vkCreateRayTracingPipelinesKHR)(device().get(), deferred, {}, 1, &info, nullptr, &pipeline);
  }

  VkResult join() { return DEVICE_COMMAND(vkDeferredOperationJoinKHR)(device().get(), operation); }
  VkResult result() { return DEVICE_COMMAND(vkGetDeferredOperationResultKHR)(device().get(), operation); }

  const std::vector<VkPipelineShaderStageCreateInfo> all =
      stages({{Stage::kRayGeneration, VK_SHADER_STAGE_RAYGEN_BIT_KHR},
              {Stage::kAnyHit, VK_SHADER_STAGE_ANY_HIT_BIT_KHR},
              {Stage::kClosestHit, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR},
              {Stage::kMiss, VK_SHADER_STAGE_MISS_BIT_KHR},
              {Stage::kIntersection, VK_SHADER_STAGE_INTERSECTION_BIT_KHR},
              {Stage::kCallable, VK_SHADER_STAGE_CALLABLE_BIT_KHR}});
  VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                         .stageCount = gpu::count(all),
                                         .pStages = all.data()};
  VkDeferredOperationKHR operation = VK_NULL_HANDLE;
  VkPipeline pipeline = VK_NULL_HANDLE;
};

TEST_F(RayTracing, EveryStageIsRewritten) {
  ASSERT_EQ(make(), VK_SUCCESS);
  EXPECT_THAT(rewritten(), ElementsAre("ray-generation", "any-hit", "closest-hit", "miss", "intersection", "callable"));
  EXPECT_EQ(last_record().route, "ray-tracing");
}

TEST_F(RayTracing, NvidiasFormIsRewrittenToo) {
  const VkRayTracingPipelineCreateInfoNV older{
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV, .stageCount = 2, .pStages = all.data()};
  ASSERT_EQ(DEVICE_COMMAND(vkCreateRayTracingPipelinesNV)(device().get(), {}, 1, &older, nullptr, &pipeline),
            VK_SUCCESS);
  EXPECT_THAT(rewritten(), SizeIs(2));
}

TEST_F(RayTracing, ALibraryIsRewrittenWhenItIsMadeAndNotWhenItIsLinked) {
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  ASSERT_EQ(make(), VK_SUCCESS);
  EXPECT_THAT(rewritten(), SizeIs(6));
  const auto library = device().own(std::exchange(pipeline, {}), vkDestroyPipeline);
  VkPipeline handle = library.get();
  const VkPipelineLibraryCreateInfoKHR link{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 1, &handle};
  info = {.sType = info.sType, .pLibraryInfo = &link};
  ASSERT_EQ(make(), VK_SUCCESS);
  EXPECT_EQ(driver().calls.back().infos, &info);
}

TEST_F(RayTracing, CaptureAndReplayIsLeftAlone) {
  info.flags = VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
  ASSERT_EQ(make(), VK_SUCCESS);
  EXPECT_THAT(rewritten(), IsEmpty());
  EXPECT_THAT(last_record().reason, HasSubstr("capture and replay"));
}

TEST_F(RayTracing, ADeferredCreationKeepsItsRewrittenCodeUntilItCompletes) {
  ASSERT_EQ(make(operation), VK_OPERATION_DEFERRED_KHR);
  EXPECT_EQ(result(), VK_NOT_READY);
  EXPECT_EQ(DEVICE_COMMAND(vkGetDeferredOperationMaxConcurrencyKHR)(device().get(), operation), 1);
  EXPECT_THAT(driver().calls, IsEmpty());
  ASSERT_EQ(join(), VK_SUCCESS);
  // The program never asks for the result.
  EXPECT_THAT(rewritten(), SizeIs(6));
  EXPECT_THAT(driver().modules, SizeIs(6));
  EXPECT_NE(pipeline, VK_NULL_HANDLE);
}

TEST_F(RayTracing, ADeferredRejectionIsRetriedBeforeTheProgramLearnsOfIt) {
  reject_rewritten(VK_SHADER_STAGE_MISS_BIT_KHR);
  ASSERT_EQ(make(operation), VK_OPERATION_DEFERRED_KHR);
  ASSERT_EQ(join(), VK_SUCCESS);
  EXPECT_NE(pipeline, VK_NULL_HANDLE);
  EXPECT_EQ(result(), VK_SUCCESS);
  EXPECT_EQ(result(), VK_SUCCESS);
  EXPECT_THAT(outcomes(), AllOf(SizeIs(6), Each("fallback")));

  driver().judge = [](const SeenInfo&) { return VK_ERROR_UNKNOWN; };
  ASSERT_EQ(make(operation), VK_OPERATION_DEFERRED_KHR);
  ASSERT_EQ(join(), VK_SUCCESS);
  EXPECT_EQ(result(), VK_ERROR_UNKNOWN) << "a reused operation has a result of its own";
}

TEST_F(RayTracing, ADriverMayDeclineToDefer) {
  driver().defers = false;
  EXPECT_EQ(make(operation), VK_OPERATION_NOT_DEFERRED_KHR);
  EXPECT_THAT(rewritten(), SizeIs(6));
  reject_rewritten(VK_SHADER_STAGE_MISS_BIT_KHR);
  EXPECT_EQ(make(operation), VK_OPERATION_NOT_DEFERRED_KHR);
  EXPECT_THAT(rewritten(), IsEmpty());
}

TEST_F(RayTracing, AnAbandonedOperationLeavesNothingBehind) {
  ASSERT_EQ(make(operation), VK_OPERATION_DEFERRED_KHR);
  EXPECT_THAT(driver().modules, SizeIs(12));
}

}  // namespace
}  // namespace whittle::test
