#include <algorithm>

#include "fixture.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

class Opt : public CommandLine {
 protected:
  Opt() { write_words(folder_ / "in.spv", two_constant_shader()); }

  static std::vector<std::string> command(std::vector<std::string> extra = {}) {
    extra.insert(extra.begin(), {"opt", "in.spv", "-o", "out.spv"});
    return extra;
  }

  gpu::Words optimize(const std::vector<std::string>& extra = {}) {
    const ProcessResult result = whittle(command(extra));
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    return gpu::read_spirv(folder_ / "out.spv");
  }

  gpu::Words execute(const std::vector<std::string>& extra, const gpu::Specialization& later = {}) {
    return gpu::run_compute(lavapipe(), optimize(extra), gpu::Words(2), later);
  }

  std::string text(const std::vector<std::string>& extra = {}) { return disassemble(optimize(extra)).value(); }
};

TEST_F(Opt, DumpsItsViewOfTheInputAndTheOutput) {
  write_words(folder_ / "two.spv", two_constant_shader());
  const ProcessResult result = whittle({"opt", "two.spv", "--dump-ir", "--spec", "count=4242", "-o", "-"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, ContainsRegex("The input, as steps.*OpStore.*The output, as a graph.*4242"));
}

TEST_F(Opt, SetsConstantsByIdOrNameAndLeavesOthersAtTheirDefaults) {
  EXPECT_EQ(execute({}), (gpu::Words{7, 222}));
  EXPECT_EQ(execute({"--spec", "0=9"}), (gpu::Words{9, 222}));
  EXPECT_EQ(execute({"--spec", "fancy=true", "--spec", "COUNT=0x10"}), (gpu::Words{16, 111}));
}

TEST_F(Opt, OptionsMayComeBeforeTheInput) {
  EXPECT_EQ(whittle({"opt", "--spec", "0=9", "in.spv", "-o", "first.spv"}).status, 0);
  EXPECT_EQ(gpu::read_spirv(folder_ / "first.spv"), optimize({"--spec", "0=9"}));
}

TEST_F(Opt, KeepUnsetFreezesOnlyWhatIsNamed) {
  EXPECT_EQ(execute({"--spec", "count=9", "--keep-unset"}, {{0, 1}, {5, 1}}), (gpu::Words{9, 111}));
  EXPECT_EQ(execute({"--spec", "count=9"}, {{0, 1}, {5, 1}}), (gpu::Words{9, 222}));
}

TEST_F(Opt, KeepsNamesUnlessToldToStrip) {
  EXPECT_THAT(text(), HasSubstr("OpName"));
  EXPECT_THAT(text({"--strip-debug"}), Not(HasSubstr("OpName")));
}

TEST_F(Opt, DisablesATransformation) {
  EXPECT_THAT(text(), Not(HasSubstr("OpBranchConditional")));
  EXPECT_THAT(text({"--disable", "Branches"}), HasSubstr("OpBranchConditional"));
  expect_error(command({"--disable", "magic"}), "branches", 2);
}

TEST_F(Opt, ReadsASpecFileAsPeopleSaveIt) {
  write_file(folder_ / "values", "\xEF\xBB\xBF# a title\r\n\r\n count = 3  // why\r\nFancy=TRUE;\r\n");
  EXPECT_EQ(execute({"--spec-file", "values"}), (gpu::Words{3, 111}));
  EXPECT_EQ(execute({"--spec-file", "values", "--spec", "0=4"}), (gpu::Words{4, 111}));
}

TEST_F(Opt, AFileOfSeveralPipelinesNeedsAChoice) {
  write_file(folder_ / "values", "0=1 5=0\n\n0=2 5=1\n");
  expect_error(command({"--spec-file", "values"}), "lists 2 pipelines; choose one with --pipeline");
  expect_error(command({"--spec-file", "values", "--pipeline", "3"}), "values has 2 pipelines");
  EXPECT_EQ(execute({"--spec-file", "values", "--pipeline", "2"}), (gpu::Words{2, 111}));
}

TEST_F(Opt, NamesABadValueAndWritesNothing) {
  expect_error(command({"--spec", "count=-1"}), "count has type uint32 and takes a whole number from 0 to 4294967295");
  expect_error(command({"--spec", "cuont=1"}), "no constant named 'cuont'");
  expect_error(command({"--spec", "count=1", "--spec", "0=2"}), "is given two values");
  write_file(folder_ / "values", "0=1\n5\n");
  expect_error(command({"--spec-file", "values"}), "values:2: expected ID=VALUE");
  EXPECT_FALSE(fs::exists(folder_ / "out.spv"));
}

TEST_F(Opt, WarnsOfAnIdThatTheModuleLacks) { expect_error(command({"--spec", "99=1"}), "no constant with id 99", 0); }

TEST_F(Opt, TakesTheOtherByteOrder) {
  const gpu::Words expected = optimize();
  gpu::Words swapped = two_constant_shader();
  for (std::uint32_t& word : swapped) word = __builtin_bswap32(word);
  write_words(folder_ / "in.spv", swapped);
  EXPECT_EQ(optimize(), expected);
}

TEST_F(Opt, ReadsAndWritesAssemblyThroughFilesAndPipes) {
  std::string input = disassemble(two_constant_shader()).value();
  const ProcessResult piped = whittle({"opt", "-", "-o", "-", "--text", "--spec", "fancy=1"}, {}, input);
  EXPECT_EQ(gpu::run_compute(lavapipe(), assemble(piped.out).words, gpu::Words(2)), (gpu::Words{7, 111}));
  std::ranges::replace(input, '\n', '\r');
  write_file(folder_ / "in.txt", input);
  whittle({"opt", "in.txt", "-o", "OUT.SPVASM", "--spec", "fancy=1"});
  EXPECT_EQ(read_file(folder_ / "OUT.SPVASM"), piped.out);
}

TEST_F(Opt, BadInputLeavesTheOldOutputAlone) {
  const std::string good = read_file(folder_ / "in.spv");
  write_file(folder_ / "out.spv", "precious");
  for (const auto& [contents, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "is empty"},
           {good.substr(0, 101), "is truncated"},
           {good.substr(0, good.size() - 4), "is not valid SPIR-V"},
           {good.substr(0, 8), "is not valid SPIR-V"},
           {good.substr(4), "does not begin with the magic number"},
           {"#version 450\n", "neither a SPIR-V binary nor SPIR-V assembly: line 1"},
           {"\xFF\xFEO", "UTF-16"}}) {
    write_file(folder_ / "in.spv", contents);
    expect_error(command(), message);
  }
  fs::resize_file(folder_ / "in.spv", std::uintmax_t{1} << 32U);
  expect_error(command(), "larger than the limit of 64 MiB");
  fs::remove(folder_ / "in.spv");
  expect_error(command(), "cannot read in.spv: No such file");
  EXPECT_EQ(read_file(folder_ / "out.spv"), "precious");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path()), {}), 1);
}

TEST_F(Opt, ReportsAnOutputThatCannotBeWritten) {
  expect_error({"opt", "in.spv", "-o", "missing/out.spv"}, "cannot write missing/out.spv: No such file");
  expect_error({"opt", "in.spv", "-o", "/dev/full"}, "No space left");
}

TEST_F(Opt, ReplacesItsInputThroughALinkAndKeepsItsMode) {
  const gpu::Words expected = optimize();
  fs::permissions(folder_ / "in.spv", fs::perms::owner_all);
  fs::create_symlink("in.spv", folder_ / "link.spv");
  whittle({"opt", "in.spv", "-o", "link.spv"});
  EXPECT_TRUE(fs::is_symlink(folder_ / "link.spv"));
  EXPECT_EQ(gpu::read_spirv(folder_ / "in.spv"), expected);
  EXPECT_EQ(fs::status(folder_ / "in.spv").permissions(), fs::perms::owner_all);
}

TEST_F(Opt, CopiesWhatItMustLeaveAloneUnlessStrict) {
  gpu::Words future = two_constant_shader();
  future.insert(future.begin() + 5, {0x00020011, 60000});  // OpCapability
  for (const auto& [words, reason] : {std::pair(assemble(unknown_extension_text()).words, "SPV_NOBODY_knows_this"),
                                      std::pair(future, "capability 60000, which is newer")}) {
    write_words(folder_ / "in.spv", words);
    expect_error(command({"--strict"}), reason);
    EXPECT_FALSE(fs::exists(folder_ / "out.spv"));
    expect_error(command({"--spec", "0=1"}), "is copied unchanged, without the values", 0);
    EXPECT_EQ(gpu::read_spirv(folder_ / "out.spv"), words);
    fs::remove(folder_ / "out.spv");
  }
  future.pop_back();
  write_words(folder_ / "in.spv", future);
  expect_error(command(), "is not valid SPIR-V");
}

TEST_F(Opt, NeverWritesAnInvalidResult) {
  write_words(folder_ / "in.spv", compute_shader("layout(constant_id = 0) const int n = 2; shared uint a[n];",
                                                 "a[data[0]] = 1; barrier(); data[1] = a[data[2]];"));
  expect_error(command({"--spec", "n=0", "--strict"}), "cannot be optimized");
  EXPECT_FALSE(fs::exists(folder_ / "out.spv"));
}

TEST_F(Opt, ChoosesAnEntryPoint) {
  write_file(folder_ / "in.spv", R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpEntryPoint Vertex %other "main"
    OpEntryPoint Vertex %other "other"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %1 = OpLabel
    OpReturn
    OpFunctionEnd
    %other = OpFunction %void None %type
    %2 = OpLabel
    OpReturn
    OpFunctionEnd)");
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("GLCompute"), HasSubstr("\"other\"")));
  EXPECT_THAT(text({"--entry", "other"}), testing::AllOf(HasSubstr("\"other\""), Not(HasSubstr("\"main\""))));
  EXPECT_THAT(text({"--entry", "main:compute"}), Not(HasSubstr("Vertex")));
  expect_error(command({"--entry", "main"}),
               "several entry points named 'main'; choose from: main:compute, main:vertex");
  expect_error(command({"--entry", "third"}), "no entry point named 'third'");
}

TEST_F(Opt, WarnsOfAFragmentShaderThatFallsSilent) {
  write_words(folder_ / "in.spv", compile_glsl("layout(constant_id = 0) const bool lit = true;"
                                               "layout(location = 0) out vec4 colour;"
                                               "void main() { if (lit) colour = vec4(1); }",
                                               Stage::kFragment));
  optimize();
  expect_error(command({"--spec", "lit=false", "--strict"}), "colour", 0);
}

}  // namespace
}  // namespace whittle::test
