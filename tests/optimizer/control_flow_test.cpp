// Branches, loops and calls: each test executes both versions, and checks the shape of what is left.
#include "harness.h"

namespace whittle::test {
namespace {

TEST(Branches, AKnownConditionLeavesOneBlock) {
  const Code code = compute(R"(
      layout(constant_id = 0) const int MODE = 0;
      uint heavy(uint x) { return x * x * 77; }
      void main() {
        switch (MODE) {
          case 0: data[0] = heavy(data[2]); break;
          case 1: data[0] = 100;
          default: if (MODE > 1) data[0] = 7; else data[0] += 1;
        }
      })");
  for (const auto& [mode, expected] : {std::pair{0U, 308U}, {1U, 101U}, {5U, 7U}}) {
    const Optimized out = optimize_and_run(code, expected, {{0, mode}});
    EXPECT_EQ(out.count("OpLabel"), 1);
    EXPECT_EQ(out.count(" 77\n"), mode == 0 ? 1 : 0);
  }
}

TEST(Branches, CasesFallThroughWithTheirValues) {
  const Optimized out = optimize_and_run(compute(R"(
      uint pick(uint k) {
        uint s = 1;
        switch (k) { case 3: s += 2; default: s *= 5; case 1: if (data[2] == k) break; s += 7; case 8: s += 100; break; case 9: s = 0; }
        return s;
      }
      void main() { data[0] = pick(data[3]) * 1000000 + pick(data[2]) * 1000 + pick(data[1]); })"),
                                         122005108);
  EXPECT_EQ(out.count("OpSwitch"), 3);
  EXPECT_EQ(out.count("OpVariable %_ptr_Function"), 0);
}

TEST(Branches, WithNothingLeftInThemGo) {
  const Optimized out = optimize_and_run(compute(R"(
      void main() { uint x = 0; if (data[1] > 0) x = data[2]; for (uint i = 0; i < data[3]; ++i) x += i; data[0] = 9; })"),
                                         9);
  EXPECT_EQ(out.count("OpLabel"), 1);
  EXPECT_EQ(out.count("OpLoad"), 0);
}

TEST(Branches, ThatOnlyChooseAValueBecomeSelects) {
  EXPECT_EQ(optimize_and_run(compute("void main() { uint x = 4; if (data[1] > 0) x = 6; data[0] = x; }"), 6)
                .count("OpSelect "),
            1);
}

TEST(Branches, MayLeaveAnIfFromItsMiddle) {
  optimize_and_run(assembled({.body = R"(
      %c = OpUGreaterThan %bool %in %u0
      OpSelectionMerge %merge None OpBranchConditional %c %then %merge
      %then = OpLabel %d = OpIEqual %bool %in %u1 OpBranchConditional %d %merge %rest
      %rest = OpLabel OpStore %at_one %u4 OpBranch %merge
      %merge = OpLabel %r = OpPhi %uint %u2 %entry %u3 %then %u4 %rest OpStore %out %r OpReturn)"}),
                   3);
}

TEST(Branches, MayJoinBeforeTheirMergeBlock) {
  // Only the output is executed, since Mesa 22 rejects this valid input.
  const Optimized out = optimize(assembled({.body = R"(
      %c = OpIEqual %bool %in %u0
      OpSelectionMerge %merge None OpBranchConditional %c %then %else
      %then = OpLabel OpStore %at_one %u4 OpBranch %join
      %else = OpLabel OpBranch %join
      %join = OpLabel %j = OpPhi %uint %u2 %then %u3 %else %r = OpIMul %uint %j %u3 OpBranch %merge
      %merge = OpLabel OpStore %out %r OpReturn)"}));
  optimize_and_run(out.result.words, 9);
  EXPECT_EQ(out.count("OpIMul"), 1);
}

TEST(Branches, ASixtyFourBitSelectorMatchesBothWords) {
  const Code code = assembled({.preamble = "OpCapability Int64",
                               .annotations = "OpDecorate %k SpecId 0",
                               .globals = "%ulong = OpTypeInt 64 0 %k = OpSpecConstant %ulong 0",
                               .body = R"(OpSelectionMerge %merge None OpSwitch %k %merge 1 %low 0x100000001 %high
                                        %low = OpLabel OpStore %out %u2 OpBranch %merge
                                        %high = OpLabel OpStore %out %u3 OpBranch %merge
                                        %merge = OpLabel OpReturn)"});
  EXPECT_THAT(optimize(code, {{0, 0x100000001}}).text, ContainsRegex("OpStore %[0-9]+ %uint_3"));
  EXPECT_THAT(optimize(code, {}, {.keep_unset = true}).text, ContainsRegex(" 1 %[0-9]+ 4294967297 %"));
}

TEST(Loops, WhoseBackEdgeIsNeverTakenDisappear) {
  const Optimized plain = optimize_and_run(compute("void main() { do { data[0] += 3; } while (false); }"), 3);
  EXPECT_EQ(plain.count("OpLabel"), 1);
  const Optimized left = optimize_and_run(compute(R"(
      layout(constant_id = 0) const bool AGAIN = true;
      void main() { do { if (data[1] == 0) break; if (data[2] == 2) { data[0] = 5; if (data[3] == 3) continue; } data[0] = 6; } while (AGAIN); })"),
                                          5, {{0, 0}});
  EXPECT_EQ(left.count("OpLoopMerge"), 0);
}

TEST(Loops, WhoseBackEdgeIsAlwaysTakenLoseTheirTest) {
  const Optimized out = optimize_and_run(compute("void main() { do { if (++data[0] == 5) break; } while (true); }"), 5);
  EXPECT_EQ(out.count("OpLoopMerge"), 1);
  EXPECT_EQ(out.count("OpBranchConditional"), 1);
}

TEST(Loops, ThatAreNeverEnteredDisappear) {
  const Code code =
      compute("layout(constant_id = 0) const int N = 9; void main() { for (int i = 0; i < N; ++i) data[0] += 2; }");
  EXPECT_EQ(optimize_and_run(code, 0, {{0, 0}}).count("OpLabel"), 1);
}

TEST(Loops, ThatNeverEndStay) { EXPECT_EQ(optimize(compute("void main() { for (;;) {} }")).count("OpLoopMerge"), 1); }

TEST(Loops, WithKnownTripCountsAreUnrolledAndTheirArraysSplit) {
  const Optimized out = optimize_and_run(compute(R"(
      layout(constant_id = 0) const int N = 1;
      void main() {
        uint a[N];
        for (int i = 0; i < N; ++i) a[i] = data[i + 1];
        for (int i = N - 1; i >= 0; --i) { if (a[i] == 2) break; data[0] = data[0] * 10 + a[i]; }
      })"),
                                         543, {{0, 5}});
  EXPECT_EQ(out.count("OpLoopMerge"), 0);
  EXPECT_EQ(out.count("_ptr_Function"), 0);
}

TEST(Loops, WhoseCountersMoveInOppositeDirectionsAreUnrolled) {
  const Optimized out = optimize_and_run(
      compute("void main() { uint down = 25; for (uint up = 0; up < 20; ++up) --down; data[0] = down; }"), 5);
  EXPECT_EQ(out.count("OpLoopMerge"), 0);
}

TEST(Loops, StayWhenLongOrToldTo) {
  EXPECT_EQ(optimize_and_run(compute("void main() { for (int i = 0; i < 1000; ++i) data[0] += 2; }"), 2000)
                .count("OpLoopMerge"),
            1);
  const Optimized told = optimize_and_run(compute(R"(
      #extension GL_EXT_control_flow_attributes : require
      void main() { [[dont_unroll]] for (int i = 0; i < 2; ++i) data[0] += 2; })"),
                                          4);
  EXPECT_EQ(told.count("DontUnroll"), 1);
}

// Not executed: lavapipe would unroll this simple loop itself, and then miscompute it.
TEST(Loops, StayRatherThanLeaveAHundredGuardsInARow) {
  for (const std::string leave : {"return", "break"}) {
    const Optimized out = optimize(compute(R"(
        #extension GL_EXT_control_flow_attributes : require
        void main() { [[unroll]] for (uint i = 0; i < 120; ++i) if (i == data[50] * 2) { data[0] = i; )" +
                                           leave + "; } }"));
    EXPECT_EQ(out.count("OpLoopMerge"), 1);
  }
}

TEST(Loops, ThatPickABranchByTheirCounterAreUnrolledPastTheUsualSize) {
  const std::string work = repeat("data[0] += data[1];", 20);
  const Optimized out = optimize_and_run(
      compute("void main() { for (int i = 0; i < 6; ++i) { " + repeat("if (i == #) {" + work + "}", 8) + " } }"), 120);
  EXPECT_EQ(out.count("OpLoopMerge"), 0);
}

TEST(Loops, KeepTheConstantsThatTheyDoNotChange) {
  const Optimized out = optimize_and_run(compute(R"(
      layout(constant_id = 0) const bool CHANGE = true;
      void main() { uint mode = 1; for (uint i = 0; i < data[4]; ++i) { if (mode == 1) data[0] += 2; else data[0] *= 77; if (CHANGE) mode = i; } })"),
                                         8, {{0, 0}});
  EXPECT_EQ(out.count("OpIMul"), 0);
  EXPECT_EQ(out.count("OpPhi"), 1);
}

TEST(Loops, CarryAChangeThatTakesManyIterationsToShow) {
  optimize_and_run(compute("void main() { " + repeat("uint v# = 0;", 21) + "for (uint i = 0; i < data[30]; ++i) { " +
                           repeat("v# = v@;", 20) + " v20 = 7; } data[0] = v0; }"),
                   7);
}

TEST(Loops, NeverGetAContinueTargetInsideASelection) {
  const Optimized out = optimize_and_run(compute(R"(
      void main() { for (uint i = 1; i < data[4]; ++i) { if (i < 3) { if (i == 2) data[0] += 10; continue; } data[0] += 1; return; } })"),
                                         11);
  EXPECT_EQ(out.count("OpLoopMerge"), 1);
}

TEST(Loops, OfOneBlockAreUnderstood) {
  optimize_and_run(assembled({.body = R"(
      OpBranch %loop
      %loop = OpLabel %i = OpPhi %uint %in %entry %next %loop %next = OpIMul %uint %i %u3
      %more = OpULessThan %bool %i %u4 OpLoopMerge %merge %loop None OpBranchConditional %more %loop %merge
      %merge = OpLabel OpStore %out %next OpReturn)"}),
                   27);
}

TEST(Calls, EarlyReturnsFromGuardsBecomeNestedIfs) {
  const Optimized out = optimize_and_run(compute(R"(
      uint f(uint x) { if (x == 0) return data[7]; if (x == 1) return data[8]; return data[9]; }
      void main() { data[0] = f(data[1]); })"),
                                         8);
  EXPECT_EQ(out.count("OpFunction "), 1);
  EXPECT_EQ(out.count("OpSwitch") + out.count("OpLoopMerge"), 0);
}

TEST(Calls, ABuriedReturnGetsASwitchAndNeverALoop) {
  const Optimized out = optimize_and_run(compute(R"(
      uint f(uint x) { if (x > 0) { if (x == 1) return 8; data[5] = 0; } data[6] = 0; return 9; }
      void main() { data[0] = f(data[1]); })"),
                                         8);
  EXPECT_EQ(out.count("OpSwitch"), 1);
  EXPECT_EQ(out.count("OpLoopMerge"), 0);
}

TEST(Calls, AReturnCrossesLoopsAndSwitchesWithAFlag) {
  const Optimized out = optimize_and_run(compute(R"(
      uint find(inout uint steps) {
        for (uint i = 0; i < data[5]; ++i) for (uint j = 0; j < data[5]; ++j) switch (i * j) { case 6: return i * 10 + j; default: ++steps; }
        return 99;
      }
      void main() { uint steps = 0; uint found = find(steps); data[0] = found * 100 + steps; })"),
                                         2313);
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
}

TEST(Calls, InitializeTheirVariablesEachTime) {
  optimize_and_run(
      assembled(
          {.globals = R"(%pair = OpTypeArray %uint %u2 %ones = OpConstantComposite %pair %u1 %u1
                                          %to_pair = OpTypePointer Function %pair %to_uint = OpTypePointer Function %uint
                                          %uint_fn = OpTypeFunction %uint %uint)",
           .body = "%a = OpFunctionCall %uint %bump %in %b = OpFunctionCall %uint %bump %in OpStore %out %b OpReturn",
           .functions = R"(%bump = OpFunction %uint None %uint_fn %index = OpFunctionParameter %uint %start = OpLabel
                                            %local = OpVariable %to_pair Function %ones %at = OpAccessChain %to_uint %local %index
                                            %old = OpLoad %uint %at %new = OpIAdd %uint %old %u3 OpStore %at %new
                                            OpReturnValue %new OpFunctionEnd)"}),
      4);
}

TEST(Calls, ToALargeFunctionThatGainsNothingShareOneCopy) {
  const Optimized out = optimize_and_run(compute(R"(
      layout(constant_id = 0) const bool EXTRA = true;
      uint total;
      void big(uint x) { if (EXTRA) total *= 77; )" +
                                                 repeat("total += data[x + #] & 1u;", 40) + R"( }
      void main() { total = data[0]; )" + repeat("big(data[#]);", 6) +
                                                 " data[0] = total; }"),
                                         120, {{0, 0}});
  EXPECT_EQ(out.count("OpFunctionCall"), 6);
  EXPECT_EQ(out.count("OpIMul"), 0);
}

TEST(Calls, ThatDiscardAreKeptOutOfContinueConstructs) {
  const Optimized out = optimize(compile_glsl(R"(
      layout(location = 0) in float x; layout(location = 0) out vec4 color;
      float next(float f) { if (f > x) discard; return f + 1; }
      void main() { color = vec4(0); for (float f = 0; f < x; f = next(f)) { if (f > 2) { if (f < 5) continue; color.y = f; } color.x += f; } })",
                                              Stage::kFragment));
  EXPECT_EQ(out.count("OpKill"), 1);
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
}

TEST(Variables, StructsAndPrivatesBecomeValues) {
  const Optimized out = optimize_and_run(compute(R"(
      struct Inner { uvec2 v; mat2 m; };
      struct Outer { uint k; Inner inner[2]; };
      Outer state;
      void bump(inout Inner inner) { inner.v[data[1]] += 5; inner.m[1].x = 2; }
      void main() { state.k = 1; state.inner[1].v = uvec2(data[2], data[3]); bump(state.inner[state.k]);
                    data[0] = state.inner[1].v.y * uint(state.inner[1].m[1][0]); })"),
                                         16);
  EXPECT_EQ(out.count("_ptr_Function") + out.count("_ptr_Private"), 0);
}

TEST(Variables, IndexedDynamicallyStayInMemoryUnlessNeverRead) {
  const Optimized out = optimize_and_run(compute(R"(
      void main() { uint read[3] = uint[](4, 5, 6); uint unread[3]; unread[data[1]] = 1; read[data[1]] = 9; data[0] = read[1]; })"),
                                         9);
  EXPECT_EQ(out.count("OpVariable %_ptr_Function"), 1);
}

TEST(Variables, LeftUnwrittenOnSomePathStayInMemoryWhereALoopMayRepeatThem) {
  const auto variables = [](const std::string& body, std::uint32_t disabled) {
    const Code code =
        compute("void f() { uint x; if (data[1] == 1) x = data[7]; data[0] += x; } void main() { " + body + " }");
    const Optimized out = optimize(code, {}, {.disabled = disabled});
    return out.count("OpVariable %_ptr_Function");
  };
  EXPECT_EQ(variables("f();", 0), 0);
  EXPECT_EQ(variables("while (data[0] < 9) f();", 0), 1);
  EXPECT_EQ(variables("while (data[0] < 9) f();", bit(Transformation::kInline)), 1);
}

TEST(Variables, CopiesOfAConstantArrayBecomeOneTable) {
  const Optimized out = optimize_and_run(compute(R"(
      const uint TABLE[2][3] = uint[][](uint[](1, 2, 3), uint[](4, 5, 6));
      void main() { data[0] = TABLE[1][data[1]] * 10 + TABLE[1][data[2]]; })"),
                                         56);
  EXPECT_EQ(out.count("OpVariable %_ptr_Function"), 1);
  EXPECT_EQ(out.count("OpTypeArray"), 1);
}

TEST(Variables, UnwrittenLanesStayUndefinedInFloatsAndBecomeZeroInIntegers) {
  const auto partly_written = [](const std::string& type) {
    return optimize_and_run(
        compute("void main() { " + type + " v; v.w = data[7]; v += " + type + "(data[2]); data[0] = uint(v.w); }"), 9);
  };
  EXPECT_EQ(partly_written("vec4").count("OpUndef"), 1);
  const Optimized integers = partly_written("uvec4");
  EXPECT_EQ(integers.count("OpUndef"), 0);
  EXPECT_THAT(integers.text, HasSubstr("OpCompositeConstruct %v4uint %uint_0 %uint_0 %uint_0"));
}

TEST(Values, AnUndefinedIntegerOperandCountsAsZeroUnlessItIsADivisor) {
  const auto with = [](const std::string& instruction) {
    return assembled({.globals = "%any = OpUndef %uint", .body = "%r = " + instruction + " OpStore %out %r OpReturn"});
  };
  EXPECT_EQ(optimize(with("OpIMul %uint %in %any")).count("OpIMul"), 0);
  EXPECT_EQ(optimize(with("OpIAdd %uint %any %in")).count("OpIAdd"), 0);
  EXPECT_EQ(optimize(with("OpUMod %uint %any %u3")).count("OpUMod"), 0);
  EXPECT_EQ(optimize(with("OpUDiv %uint %in %any")).count("OpUndef"), 1);
}

TEST(Values, AVectorThatIsTakenApartGoesIntoAnotherWhole) {
  const auto extracts = [](const std::string& lanes, std::uint32_t expected) {
    const Code code = compute(R"(void main() {
        uvec2 a = uvec2(data[1], data[2]) * data[1], b = uvec2(data[3], data[4]) * data[1];
        uvec4 v = uvec4()" + lanes +
                              R"() * uvec4(1000, 100, 10, 1);
        data[0] = v.x + v.y + v.z + v.w; })");
    return optimize_and_run(code, expected).count("OpCompositeExtract") - 4;
  };
  EXPECT_EQ(extracts("a, 7, 8", 1278), 0);
  EXPECT_EQ(extracts("7, b, 8", 7348), 0);
  EXPECT_EQ(extracts("b.y, a, 8", 4128), 1);
  EXPECT_EQ(extracts("a.y, a.x, 7, 8", 2178), 2);
  EXPECT_EQ(extracts("a.x, b.y, 7, 8", 1478), 2);
  EXPECT_EQ(extracts("7, 8, 9, a.x", 7891), 1);
}

TEST(Variables, OnlyThoseThatChangeInVeryDeepLoopsStayInMemory) {
  const Optimized out = optimize_and_run(compute("void main() { uint sum = 0, late = 0, fixed_step = 3; " +
                                                 repeat("for (uint i# = 0; i# < data[1]; ++i#) ", 14) +
                                                 "for (uint k = 0; k < data[4]; ++k) { if (sum > 3) late += 100; sum "
                                                 "+= fixed_step; } data[0] = sum + late; }"),
                                         212);
  EXPECT_EQ(out.count("%sum = OpVariable") + out.count("%late = OpVariable") + out.count("%k = OpVariable"), 3);
  EXPECT_EQ(out.count("%fixed_step = OpVariable") + out.count("%i0 = OpVariable"), 0);
}

TEST(Values, EqualOnesAreSharedOnlyWhereOneDominates) {
  const Optimized out = optimize_and_run(compute(R"(
      void main() { uint x = data[2]; data[5] = x * 9; if (x == 2) data[0] = x * 9 + x / 2; data[6] = x / 2; })"),
                                         19);
  EXPECT_EQ(out.count("OpIMul"), 1);
  EXPECT_EQ(out.count("OpUDiv"), 2);
}

TEST(Transformations, EachCanBeSwitchedOffAlone) {
  const Code code = compute(R"(
      layout(constant_id = 0) const bool ON = false;
      uint twice(uint x) { return x * 3 + x * 3; }
      void main() { uint k = 8; uint unused = data[3] ^ 5; if (ON) data[1] = data[2] % 7; for (int i = 0; i < 2; ++i) data[0] += twice(data[1]) + k / 2; })");
  const Optimized all = optimize_and_run(code, 20);
  for (const auto& [transformation, sign] : {std::pair{Transformation::kFold, "OpUDiv"},
                                             {Transformation::kBranches, "OpUMod"},
                                             {Transformation::kInline, "OpFunctionCall"},
                                             {Transformation::kVariables, "_ptr_Function"},
                                             {Transformation::kUnroll, "OpLoopMerge"},
                                             {Transformation::kShare, "OpIMul"},
                                             {Transformation::kDeadCode, "OpBitwiseXor"}}) {
    EXPECT_GT(optimize_and_run(code, 20, {}, {.disabled = bit(transformation)}).count(sign), all.count(sign)) << sign;
  }
}

}  // namespace
}  // namespace whittle::test
