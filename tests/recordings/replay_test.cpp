// whittle replay, ab and bisect, on recordings.
#include "fixture.h"

namespace whittle::test {
namespace {

class Replay : public RecordingTest {
 protected:
  // A recording of the replay must be the same again, and the validation layer must find no fault in it.
  json expect_faithful_replay(const Arguments& arguments) {
    EXPECT_EQ(record(program(arguments)).status, 0);
    const fs::path share = on_new_vulkan() ? new_vulkan_prefix() / "share" : "/usr/share";
    const json replayed = replay();
    EXPECT_THAT(column(replayed, "/result"), Each("passes"));
    EXPECT_EQ(whittle({"record", "-o", "again"}, {WHITTLE_BIN "/whittle", "replay", kFile}).status, 0);
    EXPECT_EQ(without_device("again"), without_device(kFile));
    const ScopedEnvironment validated(
        {{"VK_LAYER_PATH", share / "vulkan/explicit_layer.d"}, {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"}});
    EXPECT_THAT(whittle({"replay", kFile}).out, AllOf(HasSubstr("Replayed "), Not(HasSubstr("VUID"))));
    return replayed;
  }

  // A replay makes its own queue.
  [[nodiscard]] Arguments without_device(const std::string& file) const {
    const std::string bytes = read_file(home / file);
    Arguments records;
    for (const StoredRecord& stored : split_records(bytes).whole) {
      if (stored.kind == RecordKind::kDevice) continue;
      records.push_back(stored.kind == RecordKind::kCall ? json::parse(stored.content)["pipelines"].dump() : stored.id);
    }
    return records;
  }

  void enable(const std::string& extension, const json& features = nullptr) const {
    edit(RecordKind::kDevice, [&](json& device) {
      device["create_info"]["ppEnabledExtensionNames"].push_back(extension);
      if (!features.is_null()) device["create_info"]["pNext"].push_back(features);
    });
  }

  void edit_first_info(const std::function<void(json&)>& change) const {
    edit(RecordKind::kCall, [&](json& call) { change(call["pipelines"][0]["create_info"]); });
  }
};

TEST_F(Replay, GivesEachPipelinesHashOutcomeAndTime) {
  const json replayed = expect_faithful_replay({"batch", "sum.spv=1", "sum.spv=2"});
  EXPECT_THAT(column(replayed, "/pipeline"), ElementsAre(report().at(0).pipeline, report().at(1).pipeline));
  EXPECT_THAT(column(replayed, "/index"), ElementsAre(0, 1));
  EXPECT_THAT(column(replayed, "/stages/0/shader"), Each(sum_hash));
  EXPECT_THAT(column(replayed, "/stages/0/outcome"), Each("optimized"));
  EXPECT_THAT(column(replayed, "/cpu_us"), Each(testing::Gt(0)));
  EXPECT_THAT(column(replay({"--set", "skip=sum.spv"}), "/stages/0/outcome"), Each("skipped"));
  EXPECT_THAT(whittle({"replay", kFile, "--measure"}).out,
              ContainsRegex(report().at(1).pipeline + " +[0-9.]+ +[-0-9]+  compute " + sum_hash + " optimized\n"));
}

TEST_F(Replay, CountsMachineInstructionsWhereTheDriverDoes) {
  record(program({"batch", "sum.spv=1", folded(kGrows)}));
  EXPECT_THAT(column(json::parse(whittle({"replay", kFile, "--json"}).out), "/instructions"), Each(json()));
  set_environment({{kCountingVariable, "1"}});
  const json replayed = json::parse(whittle({"replay", kFile, "--json"}).out);
  EXPECT_THAT(column(replayed, "/instructions"), ElementsAre(100, 150));
  EXPECT_EQ(replayed["totals"]["instructions"], 250);
  EXPECT_GT(replayed["totals"]["cpu_us"], 0);
}

TEST_F(Replay, StatisticsAreSwitchedOnInAProgramThatSwitchesThemOff) {
  set_environment(
      {{kCountingVariable, "1"}, {"VK_WHITTLE_MEASURE_DIR", home / "m"}, {"VK_WHITTLE_MEASURE_STATISTICS", "1"}});
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR off{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  options.device_next = &off;
  const gpu::Bindings bindings(device(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  gpu::create_compute_pipeline(device(), bindings.layout(), module(branching_shader()), {});
  EXPECT_THAT(read_file(home / "m/measurements.jsonl"), HasSubstr(R"("Instruction Count":100)"));
}

TEST_F(Replay, MeasuresWithColdCaches) {
  whittle({"record", "-o", kFile}, program({"compute", "sum.spv=1"}));
  for (int i = 0; i < 2; ++i) EXPECT_THAT(column(replay(), "/stages/0/cached"), ElementsAre(false));
}

TEST_F(Replay, MakesAGraphicsPipeline) {
  EXPECT_THAT(column(expect_faithful_replay({"graphics", "vertex.spv", "f.spv=3"}), "/stages/1/stage"),
              ElementsAre("fragment"));
}

TEST_F(Replay, LinksTheLibrariesThatItMade) {
  REQUIRE_NEW_VULKAN();
  const json replayed = expect_faithful_replay({"libraries", "vertex.spv", "f.spv=3"});
  EXPECT_THAT(column(replayed, "/library"), ElementsAre(true, true, false));
  const std::vector<json> hashes = column(replayed, "/pipeline");
  EXPECT_EQ(replayed["pipelines"][2]["libraries"], json::array({hashes.at(0), hashes.at(1)}));
}

TEST_F(Replay, MakesAShaderObject) {
  REQUIRE_NEW_VULKAN();
  EXPECT_THAT(column(expect_faithful_replay({"object", "sum.spv=3"}), "/route"), ElementsAre("shader-object"));
}

TEST_F(Replay, AfterACrashLinksLibrariesFromBeforeItButNotOneThatCrashed) {
  REQUIRE_NEW_VULKAN();
  record(program({"libraries", "vertex.spv", folded(kCrashesInModule, "f.spv")}));
  const json replayed = replay({}, 3);
  EXPECT_THAT(column(replayed, "/result"), ElementsAre("passes", "crashes", "left-out"));
  EXPECT_EQ(replayed["pipelines"][2]["reason"], "one of its libraries was not made");
}

TEST_F(Replay, CarriesOnAfterACrashAHangAndAnExit) {
  record(program({"compute", folded(kCrashes), "sum.spv=1", folded(kHangs), folded(kExits), "sum.spv=2"}));
  const json replayed = replay({"--timeout", "2"}, 3);
  EXPECT_THAT(column(replayed, "/result"), ElementsAre("crashes", "passes", "hangs", "crashes", "passes"));
  EXPECT_EQ(replayed["pipelines"][3]["reason"], "exit status 7");
  EXPECT_THAT(incidents(), IsEmpty());
  EXPECT_THAT(column(replay({"--set", "rewrite=never"}), "/result"), Each("passes"));
}

TEST_F(Replay, LeavesOutOnlyWhatNeedsAnExtensionThatTheDeviceLacks) {
  record(program({"batch", "sum.spv=1", "sum.spv=2"}));
  enable("VK_AMD_pipeline_compiler_control");
  enable("VK_NV_cooperative_matrix",
         {{"sType", "VkPhysicalDeviceCooperativeMatrixFeaturesNV"}, {"cooperativeMatrix", 1}});
  edit_first_info([](json& info) { info["pNext"].push_back({{"sType", "VkPipelineCompilerControlCreateInfoAMD"}}); });
  const json replayed = replay();
  EXPECT_THAT(column(replayed, "/result"), ElementsAre("left-out", "passes"));
  EXPECT_EQ(replayed["devices"][0]["lacks"],
            json({"VK_AMD_pipeline_compiler_control", "VK_NV_cooperative_matrix", "cooperativeMatrix"}));
  EXPECT_THAT(whittle({"replay", kFile}).out,
              AllOf(HasSubstr("Replayed 1 of 2 pipelines"),
                    HasSubstr("Left out 1: this device lacks VK_AMD_pipeline_compiler_control\n")));
}

TEST_F(Replay, KnowsWhatFlagsCapabilitiesAndLimitsNeed) {
  Words code = gpu::read_spirv(home / "sum.spv");
  constexpr std::uint32_t kOpCapability = 0x20011;
  constexpr std::uint32_t kImageGatherBiasLodAmd = 5009;
  code.insert(code.begin() + 5, {kOpCapability, kImageGatherBiasLodAmd});
  write_words(home / "gather.spv", code);
  record(program({"batch", "sum.spv=1", "gather.spv", "sum.spv=2", "sum.spv=3"}));
  enable("VK_AMD_texture_gather_bias_lod");
  enable("VK_NV_ray_tracing_motion_blur");
  edit(RecordKind::kCall, [](json& call) {
    call["pipelines"][0]["create_info"]["flags"] = VK_PIPELINE_CREATE_RAY_TRACING_ALLOW_MOTION_BIT_NV;
    call["pipelines"][2]["create_info"]["stage"]["pNext"].push_back(
        {{"sType", "VkPipelineShaderStageRequiredSubgroupSizeCreateInfo"}, {"requiredSubgroupSize", 1024}});
  });
  EXPECT_THAT(column(replay(), "/reason"), ElementsAre("this device lacks VK_NV_ray_tracing_motion_blur",
                                                       "this device lacks VK_AMD_texture_gather_bias_lod",
                                                       "this device lacks subgroups of 1024", ""));
}

TEST_F(Replay, LeavesOutWhatIsNotDescribedWhole) {
  record(program({"batch", "sum.spv=1", "sum.spv=2"}));
  const std::string recorded = read_file(home / kFile);
  const auto expect_left_out = [&](const char* pointer, const json& value, const std::string& why) {
    write_file(home / kFile, recorded);
    edit_first_info([&](json& info) { info[json::json_pointer(pointer)] = value; });
    const json replayed = replay();
    EXPECT_THAT(column(replayed, "/result"), ElementsAre("left-out", "passes"));
    EXPECT_THAT(replayed["pipelines"][0]["reason"].get<std::string>(), HasSubstr(why));
  };
  expect_left_out("/pNext", json::parse(R"([{"left_out":1999999000}])"), "sType 1999999000 was left out");
  expect_left_out("/layout", "0123456789abcdef", "the recording lacks an object");
  expect_left_out("/stage/variant", "0123456789abcdef", "the recording lacks one of its stages");
  expect_left_out("/stage/pName", 4, "its description is damaged");
  expect_left_out("", nullptr, "made from binaries");
}

TEST_F(Replay, ReportsATornTailAndRefusesDamage) {
  record(program({"compute", "sum.spv=1", "sum.spv=2"}));
  std::string bytes = read_file(home / kFile);
  write_file(home / kFile, bytes.substr(0, bytes.size() - 10));
  const ProcessResult torn = whittle({"replay", kFile});
  EXPECT_EQ(torn.status, 0);
  EXPECT_THAT(torn.out, HasSubstr("Replayed 1 of 1 pipeline"));
  EXPECT_THAT(torn.err, HasSubstr("1 record cut short"));

  const auto with = [&](RecordKind kind, const std::string& content) {
    std::string longer = bytes;
    append_record(longer, kind, content);
    write_file(home / kFile, longer);
  };
  with(static_cast<RecordKind>(99), "from a later release");
  EXPECT_EQ(replay()["totals"]["passed"], 2);
  with(RecordKind::kCall, std::string(100'000, '[') + std::string(100'000, ']'));
  expect_error({"replay", kFile}, "nested too deeply");
  with(RecordKind::kCall, "{}");
  expect_error({"replay", kFile}, "it is damaged");
  with(RecordKind::kShader, std::string(40, 'x'));
  expect_error({"replay", kFile}, "not SPIR-V");
  bytes.back() ^= 1;
  write_file(home / kFile, bytes);
  expect_error({"replay", kFile}, "it is damaged at byte");
  expect_error({"replay", "sum.spv"}, "not a recording");
}

TEST_F(Replay, TextFromTheFileCannotDriveATerminal) {
  record(program({"compute", "sum.spv"}));
  edit(RecordKind::kCall, [](json& call) { call["pipelines"][0]["pipeline"] = "\x1b[2J\nforged"; });
  EXPECT_THAT(whittle({"replay", kFile, "--measure"}).out,
              AllOf(HasSubstr("forged"), Not(HasSubstr("\x1b")), Not(HasSubstr("\nforged"))));
}

TEST_F(Replay, WithoutADriverSaysSo) {
  record(program({"compute", "sum.spv"}));
  set_environment({{"VK_ICD_FILENAMES", home / "none.json"}});
  EXPECT_THAT(replay({}, 1)["pipelines"][0]["reason"].get<std::string>(), HasSubstr("cannot create a Vulkan instance"));
}

TEST_F(Replay, AbListsEachPipeline) {
  set_environment({{kCountingVariable, "1"}});
  record(program({"compute", folded(kGrows), "sum.spv=2"}));
  const ProcessResult result = whittle({"ab", "--runs", "1", "--out", "ab", kFile});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out,
              AllOf(ContainsRegex(report().at(0).pipeline + " +[0-9.]+ +[0-9.]+ +[0-9.]+x +100 +150 +1.500x"),
                    HasSubstr(report().at(1).pipeline), HasSubstr("Replayed 2 of 2 pipelines")));
  EXPECT_EQ(json::parse(read_file(home / "ab/report.json"))["rewritten_stages"], json({{"a", 0}, {"b", 2}}));
}

TEST_F(Replay, BisectFindsTheShaderOnWhichTheDriverCrashes) {
  const std::string other = write_shader("other.spv", "mode + 2");
  record(program({"compute", "other.spv=1", folded(kCrashes), "other.spv=2"}));
  const ProcessResult result = whittle({"bisect", kFile});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("shader:         " + sum_hash), Not(HasSubstr(other)),
                                HasSubstr("pipeline " + report().at(1).pipeline + " crashes (signal 11"),
                                ContainsRegex(report().at(2).pipeline + " +[0-9.]+ +[0-9.]+ +[0-9.]+x")));
}

TEST_F(Replay, BisectFindsTheShaderThatGrows) {
  write_shader("other.spv", "mode + 2");
  record(program({"compute", "other.spv=1", folded(kGrows)}));
  expect_error({"bisect", "--growth", "3", kFile}, "does not count machine instructions");
  set_environment({{kCountingVariable, "1"}});
  expect_error({"bisect", "--growth", "50", kFile}, "nothing to find");
  EXPECT_THAT(whittle({"bisect", "--growth", "49", kFile}).out,
              AllOf(HasSubstr("shader:         " + sum_hash), HasSubstr("grows from 100 to 150 instructions")));
}

}  // namespace
}  // namespace whittle::test
