#include <csignal>
#include <thread>

#include "cli/support/child.h"
#include "cli/support/report.h"
#include "core/settings/settings.h"
#include "fixture.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

using WhittleRun = CommandLine;

template <class Condition>
bool eventually(const Condition& condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
  return condition();
}

TEST_F(WhittleRun, PutsAProgramUnderTheLayerAndSumsUp) {
  const ProcessResult plain = run_process({kSampleCompute}, options());
  const ProcessResult result = whittle({"run", "--set", "rewrite=always", "--", kSampleCompute});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, plain.out);
  EXPECT_THAT(result.err, ContainsRegex("whittle: [0-9]+ shader stages: [0-9]+ optimized\nwhittle: SPIR-V .* -> "));
  EXPECT_THAT(whittle({"run", "--set", "Rewrite=NEVER", kSampleCompute}).err,
              ContainsRegex("stages: [0-9]+ skipped\n"));
  EXPECT_THAT(whittle({"run", "--quiet", kSampleCompute}).err, Not(HasSubstr("whittle:")));
}

TEST_F(WhittleRun, AppendsToTheUsersReportAndSumsUpOnlyThisRun) {
  const std::vector<std::string> elsewhere = {"run", "--set",          "report=r.jsonl", "sh",
                                              "-c",  "cd / && \"$0\"", kSampleCompute};
  whittle(elsewhere);
  const std::size_t stages = cli::read_report(folder_ / "r.jsonl").size();
  ASSERT_GT(stages, 1);
  write_file(folder_ / "vk_layer_settings.txt", "whittle_optimizer.report = r.jsonl\n");
  EXPECT_THAT(whittle({"run", kSampleCompute}).err, HasSubstr("whittle: " + std::to_string(stages) + " shader stages"));
  EXPECT_EQ(cli::read_report(folder_ / "r.jsonl").size(), 2 * stages);
}

TEST_F(WhittleRun, PassesStreamsArgumentsAndStatusThrough) {
  const ProcessResult result = whittle(
      {"run", "sh", "-c", "cat; printf '<%s>' \"$@\"; echo oops >&2; exit 3", "sh", "--help", "--", "", "[a,b]", "run"},
      {}, "input");
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out, "input<--help><--><><[a,b]><run>");
  EXPECT_THAT(result.err, testing::StartsWith("oops\nwhittle: no shader stages seen"));
  expect_error({"run", "sh", "-c", "kill -KILL $$"}, "sh was killed by signal 9", 137);
  expect_error({"run", "./missing"}, "cannot run ./missing: No such file", 127);
}

TEST_F(WhittleRun, PassesOnARequestToStopAndCleansUp) {
  Process process({kWhittle, "run", "sh", "-c", "trap 'exit 7' TERM; echo ready; while :; do sleep 0.02; done"},
                  options({{"TMPDIR", folder_.path()}}));
  ASSERT_TRUE(eventually([&] { return !process.out().empty(); }));
  kill(process.pid(), SIGTERM);
  EXPECT_EQ(process.wait().status, 7);
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

TEST_F(WhittleRun, AGameThatOutlivesItsLauncherSaysNothing) {
  // In a session of its own, as this test ends the launcher's whole group.
  const char* launcher =
      R"(setsid sh -c 'touch started; until [ -e go ]; do sleep 0.02; done; "$0" 2>errors >/dev/null; touch ended' "$0" &
         until [ -e started ]; do sleep 0.02; done)";
  EXPECT_THAT(whittle({"run", "--set", "report=r.jsonl", "sh", "-c", launcher, kSampleCompute}).err,
              HasSubstr("still running"));
  write_file(folder_ / "go", "");
  ASSERT_TRUE(eventually([&] { return fs::exists(folder_ / "ended"); }));
  EXPECT_THAT(read_file(folder_ / "errors"), Not(HasSubstr("whittle:")));
  EXPECT_FALSE(cli::read_report(folder_ / "r.jsonl").empty());
}

TEST_F(WhittleRun, NeedsNoTemporaryFolder) {
  for (const char* folder : {"/nowhere", "/proc"}) {
    const ProcessResult result = whittle({"run", "sh", "-c", "echo $WHITTLE"}, {{"TMPDIR", folder}});
    EXPECT_EQ(result.out, "1\n");
    EXPECT_THAT(result.err, HasSubstr("there will be no summary"));
  }
}

TEST_F(WhittleRun, RefusesABadSettingBeforeRunningAnything) {
  expect_error({"run", "--set", "rewrite=often", "touch", "ran"}, "auto, always or never");
  expect_error({"run", "--set", "rewirte=always", "touch", "ran"}, "no setting 'rewirte'");
  expect_error({"run", "--set", "rewrite", "touch", "ran"}, "KEY=VALUE");
  EXPECT_FALSE(fs::exists(folder_ / "ran"));
}

TEST_F(WhittleRun, TheDisableVariableWins) {
  EXPECT_THAT(whittle({"run", kSampleCompute}, {{"DISABLE_WHITTLE", "1"}}).err,
              HasSubstr("no shader stages seen: DISABLE_WHITTLE is set"));
}

TEST_F(WhittleRun, HelpHasEverySetting) {
  const std::string help = whittle({"run", "--help"}).out;
  for (const Setting& setting : setting_table()) {
    EXPECT_THAT(help, HasSubstr(std::string(setting.key) + ": " + accepted_values(setting)));
  }
}

TEST(Child, ATimeLimitEndsItsWholeGroupAndKeepsItsOutput) {
  const cli::ChildResult result = cli::run_child({"sh", "-c", "sleep 600 & printf $!; wait"}, {.time_limit = 2});
  EXPECT_TRUE(result.timed_out);
  ASSERT_FALSE(result.out.empty());
  // A process that is gone, or only waits to be reaped, has no program.
  EXPECT_TRUE(eventually([&] { return !fs::exists("/proc/" + result.out + "/exe"); }));
}

TEST(Child, ShellWordsReadBack) {
  const std::string line = cli::shell_words({"printf", "<%s>", "", "it's", "$HOME *", "'", "a\nb"});
  EXPECT_EQ(cli::run_child({"sh", "-c", line}).out, "<><it's><$HOME *><'><a\nb>");
}

TEST(Report, ADamagedLineIsPassedOverAndANewerVersionRefused) {
  const TempDir folder;
  write_file(folder / "r",
             "{\"version\":1,\"outcome\":\"fallback\",\"bytes_in\":8,\"later\":0}\r\n\n{\"version\":1,\"out");
  const std::vector<cli::StageRecord> records = cli::read_report(folder / "r");
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].outcome, Outcome::kFallback);
  EXPECT_EQ(records[0].bytes_in, 8);
  write_file(folder / "r", "{\"version\":99}\n");
  EXPECT_THROW(cli::read_report(folder / "r"), cli::Error);
}

}  // namespace
}  // namespace whittle::test
