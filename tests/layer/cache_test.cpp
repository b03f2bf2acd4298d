// What is remembered within a run and across runs, and that no state of the cache changes what the driver gets.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>

#include "layer/fixture.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

class Cache : public LayerTest {
 protected:
  // What the driver gets for each value of the constant, in a new launch.
  std::vector<Words> launch(std::uint32_t first, std::uint32_t end) {
    restart();
    fs::remove(home / "report.jsonl");
    std::vector<Words> codes;
    for (std::uint32_t value = first; value < end; ++value) codes.push_back(compile(code, {{0, value}}).code);
    return codes;
  }

  [[nodiscard]] std::ptrdiff_t hits() const { return std::ranges::count(report(), true, &Record::cached); }

  [[nodiscard]] std::ptrdiff_t validations() const {
    return std::ranges::count_if(report(), [](const Record& record) { return record.time_us.at("validate") > 0; });
  }

  const Words code = branching_shader();
  const fs::path file = home / "cache/whittle/stages-v1";
};

TEST_F(Cache, ASecondLaunchNeitherAnalysesNorValidates) {
  const std::vector<Words> cold = launch(0, 3);
  EXPECT_EQ(validations(), 3);
  EXPECT_EQ(launch(0, 3), cold);
  EXPECT_EQ(hits(), 3);
  for (const Record& record : report()) {
    EXPECT_EQ(record.time_us.at("analyse") + record.time_us.at("specialize") + record.time_us.at("validate"), 0);
  }
}

TEST_F(Cache, EqualOutputIsValidatedOnceInARunEvenWithNoCache) {
  set("cache_size", "0");
  // The module has no constant 9.
  create({compute_info(code, {{9, 1}}), compute_info(code, {{9, 2}})});
  compile(code, {{9, 3}});
  EXPECT_THAT(outcomes(), AllOf(SizeIs(3), Each("optimized")));
  EXPECT_EQ(validations(), 1);
  EXPECT_FALSE(fs::exists(home / "cache"));
}

TEST_F(Cache, LargeStagesValidatedOnSeveralThreadsGetTheirOwnVerdicts) {
  std::string body;
  for (int i = 0; i < 800; ++i) body += "data[" + std::to_string(i) + "] += data[data[0]] * mode;";
  const auto large = [&](const std::string& members) {
    return compile_glsl(
        "#version 450\n#extension GL_EXT_scalar_block_layout : require\nlayout(constant_id = 0) const uint mode = 0;"
        "layout(binding = 0, scalar) buffer Data {" +
        members + " uint data[]; }; void main() {" + body + "}");
  };
  const Words valid = large("");
  const Words invalid = large("vec3 a; vec3 b;");
  create({compute_info(valid, {{0, 3}}), compute_info(invalid, {{0, 3}}), compute_info(valid, {{0, 5}}),
          compute_info(invalid, {{0, 3}}), compute_info(valid, {{0, 7}})});
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "fallback", "optimized", "fallback", "optimized"));
  EXPECT_GT(last_record().bytes_out, 64 << 10) << "large enough to be validated side by side";
}

TEST_F(Cache, AnythingThatCanChangeAVerdictIsInTheKey) {
  const auto misses = [&] { return launch(0, 1), hits() == 0; };
  EXPECT_TRUE(misses());
  EXPECT_FALSE(misses());
  set("keep_debug_info", "true");
  EXPECT_TRUE(misses());
  options.api_version = VK_API_VERSION_1_2;
  EXPECT_TRUE(misses());
  use_faulty_layer("none, but it is another build");
  EXPECT_TRUE(misses());
  EXPECT_FALSE(misses());
  set("rewrite", "auto");
  EXPECT_TRUE(misses());
}

TEST_F(Cache, ASmallStageIsNeitherAnalysedNorStored) {
  set("rewrite", std::nullopt);
  compile(branching_shader(1));
  EXPECT_EQ(last_record().time_us.at("analyse"), 0);
  EXPECT_EQ(fs::file_size(file), 0);
}

TEST_F(Cache, ALargeStageThatIsLeftAloneIsNotAnalysedAgain) {
  VkComputePipelineCreateInfo info = compute_info(branching_shader(50));
  info.stage.pName = "missing";
  create({info, info});
  EXPECT_THAT(outcomes(), Each("skipped"));
  EXPECT_TRUE(last_record().cached);
  EXPECT_EQ(last_record().reason, report()[0].reason);
}

TEST_F(Cache, ASmallStageThatWasTriedInVainIsNotTriedAgain) {
  set("rewrite", std::nullopt);
  std::string work;
  for (int i = 0; i < 100; ++i) work += "data[" + std::to_string(i) + "] *= data[0];";
  const Words words = compile_glsl(
      "layout(constant_id = 9) const bool on = true; layout(binding = 0) buffer Data { uint data[]; };"
      "void main() { if (on) {" +
      work + "} }");
  ASSERT_LT(words.size() * sizeof words[0], 32U << 10U);
  compile(words);
  EXPECT_GT(last_record().time_us.at("analyse"), 0);
  restart();
  compile(words);
  EXPECT_EQ(last_record().outcome, "unchanged");
  EXPECT_TRUE(last_record().cached);
}

TEST_F(Cache, CorruptionCostsOnlyTime) {
  set("cache_size", "1");
  const std::vector<Words> expected = launch(0, 8);
  restart();
  const std::string good = read_file(file);
  std::vector<std::size_t> in_use;
  for (std::size_t at = 0; at < good.size(); ++at) {
    if (good[at] != 0) in_use.push_back(at);
  }
  std::mt19937 random(1);
  std::vector<std::string> damaged = {"", good.substr(0, good.size() - 1), good.substr(0, 100),
                                      std::string(good.size(), '\xff')};
  for (int i = 0; i < 40; ++i) {
    // The head and the slots come first, and are few, so half of the damage is aimed at them.
    damaged.push_back(good);
    char& byte = damaged.back().at(in_use.at(random() % (i % 2 ? in_use.size() : 64)));
    byte = static_cast<char>(byte ^ 1U << random() % 8);
  }
  std::ptrdiff_t misses = 0;
  for (const std::string& contents : damaged) {
    restart();
    write_file(file, contents);
    EXPECT_EQ(launch(0, 8), expected);
    EXPECT_EQ(hits() + validations(), 8);
    misses += validations();
    launch(0, 8);
    EXPECT_GE(hits(), 7) << "it mends itself";
  }
  EXPECT_GT(misses, 50);
  EXPECT_EQ(log(), "");
}

TEST_F(Cache, StaysWithinItsSizeAndKeepsTheNewest) {
  set("cache_size", "2");
  launch(0, 1);
  fs::resize_file(file, 2 << 20);
  set("cache_size", "1");
  constexpr std::uint32_t kMany = 3000;
  const std::vector<Words> all = launch(0, kMany);
  EXPECT_LE(fs::file_size(file), 1 << 20);
  EXPECT_EQ(launch(kMany - 50, kMany), std::vector(all.end() - 50, all.end()));
  EXPECT_EQ(hits(), 50);
  EXPECT_EQ(launch(0, 50), std::vector(all.begin(), all.begin() + 50));
  EXPECT_EQ(hits(), 0);
}

TEST_F(Cache, AFolderThatCannotBeUsedCostsOnlyTime) {
  const std::vector<Words> expected = launch(0, 2);
  restart();
  fs::remove_all(home / "cache");
  write_file(home / "cache", "a file in the folder's place");
  EXPECT_EQ(launch(0, 2), expected);
  restart();
  fs::remove(home / "cache");
  fs::create_directories(file.parent_path());
  fs::create_symlink("/dev/full", file);
  EXPECT_EQ(launch(0, 2), expected);
  EXPECT_EQ(validations(), 2);
  EXPECT_EQ(log(), "");
}

TEST_F(Cache, AReadOnlyOneStillServes) {
  launch(0, 1);
  restart();
  const auto as_a_reader = [&] {
    for (const char* name : {"report.jsonl", "log"}) fs::permissions(home / name, fs::perms::all);
    fs::permissions(home.path(), fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
    fs::permissions(file, fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
    constexpr uid_t kNobody = 65534;
    if (geteuid() == 0 && seteuid(kNobody) != 0) _exit(2);
    for (const std::uint32_t value : {0, 1, 1}) compile(code, {{0, value}});
    _exit(hits() == 1 && last_record().outcome == "optimized" ? 0 : 1);
  };
  EXPECT_EXIT(as_a_reader(), testing::ExitedWithCode(0), "^$");
}

TEST_F(Cache, AFileSizeLimitDoesNotKillTheProgram) {
  const auto with_a_limit = [&] {
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(std::ranges::count(launch(0, 20), code) == 0 ? 0 : 1);
  };
  EXPECT_EXIT(with_a_limit(), testing::ExitedWithCode(0), "^$");
}

TEST_F(Cache, SeveralProcessesShareIt) {
  constexpr std::uint32_t kProcesses = 4;
  constexpr std::uint32_t kEach = 100;
  std::vector<pid_t> children;
  for (std::uint32_t i = 0; i < kProcesses; ++i) {
    if (children.emplace_back(fork()) != 0) continue;
    for (std::uint32_t value = 0; value < kEach; ++value) compile(code, {{0, value * kProcesses + i}});
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_THAT(outcomes(), AllOf(SizeIs(kProcesses * kEach), Each("optimized")));

  const std::vector<Words> warm = launch(0, kProcesses * kEach);
  // A process that is suspended while it stores is not waited for, and may cost an entry or two.
  EXPECT_GE(hits(), kProcesses * kEach * 9 / 10);
  set("cache_size", "0");
  EXPECT_EQ(launch(0, kProcesses * kEach), warm);
}

}  // namespace
}  // namespace whittle::test
