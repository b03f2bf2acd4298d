#include "fixture.h"

namespace whittle::test {
namespace {

constexpr const char* kDeclarations = R"(layout(constant_id = 0) const bool fog = true;
layout(constant_id = 1) const bool rain = true;
layout(constant_id = 2) const uint spare = 4;
void add_fog() {
  data[2] = 20;
}
void never_called() {
  data[3] = 30;
})";

constexpr const char* kBody = R"(  data[0] = spare;
  if (fog) {
    add_fog();
  }
  if (fog || rain) {
    data[4] = 40;
  }
  data[5] = 50; if (rain) data[6] = 60;
  if (false) never_called();)";

// Dead at lines 3 to 4 and 9, of a file that is not embedded.
constexpr std::string_view kWithoutText = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main"
  OpExecutionMode %main LocalSize 1 1 1
  %file = OpString "../src/a.comp"
  %void = OpTypeVoid
  %type = OpTypeFunction %void
  %uint = OpTypeInt 32 0
  %two = OpConstant %uint 2
  %zero = OpConstant %uint 0
  %main = OpFunction %void None %type
  %1 = OpLabel
  OpLine %file 6 0
  OpControlBarrier %two %two %zero
  OpReturn
  OpFunctionEnd
  %unused = OpFunction %void None %type
  %2 = OpLabel
  OpLine %file 3 0
  OpControlBarrier %two %two %zero
  OpLine %file 4 0
  OpControlBarrier %two %two %zero
  OpLine %file 9 0
  OpControlBarrier %two %two %zero
  OpReturn
  OpFunctionEnd)";

class Explain : public CommandLine {
 protected:
  std::string explain(const CompileOptions& compile, std::vector<std::string> extra) {
    write_words(folder_ / "in.spv", compute_shader(kDeclarations, kBody, compile));
    extra.insert(extra.begin(), {"explain", "in.spv"});
    const ProcessResult result = whittle(extra);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
};

// Each store to `data` is two instructions.
TEST_F(Explain, CountsByFunctionAndByConstant) {
  const std::string text = explain({}, {"--spec", "fog=false rain=false"});
  EXPECT_THAT(text, HasSubstr("10 of 14 instructions are removed as unreachable; 3 of them whatever"));
  EXPECT_THAT(text, ContainsRegex("6 +10  main\n +2 +2  add_fog \\(all\\)\n +2 +2  never_called \\(all\\)\n"));
  EXPECT_THAT(text, ContainsRegex("3 +5 +0  fog = false\n +2 +4 +1  rain = false\n +0 +0 +2  spare = 4\n"));
  EXPECT_THAT(text, HasSubstr("no line information"));
}

TEST_F(Explain, UnsetConstantsTakeTheirDefaultsOrStayUnknown) {
  EXPECT_THAT(explain({}, {"--spec", "fog=false"}), HasSubstr("rain = true"));
  EXPECT_THAT(explain({}, {"--spec", "fog=false", "--keep-unset"}), Not(HasSubstr("rain")));
}

TEST_F(Explain, MarksDeadLinesWithEitherKindOfDebugInformation) {
  for (const CompileOptions& compile :
       {CompileOptions{0, DebugInfo::kLines}, {3, DebugInfo::kLines}, {3, DebugInfo::kNonSemantic}}) {
    const std::string text = explain(compile, {"--spec", "fog=false rain=false"});
    for (const char* line :
         {"\n      1 #version 450\n", "\n-     8   data[2] = 20;\n", "\n     14   data[0] = spare;\n",
          "\n-    16     add_fog();\n", "\n-    19     data[4] = 40;\n", "\n~    21   data[5] = 50;"}) {
      EXPECT_THAT(text, HasSubstr(line));
    }
  }
}

TEST_F(Explain, FindsSourceOnlyInsideTheFolderGiven) {
  write_file(folder_ / "in.spvasm", kWithoutText);
  write_file(folder_ / "src/a.comp", "one\r\ntwo\r\nthree\x1b\r\n#line 9\r\nnine\r\n");
  std::filesystem::create_directory(folder_ / "other");
  EXPECT_THAT(whittle({"explain", "in.spvasm", "--source-dir", "other"}).out,
              HasSubstr("../src/a.comp is not embedded (see --source-dir). Lines removed: 3-4, 9\n"));
  EXPECT_THAT(whittle({"explain", "in.spvasm", "--source-dir", "src"}).out,
              HasSubstr("      2 two\n-     3 three\\x1b\n        #line 9\n-     9 nine\n"));
}

}  // namespace
}  // namespace whittle::test
