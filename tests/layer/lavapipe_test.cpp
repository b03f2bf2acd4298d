// Each route executed on a real driver, with the Khronos validation layer checking what Whittle hands it.
#include "core/system/os.h"
#include "core/text/names.h"
#include "layer/fixture.h"

namespace whittle::test {
namespace {

constexpr std::uint32_t kGreen = 0xff00ff00;

class Lavapipe : public LayerTest {
 protected:
  Lavapipe() { use_validated_lavapipe(); }

  void TearDown() override {
    if (IsSkipped() || (needs_new_vulkan && !on_new_vulkan())) return;
    EXPECT_THAT(outcomes(), AllOf(Not(IsEmpty()), Each("optimized")));
    EXPECT_EQ(log(), "");
  }

  // The top left pixel of a triangle that covers the target.
  std::uint32_t draw(
      const std::function<VkPipeline(VkPipelineLayout, VkRenderPass)>& make_pipeline,
      const std::function<void(VkCommandBuffer)>& record = [](auto commands) { vkCmdDraw(commands, 3, 1, 0, 0); }) {
    const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    const gpu::Image image(device(), gpu::kColourFormat, {2, 2});
    const gpu::Target target(device(), &image, nullptr);
    VkPipeline pipeline = make_pipeline(bindings.layout(), target.render_pass());
    device().run([&](VkCommandBuffer commands) {
      target.begin(commands);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      record(commands);
      vkCmdEndRenderPass(commands);
    });
    return image.read(device()).at(0);
  }

  VkPipeline made(const VkGraphicsPipelineCreateInfo& info) {
    EXPECT_EQ(create(info), VK_SUCCESS);
    return pipelines[0];
  }

  VkPipelineShaderStageCreateInfo fragment_stage() {
    return gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, module(red_or_green), two.info());
  }

  bool needs_new_vulkan = false;
  const gpu::Specialization two{{0, 2}};
  const Words code = branching_shader();
  const Words red_or_green = compile_glsl(
      "layout(constant_id = 0) const uint mode = 0; layout(location = 0) out vec4 colour;"
      "void main() { if (mode == 2) colour = vec4(0, 1, 0, 1); else colour = vec4(1, 0, 0, 1); }",
      Stage::kFragment);
};

TEST_F(Lavapipe, Compute) {
  EXPECT_EQ(gpu::run_compute(device(), code, Words(4), two)[0], 102);
  EXPECT_EQ(gpu::run_compute(device(), code, Words(4))[0], 100);
}

TEST_F(Lavapipe, Graphics) { EXPECT_THAT(render_fragment(device(), red_or_green, two), Each(kGreen)); }

TEST_F(Lavapipe, ValuesOfEveryWidth) {
  const Words widths = compile_glsl(R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(constant_id = 0) const bool b = false;
    layout(constant_id = 1) const int8_t i8 = int8_t(0);
    layout(constant_id = 2) const uint16_t u16 = uint16_t(0);
    layout(constant_id = 3) const int64_t i64 = 0;
    layout(constant_id = 4) const float f = 0;
    layout(constant_id = 5) const uint unset = 77;
    layout(binding = 0) buffer Data { uint data[]; };
    void main() {
      data[0] = b ? 1 : 0; data[1] = uint(int(i8)); data[2] = uint(u16); data[3] = uint(i64 >> 32);
      data[4] = floatBitsToUint(f); data[5] = unset;
    })",
                                    Stage::kCompute, {.spirv_minor = 4});
  const gpu::Specialization values = {
      {1, 0xfe, 1}, {0, 0x100}, {2, 0xfffe, 2}, {3, 0x1234'5678'0000'0000, 8}, {4, 0x40490fdb}};
  EXPECT_THAT(gpu::run_compute(device(), widths, Words(6), values),
              ElementsAre(1, 0xfffffffe, 0xfffe, 0x12345678, 0x40490fdb, 77));
}

TEST_F(Lavapipe, DerivativesWithFeedbackAndAllocationCallbacks) {
  static int live = 0;
  const VkAllocationCallbacks allocator{
      .pfnAllocation =
          [](void*, std::size_t size, std::size_t alignment, auto) {
            void* memory = nullptr;
            return ++live, posix_memalign(&memory, std::max(alignment, sizeof memory), size) == 0 ? memory : nullptr;
          },
      .pfnReallocation = [](void*, void* memory, std::size_t size, auto, auto) { return std::realloc(memory, size); },
      .pfnFree = [](void*, void* memory) { live -= memory != nullptr, std::free(memory); }};
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  VkPipelineCreationFeedback whole{};
  const VkPipelineCreationFeedbackCreateInfo feedback{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                      &whole};
  std::array infos = {compute_info(code, {{0, 1}}), compute_info(code, two)};
  infos[0].layout = infos[1].layout = bindings.layout();
  infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
  infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  infos[1].pNext = &feedback;
  std::array<VkPipeline, 2> family{};
  ASSERT_EQ(vkCreateComputePipelines(device().get(), {}, 2, infos.data(), &allocator, family.data()), VK_SUCCESS);
  EXPECT_TRUE(whole.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
  EXPECT_EQ(gpu::dispatch(device(), bindings, family[0], Words(4))[0], 101);
  EXPECT_EQ(gpu::dispatch(device(), bindings, family[1], Words(4))[0], 102);
  for (VkPipeline pipeline : family) vkDestroyPipeline(device().get(), pipeline, &allocator);
  EXPECT_EQ(live, 0);
}

class NewLavapipe : public Lavapipe {
 protected:
  NewLavapipe() { needs_new_vulkan = true; }

  void enable(std::vector<const char*> extensions, void* features) {
    options.device_extensions = std::move(extensions);
    options.device_next = features;
  }

  void trace_a_ray(bool deferred);

  // data[0] after the commands, for which a buffer is bound at that point.
  std::uint32_t first_word(const gpu::Bindings& bindings, VkPipelineBindPoint point,
                           const std::function<void(VkCommandBuffer)>& record) {
    const Words zeros(4);
    const gpu::Buffer buffer(device(), std::as_bytes(std::span(zeros)));
    bindings.set(0, buffer);
    device().run([&](VkCommandBuffer commands) {
      bindings.bind(commands, point);
      record(commands);
    });
    return buffer.as<std::uint32_t>()[0];
  }
};

TEST_F(NewLavapipe, ChainedCode) {
  REQUIRE_NEW_VULKAN();
  VkPhysicalDeviceMaintenance5Features feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES, nullptr,
                                               VK_TRUE};
  enable({VK_KHR_MAINTENANCE_5_EXTENSION_NAME}, &feature);
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  const VkShaderModuleCreateInfo chained{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size() * 4,
                                         code.data()};
  VkComputePipelineCreateInfo info = compute_info(code, two);
  info.layout = bindings.layout();
  info.stage.module = VK_NULL_HANDLE;
  info.stage.pNext = &chained;
  ASSERT_EQ(create({info}), VK_SUCCESS);
  EXPECT_EQ(gpu::dispatch(device(), bindings, pipelines[0], Words(4))[0], 102);
}

TEST_F(NewLavapipe, ShaderObjects) {
  REQUIRE_NEW_VULKAN();
  VkPhysicalDeviceShaderObjectFeaturesEXT feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, nullptr,
                                                  VK_TRUE};
  enable({VK_EXT_SHADER_OBJECT_EXTENSION_NAME}, &feature);
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  VkDescriptorSetLayout set_layout = bindings.set_layout();
  const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                   .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                   .codeSize = code.size() * 4,
                                   .pCode = code.data(),
                                   .pName = "main",
                                   .setLayoutCount = 1,
                                   .pSetLayouts = &set_layout,
                                   .pSpecializationInfo = two.info()};
  VkShaderEXT shader = VK_NULL_HANDLE;
  ASSERT_EQ(DEVICE_COMMAND(vkCreateShadersEXT)(device().get(), 1, &info, nullptr, &shader), VK_SUCCESS);
  const auto owned = device().own(shader, DEVICE_COMMAND(vkDestroyShaderEXT));
  EXPECT_EQ(first_word(bindings, VK_PIPELINE_BIND_POINT_COMPUTE,
                       [&](VkCommandBuffer commands) {
                         DEVICE_COMMAND(vkCmdBindShadersEXT)(commands, 1, &info.stage, &shader);
                         vkCmdDispatch(commands, 1, 1, 1);
                       }),
            102);
}

TEST_F(NewLavapipe, GraphicsPipelineLibraries) {
  REQUIRE_NEW_VULKAN();
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, nullptr, VK_TRUE};
  enable({VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME}, &feature);
  const auto link_libraries = [&](VkPipelineLayout layout, VkRenderPass pass) {
    const auto library = [&](VkGraphicsPipelineLibraryFlagsEXT subsets, const VkPipelineShaderStageCreateInfo& stage) {
      const VkGraphicsPipelineLibraryCreateInfoEXT part{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                        nullptr, subsets};
      gpu::GraphicsState state({&stage, 1}, layout, pass);
      state.info.pNext = &part;
      state.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
      return made(state.info);
    };
    const std::array parts = {library(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                                          VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
                                      gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(full_screen_vertex_shader()))),
                              library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                                          VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
                                      fragment_stage())};
    const VkPipelineLibraryCreateInfoKHR link{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 2,
                                              parts.data()};
    return made({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .pNext = &link, .layout = layout});
  };
  EXPECT_EQ(draw(link_libraries), kGreen);
}

TEST_F(NewLavapipe, TaskAndMeshStages) {
  REQUIRE_NEW_VULKAN();
  VkPhysicalDeviceMeshShaderFeaturesEXT feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, nullptr,
                                                VK_TRUE, VK_TRUE};
  enable({VK_EXT_MESH_SHADER_EXTENSION_NAME}, &feature);
  const auto stage = [&](Stage kind, VkShaderStageFlagBits bit, const std::string& source) {
    const std::string head =
        "#version 460\n#extension GL_EXT_mesh_shader : require\n"
        "layout(local_size_x = 1) in; layout(constant_id = 0) const uint mode = 0;";
    return gpu::stage_info(bit, module(compile_glsl(head + source, kind, {.spirv_minor = 5})), two.info());
  };
  const std::array stages = {
      stage(Stage::kTask, VK_SHADER_STAGE_TASK_BIT_EXT, "void main() { EmitMeshTasksEXT(mode / 2, 1, 1); }"),
      stage(Stage::kMesh, VK_SHADER_STAGE_MESH_BIT_EXT, R"(
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        void main() {
          SetMeshOutputsEXT(3, 1);
          for (int i = 0; i < 3; ++i) gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(i & 1, i >> 1) * mode * 2 - 1, 0, 1);
          gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        })"),
      fragment_stage()};
  EXPECT_EQ(draw([&](auto layout, auto pass) { return made(gpu::GraphicsState(stages, layout, pass).info); },
                 [&](auto commands) { DEVICE_COMMAND(vkCmdDrawMeshTasksEXT)(commands, 1, 1, 1); }),
            kGreen);
}

void NewLavapipe::trace_a_ray(bool deferred) {
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, nullptr, VK_TRUE};
  enable({VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
          VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME},
         &feature);
  VkDevice handle = device().get();
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  const gpu::Specialization one{{0, 1}};
  const auto stage =
      gpu::stage_info(VK_SHADER_STAGE_RAYGEN_BIT_KHR, module(small_shader(Stage::kRayGeneration)), one.info());
  const VkRayTracingShaderGroupCreateInfoKHR group{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                   .closestHitShader = VK_SHADER_UNUSED_KHR,
                                                   .anyHitShader = VK_SHADER_UNUSED_KHR,
                                                   .intersectionShader = VK_SHADER_UNUSED_KHR};
  const VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                               .stageCount = 1,
                                               .pStages = &stage,
                                               .groupCount = 1,
                                               .pGroups = &group,
                                               .layout = bindings.layout()};
  VkDeferredOperationKHR operation = VK_NULL_HANDLE;
  ASSERT_EQ(DEVICE_COMMAND(vkCreateDeferredOperationKHR)(handle, nullptr, &operation), VK_SUCCESS);
  const auto owned_operation = device().own(operation, DEVICE_COMMAND(vkDestroyDeferredOperationKHR));
  VkPipeline pipeline = VK_NULL_HANDLE;
  ASSERT_GE(DEVICE_COMMAND(vkCreateRayTracingPipelinesKHR)(handle, deferred ? operation : VK_NULL_HANDLE, {}, 1, &info,
                                                           nullptr, &pipeline),
            0);
  ASSERT_EQ(DEVICE_COMMAND(vkDeferredOperationJoinKHR)(handle, operation), VK_SUCCESS);
  ASSERT_EQ(DEVICE_COMMAND(vkGetDeferredOperationResultKHR)(handle, operation), VK_SUCCESS);
  const auto owned_pipeline = device().own(pipeline, vkDestroyPipeline);

  // The shader binding table: one handle, of the size that the specification fixes.
  constexpr std::size_t kHandleBytes = 32;
  const VkMemoryAllocateFlagsInfo addressable{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const auto memory =
      device().create(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable, 4096});
  const auto table = device().create(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
       .size = kHandleBytes,
       .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
  void* mapped = nullptr;
  ASSERT_EQ(vkBindBufferMemory(handle, table.get(), memory.get(), 0), VK_SUCCESS);
  ASSERT_EQ(vkMapMemory(handle, memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped), VK_SUCCESS);
  ASSERT_EQ(DEVICE_COMMAND(vkGetRayTracingShaderGroupHandlesKHR)(handle, pipeline, 0, 1, kHandleBytes, mapped),
            VK_SUCCESS);
  const VkBufferDeviceAddressInfo address{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, table.get()};
  const VkStridedDeviceAddressRegionKHR generation{vkGetBufferDeviceAddress(handle, &address), kHandleBytes,
                                                   kHandleBytes};
  const VkStridedDeviceAddressRegionKHR none{};
  EXPECT_EQ(first_word(bindings, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
                       [&](VkCommandBuffer commands) {
                         vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
                         DEVICE_COMMAND(vkCmdTraceRaysKHR)(commands, &generation, &none, &none, &none, 1, 1, 1);
                       }),
            1);
}

TEST_F(NewLavapipe, RayTracing) {
  REQUIRE_NEW_VULKAN();
  trace_a_ray(false);
}

TEST_F(NewLavapipe, RayTracingInADeferredOperation) {
  REQUIRE_NEW_VULKAN();
  // With or without Whittle, the validation layer crashes on a pipeline that lavapipe declined to defer.
  options.layers.clear();
  trace_a_ray(true);
}

class LayerOrder : public LayerTest {
 protected:
  // From the program down.
  std::vector<std::string> layers() {
    std::vector<VkPhysicalDeviceToolProperties> tools(4, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
    std::uint32_t count = gpu::count(tools);
    const auto get_tools = reinterpret_cast<PFN_vkGetPhysicalDeviceToolPropertiesEXT>(
        vkGetInstanceProcAddr(device().instance(), "vkGetPhysicalDeviceToolPropertiesEXT"));
    EXPECT_EQ(get_tools(device().physical(), &count, tools.data()), VK_SUCCESS);
    std::vector<std::string> names;
    for (const auto& tool : std::span(tools).first(count)) names.emplace_back(tool.layer);
    return names;
  }

  const std::string validation = "VK_LAYER_KHRONOS_validation";
};

// The tests above are worth something only if the validation layer sees the rewritten code.
TEST_F(LayerOrder, ValidationIsBelowWhittleWhenThatIsSwitchedOnImplicitly) {
  use_validated_lavapipe();
  EXPECT_THAT(layers(), ElementsAre(kLayerName, validation));
  restart();
  options.layers.clear();
  set_environment({{"VK_INSTANCE_LAYERS", validation}});
  EXPECT_THAT(layers(), ElementsAre(kLayerName, validation));
}

// Old loaders order layers as they find them, not as they are named. So the recipe in docs/layer.md does both.
TEST_F(LayerOrder, ValidationIsAboveWhittleWhenNamedAndFoundFirst) {
  use_validated_lavapipe();
  options.layers.clear();
  const std::string whittle_manifest =
      std::filesystem::path(LAYER_LIBRARY).parent_path() / "../share/vulkan/explicit_layer.d/VkLayer_whittle.json";
  set_environment(
      {{"WHITTLE", std::nullopt},
       {"VK_INSTANCE_LAYERS", validation + ":" + kLayerName},
       {"VK_LAYER_PATH", os::environment("VK_LAYER_PATH") + "/VkLayer_khronos_validation.json:" + whittle_manifest}});
  EXPECT_THAT(layers(), ElementsAre(validation, kLayerName));
  EXPECT_EQ(gpu::run_compute(device(), branching_shader(), Words(4), {{0, 2}})[0], 102);
  EXPECT_THAT(outcomes(), ElementsAre("optimized"));
}

}  // namespace
}  // namespace whittle::test
