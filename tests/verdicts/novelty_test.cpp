// SPIR-V that is newer than the validator is "not checked", and never blamed.
#include <nlohmann/json.hpp>
#include <spirv/unified1/spirv.hpp>

#include "core/shaders/input_fault.h"
#include "core/text/hash.h"
#include "incidents/fixture.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

constexpr std::uint32_t kUnassigned = 60000;

Words base_module(const std::string& extension = "") {
  return assembled("OpCapability Shader\n" + extension + R"(
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpSource GLSL 450
    OpDecorate %root RelaxedPrecision
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %two = OpConstant %float 2
    %mark = OpConstant %uint 1
    %main = OpFunction %void None %type
    %entry = OpLabel
    %root = OpExtInst %float %glsl Sqrt %two
    OpReturn
    OpFunctionEnd)");
}

// Sets a word of the last instruction with that opcode.
Words with_word(Words words, spv::Op opcode, std::size_t index, std::uint32_t value) {
  std::size_t found = 0;
  for (std::size_t at = 5; at < words.size(); at += words[at] >> spv::WordCountShift) {
    if ((words[at] & spv::OpCodeMask) == opcode) found = at;
  }
  EXPECT_NE(found, 0);
  words.at(found + index) = value;
  return words;
}

Words with_unknown_terminator() {
  return with_word(base_module(), spv::OpReturn, 0, 1U << spv::WordCountShift | kUnassigned);
}

// By what the verdict must name.
std::map<std::string, Words> newer_modules() {
  Words later_version = base_module();
  later_version[1] = 0x10700;
  const std::string extension = "OpExtension \"SPV_NOBODY_knows\"";
  return {{"SPIR-V 1.7", later_version},
          {"opcode 60000", with_unknown_terminator()},
          {"capability 60000", with_word(base_module(), spv::OpCapability, 1, kUnassigned)},
          {"decoration 60000", with_word(base_module(), spv::OpDecorate, 2, kUnassigned)},
          {"source language 60000", with_word(base_module(), spv::OpSource, 1, kUnassigned)},
          {"function control 1073741824", with_word(base_module(), spv::OpFunction, 3, 1U << 30U)},
          {"extended instruction 60000", with_word(base_module(), spv::OpExtInst, 4, kUnassigned)},
          {"the instruction set 'NEXT.std.450'", with_word(base_module(), spv::OpExtInstImport, 2, 0x5458454e)},
          {"the extension SPV_NOBODY_knows", base_module(extension)},
          // A rule that the extension may lift.
          {"SPV_NOBODY_knows", with_word(base_module(extension), spv::OpTypeInt, 2, 24)}};
}

TEST(Novelty, EachKindIsNamedAndNotChecked) {
  ASSERT_EQ(find_rules(base_module()).validity, Validity::kValid);
  for (const auto& [novelty, words] : newer_modules()) {
    for (const Verdict& verdict : {find_rules(words), judge(words, {})}) {
      EXPECT_EQ(verdict.validity, Validity::kNotChecked) << novelty;
      EXPECT_THAT(verdict.fault, HasSubstr(novelty + ", which is newer"));
    }
  }
}

TEST(Novelty, ALaterVersionOfAnInstructionSetIsNotChecked) {
  const Words words = assembled(R"(
    OpCapability Shader
    OpCapability Linkage
    OpExtension "SPV_KHR_non_semantic_info"
    %set = OpExtInstImport "NonSemantic.ClspvReflection.999"
    OpMemoryModel Logical GLSL450
    %name = OpString "a"
    %void = OpTypeVoid
    %info = OpExtInst %void %set ArgumentInfo %name)");
  EXPECT_THAT(find_rules(words).fault, HasSubstr("ClspvReflection in a later version"));
}

TEST(Novelty, ExcusesNoTruncation) {
  for (auto [novelty, words] : newer_modules()) {
    while (words.pop_back(), !words.empty()) {
      // Up to its entry point, it could be a whole module that has none.
      const bool ends_after_memory_model =
          words.size() > 3 && words[words.size() - 3] == (3U << 16U | spv::OpMemoryModel);
      if (ends_after_memory_model) continue;
      EXPECT_EQ(find_rules(words).validity, Validity::kInvalid) << novelty << ", " << words.size() << " words";
    }
  }
}

TEST(Novelty, AKnownExtensionOrAMalformedVersionExcusesNothing) {
  Words bad_version = base_module();
  bad_version[1] = 0x10701;
  Words too_late_for_device = base_module();
  too_late_for_device[1] = 0x10600;
  const Words bad_width = with_word(base_module("OpExtension \"SPV_KHR_8bit_storage\""), spv::OpTypeInt, 2, 24);
  for (const Words& words : {bad_version, too_late_for_device, bad_width, assembled(kStrayBranch)}) {
    EXPECT_EQ(judge(words, {}).validity, Validity::kInvalid);
  }
}

TEST(Novelty, OpAbortEndsABlock) {
  constexpr std::uint32_t kOpAbortKhr = 5121;
  EXPECT_EQ(count_broken_blocks(with_word(base_module(), spv::OpReturn, 0, 1U << spv::WordCountShift | kOpAbortKhr)),
            0);
}

using NewerInput = LayerTest;

TEST_F(NewerInput, DrawsNoWarningAndFailsNoCall) {
  for (const auto& [novelty, words] : newer_modules()) EXPECT_EQ(create({compute_info(words)}), VK_SUCCESS) << novelty;
  EXPECT_EQ(log(), "");
  set("on_invalid_input", "fail");
  // The second time, the verdicts come from the cache.
  for (std::size_t launch = 1; launch <= 2; ++launch) {
    restart();
    for (const auto& [novelty, words] : newer_modules())
      EXPECT_EQ(create({compute_info(words)}), VK_SUCCESS) << novelty;
    EXPECT_EQ(occurrences(log(), "SPIR-V is not checked: it uses"), launch * newer_modules().size());
  }
  EXPECT_THAT(log(), Not(HasSubstr("invalid")));
}

TEST_F(NewerInput, IsNotBlamedForARewriteThatCannotBeValidated) {
  // The optimizer copies the unknown source language without reading it.
  set("keep_debug_info", "true");
  const Words words = with_word(base_module(), spv::OpSource, 1, kUnassigned);
  EXPECT_EQ(compile(words).code, words);
  EXPECT_EQ(last_record().outcome, "skipped");
  EXPECT_EQ(log(), "");
}

TEST_F(NewerInput, IsNotValidatedJustBecauseTheOptimizerLacksAnExtension) {
  set("log_level", "info");
  // The second time, the ruling comes from the cache.
  for (int launch = 0; launch < 2; ++launch) {
    restart();
    compile(base_module("OpExtension \"SPV_NOBODY_knows\""));
  }
  EXPECT_THAT(log(), AllOf(HasSubstr("skipped"), Not(HasSubstr("not checked"))));
}

TEST_F(NewerInput, IsNoReplacement) {
  const Words code = base_module();
  write_words(home / "edits" / (shader_hash(code) + ".spv"), with_unknown_terminator());
  set("replace_dir", home / "edits");
  compile(code);
  EXPECT_THAT(log(), HasSubstr("is not used, because it is not checked: it uses opcode 60000"));
}

using NewerFiles = IncidentTest;

TEST_F(NewerFiles, AreNotCheckedByAnyCommand) {
  for (const auto& [novelty, words] : newer_modules()) {
    write_words(home / "new.spv", words);
    for (const Arguments& command :
         {Arguments{"info", "new.spv"}, {"check", "new.spv"}, {"opt", "new.spv", "-o", "o"}}) {
      const ProcessResult result = whittle(command);
      EXPECT_EQ(result.status, 0) << command[0] << ", " << novelty;
      EXPECT_THAT(result.out + result.err, AllOf(HasSubstr("not checked: it uses "), HasSubstr(novelty)));
    }
    EXPECT_EQ(nlohmann::json::parse(whittle({"info", "new.spv", "--json"}).out)["verdict"], "not checked");
  }
}

TEST_F(NewerFiles, AreNotBlamedInAnIncidentOrCutDown) {
  // Drivers pass over an extension that they do not know.
  const Words words = with_word(base_module("OpExtension \"SPV_NOBODY_knows\""), spv::OpConstant, 3, kCrashes);
  write_words(home / "new.spv", words);
  EXPECT_THAT(whittle({"run"}, program({"compute", "new.spv"})).err,
              AllOf(HasSubstr("bytes, not checked: it uses"), Not(HasSubstr("INVALID"))));
  EXPECT_THAT(description(), HasSubstr(R"("original_verdict":"","original_not_checked":"ituses)"));
  EXPECT_THAT(whittle({"reduce", "last", "-o", "out"}).err, HasSubstr("stays whole, as it is not checked"));
  EXPECT_EQ(gpu::read_spirv(home / "out" / (shader_hash(words) + ".original.spv")), words);
  EXPECT_THAT(read_file(home / "out/README.txt"), HasSubstr("Some of this code is newer than the validator"));
}

}  // namespace
}  // namespace whittle::test
