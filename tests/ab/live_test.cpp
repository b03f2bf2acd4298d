// ab_live and `whittle toggle`. B's shaders are replacements that give another result, so that it shows which one ran.
#include "ab/fixture.h"
#include "core/system/os.h"
#include "core/text/hash.h"

namespace whittle::test {
namespace {

constexpr std::uint32_t kRed = 0xff0000ff;
constexpr std::uint32_t kGreen = 0xff00ff00;

ProcessResult toggle(Names arguments = {}) {
  arguments.insert(arguments.begin(), {kWhittle, "toggle"});
  return run_process(arguments);
}

class Live : public LayerTest {
 protected:
  Live() {
    set("ab_live", "true");
    set("rewrite", "never");
    set("replace_dir", home / "replacements");
    write_words(home / "replacements" / (shader_hash(writes_1) + ".spv"), compute_shader("", "data[0] = 2;"));
    write_words(home / "replacements" / (shader_hash(draws_red) + ".spv"), fragment_shader("0, 1"));
  }

  static Words fragment_shader(const std::string& red_and_green) {
    return compile_glsl(
        "layout(location = 0) out vec4 colour; void main() { colour = vec4(" + red_and_green + ", 0, 1); }",
        Stage::kFragment);
  }

  static void expect_flips(const std::function<std::uint32_t()>& result, std::uint32_t original,
                           std::uint32_t rewritten) {
    EXPECT_EQ(result(), rewritten);
    EXPECT_THAT(toggle().out, HasSubstr("original shaders"));
    EXPECT_EQ(result(), original);
    EXPECT_THAT(toggle().out, HasSubstr("optimized shaders"));
    EXPECT_EQ(result(), rewritten);
  }

  // What data[0] holds after one dispatch.
  std::uint32_t dispatch(const gpu::Bindings& bindings, const std::function<void(VkCommandBuffer)>& bind) {
    const gpu::Buffer buffer(device(), sizeof(std::uint32_t));
    bindings.set(0, buffer);
    device().run([&](VkCommandBuffer commands) {
      bindings.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
      bind(commands);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    return buffer.as<std::uint32_t>()[0];
  }

  void expect_drawing_flips(const std::function<gpu::Owned<VkPipeline>(gpu::GraphicsState&)>& make) {
    const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    const gpu::Image image(device(), gpu::kColourFormat, {1, 1});
    const gpu::Target target(device(), &image, nullptr);
    const std::array stages = {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(full_screen_vertex_shader())),
                               gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, module(draws_red))};
    gpu::GraphicsState state(stages, bindings.layout(), target.render_pass());
    const gpu::Owned<VkPipeline> pipeline = make(state);
    const auto draw = [&](VkCommandBuffer commands) {
      target.begin(commands);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.get());
      vkCmdDraw(commands, 3, 1, 0, 0);
      vkCmdEndRenderPass(commands);
    };
    expect_flips([&] { return device().run(draw), image.read(device()).at(0); }, kRed, kGreen);
  }

  const Words writes_1 = compute_shader("", "data[0] = 1;");
  const Words draws_red = fragment_shader("1, 0");
};

TEST_F(Live, ComputePipelinesFlipWhenTheyAreBound) {
  use_validated_lavapipe();
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  const auto pipeline = gpu::create_compute_pipeline(device(), bindings.layout(), module(writes_1));
  const auto bind = [&](auto commands) { vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get()); };
  expect_flips([&] { return dispatch(bindings, bind); }, 1, 2);

  EXPECT_EQ(dispatch(bindings,
                     [&](VkCommandBuffer commands) {
                       bind(commands);
                       EXPECT_THAT(toggle({"Original"}).out, HasSubstr("recorded earlier do not change"));
                     }),
            2);
  EXPECT_EQ(dispatch(bindings, bind), 1);
  EXPECT_EQ(toggle({"original", "--pid", std::to_string(os::process_id())}).out,
            "process " + std::to_string(os::process_id()) + ": original shaders\n");
}

TEST_F(Live, GraphicsPipelines) {
  use_validated_lavapipe();
  expect_drawing_flips([&](gpu::GraphicsState& state) { return state.create(device()); });
}

TEST_F(Live, LinkedLibrariesFlipAndTheirLinkIsMeasured) {
  REQUIRE_NEW_VULKAN();
  use_validated_lavapipe();
  set("measure_dir", home.path());
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT feature{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
      .graphicsPipelineLibrary = VK_TRUE};
  options.device_next = &feature;
  options.device_extensions = {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME};
  std::vector<gpu::Owned<VkPipeline>> owned;
  expect_drawing_flips([&](gpu::GraphicsState& state) {
    // The first two subsets of state go with the vertex shader, and the other two with the fragment shader.
    VkGraphicsPipelineLibraryCreateInfoEXT half{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
                                                0b11};
    state.info.pNext = &half;
    state.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    state.info.stageCount = 1;
    std::array<VkPipeline, 2> halves{};
    for (VkPipeline& library : halves) {
      library = owned.emplace_back(state.create(device())).get();
      half.flags <<= 2U;
      ++state.info.pStages;
    }
    const VkPipelineLibraryCreateInfoKHR link{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 2,
                                              halves.data()};
    const VkPipelineRenderingCreateInfo before_it{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, &link};
    state.info = {.sType = state.info.sType,
                  .pNext = &before_it,
                  .layout = state.info.layout,
                  .renderPass = state.info.renderPass};
    return state.create(device());
  });
  EXPECT_THAT(measurements(home.path(), "link"), SizeIs(1));
}

TEST_F(Live, ShaderObjects) {
  REQUIRE_NEW_VULKAN();
  use_validated_lavapipe();
  VkPhysicalDeviceShaderObjectFeaturesEXT feature{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                  .shaderObject = VK_TRUE};
  options.device_next = &feature;
  options.device_extensions = {VK_EXT_SHADER_OBJECT_EXTENSION_NAME};
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  VkDescriptorSetLayout set_layout = bindings.set_layout();
  const VkShaderCreateInfoEXT info{VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                   nullptr,
                                   0,
                                   VK_SHADER_STAGE_COMPUTE_BIT,
                                   0,
                                   VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                   std::span(writes_1).size_bytes(),
                                   writes_1.data(),
                                   "main",
                                   1,
                                   &set_layout};
  VkShaderEXT shader = VK_NULL_HANDLE;
  ASSERT_EQ(DEVICE_COMMAND(vkCreateShadersEXT)(device().get(), 1, &info, nullptr, &shader), VK_SUCCESS);
  const auto owned = device().own(shader, DEVICE_COMMAND(vkDestroyShaderEXT));
  const auto bind = [&](auto commands) { DEVICE_COMMAND(vkCmdBindShadersEXT)(commands, 1, &info.stage, &shader); };
  expect_flips([&] { return dispatch(bindings, bind); }, 1, 2);
}

// The fixture checks that no object outlives the test.
TEST_F(Live, OnlyRewrittenPipelinesKeepATwin) {
  ASSERT_EQ(create({compute_info(writes_1), compute_info(branching_shader())}), VK_SUCCESS);
  EXPECT_THAT(driver().objects, SizeIs(3));
  EXPECT_EQ(last_stage().code, writes_1);
}

TEST_F(Live, ATwinThatFailsCostsTheProgramNothing) {
  driver().judge = [&](const SeenInfo& info) {
    return info.stages[0].code == writes_1 ? VK_ERROR_UNKNOWN : VK_SUCCESS;
  };
  ASSERT_EQ(create({compute_info(writes_1)}), VK_SUCCESS);
  EXPECT_THAT(driver().objects, SizeIs(1));
  EXPECT_THAT(log(), HasSubstr("some pipelines stay optimized"));
}

TEST_F(Live, OnlyRunningProgramsAreFound) {
  const std::filesystem::path folder = home / "state/whittle/live";
  write_file(folder / "77-dead", "whittle-live 1\nBB\n");
  EXPECT_THAT(toggle().err, HasSubstr("no program is running with the setting ab_live"));
  EXPECT_TRUE(std::filesystem::is_empty(folder));
  device();
  EXPECT_THAT(toggle({"--pid", "77"}).err, HasSubstr("process 77 is not running"));
  restart();
  EXPECT_TRUE(std::filesystem::is_empty(folder));
  EXPECT_EQ(toggle().status, 1);
}

}  // namespace
}  // namespace whittle::test
