// whittle incidents, replay, reduce and bisect.
#include <bit>

#include "core/system/os.h"
#include "core/text/hash.h"
#include "fixture.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

class Tools : public IncidentTest {
 protected:
  void expect_error(const Arguments& arguments, const std::string& message, const Arguments& command = {}) const {
    const ProcessResult result = whittle(arguments, command);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(message));
  }

  // Under the validation layer, which would print any fault in what is recreated.
  void expect_faithful_replay(const Arguments& arguments) {
    EXPECT_EQ(launch(arguments).status, kCrashed);
    const ProcessResult result = whittle({"replay", "last"});
    EXPECT_THAT(result.out, testing::StartsWith("original:  passes\nrewritten: crashes (signal 11")) << result.err;
    EXPECT_EQ(result.status, 3);
    const fs::path share = on_new_vulkan() ? new_vulkan_prefix() / "share" : "/usr/share";
    const ScopedEnvironment validated(
        {{"VK_LAYER_PATH", share / "vulkan/explicit_layer.d"}, {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"}});
    EXPECT_THAT(whittle({"replay", "--here", "--code", "original", "last"}).out,
                AllOf(HasSubstr("it returned VK_SUCCESS"), Not(HasSubstr("VUID"))));
    EXPECT_THAT(incidents(), SizeIs(1));
  }

  [[nodiscard]] std::vector<Words> reduced_modules() const {
    std::vector<Words> modules;
    for (const fs::path& path : os::list_folder(home / "out dir")) {
      if (path.extension() == ".spv") modules.push_back(gpu::read_spirv(path));
    }
    return modules;
  }

  // The program, with sixteen healthy shaders before that one.
  Arguments crowd(const std::string& last) {
    Arguments arguments = {"compute"};
    for (int i = 0; i < 16; ++i) {
      write_shader(arguments.emplace_back(std::to_string(i) + ".spv"), "mode * " + std::to_string(i));
    }
    arguments.push_back(last);
    return program(arguments);
  }
};

TEST_F(Tools, AComputePipelineIsReplayed) { expect_faithful_replay({"compute", folded(kCrashes)}); }

TEST_F(Tools, AModuleIsReplayed) { expect_faithful_replay({"compute", folded(kCrashesInModule)}); }

TEST_F(Tools, AGraphicsPipelineIsReplayed) {
  write_shader("f.spv", "mode + 1", Stage::kFragment);
  expect_faithful_replay({"graphics", "vertex.spv", folded(kCrashes, "f.spv")});
  EXPECT_THAT(description(), HasSubstr(R"("pImmutableSamplers":[{"sType":"VkSamplerCreateInfo","maxLod":2.5}])"));
}

TEST_F(Tools, LinkedLibrariesAreReplayedAndPutInQuarantine) {
  REQUIRE_NEW_VULKAN();
  write_shader("f.spv", "mode + 1", Stage::kFragment);
  const Arguments arguments = {"libraries", "vertex.spv", folded(kCrashes, "f.spv")};
  expect_faithful_replay(arguments);
  EXPECT_EQ(launch(arguments).status, kCrashed);
  EXPECT_EQ(launch(arguments).status, 0);
}

TEST_F(Tools, AShaderObjectIsReplayed) {
  REQUIRE_NEW_VULKAN();
  expect_faithful_replay({"object", folded(kCrashes)});
}

TEST_F(Tools, IncidentsAreListedShownAndCleared) {
  const std::string name = "bad\x1b[2J\xff\".spv";
  const std::string other = write_shader(name, "1 + mode");
  whittle({"run"}, program({"compute", folded(kCrashes)}));
  const std::string first = whittle({"incidents"}).out;
  const std::string id = incidents().at(0).filename();
  EXPECT_THAT(first, AllOf(HasSubstr(id + "  died    incident-program"), HasSubstr("In quarantine: " + sum_hash)));
  for (int deaths = 0; deaths < 2; ++deaths) launch({"compute", folded(kExits, name)});
  EXPECT_THAT(whittle({"incidents", "show"}).out,
              AllOf(HasSubstr(other), HasSubstr("bad\\x1b[2J"), HasSubstr("llvmpipe")));
  EXPECT_THAT(whittle({"replay", "--code", "rewritten", "last"}).out, "rewritten: crashes (exit status 7)\n");
  expect_error({"incidents", "show", "2"}, "could be any of");
  expect_error({"incidents", "clear", ".."}, "there is no incident '..'");
  EXPECT_EQ(whittle({"incidents", "clear", id}).status, 0);
  EXPECT_THAT(whittle({"incidents", "list"}).out,
              AllOf(Not(HasSubstr(sum_hash)), HasSubstr("In quarantine: " + other)));
}

TEST_F(Tools, ADamagedIncidentGetsAClearError) {
  expect_error({"replay", "last"}, "there are no incidents");
  expect_error({"replay", "./cache"}, "is not an incident");
  whittle({"run"}, program({"compute", folded(kCrashes)}));
  const fs::path file = incidents().at(0) / "incident.json";
  const std::string text = read_file(file);
  const auto changed = [&](const std::string& from, const std::string& to) {
    write_file(file, std::string(text).replace(text.find(from), from.size(), to));
  };
  changed("\"version\": 1", "\"version\": 2");
  expect_error({"replay", file}, "its version is 2");
  changed(sum_hash, "../../x");
  expect_error({"replay", file}, "is not a hash");
  changed("\"pName\": \"main\"", "\"pName\": 4");
  expect_error({"replay", file}, "incident.json is damaged");
  write_file(file, text.substr(0, 300));
  expect_error({"replay", file}, "cannot read the incident");
  write_file(file, text);
  fs::remove(incidents().at(0) / (sum_hash + ".original.spv"));
  expect_error({"replay", file}, "is not in the incident");
}

TEST_F(Tools, ABatchIsReducedToOneSmallValidShader) {
  write_shader("other.spv", "mode + 2");
  launch({"batch", "other.spv=1", folded(kCrashes), "other.spv=2"});
  {
    const ScopedEnvironment without_reducer(Environment{{"PATH", home.path()}});
    expect_error({"reduce", "last"}, "spirv-tools");
  }
  expect_error({"reduce", "last", "--out", "."}, "is not an empty folder");
  expect_error({"reduce", "last", "--code", "original"}, "nothing to reduce");
  const ProcessResult result = whittle({"reduce", "last", "--out", "out dir"});
  EXPECT_THAT(result.out, HasSubstr("it still crashes (signal 11"));
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
  ASSERT_THAT(reduced_modules(), SizeIs(1));
  const Words code = reduced_modules()[0];
  EXPECT_EQ(find_fault(code, {.environment = SPV_ENV_VULKAN_1_3}), std::nullopt);
  EXPECT_THAT(*disassemble(code),
              AllOf(HasSubstr(std::to_string(kCrashes)), Not(HasSubstr("OpLoopMerge")), Not(HasSubstr("OpStore"))));
  EXPECT_THAT(read_file(home / "out dir/README.txt"),
              AllOf(HasSubstr("llvmpipe"), HasSubstr("accepts all of this code")));
  EXPECT_THAT(whittle({"replay", "out dir"}).out, HasSubstr("original:  crashes"));
}

TEST_F(Tools, ALargeShaderIsReducedInFewTrials) {
  std::string body = "0u";
  for (std::uint32_t arm = 0; arm < 200; ++arm) {
    body +=
        "; if (data[3] == " + std::to_string(arm) + ") data[1] += " + std::to_string(arm == 77 ? kCrashes : arm) + "u";
  }
  write_shader("large.spv", body);
  launch({"compute", "large.spv"});
  const std::string out = whittle({"reduce", "last", "--out", "out dir"}).out;
  EXPECT_THAT(out, ContainsRegex(" to [0-9]{3} B in [0-9]{1,2} trials"));
}

TEST_F(Tools, FromAFrozenGameToAMinimalCase) {
  const Words code = assembled(kStrayBranch);
  write_words(home / "water.spv", code);
  set("rewrite", std::nullopt);
  set("hang_timeout", "0.5");
  {
    const Process game(program({"graphics", "vertex.spv", "water.spv"}), here());
    await(game, "whittle replay");
    const std::string log = game.err();
    EXPECT_THAT(log.substr(0, log.find(kStuck)),
                AllOf(HasSubstr("water.spv"), HasSubstr("Branch must appear in a block")));
    EXPECT_THAT(log.substr(log.find(kStuck)),
                AllOf(HasSubstr("vkCreateGraphicsPipelines"), HasSubstr(shader_hash(code)),
                      HasSubstr("INVALID: Branch must appear in a block"), ContainsRegex("> +19 +OpBranch")));
  }
  EXPECT_THAT(whittle({"replay", "last"}).out, HasSubstr("original:  hangs"));
  const ProcessResult result = whittle({"reduce", "last", "-o", "out dir", "--timeout", "0.5"});
  EXPECT_THAT(result.out, HasSubstr("it still hangs")) << result.err;
  std::string text;
  for (const Words& words : reduced_modules()) text += *disassemble(words);
  EXPECT_EQ(occurrences(text, "OpBranch"), 2);
  EXPECT_THAT(text, Not(HasSubstr("OpStore")));
  EXPECT_THAT(read_file(home / "out dir/README.txt"), HasSubstr("Branch must appear in a block"));

  set("on_invalid_input", "fail");
  EXPECT_THAT(launch({"graphics", "vertex.spv", "water.spv"}).err,
              AllOf(HasSubstr("VK_ERROR_VALIDATION_FAILED"), Not(HasSubstr(kStuck))));
}

TEST_F(Tools, BisectingFindsTheShaderAndTransformationThatChangeTheOutput) {
  // The mark appears only once the loop is unrolled.
  const std::string hash =
      write_shader("loop.spv", "0u; uint x = mode; for (int i = 0; i < 3; ++i) x += i / 2; data[0] = x");
  const ProcessResult result = whittle({"bisect"}, crowd(folded(kMiscompiled, "loop.spv")));
  EXPECT_THAT(result.out, AllOf(HasSubstr(hash + " (compute, \"loop.spv\")"), HasSubstr("transformation: unroll"),
                                HasSubstr("the output differs")))
      << result.err;
  EXPECT_LE(occurrences(result.err, " rewritten: "), 2 + std::bit_width(17U));
}

TEST_F(Tools, BisectingFindsACrashOrAHangAndLeavesNoIncident) {
  const ProcessResult crash = whittle({"bisect"}, crowd(folded(kCrashes)));
  EXPECT_THAT(crash.out, AllOf(HasSubstr(sum_hash), HasSubstr("signal 11"))) << crash.err;
  const ProcessResult hang =
      whittle({"bisect", "--timeout", "3", "--set", "disable=inline,variables,unroll,share,branches"},
              program({"compute", folded(kHangs)}));
  EXPECT_THAT(hang.out, AllOf(HasSubstr(sum_hash), HasSubstr("timed out"))) << hang.err;
  EXPECT_FALSE(fs::exists(state()));
}

TEST_F(Tools, BisectingFindsAWrongReplacementThroughAFileDespiteNoise) {
  write_shader("edits/" + sum_hash + ".spv", "mode + 2");
  write_shader("other.spv", "mode + 3");
  const ProcessResult result = whittle({"bisect", "--set", "replace_dir=edits", "--compare", "result"},
                                       {"sh", "-c", "echo $$; \"$0\" compute other.spv sum.spv >result", PROGRAM});
  EXPECT_THAT(result.out, AllOf(HasSubstr(sum_hash), HasSubstr("replaced by"), HasSubstr("result differs")));
  EXPECT_THAT(result.err, HasSubstr("so it is not compared"));
}

TEST_F(Tools, PathsInSettingsSurviveALauncherThatChangesFolder) {
  write_file(home / "list", sum_hash);
  set_environment({{"HOME", home.path()}});
  const Arguments launcher = {"sh", "-c", R"(here=$PWD; cd / && "$0" compute "$here/$1")", PROGRAM,
                              folded(kMiscompiled)};
  EXPECT_EQ(whittle({"run", "--set", "skip=@list", "--set", "dump_dir=~/dump"}, launcher).out, printed(kMiscompiled));
  EXPECT_TRUE(fs::exists(home / "dump" / (sum_hash + ".spv")));
  EXPECT_THAT(whittle({"ab", "-o", "out", "--runs", "1", "--b", "skip=@list"}, launcher).out, HasSubstr("is the same"));
  expect_error({"bisect", "--set", "skip=@list"}, "nothing to find", launcher);
}

TEST_F(Tools, BisectingSaysWhenThereIsNothingToFind) {
  expect_error({"bisect"}, "nothing to find", program({"compute", "sum.spv"}));
  expect_error({"bisect"}, "no shader stages seen", {"true"});
  expect_error({"bisect", "--compare", "sum.spv"}, "did not write sum.spv", program({"compute", "sum.spv"}));
}

}  // namespace
}  // namespace whittle::test
