// Which hangs, crashes and kills keep a shader from being rewritten, and for how long.
#include <csignal>

#include "core/system/os.h"
#include "fixture.h"

namespace whittle::test {
namespace {

class Quarantine : public IncidentTest {
 protected:
  [[nodiscard]] std::vector<fs::path> strikes() const { return os::list_folder(state() / "quarantine-v2"); }

  void let_an_hour_pass() const {
    for (const fs::path& path : strikes()) fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
  }

  void expect_crash(std::uint32_t mark = kCrashes) const {
    EXPECT_EQ(launch({"compute", folded(mark)}).status, mark == kExits ? 7 : kCrashed);
  }

  // To its whole group, as a terminal does.
  void interrupt(const Arguments& command, int signal) const {
    Process game(command, here());
    await(game, kStuck);
    kill(-game.pid(), signal);
    game.wait();
  }

  void hang() {
    set("hang_timeout", "0.3");
    await(Process(program({"compute", folded(kHangs)}), here()), "whittle replay");
    set("hang_timeout", std::nullopt);
  }

  void expect_rewritten() const {
    EXPECT_EQ(launch({"compute", "sum.spv=1"}).out, "2\n");
    EXPECT_EQ(last_record().outcome, "optimized");
  }

  // Turns the one strike into the entry that version 0.1.0 would have left.
  void use_format_1() const {
    const std::string name = strikes().at(0).filename();
    const std::string gpu = name.substr(sum_hash.size() + 1, name.find('_', sum_hash.size() + 1) - sum_hash.size() - 1);
    write_file(state() / "quarantine-v1" / (sum_hash + "." + gpu + "." + incidents().at(0).filename().string()), "");
    fs::remove_all(state() / "quarantine-v2");
  }
};

TEST_F(Quarantine, ADeathThatRecursEndsInALaunchThatWorks) {
  write_shader("other.spv", "mode + 2");
  for (const std::uint32_t mark : {kCrashes, kCrashesInModule, kExits}) {
    expect_crash(mark);
    expect_crash(mark);
    const ProcessResult third = launch({"compute", folded(mark)});
    EXPECT_EQ(third.out, printed(mark));
    EXPECT_THAT(third.err, HasSubstr(std::string("crashed or was killed inside ") +
                                     (mark == kCrashesInModule ? "vkCreateShaderModule" : "vkCreateComputePipelines")));
    // With other constants too, but no other shader.
    expect_quarantine(kHangs);
    EXPECT_EQ(launch({"compute", "other.spv=1"}).err, "");
    EXPECT_EQ(last_record().outcome, "optimized");
    EXPECT_EQ(whittle({"incidents", "clear"}).out, "Cleared 2 incidents; 1 shader left quarantine.\n");
  }
}

TEST_F(Quarantine, TwoDeathsHoldBrieflyAndAThirdForGood) {
  expect_crash();
  expect_crash();
  expect_quarantine(kCrashes);
  let_an_hour_pass();
  EXPECT_THAT(whittle({"incidents"}).out, Not(HasSubstr("quarantine")));
  expect_crash();
  expect_quarantine(kCrashes);
  let_an_hour_pass();
  expect_quarantine(kCrashes);
}

TEST_F(Quarantine, ACrashThatRunSawHoldsAtOnce) {
  EXPECT_EQ(whittle({"run"}, {"sh", "-c", R"("$@"; exit $?)", "sh", PROGRAM, "compute", folded(kCrashes)}).status,
            kCrashed);
  expect_quarantine(kCrashes);
}

TEST_F(Quarantine, OtherCallsThatReturnDoNotExcuseTheOneThatCrashes) {
  const Arguments arguments = {"compute", "sum.spv=1", folded(kCrashes)};
  for (const int status : {kCrashed, kCrashed, 0}) EXPECT_EQ(launch(arguments).status, status);
}

TEST_F(Quarantine, DeathsInCallsThatDifferCountHalf) {
  write_shader("any.spv", std::to_string(kCrashes - 1) + "u + min(mode, 1)");
  for (const char* value : {"1", "2", "3", "4"}) {
    EXPECT_EQ(launch({"compute", std::string("any.spv=") + value}).status, kCrashed) << value;
  }
  EXPECT_EQ(launch({"compute", "any.spv=5"}).out, printed(kCrashes));
}

TEST_F(Quarantine, AKillCostsNothingAndIsForgottenOnceTheCallReturns) {
  for (int round = 0; round < 3; ++round) {
    interrupt(program({"compute", folded(kWaits)}), SIGKILL);
    write_file(home / "go", "");
    EXPECT_EQ(launch({"compute", folded(kWaits)}).out, printed(kWaits));
    EXPECT_EQ(last_record().outcome, "optimized");
    EXPECT_THAT(strikes(), IsEmpty());
    fs::remove(home / "go");
  }
}

TEST_F(Quarantine, AnInterruptionThatIsKnownAsOneLeavesNothing) {
  const Arguments run = {std::string(WHITTLE_BIN) + "/whittle", "run", "--"};
  // Directly, under a script that waits for it, and under one that dies first.
  for (const Arguments& wrapper :
       {Arguments{}, {"bash", "-c", R"("$@"; true)", "sh"}, {"sh", "-c", R"("$@"; true)", "sh"}}) {
    Arguments command = run;
    for (const Arguments& part : {wrapper, program({"compute", folded(kWaits)})})
      command.insert(command.end(), part.begin(), part.end());
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) interrupt(command, signal);
  }
#ifndef __SANITIZE_THREAD__  // which blocks every signal during a handler, so that this one looks like a crash handler
  interrupt(program({"polite", folded(kWaits)}), SIGINT);
#endif
  EXPECT_EQ(whittle({"incidents"}).out, "No incidents.\n");
}

TEST_F(Quarantine, AHangHoldsForGoodOutlivesItsIncidentAndCanBeSwitchedOff) {
  hang();
  expect_quarantine(kHangs);
  let_an_hour_pass();
  fs::remove_all(state() / "incidents");
  expect_quarantine(kHangs);
  set("quarantine", "false");
  expect_rewritten();
}

TEST_F(Quarantine, ItEndsWithANewDriver) {
  hang();
  set_environment({{kUpdatedVariable, "1"}});
  expect_rewritten();
  set_environment({{kUpdatedVariable, std::nullopt}});
  expect_quarantine(kHangs);
}

TEST_F(Quarantine, ItEndsWithANewVersionOfWhittle) {
  hang();
  const fs::path strike = strikes().at(0);
  std::string name = strike.filename();
  const std::size_t version = name.find('.') - 1;
  fs::rename(strike, strike.parent_path() / name.replace(version, name.find('_', version) - version, "0.0.1"));
  expect_rewritten();
  EXPECT_THAT(whittle({"incidents"}).out, Not(HasSubstr("quarantine")));
}

TEST_F(Quarantine, AHangInFormat1StillHolds) {
  hang();
  use_format_1();
  EXPECT_THAT(whittle({"incidents"}).out, HasSubstr("In quarantine: " + sum_hash));
  expect_quarantine(kHangs);
  let_an_hour_pass();
  expect_quarantine(kHangs);
  EXPECT_THAT(os::list_folder(state() / "quarantine-v1"), IsEmpty());
}

TEST_F(Quarantine, ADeathInFormat1HoldsBriefly) {
  expect_crash();
  whittle({"incidents"});
  use_format_1();
  expect_quarantine(kCrashes);
  let_an_hour_pass();
  expect_rewritten();
}

TEST_F(Quarantine, AnEntryInFormat1EndsWithANewDriver) {
  hang();
  use_format_1();
  set_environment({{kUpdatedVariable, "1"}});
  expect_rewritten();
}

}  // namespace
}  // namespace whittle::test
