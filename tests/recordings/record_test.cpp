// whittle record, and the layer's setting behind it.
#include <csignal>

#include "core/system/os.h"
#include "fixture.h"

namespace whittle::test {
namespace {

class Recording : public RecordingTest {
 protected:
  static Arguments shell(const std::string& script) { return {"sh", "-c", script, PROGRAM}; }

  [[nodiscard]] bool has_leftovers() const {
    return std::ranges::any_of(os::list_folder(home.path()), [](auto& path) { return path.extension() == ".old"; });
  }
};

TEST_F(Recording, HasEveryCallAndEachShaderOnceOverSeveralProcesses) {
  const ProcessResult result = record(shell(
      R"("$0" compute sum.spv=1 sum.spv=1 & "$0" batch sum.spv=2 sum.spv=3 & wait; "$0" graphics vertex.spv f.spv; exit 5)"));
  EXPECT_EQ(result.status, 5);
  EXPECT_EQ(result.out, printed(2) + printed(2));
  EXPECT_THAT(result.err, HasSubstr("recorded 5 pipelines with 3 shaders"));
  EXPECT_EQ(count(RecordKind::kCall), 4);
  EXPECT_EQ(count(RecordKind::kShader), 3);
  EXPECT_EQ(count(RecordKind::kDevice), 1);
  EXPECT_EQ(replay()["totals"]["passed"], 5);
}

TEST_F(Recording, HoldsTheProgramsOwnCodeOnceEvenIfTheCallIsRepeatedWithIt) {
  EXPECT_EQ(whittle({"record", "-o", kFile}, program({"compute", folded(kFails)})).out, printed(kFails));
  EXPECT_EQ(outcomes(), Arguments{"fallback"});
  EXPECT_EQ(count(RecordKind::kCall), 1);
  EXPECT_EQ(occurrences(read_file(home / kFile), read_file(home / "sum.spv")), 1);
}

TEST_F(Recording, HasTheCallInWhichTheProgramDied) {
  EXPECT_EQ(whittle({"record", "-o", kFile}, program({"compute", "sum.spv", folded(kCrashes)})).status, kCrashed);
  EXPECT_THAT(column(replay({}, 3), "/result"), ElementsAre("passes", "crashes"));
}

TEST_F(Recording, IsReadableWhenThreadsAreKilledTogetherWithWhittle) {
  write_shader("other.spv", "mode + 2");
  const std::string command = WHITTLE_BIN "/whittle";
  Process process({command, "record", "-o", kFile, PROGRAM, "churn", "sum.spv", "other.spv"}, here());
  await(process, "churning");
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (fs::file_size(home / kFile) < 20'000 && std::chrono::steady_clock::now() < deadline) usleep(1000);
  kill(-process.pid(), SIGKILL);
  EXPECT_EQ(process.wait().status, 128 + SIGKILL);
  const json replayed = replay();
  EXPECT_GT(replayed["totals"]["passed"], 10);
  EXPECT_THAT(column(replayed, "/result"), Each("passes"));
}

TEST_F(Recording, ReplacesAnEarlierFileOnlyWithPipelines) {
  write_file(home / kFile, "precious");
  EXPECT_EQ(record({"./no-such-program"}).status, 127);
  EXPECT_EQ(record({"env", "./no-such-program"}).status, 127);
  const ProcessResult idle = record({"true"});
  EXPECT_EQ(idle.status, 1);
  EXPECT_THAT(idle.err, HasSubstr("nothing was recorded"));
  expect_error({"record", "-o", kFile, "--set", "rewrite=soon", "true"}, "rewrite");
  EXPECT_EQ(read_file(home / kFile), "precious");
  EXPECT_FALSE(has_leftovers());

  EXPECT_EQ(record(program({"compute", "sum.spv"})).status, 0);
  EXPECT_EQ(count(RecordKind::kCall), 1);
  EXPECT_FALSE(has_leftovers());
}

TEST_F(Recording, ABadDestinationIsRefusedBeforeTheProgramStarts) {
  expect_error({"record", "-o", ".", "touch", "started"}, "not a plain file");
  expect_error({"record", "-o", "no/such/folder", "touch", "started"}, "cannot write");
  EXPECT_FALSE(fs::exists(home / "started"));
}

TEST_F(Recording, AFileThatCannotBeWrittenDoesNotHarmTheProgram) {
  for (const auto& [file, message] : {std::pair("no/such/folder", "cannot write"), {"/dev/full", "cannot grow"}}) {
    set("record", file);
    const ProcessResult result = launch({"compute", "sum.spv=1", "sum.spv=2"});
    EXPECT_EQ(result.out, printed(2) + printed(3));
    EXPECT_EQ(occurrences(result.err, message), 1) << result.err;
  }
}

class RecordingLayer : public LayerTest {
 protected:
  RecordingLayer() {
    set("record", home / kFile);
    set("rewrite", std::nullopt);
    driver().has_cache = true;
  }

  [[nodiscard]] std::ptrdiff_t calls() const {
    const std::string bytes = read_file(home / kFile);
    return std::ranges::count(split_records(bytes).whole, RecordKind::kCall, &StoredRecord::kind);
  }
};

TEST_F(RecordingLayer, HasAProbeOfTheCacheOnlyIfItHits) {
  VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .pipelineCreationCacheControl = VK_TRUE};
  options.device_next = &features;
  const VkComputePipelineCreateInfo info = compute_info(branching_shader());
  VkComputePipelineCreateInfo probe = info;
  probe.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  ASSERT_EQ(create({probe}), VK_PIPELINE_COMPILE_REQUIRED);
  ASSERT_EQ(create({info}), VK_SUCCESS);
  EXPECT_EQ(calls(), 1);
  ASSERT_EQ(create({probe}), VK_SUCCESS);
  EXPECT_EQ(calls(), 2);
}

}  // namespace
}  // namespace whittle::test
