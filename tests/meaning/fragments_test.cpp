// Fragment shaders in shapes that other optimizers have broken, drawn as they are and in every optimized form.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <whittle/optimizer.h>
#include <whittle/validate.h>

#include "support/compiler.h"
#include "support/lavapipe.h"

namespace whittle::test {
namespace {

constexpr std::uint32_t kUnwritten = 0;
constexpr std::uint32_t kBlack = 0xff000000;
constexpr std::uint32_t kRed = 0xff0000ff;
constexpr std::uint32_t kGreen = 0xff00ff00;
constexpr std::uint32_t kWhite = 0xffffffff;

// The pixels are those of a 2x2 target, by rows.
void expect_pixels(const std::string& body, std::uint32_t count, const gpu::Words& pixels) {
  const gpu::Words original =
      compile_glsl("layout(location = 0) out vec4 colour;\nlayout(binding = 1) uniform Input { int count; };\n" + body,
                   Stage::kFragment);
  const gpu::Words data = {count, 0, 0, 0};
  ASSERT_EQ(render_fragment(lavapipe(), original, {}, data), pixels);

  const Module module = Module::analyse(original);
  for (std::size_t off = 0; off <= kTransformationNames.size(); ++off) {
    const bool all_on = off == kTransformationNames.size();
    SCOPED_TRACE(all_on ? "every transformation" : "without " + std::string(kTransformationNames.at(off)));
    const Result result = module.specialize({.disabled = all_on ? 0 : 1U << off, .verify = true});
    ASSERT_EQ(result.status, Result::Status::kOptimized) << result.reason;
    ASSERT_EQ(find_fault(result.words, {.environment = SPV_ENV_VULKAN_1_1}), std::nullopt);
    EXPECT_EQ(render_fragment(lavapipe(), result.words, {}, data), pixels);
  }
}

TEST(Fragments, CodeAfterALoopWithoutABackEdgeStillRuns) {
  expect_pixels(R"(
    void main() {
      do {} while (false);
      colour = vec4(1);
      do {
        if (gl_FragCoord.x < 1) break;
        colour.gb = vec2(0);
      } while (false);
    })",
                0, {kWhite, kRed, kWhite, kRed});
}

// The loop's only way to its continue target leaves from inside two selections.
TEST(Fragments, AContinueFromNestedSelectionsReachesItsTarget) {
  const std::string shader = R"(
    void main() {
      colour = vec4(0, 0, 0, 1);
      for (int pass = 0; pass < LIMIT; ++pass) {
        if (gl_FragCoord.y > 1) {
          if (gl_FragCoord.x > 1) colour.r = 1;
          continue;
        }
        if (gl_FragCoord.x > 1) discard;
        return;
      }
      colour.gb = vec2(1, colour.r);
    })";
  const gpu::Words pixels = {kBlack, kUnwritten, kGreen, kWhite};
  expect_pixels("#define LIMIT 1\n" + shader, 0, pixels);
  expect_pixels("#define LIMIT count\n" + shader, 2, pixels);
}

// `level` is stored, carried over an inner loop and stored again, beside a dead arm with both a continue and a break.
TEST(Fragments, AValueCarriedPastAnInnerLoopComesOutWhite) {
  const std::string shader = R"(
    bool is_set(uint flags) { return bool(flags); }
    bool is_masked(ivec2 pixel) {
      uint mask = 0;
      return is_set(mask);
    }
    void main() {
      int base = 0, lit = 0, level = 0;
      for (int round = 0; round < count; ++round) {
        if (is_set(0)) {
          if (is_masked(ivec2(gl_FragCoord))) continue;
          break;
        } else {
          level = base;
          for (int tap = 0; tap < 2; ++tap) lit = 1;
          level |= lit;
        }
      }
      colour = vec4(vec3(level), 1);
    })";
  expect_pixels(shader, 1, gpu::Words(4, kWhite));
  expect_pixels(shader, 0, gpu::Words(4, kBlack));
}

}  // namespace
}  // namespace whittle::test
