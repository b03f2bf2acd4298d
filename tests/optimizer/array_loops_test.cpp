// Stores, copies and initializers of large arrays become loops. In every case data[i] starts as i.
#include "harness.h"

namespace whittle::test {
namespace {

int loops(const Optimized& out) { return out.count(" DontUnroll"); }

// %big is an array of 260 words. `body` leaves in data[0] the element of %array that data[1] names.
Code with_array(const std::string& globals, const std::string& locals, const std::string& storage,
                const std::string& body) {
  return assembled(
      {.globals = "%n = OpConstant %uint 260 %big = OpTypeArray %uint %n %null = OpConstantNull %big "
                  "%to_big = OpTypePointer " +
                  storage + " %big %to_element = OpTypePointer " + storage + " %uint " + globals,
       .locals = locals,
       .body = "%element = OpAccessChain %to_element %array %in " + body +
               " %found = OpLoad %uint %element %sum = OpIAdd %uint %found %u4 OpStore %out %sum OpReturn"});
}

TEST(ArrayLoops, AStoreOfZerosReachesEveryElement) {
  const Code code =
      with_array("%array = OpVariable %to_big Workgroup", "", "Workgroup", "OpStore %element %u3 OpStore %array %null");
  const Optimized out = optimize_and_run(code, 4);
  EXPECT_EQ(loops(out), 1);
  EXPECT_EQ(out.count("OpConstantNull"), 0);
  EXPECT_TRUE(may_gain(code));
  EXPECT_EQ(loops(optimize(code, {}, {.only_if_gain = true})), 1);
  EXPECT_EQ(loops(optimize(code, {}, {.disabled = bit(Transformation::kArrayLoops)})), 0);
}

TEST(ArrayLoops, InitializersBecomeLoops) {
  const std::string edit = "%other = OpAccessChain %to_element %array %u2 OpStore %other %u3";
  for (const Code& code : {with_array("", "%array = OpVariable %to_big Function %null", "Function", edit),
                           with_array("%array = OpVariable %to_big Private %null", "", "Private", edit)}) {
    const Optimized out = optimize_and_run(code, 4);
    EXPECT_EQ(loops(out), 1);
    EXPECT_EQ(out.count("OpConstantNull"), 0);
  }
}

TEST(ArrayLoops, TheDriverKeepsItsOwnWayToClearWorkgroupMemory) {
  EXPECT_EQ(loops(optimize(with_array("%array = OpVariable %to_big Workgroup %null", "", "Workgroup", ""))), 0);
}

TEST(ArrayLoops, ACopyOfMemoryBecomesALoop) {
  const Code code =
      with_array("%array = OpVariable %to_big Workgroup %from = OpVariable %to_big Workgroup", "", "Workgroup",
                 "%source = OpAccessChain %to_element %from %u1 OpStore %source %u3 OpCopyMemory %array %from");
  EXPECT_EQ(loops(optimize_and_run(code, 7)), 1);
}

TEST(ArrayLoops, CopiesReachTheFirstAndLastElementOfEachShape) {
  for (const std::uint32_t length : {128U, 129U, 130U, 300U}) {
    const Code code = compute("const uint N = " + std::to_string(length) + R"(;
        struct Inner { uvec2 tag; uint words[N]; };
        struct Outer { uint before; Inner inner[2]; uint after; };
        shared Outer a, b;
        void main() {
          a.before = 1; a.inner[0].words[0] = 2; a.inner[1].words[N - 1] = 4; a.inner[1].tag.y = 8; a.after = 16;
          b = a;
          data[0] = b.before + b.inner[0].words[0] + b.inner[1].words[N - data[1]] + b.inner[1].tag.y + b.after;
        })");
    EXPECT_EQ(loops(optimize_and_run(code, 31)), 2) << length;
  }
}

TEST(ArrayLoops, ACopyBetweenLayoutsConvertsEachElement) {
  const Code code = compute(R"(
      struct S { uint a; uvec4 b; };
      layout(binding = 1) buffer Other { S there[100]; };
      shared S here[100];
      void main() { here = there; data[0] = here[data[1]].a; })",
                            {.spirv_minor = 4});
  const Optimized out = optimize(code);
  EXPECT_EQ(loops(out), 1);
  EXPECT_THAT(out.text, ContainsRegex("OpCopyLogical %S"));
  EXPECT_THAT(out.text, Not(HasSubstr("OpLoad %_arr")));
}

TEST(ArrayLoops, ALoadThatAStoreHasOvertakenIsNotRepeated) {
  const std::string globals = "%array = OpVariable %to_big Workgroup %from = OpVariable %to_big Workgroup";
  const std::string load =
      "%source = OpAccessChain %to_element %from %u1 OpStore %source %u3 %old = OpLoad %big %from ";
  EXPECT_EQ(loops(optimize_and_run(
                with_array(globals, "", "Workgroup", load + "OpStore %source %u1 OpStore %array %old"), 7)),
            0);
  const std::string twice = R"(
      OpBranch %head %head = OpLabel %trip = OpPhi %uint %u0 %entry %next %head
      OpStore %array %old OpStore %source %u1
      %next = OpIAdd %uint %trip %u1 %done = OpUGreaterThan %bool %next %in
      OpLoopMerge %end %head None OpBranchConditional %done %end %head %end = OpLabel)";
  EXPECT_EQ(loops(optimize_and_run(with_array(globals, "", "Workgroup", load + twice), 7)), 0);
}

TEST(ArrayLoops, ALocalArrayGetsOneOnlyIfADriverCouldDoNoBetter) {
  const auto loops_with = [](const std::string& use, std::uint32_t expected) {
    return loops(
        optimize_and_run(compute("void main() { uint a[300]; a[data[1]] = 5; uint b[300] = a;" + use + "}"), expected));
  };
  EXPECT_EQ(loops_with("b[data[2]] = 2; data[0] = b[data[1]];", 5), 1);
  EXPECT_EQ(loops_with("b[2] = 2; data[0] = b[1];", 5), 0) << "the copy fits in registers";
  EXPECT_EQ(loops_with("data[0] = b[data[1]];", 5), 0) << "the original can be read";
}

TEST(ArrayLoops, OnlyLargeRepetitiveConstantsBecomeLoops) {
  const auto loops_for = [](int length, const std::string& element, std::uint32_t expected) {
    return loops(optimize_and_run(compute("shared uint a[" + std::to_string(length) + "]; void main() { a = uint[](" +
                                          repeat(element + ",", length - 1) + "7); data[0] = a[data[1]]; }"),
                                  expected));
  };
  EXPECT_EQ(loops_for(200, "7", 7), 1);
  EXPECT_EQ(loops_for(200, "#", 1), 0);
  EXPECT_EQ(loops_for(100, "7", 7), 0);
}

}  // namespace
}  // namespace whittle::test
