// Whether rewriting pays: the verdict after the walk, and the forecast before any analysis.
#include <random>

#include "harness.h"

namespace whittle::test {
namespace {

// `source` with a long run of work in place of each WORK.
Code with_work(std::string source) {
  for (std::size_t at = 0; (at = source.find("WORK")) != std::string::npos;)
    source.replace(at, 4, repeat("data[#] *= data[@];", 300));
  return compute(R"(layout(constant_id = 0) const bool ON = true;
                    layout(constant_id = 1) const uint N = 4;
                    )" +
                 source);
}

bool gains(const Code& code, const Values& values) {
  return Module::analyse(code).specialize({.values = values, .only_if_gain = true}).status ==
         Result::Status::kOptimized;
}

TEST(Gain, IsExpectedOnlyWhereMuchIsDead) {
  const Code code = with_work("void main() { if (ON) { WORK } }");
  EXPECT_TRUE(gains(code, {{0, 0}}));
  EXPECT_FALSE(gains(code, {{0, 1}}));
}

TEST(Gain, IsNotExpectedWhereTheOutputWouldBeSlowToValidateOrCompile) {
  const auto beside_dead_work = [](const std::string& code) {
    return gains(with_work("void main() { uint x = data[1];" + code + "if (ON) { WORK WORK } }"), {{0, 0}});
  };
  const auto variables_in_switch = [](int count) {
    return repeat("uint r# = 0;", count) + "switch (x) {" + repeat("case #: r# = data[2]; break;", count) + "}" +
           repeat("data[#] = r#;", count);
  };
  EXPECT_TRUE(beside_dead_work(repeat("if (x == #) data[#] = 1;", 100)));
  EXPECT_FALSE(beside_dead_work(repeat("if (x == #) data[#] = 1; else ", 100) + ";"));
  EXPECT_TRUE(beside_dead_work(variables_in_switch(8)));
  EXPECT_FALSE(beside_dead_work(variables_in_switch(100)));
}

TEST(Gain, IsExpectedWithoutConstantsFromManyVariablesInManyBlocks) {
  const Code branching = compute("void main() { uint x = data[0];" +
                                 repeat("uint v# = data[#] * x; if (v# > x) data[@] = v#;", 500) + "}");
  EXPECT_TRUE(may_gain(branching));
  EXPECT_TRUE(gains(branching, {}));
  EXPECT_FALSE(may_gain(compute("void main() {" + repeat("if (data[#] > 1) data[@] *= data[#];", 500) + "}")));
  EXPECT_FALSE(may_gain(
      compute("void main() { uint x = data[0];" + repeat("uint v# = data[#] * x; data[@] = v# + x;", 700) + "}")));
}

TEST(Forecast, FindsEachWayInWhichAConstantLeavesCodeDead) {
  for (const char* source : {
           "void main() { if (ON) { WORK } }",
           "void main() { if (!ON) return; WORK }",
           "void main() { if (ON && data[0] > 1) { WORK } }",
           "void main() { if (data[0] > 1 && ON) { WORK } }",
           "void main() { if ((data[0] & N) != 0) { WORK } }",
           "void main() { if (max(float(N), 0.0) > 0.5) { WORK } }",
           "void main() { switch (N) { case 0: break; default: WORK } }",
           "void main() { for (uint i = 0; i < N; ++i) { WORK } }",
           "void main() { for (uint i = 0; i < data[0]; ++i) { if (!ON) continue; WORK } }",
           "void main() { do { if (!ON) break; WORK } while (false); }",
           "void main() { bool on = data[0] > 1; if (!ON) on = false; if (on) { WORK } }",
           "void main() { uvec2 v = uvec2(data[0], N); if (v.y != 0) { WORK } }",
           "struct S { uint x; bool on; }; void main() { S s; s.on = ON; s.x = data[0]; if (s.on) { WORK } }",
           "void f() { WORK } void main() { if (ON) f(); }",
           "bool on() { return ON; } void main() { if (on()) { WORK } }",
           "void f(bool on) { if (on) { WORK } } void main() { f(ON); }",
           "void f(bool on) { if (on) { WORK } } void main() { f(data[0] > 1); f(ON); f(ON); f(ON); }",
           "void get(out bool on) { on = ON; } void main() { bool on; get(on); if (on) { WORK } }",
           "void get(out bool on) { on = ON; } void main() { bool a, b; get(a); get(b); if (b) { WORK } }",
           "bool on; void set() { on = ON; } void f() { if (on) { WORK } } void main() { set(); f(); }",
       }) {
    const Code code = with_work(source);
    ASSERT_TRUE(gains(code, {{0, 0}, {1, 0}})) << source;
    EXPECT_TRUE(may_gain(code)) << source;
  }
}

TEST(Forecast, RulesOutCodeThatNoConstantDecides) {
  for (const char* source : {
           "void main() { data[N] = 1; WORK }",
           "void main() { if (ON) data[0] = 1; WORK }",
           "void main() { if (data[0] > N) { WORK } }",
           "void main() { if (data[0] > 1 || data[1] > N) { WORK } }",
           "void main() { uint x = N; x = data[0]; if (x > 1) { WORK } }",
           "void main() { for (uint i = 0; i < 4; ++i) { WORK } data[N] = 1; }",
           "void main() { for (uint i = 0; i < data[0]; ++i) { if (ON) break; } WORK }",
           "void f(uint x) { if (x > 1) { WORK } } void main() { f(data[N]); }",
           "void f() { if (ON) return; data[0] = 1; } void main() { f(); WORK }",
           "void unused() { if (ON) { WORK } } void main() { data[N] = 1; }",
       }) {
    EXPECT_FALSE(may_gain(with_work(source))) << source;
  }
}

TEST(Forecast, ALoopCountsAsStayingUnlessItsBoundMayBeZero) {
  const Code counted = with_work("void main() { for (uint i = 0; i < 2 * N; ++i) { WORK } }");
  EXPECT_TRUE(may_gain(counted, true));
  EXPECT_FALSE(may_gain(counted, false));
  EXPECT_TRUE(may_gain(with_work("void main() { for (uint i = 0; i < (N & 3); ++i) { WORK } }"), false));
  EXPECT_TRUE(may_gain(
      with_work("layout(constant_id = 2) const uint M = 0; void main() { for (uint i = 0; i < M; ++i) { WORK } }"),
      false));
}

TEST(Forecast, APhiOfConstantsIsKnownOnlyIfAConstantChoosesBetweenThem) {
  const auto choosing_by = [](const std::string& condition) {
    return assembled({.annotations = "OpDecorate %on SpecId 0",
                      .globals = "%on = OpSpecConstantTrue %bool",
                      .body = "%given = OpIEqual %bool %in %u1 OpSelectionMerge %chosen None OpBranchConditional " +
                              condition +
                              " %arm %chosen %arm = OpLabel OpBranch %chosen %chosen = OpLabel "
                              "%flag = OpPhi %bool %true %arm %false %entry "
                              "OpSelectionMerge %end None OpBranchConditional %flag %work %end %work = OpLabel " +
                              repeat("OpStore %out %in ", 600) + "OpBranch %end %end = OpLabel OpReturn"});
  };
  EXPECT_TRUE(may_gain(choosing_by("%on")));
  EXPECT_FALSE(may_gain(choosing_by("%given")));
}

TEST(Forecast, SmallOrPlainModulesAreNotEvenScanned) {
  EXPECT_FALSE(may_gain(with_work("void main() { if (ON) data[0] = 1; }")));
  const std::string work = repeat("data[#] *= data[@];", 300);
  EXPECT_FALSE(may_gain(compute("void main() {" + work + "}")));
  EXPECT_TRUE(may_gain(compute("void f(bool on) { if (on) {" + work + "} } void main() { f(false); }")));
  EXPECT_FALSE(may_gain(Code(5000)));
  EXPECT_FALSE(may_gain({}));
}

TEST(Forecast, ACallTreeThatDoublesIsReadOnce) {
  EXPECT_TRUE(may_gain(with_work("void f0(uint k) { if (ON) { WORK } }" +
                                 repeat("void f@(uint k) { f#(k); f#(1); }", 90) + "void main() { f90(data[0]); }")));
}

TEST(Forecast, TakesCorruptModules) {
  const Code good = with_work(
      "void f(inout uint x) { for (; x < N; ++x) data[x] = 1; }"
      "void main() { uint x = 1; if (ON) { WORK } " +
      repeat("f(x);", 20) + "}");
  std::mt19937 random(1);
  int promising = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Code code = good;
    for (int i = 0; i <= trial % 16; ++i) code[random() % code.size()] = good[random() % good.size()];
    promising += may_gain(code) ? 1 : 0;
  }
  EXPECT_GT(promising, 100);
  EXPECT_LT(promising, 1900);
}

}  // namespace
}  // namespace whittle::test
