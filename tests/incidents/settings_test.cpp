// The settings that check, choose, save and replace shaders, and the describing of pipelines, over the recording
// driver.
#include "core/formats/dump_names.h"
#include "core/system/os.h"
#include "core/text/hash.h"
#include "fixture.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

class Intervening : public LayerTest {
 protected:
  Intervening() { options.instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}; }

  // The outcome for a shader named "Water surface", with that setting.
  std::string outcome_with(const std::string& key, const std::string& value) {
    restart();
    set(key, value);
    const VkDebugUtilsObjectNameInfoEXT name{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             .pObjectName = "Water surface"};
    VkComputePipelineCreateInfo info = compute_info(code, {{0, 1}});
    info.stage.pNext = &name;
    EXPECT_EQ(create({info}), VK_SUCCESS);
    return last_record().outcome;
  }

  std::string outcome_of_file(const std::string& name, std::string_view contents) {
    fs::remove_all(home / "edits");
    fs::remove(home / "log");
    write_file(home / "edits" / name, contents);
    return outcome_with("replace_dir", home / "edits");
  }

  static std::string bytes(const Words& words) {
    return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
  }

  const Words code = branching_shader();
  const std::string hash = shader_hash(code);
  // Valid as it stands, and invalid if its constant is 0.
  const Words sized = compile_glsl(
      "layout(constant_id = 0) const int size = 1; shared uint a[size]; layout(binding = 0) buffer B { uint d[]; };"
      "void main() { a[d[0]] = 1; d[1] = a[d[2]]; }");
};

TEST_F(Intervening, OnlyAndSkipTakeHashesStagesNamesAndFiles) {
  write_file(home / "list", "\xEF\xBB\xBFvertex\r\n\r\n " + hash + "\r\n");
  const Arguments matching = {
      hash, hash.substr(0, 6), "vertex, COMPUTE", "water surface", "wat*sur*e", "@" + (home / "list").string()};
  const Arguments others = {hash.substr(0, 5), hash.substr(1), "fragment", "water", "wat*sur"};
  for (const std::string& item : matching) EXPECT_EQ(outcome_with("only", item), "optimized") << item;
  EXPECT_EQ(log(), "");
  for (const std::string& item : others) EXPECT_EQ(outcome_with("only", item), "skipped") << item;
  set("only", "compute");
  for (const std::string& item : matching) EXPECT_EQ(outcome_with("skip", item), "skipped") << item;
  EXPECT_EQ(last_stage().code, code);
  for (const std::string& item : others) EXPECT_EQ(outcome_with("skip", item), "optimized") << item;
  outcome_with("skip", "@/no/such/file");
  EXPECT_THAT(log(), HasSubstr("setting 'skip': cannot use '/no/such/file'"));
}

TEST_F(Intervening, AHashIsTakenAsPeopleCopyIt) {
  const std::string other = "0123456789abcdef";
  const Arguments items = {"0x" + hash,
                           hash + ".spv",
                           "shaders/" + hash + ".SPVASM",
                           hash + "-" + other + ".json",
                           hash + ".original.spv",
                           hash + other,
                           other + " " + hash,
                           other + ";" + hash,
                           other + "\ttessellation_control\t" + hash,
                           '"' + hash + '"',
                           "'" + other + "', '" + hash + "'",
                           '"' + other + ", " + hash + '"',
                           hash + " # the water",
                           hash + "#water",
                           "\u201cWater surface\u201d"};
  for (const std::string& item : items) {
    EXPECT_EQ(outcome_with("skip", item), "skipped") << item;
    write_file(home / "list", "# Slow ones\r\n" + item + "\r\n");
    EXPECT_EQ(outcome_with("skip", "@" + (home / "list").string()), "skipped") << item;
  }
  EXPECT_EQ(outcome_with("skip", other + "-" + hash + ".spv"), "optimized") << "a variant is no shader";
  restart();
  EXPECT_EQ(log(), "");
}

TEST_F(Intervening, AListsFileIsFoundAndItsCommentsAreNotItems) {
  set_environment({{"HOME", home.path()}});
  write_file(home / "a, b/list", "water surface # too slow\r");
  EXPECT_EQ(outcome_with("skip", "vertex, @\"~/a, b/list\""), "skipped");
  write_file(home / "list", "# " + hash + "\nvertex # compute\n");
  EXPECT_EQ(outcome_with("skip", "@~/list"), "optimized");
  restart();
  EXPECT_EQ(log(), "");
  for (const auto& [contents, cause] :
       {std::pair<std::string, std::string>("# none", "names no shader"), {std::string("v\0e\0", 4), "UTF-16"}}) {
    write_file(home / "list", contents);
    outcome_with("skip", "@~/list");
    EXPECT_THAT(log(), HasSubstr(cause));
  }
}

TEST_F(Intervening, AnItemThatMatchesNothingGetsAMessage) {
  outcome_with("skip", "compute, water*, frag, 0x1234, 0123456789abcdef");
  EXPECT_THAT(log(), HasSubstr("'0x1234' is taken for a debug name, as a hash has 6 to 16 digits"));
  restart();
  EXPECT_THAT(log(), HasSubstr("'frag' matched no shader"));
  EXPECT_EQ(occurrences(log(), "setting 'skip'"), 2);
  options.instance_extensions = {};
  set("skip", "sky");
  device();
  EXPECT_THAT(log(), HasSubstr("'sky' can match nothing"));
}

TEST_F(Intervening, ATransformationCanBeSwitchedOff) {
  EXPECT_EQ(occurrences(*disassemble(compile(code, {{0, 1}}).code), "OpLoopMerge"), 1);
  EXPECT_EQ(outcome_with("disable", "branches"), "optimized");
  EXPECT_EQ(occurrences(*disassemble(last_stage().code), "OpLoopMerge"), 3);
}

TEST_F(Intervening, AShaderIsDumpedBeforeTheDriverGetsIt) {
  driver().judge = [&](const SeenInfo&) {
    return os::list_folder(home / "dump").size() == 3 ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  // The dump itself replaces nothing.
  fs::create_directory(home / "dump");
  set("replace_dir", home / "dump");
  for (int launch = 0; launch < 2; ++launch) EXPECT_EQ(outcome_with("dump_dir", home / "dump"), "optimized");
  const std::string record = read_file(home / "report.jsonl");
  const std::string variant = record.substr(record.find("variant") + 10, 16);
  EXPECT_EQ(gpu::read_spirv(home / "dump" / original_file(hash)), code);
  EXPECT_EQ(gpu::read_spirv(home / "dump" / rewritten_file(hash, variant)), last_stage().code);
  EXPECT_THAT(read_file(home / "dump" / stage_file(hash, variant)),
              HasSubstr(R"("constants":[{"id":0,"size":4,"bits":1}])"));
  EXPECT_EQ(outcome_with("dump_dir", home / "report.jsonl"), "optimized");
  EXPECT_THAT(log(), HasSubstr("setting 'dump_dir': cannot write"));
}

TEST_F(Intervening, AReplacementIsTakenAsPeopleSaveIt) {
  const Words edit = branching_shader(1);
  Words swapped = edit;
  for (std::uint32_t& word : swapped) word = __builtin_bswap32(word);
  for (const Words& words : {edit, swapped}) {
    EXPECT_EQ(outcome_of_file(hash + ".SPV", bytes(words)), "replaced");
    EXPECT_EQ(last_stage().code, edit);
    EXPECT_NE(last_stage().specialization, nullptr);
  }
  const std::string text = *disassemble(edit);
  std::string carriage_returns = text;
  std::ranges::replace(carriage_returns, '\n', '\r');
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + carriage_returns, text.substr(text.find("OpCapability"))}) {
    EXPECT_EQ(outcome_of_file(hash + ".spvasm", saved), "replaced") << log();
    EXPECT_EQ(last_stage().code.size(), edit.size());
    EXPECT_EQ(last_stage().code.at(1), code[1]) << "the version";
  }
}

TEST_F(Intervening, ABadReplacementIsRefusedWithItsCause) {
  const std::map<std::string, std::string> causes = {{"", "it is empty"},
                                                     {"OpNonsense", "line 1"},
                                                     {"\xFF\xFEO", "UTF-16"},
                                                     {bytes(code).substr(0, 102), "truncated"},
                                                     {bytes(assembled(kStrayBranch)), "Branch must appear in a block"},
                                                     {bytes(small_shader(Stage::kVertex)), "lacks that entry point"}};
  for (const auto& [contents, cause] : causes) {
    EXPECT_EQ(outcome_of_file(hash + ".spv", contents), "optimized");
    EXPECT_THAT(log(), AllOf(HasSubstr("is not used"), HasSubstr(cause)));
  }
}

TEST_F(Intervening, InputIsValidatedAfterSpecializationAndBeforeTheDriver) {
  set("rewrite", "never");
  compile(sized, {{0, 0}});
  EXPECT_EQ(log(), "");
  restart();
  set("validate_input", "always");
  compile(sized, {{0, 4}});
  EXPECT_EQ(log(), "");
  std::string before;
  driver().judge = [&](const SeenInfo&) { return before = log(), VK_SUCCESS; };
  EXPECT_EQ(compile(sized, {{0, 0}}).code, sized);
  EXPECT_THAT(before, AllOf(HasSubstr("once specialized"), HasSubstr("= OpConstant %int 0"),
                            ContainsRegex("> +[0-9]+ [^\n]*OpTypeArray")));
}

TEST_F(Intervening, InputIsValidatedOnceTheDriverFailsOnIt) {
  set("rewrite", "never");
  driver().judge = [](const SeenInfo&) { return VK_ERROR_UNKNOWN; };
  EXPECT_EQ(create({compute_info(sized, {{0, 0}})}), VK_ERROR_UNKNOWN);
  EXPECT_THAT(log(), HasSubstr("the program's own SPIR-V is invalid"));
}

TEST_F(Intervening, InvalidInputCanFailTheCall) {
  set("on_invalid_input", "fail");
  // The second time, the verdicts come from the cache.
  for (std::size_t launch = 0; launch < 2; ++launch) {
    restart();
    EXPECT_EQ(create({compute_info(code), compute_info(sized, {{0, 0}})}), VK_ERROR_VALIDATION_FAILED_EXT);
    EXPECT_THAT(pipelines, Each(VK_NULL_HANDLE));
    EXPECT_THAT(driver().calls, SizeIs(launch));
    EXPECT_EQ(create({compute_info(sized, {{0, 2}})}), VK_SUCCESS);
  }
}

TEST_F(Intervening, IgnoredPointersAreNotFollowed) {
  set("hang_timeout", "0.05");
  const std::array stages = {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(small_shader(Stage::kVertex)))};
  const auto pass = gpu::create_render_pass(device(), true, false);
  gpu::GraphicsState state(stages, {}, pass.get());
  const std::array dynamic = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,    VK_DYNAMIC_STATE_SCISSOR,
                              VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,       VK_DYNAMIC_STATE_SAMPLE_MASK_EXT,
                              VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
                              VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT};
  state.dynamic.dynamicStateCount = gpu::count(dynamic);
  state.dynamic.pDynamicStates = dynamic.data();
  const VkPipelineRenderingCreateInfo rendering{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                .colorAttachmentCount = 1,
                                                .pColorAttachmentFormats = dangling<VkFormat>()};
  state.info.pNext = &rendering;
  state.info.pVertexInputState = dangling<VkPipelineVertexInputStateCreateInfo>();
  state.info.pTessellationState = dangling<VkPipelineTessellationStateCreateInfo>();
  state.info.pDepthStencilState = dangling<VkPipelineDepthStencilStateCreateInfo>();
  state.viewport.pViewports = dangling<VkViewport>();
  state.viewport.pScissors = dangling<VkRect2D>();
  state.multisample.pSampleMask = dangling<VkSampleMask>();
  state.blend.pAttachments = dangling<VkPipelineColorBlendAttachmentState>();
  driver().judge = [&](const SeenInfo&) {
    while (log().find("vkCreateGraphicsPipelines has been") == std::string::npos) usleep(1000);
    return VK_SUCCESS;
  };
  EXPECT_EQ(create(state.info), VK_SUCCESS);
  std::string described;
  for (const fs::path& folder : os::list_folder(home / "state/whittle/incidents"))
    described += read_file(folder / "incident.json");
  EXPECT_THAT(described, AllOf(HasSubstr("pViewportState"), HasSubstr("pColorBlendState"), HasSubstr("pSubpasses"),
                               Not(HasSubstr("pViewports"))));
}

}  // namespace
}  // namespace whittle::test
