// Stages that can only be used together: the earlier one need not write what the later one does not read.
#include <whittle/validate.h>

#include "core/text/hash.h"
#include "layer/fixture.h"

namespace whittle::test {
namespace {

// Draws a triangle over the whole target. Only `second` needs an Exp.
constexpr const char* kVertex = R"(
    layout(location = 0) out vec4 first;
    layout(location = 1) out vec4 second;
    void main() {
      gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1);
      first = vec4(1, 0, 0, 1);
      second = vec4(0, exp(gl_InstanceIndex), 0, 1);
    })";

constexpr const char* kFragment = R"(
    layout(constant_id = 0) const bool SECOND = false;
    layout(location = 0) in vec4 first;
    layout(location = 1) in vec4 second;
    layout(location = 0) out vec4 colour;
    void main() { colour = SECOND ? second : first; })";

constexpr std::uint32_t kRed = 0xff0000ff;
constexpr std::uint32_t kGreen = 0xff00ff00;

bool writes_second(const SeenStage& stage) { return occurrences(disassemble(stage.code).value(), " Exp ") != 0; }

class Linking : public LayerTest {
 protected:
  std::vector<VkPipelineShaderStageCreateInfo> stages(const gpu::Specialization& constants) {
    return {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(vertex)),
            gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, module(fragment), constants.info())};
  }

  // What the driver gets for the vertex stage.
  SeenStage create_with(const std::vector<VkPipelineShaderStageCreateInfo>& all, const void* next = nullptr,
                        VkPipelineCreateFlags flags = 0) {
    gpu::GraphicsState state(all, {}, {});
    state.info.pNext = next;
    state.info.flags = flags;
    EXPECT_EQ(create(state.info), VK_SUCCESS);
    return last_stage();
  }

  // Draws with each list of stages in turn, and gives the pixels. All but the first need equal depth.
  Words draw(const std::vector<std::vector<VkPipelineShaderStageCreateInfo>>& passes) {
    const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
    const gpu::Image colour(device(), gpu::kColourFormat, kExtent);
    const gpu::Image depth(device(), gpu::kDepthFormat, kExtent);
    const gpu::Target target(device(), &colour, &depth);
    std::vector<gpu::Owned<VkPipeline>> made;
    for (const auto& pass : passes) {
      gpu::GraphicsState state(pass, bindings.layout(), target.render_pass());
      if (!made.empty()) state.depth.depthCompareOp = VK_COMPARE_OP_EQUAL;
      made.push_back(state.create(device()));
    }
    device().run([&](VkCommandBuffer commands) {
      target.begin(commands);
      for (const auto& pipeline : made) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.get());
        vkCmdDraw(commands, 3, 1, 0, 0);
      }
      vkCmdEndRenderPass(commands);
    });
    return colour.read(device());
  }

  static constexpr VkExtent2D kExtent{64, 64};
  Words vertex = compile_glsl(kVertex, Stage::kVertex);
  Words fragment = compile_glsl(kFragment, Stage::kFragment);
  const gpu::Specialization reads_first{{0, 0}};
  const gpu::Specialization reads_second{{0, 1}};
};

TEST_F(Linking, EachPipelineGetsTheVertexShaderThatItsFragmentShaderNeedsInEveryLaunch) {
  std::vector<Words> launches;
  for (int launch = 0; launch < 2; ++launch, restart()) {
    const SeenStage lean = create_with(stages(reads_first));
    EXPECT_FALSE(writes_second(lean));
    EXPECT_TRUE(writes_second(create_with(stages(reads_second))));
    EXPECT_EQ(last_record().cached, launch == 1);
    launches.push_back(lean.code);
  }
  EXPECT_EQ(launches[0], launches[1]);
}

TEST_F(Linking, EachFormOfAStageIsDumpedUnderANameOfItsOwn) {
  set("dump_dir", home / "dump");
  create_with(stages(reads_first));
  create_with(stages(reads_second));
  EXPECT_EQ(std::ranges::count_if(std::filesystem::directory_iterator(home / "dump"),
                                  [&](const auto& file) {
                                    return file.path().filename().string().starts_with(shader_hash(vertex) + "-") &&
                                           file.path().extension() == ".spv";
                                  }),
            2);
}

TEST_F(Linking, ByDefaultASmallStageIsTriedOnlyBesideARewrite) {
  set("rewrite", std::nullopt);
  create_with(stages(reads_first));
  std::string long_source = kFragment;
  for (int i = 0; i < 300; ++i) long_source.insert(long_source.size() - 1, "if (SECOND) colour *= colour + first;");
  fragment = compile_glsl(long_source, Stage::kFragment);
  create_with(stages(reads_first));
  EXPECT_EQ(report().at(0).why, "little-gain-expected");
  EXPECT_NE(report().at(2).why, "little-gain-expected");
  EXPECT_EQ(report().at(3).outcome, "optimized");
}

TEST_F(Linking, ThePicturesAreTheSame) {
  use_validated_lavapipe();
  EXPECT_THAT(draw({stages(reads_first)}), Each(kRed));
  EXPECT_THAT(draw({stages(reads_second)}), Each(kGreen));
  EXPECT_LT(report().at(0).bytes_out, report().at(2).bytes_out);
}

TEST_F(Linking, NothingIsReadWithoutAFragmentShaderUnlessALibraryMayBringOne) {
  const std::vector only_vertex{stages(reads_first).front()};
  EXPECT_FALSE(writes_second(create_with(only_vertex)));
  VkGraphicsPipelineLibraryCreateInfoEXT library{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .flags = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
  EXPECT_TRUE(writes_second(create_with(only_vertex, &library, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)));
  EXPECT_TRUE(writes_second(create_with(stages(reads_first), &library, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)));
  library.flags |= VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  EXPECT_FALSE(writes_second(create_with(stages(reads_first), &library, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)));
}

TEST_F(Linking, TheReaderIsTheNextStageThatThePipelineHas) {
  const Words geometry = compile_glsl(R"(
      layout(points) in; layout(points, max_vertices = 1) out;
      layout(location = 1) in vec4 given[];
      layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;
      void main() { first = given[0]; second = vec4(1); EmitVertex(); })",
                                      Stage::kGeometry);
  for (const gpu::Specialization* constants : {&reads_first, &reads_second}) {
    auto all = stages(*constants);
    all.push_back(gpu::stage_info(VK_SHADER_STAGE_GEOMETRY_BIT, module(geometry)));
    EXPECT_EQ(writes_second(create_with(all)), constants == &reads_first);
  }
}

TEST_F(Linking, OnlyLinkedShaderObjectsKnowTheirReader) {
  for (const VkShaderCreateFlagsEXT flags : {0, int{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT}}) {
    const auto info = [&](VkShaderStageFlagBits kind, const Words& code) {
      return VkShaderCreateInfoEXT{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                   .flags = flags,
                                   .stage = kind,
                                   .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                   .codeSize = code.size() * sizeof code[0],
                                   .pCode = code.data(),
                                   .pName = "main"};
    };
    const std::array infos{info(VK_SHADER_STAGE_VERTEX_BIT, vertex), info(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
    std::array<VkShaderEXT, 2> made{};
    ASSERT_EQ(DEVICE_COMMAND(vkCreateShadersEXT)(device().get(), 2, infos.data(), nullptr, made.data()), VK_SUCCESS);
    EXPECT_EQ(writes_second(driver().calls.back().seen.at(0).stages.at(0)), flags == 0);
    for (VkShaderEXT shader : made) DEVICE_COMMAND(vkDestroyShaderEXT)(device().get(), shader, nullptr);
  }
}

TEST_F(Linking, AReaderThatIsSkippedMayReadAnything) {
  set("skip", "fragment");
  EXPECT_TRUE(writes_second(create_with(stages(reads_first))));
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "skipped"));
}

TEST_F(Linking, AReaderThatProvesInvalidMayReadAnything) {
  // Two inputs in one place.
  std::string text = disassemble(fragment).value();
  text.replace(text.find("%second Location 1"), 18, "%second Location 0");
  fragment = assembled(text);
  for (int launch = 0; launch < 2; ++launch, restart()) EXPECT_TRUE(writes_second(create_with(stages(reads_first))));
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "fallback", "optimized", "fallback"));
}

TEST_F(Linking, AnInvariantPositionHasEqualDepthWhicheverPassIsRewritten) {
  const std::string source = R"(
      layout(constant_id = 1) const float SCALE = 3;
      layout(constant_id = 2) const bool SKEW = true;
      layout(location = 0) out vec4 first;
      layout(location = 1) out vec4 second;
      invariant gl_Position;
      float ramp(float x, float slope) { return x * slope * 0.3 + 0.1; }
      void main() {
        vec2 corner = ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
        float z = ramp(corner.x + 1.7, SCALE * 0.125) / 7;
        for (int i = 1; i < 4; ++i) z += ramp(corner.y + i, 0.25 * i) * 0.01;
        if (SKEW) z = mix(z, z * z, 0.5) + z * 0.1;
        gl_Position = vec4(corner, z, 1);
        first = vec4(1, 0, 0, 1) + floor(z * 0.1);
        second = vec4(0, 1, 0, 1) + floor(z * z * 0.3);
      })";
  vertex = compile_glsl(source, Stage::kVertex);
  const Words twin = compile_glsl(source + "void unused() {}", Stage::kVertex, {.debug = DebugInfo::kLines});
  for (const Words* left_alone : std::initializer_list<const Words*>{&vertex, &twin}) {
    restart();
    use_validated_lavapipe();
    set("skip", shader_hash(*left_alone));
    auto second_pass = stages(reads_second);
    second_pass.front().module = module(twin);
    EXPECT_THAT(draw({stages(reads_first), second_pass}), Each(kGreen));
  }
  EXPECT_THAT(outcomes(), ElementsAre("skipped", "optimized", "optimized", "optimized",  //
                                      "optimized", "optimized", "skipped", "optimized"));
}

}  // namespace
}  // namespace whittle::test
