// What a specialization says besides its words: silent fragment shaders, and whether rewriting pays.
#include "harness.h"

namespace whittle::test {
namespace {

std::vector<SilentFragment> silent(const std::string& body) {
  const Code code = compile_glsl(R"(
      layout(constant_id = 0) const bool OFF = false;
      layout(location = 2) out vec4 color;
      layout(binding = 0) buffer Storage { uint count; };
      void paint(out vec4 target) { target = vec4(1); }
      void main() { )" + body + " }",
                                 Stage::kFragment);
  return optimize(code).result.silent_fragments;
}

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

TEST(Gain, IsExpectedOnlyWhereMuchIsDead) {
  const Code code = compute("layout(constant_id = 0) const bool ON = false; void main() { if (ON) {" +
                            repeat("data[#] *= data[@];", 300) + "} }");
  const auto status = [&](std::uint64_t on) {
    const Values values{{0, on}};
    return Module::analyse(code).specialize({.values = values, .only_if_gain = true}).status;
  };
  EXPECT_TRUE(may_gain(code));
  EXPECT_EQ(status(0), Result::Status::kOptimized);
  EXPECT_EQ(status(1), Result::Status::kNoGain);
}

TEST(Gain, IsRuledOutForSmallOrPlainModulesWithoutAnalysingThem) {
  EXPECT_FALSE(
      may_gain(compute("layout(constant_id = 0) const bool ON = false; void main() { if (ON) data[0] = 1; }")));
  const std::string long_body = repeat("data[#] *= data[@];", 300);
  EXPECT_FALSE(may_gain(compute("void main() {" + long_body + "}")));
  EXPECT_TRUE(may_gain(compute("void f(bool on) { if (on) {" + long_body + "} } void main() { f(false); }")));
  EXPECT_FALSE(may_gain(Code(5000)));
  EXPECT_FALSE(may_gain({}));
}

}  // namespace
}  // namespace whittle::test
