// Names, lines, debug information and other non-semantic instructions, and the functions that they describe.
#include "harness.h"

namespace whittle::test {
namespace {

const char* const kHelpers = R"(
layout(constant_id = 0) const bool ON = false;
uint unreached(uint x) { return x % 7; }
uint inlined(uint x) {
  uint tripled = x * 3;
  return tripled;
}
void main() {
  if (ON) data[1] = unreached(data[2]);
  data[0] = inlined(data[2]) + inlined(data[3]);
})";

const char* const kNothingFunction = " = OpFunction %void None %fn\n";

TEST(DeadFunctions, GoWithTheirNamesAndDecorations) {
  const Optimized out = optimize(assembled(
      {.annotations = R"(OpName %main "main" OpName %dead "dead" OpName %x "x" OpDecorate %x RelaxedPrecision)",
       .functions =
           "%dead = OpFunction %void None %fn %d = OpLabel %x = OpIAdd %uint %u1 %u1 OpReturn OpFunctionEnd"}));
  EXPECT_EQ(out.count(" = OpFunction "), 1);
  EXPECT_EQ(out.count("OpName"), 1);
  EXPECT_EQ(out.count("RelaxedPrecision"), 0);
}

TEST(DeadFunctions, ExportedOnesStayWithWhatTheyCall) {
  const auto function = [](const std::string& name, const std::string& body) {
    return "%" + name + kNothingFunction + "%" + name + "_0 = OpLabel " + body + " OpReturn OpFunctionEnd\n";
  };
  const Optimized out =
      optimize(from_text(R"(
      OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
      OpDecorate %exported LinkageAttributes "exported" Export OpDecorate %imported LinkageAttributes "imported" Import
      OpDecorate %unused LinkageAttributes "unused" Import
      %void = OpTypeVoid %fn = OpTypeFunction %void
      %imported = OpFunction %void None %fn OpFunctionEnd %unused = OpFunction %void None %fn OpFunctionEnd )" +
                         function("exported", "%a = OpFunctionCall %void %helper") +
                         function("helper", "%b = OpFunctionCall %void %imported") + function("dead", "")));
  EXPECT_EQ(out.count(R"("exported" Export)") + out.count(R"("imported" Import)"), 2);
  EXPECT_EQ(out.count("OpFunctionEnd"), 2);
  EXPECT_EQ(out.count("OpFunctionCall"), 1);
}

Code with_opencl_debug_info(const std::string& none) {
  return assembled(
      {.preamble = R"(%debug = OpExtInstImport "OpenCL.DebugInfo.100")",
       .annotations = R"(%file = OpString "a.hlsl" %live_name = OpString "main" %dead_name = OpString "dead")",
       .globals = R"(%source = OpExtInst %void %debug DebugSource %file
      %unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source HLSL
      %type = OpExtInst %void %debug DebugTypeFunction FlagIsPublic %void
      %live_info = OpExtInst %void %debug DebugFunction %live_name %type %source 1 1 %unit %live_name FlagIsPublic 1 %main
      %dead_info = OpExtInst %void %debug DebugFunction %dead_name %type %source 9 1 %unit %dead_name FlagIsPublic 9 %dead
      )" + none,
       .body = "%s = OpExtInst %void %debug DebugScope %live_info OpLine %file 4 0 %c = OpFunctionCall %void %dead "
               "OpReturn",
       .functions = R"(%dead = OpFunction %void None %fn %d = OpLabel %t = OpExtInst %void %debug DebugScope %dead_info
                                  %p = OpAccessChain %to_word %data %u0 %u2 OpStore %p %u1 OpReturn OpFunctionEnd)"});
}

TEST(DeadFunctions, TheirDebugFunctionNamesDebugInfoNone) {
  for (const char* existing : {"", "%none = OpExtInst %void %debug DebugInfoNone"}) {
    const Optimized out = optimize(with_opencl_debug_info(existing));
    EXPECT_EQ(out.count("DebugInfoNone"), 1);
    EXPECT_EQ(out.count(" 9 " + out.id_of("DebugInfoNone") + "\n"), 1);
    EXPECT_EQ(out.count(" 1 " + out.id_of("= OpFunction ") + "\n"), 1);
    EXPECT_EQ(out.count("DebugInlinedAt 4 " + out.id_of("DebugFunction") + "\n"), 1);
  }
  EXPECT_EQ(optimize(with_opencl_debug_info(""), {}, {.strip_debug = true}).count("Debug"), 0);
}

TEST(DeadFunctions, NonSemanticInstructionsOutliveThemUnlessTheyDependOnThem) {
  const Code code =
      assembled({.preamble = R"(OpExtension "SPV_KHR_non_semantic_info" %notes = OpExtInstImport "NonSemantic.Notes")",
                 .functions = R"(%dead = OpFunction %void None %fn %d = OpLabel OpReturn OpFunctionEnd
                                             %free = OpExtInst %void %notes 101 %u4
                                             %direct = OpExtInst %void %notes 102 %dead
                                             %indirect = OpExtInst %void %notes 103 %free %direct
                                             %about_main = OpExtInst %void %notes 104 %free %main)"});
  for (const bool strip_debug : {false, true}) {
    const Optimized out = optimize(code, {}, {.strip_debug = strip_debug});
    EXPECT_EQ(out.count(" 101 %uint_4") + out.count(" 104 "), 2);
    EXPECT_EQ(out.count("OpExtInst "), 2);
  }
}

TEST(DebugInfo, NamesAndLinesFollowWhatSurvives) {
  const Optimized out = optimize_and_run(compute(kHelpers, {.debug = DebugInfo::kLines}), 15);
  EXPECT_EQ(out.count("OpName %main"), 1);
  EXPECT_EQ(out.count("OpMemberName %Data 0 \"data\""), 1);
  EXPECT_EQ(out.count("OpName %unreached"), 0);
  // Each copy of the multiplication is on the callee's line, and the sum five lines further down.
  const auto line_before = [&](std::size_t position) {
    const std::size_t line = out.text.find(' ', out.text.rfind("OpLine ", position) + std::string("OpLine ").size());
    return std::stoi(out.text.substr(line));
  };
  const int callee_line = line_before(out.text.find("OpIMul"));
  EXPECT_EQ(line_before(out.text.rfind("OpIMul")), callee_line);
  EXPECT_EQ(line_before(out.text.find("OpIAdd")), callee_line + 5);
}

TEST(DebugInfo, InlinedCodeAndVariablesInValuesAreDescribed) {
  const Optimized out = optimize(compute(kHelpers, {.debug = DebugInfo::kNonSemantic}));
  EXPECT_EQ(out.count("DebugInlinedAt"), 2);
  EXPECT_EQ(out.count("DebugFunctionDefinition"), 1);
  EXPECT_EQ(out.count("DebugDeclare"), 0);
  EXPECT_THAT(out.text, ContainsRegex("DebugValue %[0-9a-z_]+ " + out.id_of("OpIMul") + " "));
}

TEST(DebugInfo, ChangesNoCodeAndCanBeStrippedWhole) {
  const Code plain = optimize(compute(kHelpers), {}, {.strip_debug = true}).result.words;
  EXPECT_EQ(optimize(compute(kHelpers, {.debug = DebugInfo::kLines}), {}, {.strip_debug = true}).result.words, plain);
  const Optimized stripped = optimize(compute(kHelpers, {.debug = DebugInfo::kNonSemantic}), {}, {.strip_debug = true});
  for (const char* gone : {"Debug", "OpString", "OpName", "OpSource", "OpLine"})
    EXPECT_EQ(stripped.count(gone), 0) << gone;
}

TEST(DebugInfo, AFunctionIsDefinedInItsFirstBlockThoughACallIsInlinedBeforeIt) {
  const Optimized out = optimize(assembled(
      {.preamble =
           R"(OpExtension "SPV_KHR_non_semantic_info" %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100")",
       .annotations = R"(%file = OpString "a.comp" %name = OpString "main")",
       .globals = R"(%source = OpExtInst %void %debug DebugSource %file
           %unit = OpExtInst %void %debug DebugCompilationUnit %u1 %u4 %source %u2
           %type = OpExtInst %void %debug DebugTypeFunction %u3 %void
           %about = OpExtInst %void %debug DebugFunction %name %type %source %u1 %u1 %unit %name %u3 %u1)",
       .body = R"(%call = OpFunctionCall %void %initialize
           %definition = OpExtInst %void %debug DebugFunctionDefinition %about %main OpStore %out %in OpReturn)",
       .functions = R"(%initialize = OpFunction %void None %fn %i = OpLabel %p = OpAccessChain %to_word %data %u0 %u2
           %v = OpLoad %uint %p %c = OpIEqual %bool %v %u0 OpSelectionMerge %m None OpBranchConditional %c %a %m
           %a = OpLabel OpStore %p %u1 OpBranch %m %m = OpLabel OpReturn OpFunctionEnd)"}));
  EXPECT_EQ(out.count("OpFunctionCall"), 0);
  EXPECT_LT(out.text.find("DebugFunctionDefinition"), out.text.find("OpBranchConditional"));
}

TEST(DebugInfo, StopsNoFoldingAndNoUnrolling) {
  for (const char* source :
       {"uint mode; uint f(uint x) { if (mode == 1) return x * x; return x; } void main() { mode = 0; data[0] = "
        "f(data[1]); }",
        "void main() { uint a = 0, b = 0; for (uint i = 0; i < 40; ++i) { a += i; b ^= a; } data[0] = a * b; }"}) {
    const Optimized out = optimize(compute(source, {.debug = DebugInfo::kNonSemantic}));
    for (const char* gone : {"OpIMul", "OpBranch", "Private"})
      EXPECT_EQ(out.count(gone), 0) << gone << " in " << source;
  }
}

TEST(DebugInfo, PrintfAlwaysStays) {
  const Optimized out = optimize(compute(R"(
      #extension GL_EXT_debug_printf : require
      void main() { debugPrintfEXT("%u", data[1] * 3); })"),
                                 {}, {.strip_debug = true});
  EXPECT_EQ(out.count("OpString \"%u\"") + out.count("OpIMul") + out.count("OpExtInst "), 3);
}

TEST(Trace, HoldsTheInstructionsThatTheValuesReach) {
  const Code code = compute(kHelpers);
  constexpr std::uint32_t kOpUMod = 137;
  const auto reaches_modulo = [&](std::uint64_t on) {
    const std::vector<std::uint32_t> reached = optimize(code, {{0, on}}, {.trace = true}).result.reached;
    EXPECT_TRUE(std::ranges::is_sorted(reached));
    return std::ranges::any_of(reached, [&](std::uint32_t offset) { return (code[offset] & 0xffffU) == kOpUMod; });
  };
  EXPECT_TRUE(reaches_modulo(1));
  EXPECT_FALSE(reaches_modulo(0));
}

}  // namespace
}  // namespace whittle::test
