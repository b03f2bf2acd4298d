// The warning about a fragment shader that writes no output.
#include <utility>

#include "layer/fixture.h"

namespace whittle::test {
namespace {

class SilentFragmentShader : public LayerTest {
 protected:
  SilentFragmentShader() { set("rewrite", std::nullopt); }

  // A pipeline with one colour attachment, whose fragment shader has this body and is given lit=false.
  gpu::GraphicsState& pipeline(const std::string& body) {
    const Words fragment = compile_glsl(declarations +
                                            "layout(location = 0) out vec4 colour;"
                                            "layout(binding = 0) buffer Data { uint data[]; }; void main() {" +
                                            body + "}",
                                        Stage::kFragment);
    const std::array stages = {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(full_screen_vertex_shader())),
                               gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, module(fragment), unlit_.info())};
    state_.emplace(stages, VK_NULL_HANDLE, VK_NULL_HANDLE);
    state_->info.pNext = &rendering;
    return *state_;
  }

  bool warns(const gpu::GraphicsState& state) {
    const std::size_t before = log().size();
    EXPECT_EQ(create(state.info), VK_SUCCESS);
    return log().find("whittle: warning: fragment shader", before) != std::string::npos;
  }

  std::string declarations = "layout(constant_id = 0) const bool lit = true;";
  VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  VkPipelineRenderingCreateInfo rendering{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .colorAttachmentCount = 1,
                                          .pColorAttachmentFormats = &format};

 private:
  const gpu::Specialization unlit_{{0, 0}};
  std::optional<gpu::GraphicsState> state_;
};

TEST_F(SilentFragmentShader, IsNamedOnceWithItsCauseAndStillCompiled) {
  EXPECT_TRUE(warns(pipeline("if (lit) colour = vec4(1);")));
  EXPECT_THAT(log(), AllOf(HasSubstr("colour"), HasSubstr("0=false"), HasSubstr("specialization")));
  EXPECT_EQ(last_record().outcome, "unchanged");
  EXPECT_FALSE(warns(pipeline("if (lit) colour = vec4(1);")));
  EXPECT_TRUE(warns(pipeline("")));
}

TEST_F(SilentFragmentShader, IsNamedOnALaterLaunchToo) {
  set("rewrite", "always");
  EXPECT_TRUE(warns(pipeline("")));
  restart();
  EXPECT_TRUE(warns(pipeline("")));
  EXPECT_TRUE(last_record().cached);
}

TEST_F(SilentFragmentShader, OtherWaysOfWorkingStayQuiet) {
  for (const char* body : {"colour = vec4(1);", "if (data[0] == 0) discard;", "gl_FragDepth = 0.5;", "data[0] = 1;"}) {
    EXPECT_FALSE(warns(pipeline(body))) << body;
  }
}

TEST_F(SilentFragmentShader, OneThatPlainlyWorksIsNotEvenAnalysed) {
  for (const char* body : {"if (lit) data[0] = 1; colour = vec4(1);", "colour.rgb = vec3(1); colour.a = 1;", "discard;",
                           "gl_FragDepth = 0.5;", "gl_SampleMask[0] = 1;", "data[0] = 1;", "atomicAdd(data[0], 1);"}) {
    EXPECT_FALSE(warns(pipeline(body))) << body;
    EXPECT_EQ(last_record().time_us.at("analyse"), 0) << body;
  }
}

TEST_F(SilentFragmentShader, OnlyALiteralThatCanDecideABranchCallsForAnalysis) {
  declarations = "";
  EXPECT_FALSE(warns(pipeline("bool on = data[0] > 0; if (data[1] > 0) on = true; if (on) colour = vec4(1);")));
  EXPECT_EQ(last_record().time_us.at("analyse"), 0);
  EXPECT_TRUE(warns(pipeline("bool on = false; if (on) colour = vec4(1);")));
  EXPECT_TRUE(warns(pipeline("if (false) colour = vec4(1);")));
  declarations = "bool on() { return false; }";
  EXPECT_TRUE(warns(pipeline("if (on()) colour = vec4(1);")));
}

TEST_F(SilentFragmentShader, AWriteThatIsNeverReachedDoesNotCount) {
  for (const char* body : {"if (!lit) return; colour = vec4(1);", "while (lit) { colour = vec4(1); break; }",
                           "colour.rgb = vec3(1); if (lit) colour.a = 1;", "if (lit) discard;", "if (lit) data[0] = 1;",
                           "bool on = false; if (on) colour = vec4(1);"}) {
    EXPECT_TRUE(warns(pipeline(body))) << body;
  }
}

TEST_F(SilentFragmentShader, APartialWriteCountsOnlyIfTheAttachmentTakesMore) {
  gpu::GraphicsState& state = pipeline("colour.r = 1;");
  format = VK_FORMAT_R8_UNORM;
  EXPECT_FALSE(warns(state));
  format = VK_FORMAT_R8G8B8A8_UNORM;
  const VkColorComponentFlags all = std::exchange(state.attachment.colorWriteMask, VK_COLOR_COMPONENT_R_BIT);
  EXPECT_FALSE(warns(state));
  state.attachment.colorWriteMask = all;
  EXPECT_TRUE(warns(state));
}

TEST_F(SilentFragmentShader, StaysQuietUnlessAColourAttachmentWouldBeWritten) {
  gpu::GraphicsState& state = pipeline("");
  // Each change is undone, so the warning at the end shows that it alone kept the layer quiet.
  const auto warns_with = [&](auto& member, auto value) {
    const auto before = std::exchange(member, value);
    const bool warned = warns(state);
    member = before;
    return warned;
  };
  EXPECT_FALSE(warns_with(state.attachment.colorWriteMask, 0U));
  EXPECT_FALSE(warns_with(state.dynamic_states[0], VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT));
  const VkBool32 off = VK_FALSE;
  const VkPipelineColorWriteCreateInfoEXT disabled{VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, nullptr, 1,
                                                   &off};
  EXPECT_FALSE(warns_with(state.blend.pNext, &disabled));
  EXPECT_FALSE(warns_with(format, VK_FORMAT_UNDEFINED));

  state.info.pColorBlendState = dangling<VkPipelineColorBlendStateCreateInfo>();
  EXPECT_FALSE(warns_with(rendering.colorAttachmentCount, 0U));
  EXPECT_FALSE(warns_with(state.rasterization.rasterizerDiscardEnable, VK_TRUE));
  const auto depth_only = gpu::create_render_pass(device(), false, true);
  EXPECT_FALSE(warns_with(state.info.renderPass, depth_only.get()));

  state.info.pColorBlendState = &state.blend;
  state.info.pNext = nullptr;
  const auto with_colour = gpu::create_render_pass(device(), true, true);
  EXPECT_TRUE(warns_with(state.info.renderPass, with_colour.get()));
}

TEST_F(SilentFragmentShader, IsNotLookedForWhenWarningsAreOff) {
  set("log_level", "error");
  EXPECT_FALSE(warns(pipeline("")));
  EXPECT_EQ(last_record().time_us.at("analyse"), 0);
}

}  // namespace
}  // namespace whittle::test
