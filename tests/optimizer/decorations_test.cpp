// NonUniform, Aliased and FPFastMathMode through phis, inlining and folding. No validator can see these go wrong.
#include <regex>
#include <sstream>

#include "harness.h"

namespace whittle::test {
namespace {

Optimized with_non_uniform(const std::string& decorated, const std::string& body, const std::string& functions = "") {
  return optimize(
      assembled({.preamble = R"(OpCapability ShaderNonUniform OpExtension "SPV_EXT_descriptor_indexing")",
                 .annotations = "OpDecorate " + decorated + " NonUniform",
                 .globals = "%of_uint = OpTypeFunction %uint %uint %to_local = OpTypePointer Function %uint",
                 .locals = "%local = OpVariable %to_local Function",
                 .body = "%odd = OpIEqual %bool %in %u1 " + body,
                 .functions = functions}));
}

// The last word of the one line that holds `needle`.
std::string last_operand(const Optimized& out, const std::string& needle) {
  EXPECT_EQ(out.count(needle), 1) << out.text;
  const std::size_t end = out.text.find('\n', out.text.find(needle));
  const std::size_t start = out.text.rfind(' ', end) + 1;
  return out.text.substr(start, end - start);
}

void expect_stored_value_is_non_uniform(const Optimized& out) {
  EXPECT_EQ(out.count("OpDecorate " + last_operand(out, "OpStore") + " NonUniform"), 1) << out.text;
}

TEST(NonUniform, ReachesWhateverAnInstructionFoldsTo) {
  for (const char* body : {"%x = OpIAdd %uint %in %u0", "%x = OpSelect %uint %true %in %u1",
                           "%x = OpCopyObject %uint %in", "OpStore %local %in %x = OpLoad %uint %local",
                           "%not = OpLogicalNot %bool %odd %x = OpSelect %uint %not %in %u2",
                           "%first = OpIMul %uint %in %in %x = OpIMul %uint %in %in",
                           "OpBranch %next %next = OpLabel %x = OpPhi %uint %in %entry"}) {
    expect_stored_value_is_non_uniform(with_non_uniform("%x", std::string(body) + " OpStore %out %x OpReturn"));
  }
}

TEST(NonUniform, StaysOnAPhiThatBecomesASelect) {
  expect_stored_value_is_non_uniform(
      with_non_uniform("%x", R"(OpSelectionMerge %join None OpBranchConditional %odd %arm %join
      %arm = OpLabel OpBranch %join %join = OpLabel %x = OpPhi %uint %in %arm %u3 %entry OpStore %out %x OpReturn)"));
}

TEST(NonUniform, StaysOnALoopsPhiThatNeverChanges) {
  expect_stored_value_is_non_uniform(with_non_uniform("%x", R"(OpBranch %loop
      %loop = OpLabel %x = OpPhi %uint %in %entry %in %loop OpStore %out %x
      %flag = OpLoad %uint %at_one %again = OpIEqual %bool %flag %u2
      OpLoopMerge %end %loop None OpBranchConditional %again %loop %end %end = OpLabel OpReturn)"));
}

TEST(NonUniform, PassesIntoAndOutOfAnInlinedCall) {
  for (const char* decorated : {"%parameter", "%x"}) {
    expect_stored_value_is_non_uniform(
        with_non_uniform(decorated, "%x = OpFunctionCall %uint %same %in OpStore %out %x OpReturn",
                         "%same = OpFunction %uint None %of_uint %parameter = OpFunctionParameter %uint %s = OpLabel "
                         "OpReturnValue %parameter OpFunctionEnd"));
  }
}

TEST(NonUniform, IsOnEachCopyOfAnImageLoad) {
  const Optimized out = optimize(assembled(
      {.preamble =
           R"(OpCapability ShaderNonUniform OpCapability ImageBuffer OpExtension "SPV_EXT_descriptor_indexing")",
       .annotations = "OpDecorate %images DescriptorSet 0 OpDecorate %images Binding 1 OpDecorate %chosen NonUniform",
       .globals = R"(%image = OpTypeImage %uint Buffer 0 0 0 2 R32ui %array = OpTypeArray %image %u4
           %to_image = OpTypePointer UniformConstant %image %to_array = OpTypePointer UniformConstant %array
           %images = OpVariable %to_array UniformConstant)",
       .body = R"(%at = OpAccessChain %to_image %images %in %chosen = OpLoad %image %at OpImageWrite %chosen %u0 %u1
           %call = OpFunctionCall %void %branchy OpImageWrite %chosen %u1 %u1 OpReturn)",
       .functions =
           R"(%branchy = OpFunction %void None %fn %b = OpLabel %p = OpAccessChain %to_word %data %u0 %u2 %v = OpLoad %uint %p
           %c = OpIEqual %bool %v %u0 OpSelectionMerge %m None OpBranchConditional %c %a %m
           %a = OpLabel OpStore %p %u1 OpBranch %m %m = OpLabel OpReturn OpFunctionEnd)"}));
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
  EXPECT_EQ(out.count("OpLoad " + out.id_of("OpTypeImage") + " "), 2);
  EXPECT_EQ(out.count(" NonUniform\n"), 2);
}

TEST(Aliased, AParameterThatMayAliasADescriptorKeepsItsFunction) {
  const auto calls = [](const std::string& decoration, const std::string& pointer, const std::string& argument) {
    return optimize(assembled({.preamble = "OpCapability VariablePointersStorageBuffer",
                               .annotations = "OpDecorate %target " + decoration,
                               .globals =
                                   "%to_local = OpTypePointer Function %uint %setter = OpTypeFunction %void " + pointer,
                               .locals = "%local = OpVariable %to_local Function",
                               .body = "%call = OpFunctionCall %void %set " + argument + " OpReturn",
                               .functions = "%set = OpFunction %void None %setter %target = OpFunctionParameter " +
                                            pointer + " %s = OpLabel OpStore %target %u1 OpReturn OpFunctionEnd"}))
        .count("OpFunctionCall");
  };
  EXPECT_EQ(calls("Aliased", "%to_word", "%out"), 1);
  EXPECT_EQ(calls("Volatile", "%to_word", "%out"), 1);
  EXPECT_EQ(calls("Restrict", "%to_word", "%out"), 0);
  EXPECT_EQ(calls("Aliased", "%to_local", "%local"), 0);
}

TEST(Aliased, AUniformBufferIsReadAgainAfterAStore) {
  const auto loads = [](const std::string& annotations) {
    const Optimized out =
        optimize(assembled({.annotations = annotations + R"( OpDecorate %View Block OpMemberDecorate %View 0 Offset 0
                                   OpDecorate %view DescriptorSet 0 OpDecorate %view Binding 1)",
                            .globals = R"(%View = OpTypeStruct %uint %to_view = OpTypePointer Uniform %View
                                   %to_uniform = OpTypePointer Uniform %uint %view = OpVariable %to_view Uniform)",
                            .body = R"(%at = OpAccessChain %to_uniform %view %u0 %a = OpLoad %uint %at OpStore %out %a
                                   %b = OpLoad %uint %at OpStore %at_one %b OpReturn)"}));
    return out.count("OpLoad %uint " + out.id_of("OpAccessChain %_ptr_Uniform_") + "\n");
  };
  EXPECT_EQ(loads(""), 1);
  EXPECT_EQ(loads("OpDecorate %view Aliased OpDecorate %data Aliased"), 2);
  EXPECT_EQ(loads("OpMemberDecorate %View 0 Volatile"), 2);
}

TEST(Aliased, EachInlinedCopyOfAVariableInMemoryKeepsItsDecoration) {
  const Code code = compute(R"(
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference) buffer Cell { uint value; };
      layout(push_constant) uniform Push { Cell a; Cell b; };
      void touch() { Cell both[2] = Cell[](a, b); both[data[1]].value += 1; }
      void main() { touch(); touch(); })");
  const Optimized out = optimize(code);
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
  EXPECT_EQ(out.count(" AliasedPointer\n"), 2) << out.text;
}

// The entry point's default lets a driver assume that there are no NaNs. `exempt` are decorated to say otherwise.
Optimized with_fast_math(const std::vector<std::string>& exempt, const std::string& body) {
  std::string annotations = "OpExecutionModeId %main FPFastMathDefault %float %u3";
  for (const std::string& id : exempt) annotations += " OpDecorate " + id + " FPFastMathMode None";
  return optimize(assembled(
      {.preamble = R"(OpCapability FloatControls2 OpExtension "SPV_KHR_float_controls2")",
       .annotations = annotations + " OpDecorate %x FPFastMathMode None OpDecorate %bits FPFastMathMode None",
       .globals = R"(%one = OpConstant %float 1 %v2 = OpTypeVector %float 2 %Pair = OpTypeStruct %float %float
           %to_float = OpTypePointer Function %float %to_v2 = OpTypePointer Function %v2 %to_pair = OpTypePointer Function %Pair
           %chooser = OpTypeFunction %float %bool %float)",
       .locals = "%scalar = OpVariable %to_float Function %vector = OpVariable %to_v2 Function %pair = OpVariable "
                 "%to_pair Function",
       .body = "%x = OpBitcast %float %in %odd = OpIEqual %bool %in %u1 " + body +
               " %bits = OpBitcast %uint %y OpStore %out %bits OpReturn",
       .functions =
           R"(%choose = OpFunction %float None %chooser %which = OpFunctionParameter %bool %given = OpFunctionParameter %float
           %c = OpLabel OpSelectionMerge %other None OpBranchConditional %which %first %other
           %first = OpLabel OpReturnValue %given %other = OpLabel OpReturnValue %one OpFunctionEnd)"}));
}

void expect_no_float_under_the_default(const Optimized& out, const std::string& made_up) {
  EXPECT_GE(out.count(made_up), 1) << out.text;
  const std::regex float_result(R"( *(%\w+) = Op(?!Constant|Undef|Type)\w+ %(v2)?float.*)");
  std::istringstream lines(out.text);
  for (std::string line; std::getline(lines, line);) {
    if (std::smatch match; std::regex_match(line, match, float_result)) {
      EXPECT_EQ(out.count("OpDecorate " + match.str(1) + " FPFastMathMode None"), 1) << line << "\n" << out.text;
    }
  }
}

TEST(FastMath, ASelectKeepsItsModeWhenItsConditionIsTurnedRound) {
  const Optimized out = with_fast_math({"%y"}, "%even = OpLogicalNot %bool %odd %y = OpSelect %float %even %x %one");
  EXPECT_EQ(out.count("OpLogicalNot"), 0);
  expect_no_float_under_the_default(out, "OpSelect");
}

TEST(FastMath, WhatWhittleMakesUpIsUnderNoFlag) {
  const std::string branch = "OpSelectionMerge %join None OpBranchConditional %odd %arm %join %arm = OpLabel ";
  expect_no_float_under_the_default(
      with_fast_math(
          {"%y"},
          "OpStore %scalar %one " + branch +
              "OpStore %at_one %u0 OpStore %scalar %x OpBranch %join %join = OpLabel %y = OpLoad %float %scalar"),
      "OpPhi");
  expect_no_float_under_the_default(
      with_fast_math({"%y"}, branch + "OpBranch %join %join = OpLabel %y = OpPhi %float %x %arm %one %entry"),
      "OpSelect");
  expect_no_float_under_the_default(with_fast_math({"%y"}, "%y = OpFunctionCall %float %choose %odd %x"), "OpSelect");
  expect_no_float_under_the_default(with_fast_math({"%y"},
                                                   "%part = OpAccessChain %to_float %vector %u0 OpStore %part %x %any "
                                                   "= OpAccessChain %to_float %vector %in %y = OpLoad %float %any"),
                                    "OpVectorExtractDynamic");
}

TEST(FastMath, IntegersGetNoMode) {
  const Optimized out = with_fast_math(
      {}, R"(OpSelectionMerge %join None OpBranchConditional %odd %arm %join %arm = OpLabel OpBranch %join
      %join = OpLabel %n = OpPhi %uint %in %arm %u2 %entry %y = OpConvertUToF %float %n)");
  EXPECT_EQ(out.count(out.id_of("OpSelect") + " FPFastMathMode"), 0);
}

}  // namespace
}  // namespace whittle::test
