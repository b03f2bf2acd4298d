// Hangs, crashes, kills and bad disks.
#include <csignal>
#include <random>
#include <thread>

#include "core/system/os.h"
#include "core/text/hash.h"
#include "fixture.h"

namespace whittle::test {
namespace {

class Survival : public IncidentTest {
 protected:
  // Runs a script with a file system of its own as the state folder, and the program as "$@".
  ProcessResult with_disk(const std::string& mount, const std::string& script, const Arguments& arguments) const {
    fs::create_directories(home / "state");
    Arguments command = {
        "unshare", "--map-root-user", "--mount", "sh", "-c", "mount " + mount + " none state && " + script, "sh"};
    for (const std::string& word : program(arguments)) command.push_back(word);
    return run_process(command, here());
  }

  static bool can_mount() { return run_process({"unshare", "--map-root-user", "--mount", "true"}).status == 0; }
};

TEST_F(Survival, AHealthyRunSaysNothingAndLeavesNothing) {
  for (const char* mode : {"compute", "untidy"}) {
    const ProcessResult result = launch({mode, "sum.spv=4"});
    EXPECT_EQ(result.out + result.err, "5\n");
    EXPECT_FALSE(fs::exists(state())) << mode;
  }
}

TEST_F(Survival, AHungCallIsReportedWhileItIsStuck) {
  set("hang_timeout", "0.5");
  {
    const Process game(program({"compute", folded(kHangs)}), here());
    await(game, "whittle replay");
    EXPECT_THAT(
        game.err(),
        AllOf(HasSubstr("vkCreateComputePipelines has been in the driver for 0.5 s"),
              HasSubstr(sum_hash + R"( "sum.spv" (entry point "main") with constants 0=)" + std::to_string(kHangs - 1)),
              ContainsRegex("original: [0-9]+ bytes, valid"), ContainsRegex("driver got: [0-9]+ bytes, valid")));
    EXPECT_THAT(description(),
                AllOf(HasSubstr(R"("version":1,)"), HasSubstr(R"("status":"hung")"), HasSubstr(R"("shaderInt64":1)"),
                      HasSubstr(R"("pBindings":[{"descriptorType":7,"descriptorCount":1,)")));
    EXPECT_EQ(read_file(incidents().at(0) / (sum_hash + ".original.spv")), read_file(home / "sum.spv"));
    EXPECT_THAT(os::list_folder(incidents().at(0)), SizeIs(3));
  }
  set("hang_timeout", std::nullopt);
  expect_quarantine(kHangs);
  EXPECT_THAT(description(), HasSubstr(R"("status":"hung")"));
}

TEST_F(Survival, ACallThatReturnsWasOnlySlow) {
  set("hang_timeout", "0.5");
  Process game(program({"compute", folded(kWaits)}), here());
  await(game, "whittle replay");
  write_file(home / "go", "");
  const ProcessResult result = game.wait();
  EXPECT_EQ(result.out, printed(kWaits));
  EXPECT_THAT(result.err, HasSubstr("was slow, not hung"));
  EXPECT_THAT(description(), HasSubstr(R"("status":"slow")"));
  set("hang_timeout", std::nullopt);
  EXPECT_EQ(launch({"compute", folded(kWaits)}).err, kStuck);
  EXPECT_EQ(last_record().outcome, "optimized");
}

TEST_F(Survival, ADeathOnTheOriginalPutsNothingInQuarantine) {
  write_shader("bad.spv", std::to_string(kCrashes) + "u");
  set("rewrite", "never");
  EXPECT_THAT(whittle({"run"}, program({"compute", "bad.spv"})).err, HasSubstr("so the driver got the original"));
  EXPECT_THAT(whittle({"incidents"}).out, AllOf(HasSubstr("died"), HasSubstr("bad.spv"), Not(HasSubstr("quarantine"))));
}

TEST_F(Survival, ProcessesDoNotConfuseOneAnother) {
  const std::string other = write_shader("other.spv", "mode + 2");
  write_shader("alive.spv", std::to_string(kWaits) + "u");
  Process alive(program({"compute", "alive.spv"}), here());
  await(alive, kStuck);
  EXPECT_EQ(launch({"compute", "other.spv=1"}).err, "");
  EXPECT_THAT(incidents(), IsEmpty());

  launch({"compute", folded(kCrashes)});
  Process first(program({"compute", "sum.spv=1"}), here());
  Process second(program({"compute", "sum.spv=2"}), here());
  EXPECT_EQ(first.wait().status + second.wait().status, 0);
  EXPECT_THAT(os::list_folder(state() / "quarantine-v2"), SizeIs(1));
  write_file(home / "go", "");
  EXPECT_EQ(alive.wait().err, kStuck);
  EXPECT_THAT(description(), AllOf(HasSubstr(sum_hash), Not(HasSubstr(other))));
}

TEST_F(Survival, BeingStoppedIsNotASlowCall) {
  set("hang_timeout", "2");
  Process game(program({"compute", folded(kWaits)}), here());
  await(game, kStuck);
  kill(game.pid(), SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  kill(game.pid(), SIGCONT);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  write_file(home / "go", "");
  EXPECT_EQ(game.wait().err, kStuck);
  EXPECT_THAT(incidents(), IsEmpty());
}

TEST_F(Survival, KillsAtRandomMomentsLeaveOnlyWholeIncidents) {
  // The last is larger than the part of a record that is mapped.
  const std::array codes = {branching_shader(3), branching_shader(20), branching_shader(300)};
  for (std::size_t i = 0; i < codes.size(); ++i) write_words(home / std::to_string(i), codes.at(i));
  set("quarantine", "false");
  set("report", std::nullopt);
  std::mt19937 random(1);
  for (int round = 0; round < 24; ++round) {
    const Process game(program({"churn", "0", "1", "2"}), here());
    // Otherwise it is killed as it starts, or as it saves what the last one left.
    if (round % 3 != 0) await(game, "churning");
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 150'000));
  }
  const ProcessResult listed = whittle({"incidents"});
  EXPECT_EQ(listed.err, "");
  EXPECT_THAT(os::list_folder(state() / "in-flight-v1"), IsEmpty());
  EXPECT_THAT(incidents(), Not(IsEmpty()));
  for (const fs::path& folder : incidents()) {
    const std::string shown = whittle({"incidents", "show", folder}).out;
    EXPECT_THAT(shown, AllOf(HasSubstr("bytes, valid"), Not(HasSubstr("not kept")), Not(HasSubstr("INVALID"))));
  }
  EXPECT_EQ(whittle({"replay", "last"}).status, 0);
  EXPECT_EQ(launch({"compute", "0=1", "1=2", "2=3"}).out, "101\n102\n103\n");
}

TEST_F(Survival, ADamagedRecordIsDropped) {
  launch({"compute", folded(kCrashes)});
  const fs::path file = os::list_folder(state() / "in-flight-v1").at(0);
  const std::string record = read_file(file);
  const std::size_t text = record.find("{\"version\"");
  write_file(file.string() + "-short", record.substr(0, text + 50));
  write_file(file.string() + "-empty", "");
  write_file(file.string() + "-sizes", std::string(record).replace(8, 8, 8, '\xff'));
  write_file(file, std::string(record).replace(text + 20, 200, 200, '\0'));
  const ProcessResult result = launch({"compute", "sum.spv=1"});
  EXPECT_EQ(result.out + result.err, "2\n");
  EXPECT_FALSE(fs::exists(state()));
}

TEST_F(Survival, AHangIsLoggedWithNowhereToSaveIt) {
  write_file(home / "state", "a file, not a folder");
  EXPECT_EQ(launch({"compute", "sum.spv=1"}).err, "");
  set("hang_timeout", "0.5");
  const Process game(program({"compute", folded(kHangs)}), here());
  await(game, "The incident could not be saved.");
  EXPECT_THAT(game.err(), AllOf(HasSubstr(sum_hash), HasSubstr("bytes, valid")));
}

TEST_F(Survival, ALimitOnFileSizeDoesNoHarm) {
  set("report", std::nullopt);
  EXPECT_EQ(run_process({"sh", "-c", "ulimit -f 1; exec \"$0\" compute sum.spv=1", PROGRAM}, here()).out, "2\n");
}

TEST_F(Survival, AFullOrReadOnlyDiskDoesNoHarm) {
  if (!can_mount()) GTEST_SKIP() << "needs user namespaces";
  write_words(home / "large.spv", branching_shader(300));
  const std::string fill = "{ cat /dev/zero >state/filler; } 2>/dev/null; ";
  for (const auto& [mount, script] : std::map<std::string, std::string>{{"-t tmpfs -o ro", ""},
                                                                        {"-t tmpfs -o size=64k", fill},
                                                                        {"-t tmpfs -o size=8k", ""},
                                                                        {"-t tmpfs -o size=260k", ""}}) {
    const ProcessResult result =
        with_disk(mount, script + "\"$@\"", {"compute", "sum.spv=1", "large.spv=2", "sum.spv=2"});
    EXPECT_EQ(result.out + result.err, "2\n102\n3\n") << mount;
  }
}

TEST_F(Survival, ACrashIsRememberedWhateverBecomesOfTheDisk) {
  if (!can_mount()) GTEST_SKIP() << "needs user namespaces";
  // Files on ramfs are written, not mapped.
  for (const auto& [mount, between] :
       std::vector<std::pair<std::string, std::string>>{{"-t tmpfs -o size=1m", "cat /dev/zero >state/filler"},
                                                        {"-t tmpfs", "mount -o remount,ro,bind state"},
                                                        {"-t ramfs", R"("$@" 2>/dev/null)"}}) {
    const ProcessResult result =
        with_disk(mount, R"("$@"; echo $?; )" + between + R"(; "$@"; "$@")", {"compute", folded(kCrashes)});
    EXPECT_EQ(result.out, printed(kCrashed) + printed(kCrashes) + printed(kCrashes)) << between << result.err;
  }
}

}  // namespace
}  // namespace whittle::test
