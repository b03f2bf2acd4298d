// Whether rewriting pays: the verdict after the walk, and the screening before any analysis.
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

bool gains(const Code& code, const Values& values = {}, Compiler compiler = Compiler::kUnknown) {
  return Module::analyse(code).specialize({.values = values, .only_if_gain = true, .compiler = compiler}).status ==
         Result::Status::kOptimized;
}

std::uint64_t measure(const Code& code, std::string_view name) {
  const Result result = Module::analyse(code).specialize({.only_if_gain = true});
  return result.measures.value().at(std::ranges::find(kMeasureNames, name) - kMeasureNames.begin());
}

constexpr std::array kCompilers{Compiler::kRadv, Compiler::kAnv, Compiler::kNvk, Compiler::kTurnip,
                                Compiler::kLavapipe};

TEST(Gain, IsExpectedOnlyWhereMuchIsDead) {
  const Code code = with_work("void main() { if (ON) { WORK } }");
  EXPECT_TRUE(may_gain(code));
  EXPECT_TRUE(gains(code, {{0, 0}}));
  EXPECT_FALSE(gains(code, {{0, 1}}));
}

TEST(Gain, IsExpectedWithoutConstantsFromLocalsCallsAndUnusedResults) {
  for (const std::string& source : {
           "void main() { uint x = data[0];" + repeat("uint v# = x; uint w# = v#; x += w#;", 300) + "data[0] = x; }",
           "uint same(uint x) { return x; } void main() { uint x = data[0];" + repeat("x = same(x);", 300) +
               "data[0] = x; }",
           "void main() {" + repeat("uint unused# = data[#] * data[@];", 300) + "}",
       }) {
    EXPECT_TRUE(may_gain(compute(source))) << source.substr(0, 80);
    EXPECT_TRUE(gains(compute(source), {}, Compiler::kRadv)) << source.substr(0, 80);
  }
}

TEST(Gain, AnUnknownCompilerGetsOnlyWhatPaysOnEveryKnownOne) {
  int disputed = 0;
  for (int dead = 0; dead <= 300; dead += 20) {
    const Code code = with_work("void main() { WORK if (!ON) {" + repeat("data[#] += data[@];", dead) + "} }");
    const auto votes = std::ranges::count_if(kCompilers, [&](Compiler each) { return gains(code, {}, each); });
    EXPECT_EQ(gains(code), votes == std::ssize(kCompilers)) << dead;
    disputed += votes != 0 && votes != std::ssize(kCompilers) ? 1 : 0;
  }
  EXPECT_GT(disputed, 0);
}

TEST(Gain, TheMeasuresCountEachCallButEachLoopOnce) {
  const auto around = [](const std::string& call) {
    return compute("void f() { uint a = data[0]; data[1] = a; } void main() {" + call + "}");
  };
  EXPECT_EQ(measure(around("f();"), "local_accesses"), 2);
  EXPECT_EQ(measure(around("f(); f(); f();"), "local_accesses"), 6);
  EXPECT_EQ(measure(around("f(); f(); f();"), "calls"), 3);
  EXPECT_EQ(measure(around("for (uint i = 0; i < 3; ++i) f();"), "calls"), 1);
  EXPECT_EQ(measure(around("for (uint i = 0; i < data[2]; ++i) f();"), "calls"), 1);
}

TEST(Gain, DeepNestingCountsAgainstARewriteAndAStallRulesItOut) {
  const auto beside_dead_work = [](const std::string& code) {
    return with_work("void main() { uint x = data[1];" + code + "if (!ON) { WORK WORK } }");
  };
  const auto ladder = [&](int depth) {
    return beside_dead_work(repeat("if (x == #) data[#] = 1; else ", depth) + ";");
  };
  EXPECT_TRUE(gains(beside_dead_work(repeat("if (x == #) data[#] = 1;", 100))));
  EXPECT_FALSE(gains(ladder(100)));
  const Options always{.only_if_quick_to_validate = true};
  EXPECT_EQ(Module::analyse(ladder(100)).specialize(always).status, Result::Status::kOptimized);
  EXPECT_THAT(Module::analyse(ladder(200)).specialize(always).reason, HasSubstr("validating it would stall"));
}

TEST(Growth, VariablesThatFewOfManyPathsWriteStayInMemory) {
  const auto with_variables = [](int count, const std::string& before, const std::string& each,
                                 const std::string& after) {
    return compute("void main() { uint x = data[1], sum = 0;" + repeat("uint r# = 1;", count) + before +
                   repeat(each, count) + after + repeat("sum += r#;", count) + "data[0] = sum; }");
  };
  for (const int count : {4, 40}) {
    for (const Code& code :
         {with_variables(count, "switch (x) {", "case #: r# = data[7]; break;", "}"),
          with_variables(count, "", "if (x == #) r# = data[7]; else ", ";"),
          with_variables(count, "while (data[2] > 0) {", "if (x < #) break; r# = data[4];", "break; }")}) {
      const Optimized out = optimize_and_run(code, count + 6);
      EXPECT_LT(out.result.words.size(), code.size()) << count;
      EXPECT_EQ(out.count("OpVariable %_ptr_Function") != 0, count > 4) << count;
    }
  }
}

TEST(Growth, ALoopIsUnrolledOnlyWhereThatPaysWhateverItsHint) {
  const auto loops_left = [](const std::string& code) {
    return optimize(
               compute("#extension GL_EXT_control_flow_attributes : require\nvoid main() { uint a[16];" + code + "}"))
        .count("OpLoopMerge");
  };
  for (const std::string hint : {"", "[[unroll]] "}) {
    const std::string loop = hint + "for (uint i = 0; i < 16; ++i) ";
    EXPECT_EQ(loops_left(loop + "data[i] *= data[0];"), 1);
    EXPECT_EQ(loops_left(loop + "a[i] = data[i]; data[0] = a[3];"), 0);
    EXPECT_EQ(loops_left(loop + "if ((i & 1) == 0) data[i] *= data[0];"), 0);
  }
  EXPECT_EQ(loops_left("for (uint i = 0; i < 3; ++i) data[i] = 1;"), 0);
  EXPECT_EQ(loops_left("for (uint i = 0; i < 3; ++i) while (data[i] > 1) --data[i];"), 2);
  EXPECT_EQ(loops_left("for (uint i = 0; i < 1; ++i) while (data[i] > 1) --data[i];"), 1);
}

TEST(Growth, ManySmallLoopsDoNotAddUpToALargeOutput) {
  const Code code = compute("void main() { uint a[16];" + repeat("a[#] = #;", 16) +
                            repeat("for (uint i = 0; i < 16; ++i) data[0] += a[i];", 40) + "}");
  EXPECT_LT(optimize_and_run(code, 40 * 120).result.words.size(), code.size());
}

TEST(Screening, SmallModulesAreNotEvenAnalysed) {
  EXPECT_FALSE(may_gain(with_work("void main() { if (ON) data[0] = 1; }")));
  EXPECT_FALSE(may_gain(compute("shared uint a[1000]; void main() { a[data[0]] = 1; }")));
  EXPECT_TRUE(may_gain(compute("shared uint a[1000], b[1000]; void main() { a = b; }")));
  EXPECT_TRUE(may_gain(compute("shared uint a[16][8], b[16][8]; void main() { a = b; }")));
  EXPECT_FALSE(may_gain(compute("shared uint a[16][7], b[16][7]; void main() { a = b; }")));
  EXPECT_FALSE(may_gain(Code(5000)));
  EXPECT_FALSE(may_gain({}));
}

TEST(Screening, TakesCorruptModules) {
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
  EXPECT_LT(promising, 2000);
}

}  // namespace
}  // namespace whittle::test
