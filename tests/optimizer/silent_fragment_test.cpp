// What a specialization says of fragment shaders that write no output.
#include "harness.h"

namespace whittle::test {
namespace {

Code shader(const std::string& body) {
  return compile_glsl(R"(
      layout(constant_id = 0) const bool OFF = false;
      layout(location = 2) out vec4 color;
      layout(binding = 0) buffer Storage { uint count; };
      void paint(out vec4 target) { target = vec4(1); }
      void main() { )" + body +
                          " }",
                      Stage::kFragment);
}

std::vector<SilentFragment> silent(const std::string& body) { return optimize(shader(body)).result.silent_fragments; }

std::string warning(const std::string& body) { return describe(silent(body).at(0)); }

TEST(SilentFragment, IsNotSaidOfAShaderThatWritesItsOutput) {
  for (const char* body : {"color = vec4(1);", "paint(color);", "color.r = 1; color.g = 1; color.b = 1; color.a = 1;",
                           "if (count > 0) color = vec4(1);", "color[count] = 1;", "modf(gl_FragCoord, color);"}) {
    EXPECT_TRUE(silent(body).empty()) << body;
  }
}

TEST(SilentFragment, NamesTheOutputAndTheCause) {
  EXPECT_THAT(warning(""), HasSubstr("the shader never writes 'color' (location 2)"));
  EXPECT_THAT(warning("if (OFF) paint(color);"), HasSubstr("this specialization removed the writes to 'color'"));
  EXPECT_THAT(warning("color.r = 1;"), HasSubstr("'color' (location 2) is only partly written, and the shader never"));
  EXPECT_THAT(warning("color.r = 1; if (OFF) color.g = 1;"),
              HasSubstr("partly written, as this specialization removed"));
}

TEST(SilentFragment, SaysWhetherTheShaderWorksByOtherMeans) {
  for (const char* body : {"if (count > 0) discard;", "gl_FragDepth = 0.5;", "count = 1;", "atomicAdd(count, 1);"}) {
    EXPECT_TRUE(silent(body).at(0).has_other_effects) << body;
  }
  EXPECT_FALSE(silent("uint a[2]; a[count] = 1; color.r = a[0]; if (OFF) discard;").at(0).has_other_effects);
}

TEST(PlainEffects, AreFoundWithoutAnalysis) {
  for (const char* body : {"color = vec4(1);", "color.r = 1; color.g = 1; color.b = 1; color.a = 1;", "discard;",
                           "gl_FragDepth = 0.5;", "count = 1;", "atomicAdd(count, 1);"}) {
    EXPECT_TRUE(plainly_has_effect(shader(body))) << body;
  }
}

TEST(PlainEffects, AreNotClaimedOfAShaderThatGetsAWarning) {
  for (const char* body : {"", "color.r = 1; color.g = 1;", "if (OFF) color = vec4(1);",
                           "if (!OFF) return; color = vec4(1);", "if (OFF) discard;", "color.r = count;"}) {
    ASSERT_FALSE(silent(body).at(0).has_other_effects) << body;
    EXPECT_FALSE(plainly_has_effect(shader(body))) << body;
  }
  EXPECT_FALSE(plainly_has_effect({}));
}

}  // namespace
}  // namespace whittle::test
