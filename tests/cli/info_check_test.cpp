#include <nlohmann/json.hpp>

#include "fixture.h"

namespace whittle::test {
namespace {

using Usage = CommandLine;
using Info = CommandLine;
using Check = CommandLine;

TEST_F(Usage, MistakesExitWithTwo) {
  expect_error({}, "Usage: whittle", 2);
  expect_error({"optimise"}, "optimise", 2);
  expect_error({"opt", "in.spv"}, "--output is required", 2);
  expect_error({"check", ".", "--jobs", "-1"}, "--jobs", 2);
  EXPECT_THAT(whittle({"--version"}).out, ContainsRegex("^whittle [0-9]+\\.[0-9]+"));
}

TEST_F(Info, ListsEntryPointsAndConstants) {
  write_words(folder_ / "in.spv", two_constant_shader());
  const ProcessResult result = whittle({"info", "in.spv"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, ContainsRegex("SPIR-V 1.3, [0-9]+ bytes, valid"));
  EXPECT_THAT(result.out, ContainsRegex("compute +main"));
  EXPECT_THAT(result.out, ContainsRegex("0 +uint32 +7 +count\n +5 +bool +false +fancy"));

  const auto json = nlohmann::json::parse(whittle({"info", "in.spv", "--json"}).out);
  EXPECT_EQ(json["entry_points"], R"([{"name": "main", "stage": "compute"}])"_json);
  EXPECT_EQ(json["constants"][1], R"({"id": 5, "name": "fancy", "type": "bool", "default": "false"})"_json);
}

TEST_F(Info, HostileNamesStayText) {
  write_words(folder_ / "in.spv", two_constant_shader());
  std::string bytes = read_file(folder_ / "in.spv");
  write_file(folder_ / "in.spv", bytes.replace(bytes.find("fancy"), 5, "\x1b[m\n\xff"));
  EXPECT_THAT(whittle({"info", "in.spv"}).out, HasSubstr("\\x1b[m\\n\\xff"));
  EXPECT_EQ(nlohmann::json::parse(whittle({"info", "in.spv", "--json"}).out)["constants"][1]["name"], "\x1b[m\n\uFFFD");
}

TEST_F(Info, SaysWhyAModuleIsInvalid) {
  gpu::Words words = two_constant_shader();
  words.pop_back();
  write_words(folder_ / "in.spv", words);
  const ProcessResult result = whittle({"info", "in.spv"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("invalid: Missing OpFunctionEnd"));
}

TEST_F(Check, CountsEachOutcomeAndNamesEachFailure) {
  write_words(folder_ / "a/deep/good.SPV", two_constant_shader());
  write_file(folder_ / "a/odd.spvasm", unknown_extension_text());
  write_file(folder_ / "a/notes.txt", "not a shader");
  EXPECT_EQ(whittle({"check", "a"}).status, 0);
  EXPECT_EQ(whittle({"check", "a", "--strict"}).status, 1);

  write_file(folder_ / "bad.spv", "");
  const ProcessResult result = whittle({"check", "a", "bad.spv"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, ContainsRegex("left alone: a/odd.spvasm: .*SPV_NOBODY_knows_this"));
  EXPECT_THAT(result.out, HasSubstr("invalid input: bad.spv: is empty"));
  EXPECT_THAT(result.out, ContainsRegex("3 modules\n +rewritten +1 .*left alone +1 .*invalid input +1 .*output +0 "));
}

TEST_F(Check, SizesAreOptsOnAnyNumberOfThreads) {
  constexpr std::size_t kCopies = 20;
  const gpu::Words words = two_constant_shader();
  for (std::size_t i = 0; i < kCopies; ++i) write_words(folder_ / "all" / (std::to_string(i) + ".spv"), words);
  const std::size_t optimized = whittle({"opt", "all/0.spv", "-o", "-", "--strip-debug"}).out.size();

  const std::string output = whittle({"check", "all", "--json", "--strip-debug", "--jobs", "4"}).out;
  const auto json = nlohmann::json::parse(output);
  EXPECT_EQ(json["rewritten"], kCopies);
  EXPECT_EQ(json["bytes_in"], kCopies * words.size() * 4);
  EXPECT_EQ(json["bytes_out"], kCopies * optimized);
  EXPECT_EQ(whittle({"check", "all", "--json", "--strip-debug", "--jobs", "1"}).out, output);
}

TEST_F(Check, TriesEachPipelineBesideAModule) {
  write_words(folder_ / "in.spv", compute_shader("layout(constant_id = 0) const int n = 2; shared uint a[n];",
                                                 "a[data[0]] = 1; barrier(); data[1] = a[data[2]];"));
  write_file(folder_ / "in.specs", "n=4\nn=0\nn=8\n");
  const ProcessResult result = whittle({"check", "in.spv", "--strict"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("in.spv: pipeline 2: "));
}

TEST_F(Check, FindingNothingIsAnError) {
  expect_error({"check", "."}, "there is no .spv or .spvasm file in .");
  expect_error({"check", "missing"}, "missing does not exist");
}

}  // namespace
}  // namespace whittle::test
