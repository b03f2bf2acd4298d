// Settings, the log, the report and debug names.
#include "core/settings/settings.h"

#include <bit>

#include "core/system/folders.h"
#include "core/text/hash.h"
#include "core/text/names.h"
#include "layer/fixture.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

class LayerSettings : public LayerTest {
 protected:
  void give(const char* key, VkLayerSettingTypeEXT type, const void* value) {
    given_.push_back({kLayerName, key, type, 1, value});
    from_program_.settingCount = gpu::count(given_);
    from_program_.pSettings = given_.data();
    options.instance_next = &from_program_;
    // Loaders older than the extension refuse its name, but pass its structure on.
    if (on_new_vulkan()) options.instance_extensions = {VK_EXT_LAYER_SETTINGS_EXTENSION_NAME};
  }

  std::string outcome() {
    restart();
    compile(branching_shader(1));
    return last_record().outcome;
  }

  bool keeps_names() {
    restart();
    return disassemble(compile(branching_shader()).code).value().find("OpName") != std::string::npos;
  }

 private:
  std::vector<VkLayerSettingEXT> given_;
  VkLayerSettingsCreateInfoEXT from_program_{.sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT};
};

TEST_F(LayerSettings, TheEnvironmentBeatsTheFileWhichBeatsTheProgram) {
  set("rewrite", std::nullopt);
  EXPECT_EQ(outcome(), "unchanged");
  const char* never = "never";
  give("rewrite", VK_LAYER_SETTING_TYPE_STRING_EXT, static_cast<const void*>(&never));
  EXPECT_EQ(outcome(), "skipped");
  write_file(home / "vk_layer_settings.txt", "# A comment\nwhittle_optimizer.rewrite = always\n");
  EXPECT_EQ(outcome(), "optimized");
  set_environment({{"VK_WHITTLE_OPTIMIZER_REWRITE", "never"}});
  EXPECT_EQ(outcome(), "skipped");
  set("rewrite", "auto");
  EXPECT_EQ(outcome(), "unchanged");
  EXPECT_EQ(log(), "");
}

TEST_F(LayerSettings, AFileWorksHoweverItWasSavedOrTyped) {
  set("rewrite", std::nullopt);
  for (const char* text : {"\xEF\xBB\xBFwhittle_optimizer.rewrite = always\r\n\r\n", "Whittle_Optimizer.Rewrite=ALWAYS",
                           "other.key = 1\rwhittle_optimizer.rewrite = \"always\" # why not\r"}) {
    write_file(home / "vk_layer_settings.txt", text);
    EXPECT_EQ(outcome(), "optimized") << text;
  }
  EXPECT_EQ(log(), "");
  write_file(home / "vk_layer_settings.txt", "whittle_optimizer.rewirte = always");
  EXPECT_EQ(outcome(), "unchanged");
  EXPECT_THAT(log(), HasSubstr("there is no setting 'rewirte'"));
}

TEST_F(LayerSettings, APathInAFileIsTakenAsItWasMeant) {
  set_environment({{"HOME", home.path()}});
  const std::map<std::string, std::string> folders = {{"~/x", "x"},
                                                      {"\"~/C# game/shaders\" # there", "C# game/shaders"},
                                                      {"~/F# game\t# it's there", "F# game"},
                                                      {"'~/take #2'", "take #2"},
                                                      {"~/Bob's # or Ann's", "Bob's"}};
  for (const auto& [typed, folder] : folders) {
    write_file(home / "vk_layer_settings.txt", "whittle_optimizer.dump-dir = " + typed + "\r\n");
    outcome();
    EXPECT_TRUE(fs::is_directory(home / folder)) << typed;
  }
  EXPECT_EQ(log(), "");
}

TEST_F(LayerSettings, AFileOrLineThatCannotBeUsedIsNamed) {
  const std::map<std::string, std::string> causes = {
      {std::string("\xFF\xFEw\0h\0", 6), "are ignored: it is binary or UTF-16"},
      {std::string("w\0h\0", 4), "are ignored: it is binary or UTF-16"},
      {"# whittle\nother.key\nwhittle_optimizer.only: vertex",
       "vk_layer_settings.txt:3: expected whittle_optimizer.KEY"},
      {"VK_WHITTLE_ONLY=vertex", "not 'VK_WHITTLE_ONLY=vertex'"},
      {"only = vertex", "not 'only = vertex'"},
      {"whittle_optimizer.dump_dir = $HOME/x", "only ~/ is expanded"},
      {"whittle_optimizer.only = @~ann/x", "only ~/ is expanded"},
      {"whittle_optimizer.dump_dir = \"x y", "quotation marks"}};
  for (const auto& [text, cause] : causes) {
    fs::remove(home / "log");
    write_file(home / "vk_layer_settings.txt", text);
    EXPECT_EQ(outcome(), "optimized");
    EXPECT_THAT(log(), HasSubstr(cause));
    EXPECT_EQ(occurrences(log(), "whittle: error"), 1);
  }
  set_environment({{"VK_LAYER_SETTINGS_PATH", home / "typo.txt"}});
  outcome();
  EXPECT_THAT(log(), HasSubstr("typo.txt', which does not exist"));
}

TEST_F(LayerSettings, OnlyOneFileIsRead) {
  set("rewrite", std::nullopt);
  write_file(home / "vk_layer_settings.txt", "whittle_optimizer.rewrite = never");
  EXPECT_EQ(outcome(), "skipped");
  write_file(home / "other.txt", "Whittle_optimizer.rewrite = always");
  set_environment({{"VK_LAYER_SETTINGS_PATH", home / "other.txt"}});
  EXPECT_EQ(outcome(), "optimized");
  write_file(home / "data/vulkan/settings.d/vk_layer_settings.txt", "");
  EXPECT_EQ(outcome(), "unchanged");
}

TEST_F(LayerSettings, TheProgramMayGiveTypedValues) {
  const VkBool32 keep = VK_TRUE;
  const std::uint32_t size = 0;
  give("keep_debug_info", VK_LAYER_SETTING_TYPE_BOOL32_EXT, &keep);
  give("cache_size", VK_LAYER_SETTING_TYPE_UINT32_EXT, &size);
  EXPECT_TRUE(keeps_names());
  EXPECT_FALSE(fs::exists(home / "cache"));
  EXPECT_EQ(log(), "");
}

TEST_F(LayerSettings, DebugInformationIsStrippedUnlessKept) {
  EXPECT_FALSE(keeps_names());
  set("keep_debug_info", "1");
  EXPECT_TRUE(keeps_names());
}

TEST_F(LayerSettings, AVariableWithoutThePrefixBelongsToOtherSoftware) {
  set("rewrite", std::nullopt);
  set_environment({{"VK_REWRITE", "always"}});
  EXPECT_EQ(outcome(), "unchanged");
  const char* never = "never";
  give("rewrite", VK_LAYER_SETTING_TYPE_STRING_EXT, static_cast<const void*>(&never));
  EXPECT_EQ(outcome(), "skipped");
}

TEST_F(LayerSettings, AutoRewritesAnUbershader) {
  set("rewrite", std::nullopt);
  const Words code = branching_shader(150);
  EXPECT_LT(compile(code, {{0, 7}}).code.size(), code.size() / 10);
}

TEST_F(LayerSettings, NeverOnlyObserves) {
  set("rewrite", "never");
  const Words code = branching_shader();
  EXPECT_EQ(compile(code).code, code);
  EXPECT_EQ(last_record().reason, "the setting 'rewrite' is 'never'");
  EXPECT_EQ(last_record().time_us.at("analyse"), 0);
}

TEST_F(LayerSettings, ABadValueIsNamedAndIgnored) {
  set("rewrite", "some\x1b[2Jtimes");
  set("cache_size", "-1");
  set("report", home / "missing/report.jsonl");
  const Words code = branching_shader(1);
  EXPECT_EQ(compile(code).code, code);
  EXPECT_THAT(log(), AllOf(HasSubstr(R"(setting 'rewrite' takes auto, always or never, not 'some\x1b[2Jtimes')"),
                           HasSubstr("setting 'cache_size' takes a whole number, 0 or more, not '-1'"),
                           HasSubstr("setting 'report': cannot write to"), HasSubstr("No such file or directory")));
}

TEST_F(LayerSettings, APathKeepsItsCommasAndColons) {
  for (const char* name : {"12:30.jsonl", "a,b:c.jsonl"}) {
    restart();
    set("report", home / name);
    compile(branching_shader());
    EXPECT_THAT(read_report(home / name), SizeIs(1)) << name;
  }
  restart();
  set("report", std::nullopt);
  write_file(home / "vk_layer_settings.txt", "whittle_optimizer.report = " + (home / "13:45.jsonl").string());
  compile(branching_shader());
  EXPECT_THAT(read_report(home / "13:45.jsonl"), SizeIs(1));
}

TEST(SettingsTable, TakesWhatPeopleType) {
  Settings settings = default_settings();
  EXPECT_EQ(settings.cache_size, 256);
  EXPECT_EQ(apply_setting(settings, "Keep_Debug_Info", " Yes "), std::nullopt);
  EXPECT_TRUE(settings.keep_debug_info);
  for (const char* bad : {"", "1.5", "12MB", "4294967296"})
    EXPECT_NE(apply_setting(settings, "cache_size", bad), std::nullopt);
  EXPECT_EQ(settings.cache_size, 256);
  EXPECT_THAT(apply_setting(settings, "rewrit", "auto").value(), AllOf(HasSubstr("'rewrit'"), HasSubstr("rewrite, ")));
}

TEST(SettingsTable, TakesQuotesDashesAndAnySeparatorBetweenChoices) {
  Settings settings = default_settings();
  EXPECT_EQ(apply_setting(settings, "validate-input", "'On-Failure'"), std::nullopt);
  EXPECT_EQ(apply_setting(settings, "hang_timeout", "\"2.5\"\r"), std::nullopt);
  EXPECT_EQ(settings.hang_timeout, 2.5);
  EXPECT_EQ(apply_setting(settings, "disable", "fold dead_code;Inline"), std::nullopt);
  EXPECT_EQ(settings.disable, 0b1000101);
}

TEST(SettingsTable, AnAnchoredValueMeansTheSameInAnyFolder) {
  const TempDir temporary;
  const ScopedEnvironment environment(Environment{{"HOME", "/home/a"}});
  const fs::path start = fs::canonical(temporary.path()) / "Bob's, #1";
  fs::create_directory(start);
  const fs::path before = fs::current_path();
  fs::current_path(start);
  const std::map<std::string, std::string> typed = {{"only", "@list"},
                                                    {"skip", "vertex, \"a, b\", @~/list"},
                                                    {"dump_dir", "'x y '"},
                                                    {"report", "~/r"},
                                                    {"log_file", ""}};
  std::map<std::string, std::string> anchored;
  for (const auto& [key, text] : typed) anchored[key] = anchored_value(*find_setting(key), text);
  fs::current_path(before);

  Settings settings = default_settings();
  for (const auto& [key, text] : anchored) EXPECT_EQ(apply_setting(settings, key, text), std::nullopt);
  EXPECT_THAT(settings.only, ElementsAre("@" + (start / "list").string()));
  EXPECT_THAT(settings.skip, ElementsAre("vertex", "a, b", "@/home/a/list"));
  EXPECT_EQ(settings.dump_dir, start / "x y ");
  EXPECT_EQ(settings.report, "/home/a/r");
  EXPECT_EQ(settings.log_file, "");
}

TEST(SettingsTable, MatchesItsPage) {
  const TempDir folder;
  ASSERT_EQ(run_process({DESCRIBE, "page", folder / "page"}).status, 0);
  EXPECT_EQ(read_file(SETTINGS_PAGE), read_file(folder / "page")) << "build the target update-settings-doc";
}

TEST(SettingsTable, IsInBothManifests) {
  for (const char* kind : {"implicit_layer.d", "explicit_layer.d"}) {
    const std::string manifest =
        read_file(fs::path(LAYER_LIBRARY).parent_path() / "../share/vulkan" / kind / "VkLayer_whittle.json");
    for (const Setting& setting : setting_table()) {
      EXPECT_THAT(manifest, HasSubstr('"' + environment_variable(setting) + '"'));
    }
  }
}

TEST(Folders, PruningRemovesTheOldestFirst) {
  const TempDir folder;
  auto time = fs::file_time_type::clock::now();
  for (const char* name : {"d", "c", "b", "a"}) {
    write_file(folder / name / "file", std::string(100, 'x'));
    fs::last_write_time(folder / name, time -= std::chrono::hours(1));
  }
  const auto left = [&] { return std::set<fs::path>(fs::directory_iterator(folder.path()), {}); };
  prune_folder(folder.path(), 1000, 3);
  EXPECT_THAT(left(), ElementsAre(folder / "b", folder / "c", folder / "d"));
  prune_folder(folder.path(), 250, 3);
  EXPECT_THAT(left(), ElementsAre(folder / "c", folder / "d"));
  prune_folder(folder.path(), 1, 3);
  EXPECT_THAT(left(), ElementsAre(folder / "d"));
}

TEST(Folders, FollowTheXdgRules) {
  const ScopedEnvironment environment({{"HOME", "/home/a"}, {"XDG_CACHE_HOME", "relative"}, {"XDG_STATE_HOME", "/s"}});
  EXPECT_EQ(cache_folder(), "/home/a/.cache/whittle");
  EXPECT_EQ(state_folder(), "/s/whittle");
  const ScopedEnvironment homeless(Environment{{"HOME", std::nullopt}});
  EXPECT_EQ(cache_folder(), "");
}

using Diagnostics = LayerTest;

TEST_F(Diagnostics, AHealthyRunPrintsNothing) {
  set("log_file", std::nullopt);
  testing::internal::CaptureStderr();
  compile(branching_shader());
  restart();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");

  set("log_level", "info");
  testing::internal::CaptureStderr();
  compile(branching_shader());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(": optimized, "));
}

TEST_F(Diagnostics, TheReportHasARecordForEachStageAndIsAppendedTo) {
  const Words code = branching_shader();
  const SeenStage seen = compile(code, {{9, 0xfffffffffffffffe, 8}, {0, 2}});
  restart();
  create({compute_info(code, {{0, 1}}), compute_info(code, {{0, 2}, {9, 0xfffffffffffffffe, 8}})});

  const std::vector<Record> records = report();
  ASSERT_THAT(records, SizeIs(3));
  const Record& first = records[0];
  EXPECT_EQ(first.version, 1);
  EXPECT_EQ(first.shader, shader_hash(code));
  EXPECT_EQ(first.stage + " " + first.entry_point + " " + first.route + " " + first.outcome + " " + first.result,
            "compute main compute optimized VK_SUCCESS");
  EXPECT_THAT(first.constants, ElementsAre(testing::Pair("0", 2), testing::Pair("9", 0xfffffffffffffffe)));
  EXPECT_EQ(first.bytes_in, code.size() * 4);
  EXPECT_EQ(first.bytes_out, seen.code.size() * 4);
  for (const char* step : {"cache", "analyse", "specialize", "validate", "driver"})
    EXPECT_GT(first.time_us.at(step), 0);
  EXPECT_GT(first.time_us.at("layer"), first.time_us.at("validate"));

  EXPECT_EQ(records[2].pipeline, first.pipeline);
  EXPECT_NE(records[1].pipeline, first.pipeline);
  EXPECT_NE(records[1].call, first.call);
  EXPECT_EQ(records[1].call, records[2].call);
  EXPECT_EQ(records[2].index, 1);
}

TEST_F(Diagnostics, TheCommandLinesReportDoesNotDisplaceTheUsers) {
  set_environment({{kSummaryVariable, home / "summary"}});
  compile(branching_shader());
  EXPECT_THAT(report(), SizeIs(1));
  EXPECT_EQ(read_file(home / "summary"), read_file(home / "report.jsonl"));
}

TEST_F(Diagnostics, AFullDiskCostsOnlyTheReport) {
  set("report", "/dev/full");
  const Words code = branching_shader();
  compile(code);
  EXPECT_NE(compile(code).code, code);
  EXPECT_EQ(log(), "whittle: error: the report is incomplete: its file cannot grow\n");
}

TEST_F(Diagnostics, MessagesReachTheProgramsMessengers) {
  std::string at_creation;
  std::string later;
  std::string errors;
  const auto chained = messenger_info(
      at_creation, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT);
  options.instance_next = &chained;
  options.instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  set("keep_debug_info", "perhaps");
  set("log_level", "info");
  auto all = create_messenger(device().instance(), messenger_info(later, VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT));
  auto few =
      create_messenger(device().instance(), messenger_info(errors, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT));
  compile(branching_shader());
  all.reset();
  few.reset();
  compile(branching_shader());
  restart();

  EXPECT_THAT(at_creation, AllOf(HasSubstr("setting 'keep_debug_info' takes"), Not(HasSubstr("whittle: info"))));
  EXPECT_EQ(occurrences(later, "whittle: info: compute shader"), 1);
  EXPECT_EQ(errors, "");
}

TEST_F(Diagnostics, DebugNamesReachTheLogTheReportAndToolsBelow) {
  options.instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  set("log_level", "info");
  VkComputePipelineCreateInfo info = compute_info(branching_shader());
  VkDebugUtilsObjectNameInfoEXT name{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                     .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
                                     .objectHandle = std::bit_cast<std::uint64_t>(info.stage.module),
                                     .pObjectName = "wäter \"\n\xff"};
  ASSERT_EQ(DEVICE_COMMAND(vkSetDebugUtilsObjectNameEXT)(device().get(), &name), VK_SUCCESS);
  create({info});
  EXPECT_EQ(last_record().name, "wäter \"\n\uFFFD");
  EXPECT_THAT(log(), HasSubstr(R"("wäter \"\n\xff")"));
  EXPECT_NE(last_stage().module, info.stage.module);
  EXPECT_EQ(last_stage().module_name, name.pObjectName);

  name.pObjectName = "the stage's own";
  info.stage.pNext = &name;
  create({info});
  EXPECT_EQ(last_record().name, "the stage's own");
}

}  // namespace
}  // namespace whittle::test
