// What an Invariant output depends on stays as it was written, and the rest of the shader is optimized.
#include <random>

#include "harness.h"

namespace whittle::test {
namespace {

// `a * 4` and `b + 8` would both fold, so an OpFMul or an OpFAdd in the output shows what was left alone.
Optimized vertex(const std::string& declarations, const std::string& body) {
  return optimize(compile_glsl(R"(#version 460
      layout(constant_id = 0) const bool OFF = false;
      layout(location = 0) in vec4 v;
      layout(location = 0) out float other;
      )" + declarations + "void main() { float a = 2, b = 3;" +
                                   body + "}",
                               Stage::kVertex));
}

TEST(Invariance, WhatFeedsTheOutputStaysAndTheRestFolds) {
  struct Case {
    const char* declarations;
    const char* body;
  };
  for (const auto [declarations, body] : std::initializer_list<Case>{
           {"", "gl_Position = vec4(a * 4);"},
           {"", "gl_Position = v; gl_Position.y = a * 4;"},
           {"", "vec4 p[2]; p[gl_VertexIndex].x = a * 4; gl_Position = p[1];"},
           {"", "gl_Position = v[int(a * 4) - 7].xxxx;"},
           {"", "gl_Position = v; if (a * 4 > v.x) gl_Position = -v;"},
           {"", "gl_Position = v.x > 0 && a * 4 > v.y ? v : -v;"},
           {"", "vec4 p = v; while (true) { if (a * 4 > p.x) break; p = sqrt(p); } gl_Position = p;"},
           {"", "float whole; modf(a * 4, whole); gl_Position = vec4(whole);"},
           {"float f(float x) { return x * 4; }", "gl_Position = vec4(f(a));"},
           {"void f(float x, out float y) { y = x * 4; }", "float y; f(a, y); gl_Position = vec4(y);"},
           {"void f(float x) { if (x * 4 > v.x) return; gl_Position = v; }", "f(a);"},
           {"void f() { gl_Position = v; }", "if (a * 4 > v.x) f();"},
           {"float g; void f() { gl_Position = vec4(g); }", "g = a * 4; f();"},
           {"layout(location = 1) out float via;", "via = a * 4; gl_Position = vec4(via);"},
       }) {
    const Optimized out = vertex(std::string("invariant gl_Position;") + declarations,
                                 std::string(body) + "other = b + 8; gl_PointSize = 1;");
    EXPECT_EQ(out.count("OpFMul"), 1) << body;
    EXPECT_EQ(out.count("OpStore %a "), 1) << body;
    EXPECT_EQ(out.count("OpFAdd"), 0) << body;
    EXPECT_EQ(out.count("OpStore %b "), 0) << body;
  }
}

TEST(Invariance, OnlyTheDecoratedOutputOrMemberCounts) {
  const std::string body = "float c = 5; gl_Position = vec4(b + 8); gl_PointSize = c + 9; named = a * 4;";
  const Optimized variable = vertex("layout(location = 1) invariant out float named;", body);
  EXPECT_EQ(variable.count("OpFMul"), 1);
  EXPECT_EQ(variable.count("OpFAdd"), 0);
  const Optimized member = vertex("layout(location = 1) out float named; invariant gl_PointSize;", body);
  EXPECT_EQ(member.count("OpFMul"), 0);
  EXPECT_EQ(member.count("OpFAdd"), 1);
}

TEST(Invariance, ItsArithmeticIsNotSharedInlinedOrUnrolled) {
  const Optimized out = vertex("invariant gl_Position; vec4 twice(vec4 x) { return x + x; }", R"(
      vec4 p = v * v;
      for (int i = 0; i < 2; ++i) p = twice(p);
      gl_Position = p - v * v;
      other = (v * v).x;)");
  EXPECT_EQ(out.count("OpFMul"), 3);
  EXPECT_EQ(out.count("OpFunctionCall"), 1);
  EXPECT_EQ(out.count("OpLoopMerge"), 1);
}

TEST(Invariance, IntegersStillFoldSoDeadBranchesGo) {
  const Code code = compile_glsl(R"(
      layout(constant_id = 0) const int MODE = 0;
      layout(location = 0) in vec4 v;
      invariant gl_Position;
      bool is(int mode) { return MODE == mode; }
      void main() { gl_Position = v; if (is(1)) {)" +
                                     repeat("gl_Position *= gl_Position.x + #;", 500) + "} }",
                                 Stage::kVertex);
  EXPECT_EQ(optimize(code, {}, {.only_if_gain = true}).count("OpFAdd"), 0);
  EXPECT_EQ(optimize(code, {{0, 1}}).count("OpFAdd"), 500);
}

TEST(Invariance, CorruptModulesAreRefusedOrOptimized) {
  const Code good = compile_glsl(R"(
      layout(location = 0) in vec4 v;
      layout(location = 0) out Block { float a[2]; layout(location = 3, component = 1) float b; } block;
      layout(binding = 0) buffer Data { float from[300], to[300]; };
      invariant gl_Position;
      float scale = 2;
      void f(inout vec4 p) { float whole; if (modf(p.x, whole) > 0) return; p *= whole; }
      void main() {
        vec4 p = v * scale;
        for (int i = 0; i < 2; ++i) f(p);
        to = from;
        block.a[gl_VertexIndex] = p.y;
        gl_Position = p;
      })",
                                 Stage::kVertex);
  std::mt19937 random(1);
  int optimized = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Code code = good;
    for (int i = 0; i <= trial % 3; ++i)
      code[random() % code.size()] = random() % 2 == 0 ? good[random() % good.size()] : random() % 100;
    const Result result = Module::analyse(code).specialize({.entry_point = 0, .read_outputs = Varyings()});
    EXPECT_EQ(result.words.empty(), result.cause != Cause::kNone);
    optimized += result.words.empty() ? 0 : 1;
  }
  EXPECT_GT(optimized, 100);
  EXPECT_LT(optimized, 4900);
}

}  // namespace
}  // namespace whittle::test
