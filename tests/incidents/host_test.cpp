// What works without the layer works with it: habits of host-program.
#include "fixture.h"

namespace whittle::test {
namespace {

class Host : public IncidentTest {
 protected:
  static Arguments host(const std::string& habit, std::uint32_t value, const std::string& file = "sum.spv") {
    return {HOST_PROGRAM, habit, file, std::to_string(value)};
  }

  [[nodiscard]] std::string output_of(const Arguments& command) const {
    const ProcessResult result = Process(command, here()).wait(std::chrono::minutes(1));
    EXPECT_EQ(result.status, 0) << command[1];
    return result.out + result.err;
  }

  void expect_no_incident() const { EXPECT_EQ(whittle({"incidents"}).out, "No incidents.\n"); }
};

TEST_F(Host, AThreadMayEndInsideTheDriver) {
  set("hang_timeout", "1");
  EXPECT_EQ(output_of(host("ends-a-thread", kEndsThread - 1)), "unwound\ndone\n");
  expect_no_incident();
}

TEST_F(Host, AThreadMayBeCancelled) {
  EXPECT_EQ(output_of(host("cancels-a-thread", 2)), "done\n");
  expect_no_incident();
}

// Sanitizers bring the shared C++ runtime, and their own signal handling.
#ifndef WHITTLE_SANITIZED
TEST_F(Host, ItsExceptionPassesThroughTheLayer) {
  set("hang_timeout", "1");
  EXPECT_EQ(output_of(host("catches", kThrows - 1)), "unwound\ncaught\ndone\n");
  expect_no_incident();
}

TEST_F(Host, ASignalMayEndAThreadAnywhereInTheLayer) {
  write_words(home / "large.spv", branching_shader(60));
  set("cache_size", "0");
  for (std::uint32_t chances = 1; chances < 40; chances += 2) {
    EXPECT_EQ(output_of(host("ends-threads-from-a-signal", chances, "large.spv")), "done\n");
    fs::remove_all(state());
  }
}
#endif

TEST_F(Host, ASlowCallReachesItsMessengerOnlyOnTheCallingThread) {
  set("hang_timeout", "0.5");
  Process game(host("locks", kWaits - 1), here());
  await(game, "may be hung");
  write_file(home / "go", "");
  EXPECT_EQ(game.wait(std::chrono::minutes(1)).out, "slow-call on the calling thread\ndone\n");
}

TEST_F(Host, AMessengerThatWaitsHoldsUpNoOtherThread) {
  set("log_level", "info");
  EXPECT_THAT(output_of(host("locks-on-two-threads", 1)), testing::StartsWith("done\n"));
}

TEST_F(Host, ASandboxLikeChromiumsDoesNotKillIt) {
  // Larger than the part of a call's record that is mapped.
  write_words(home / "large.spv", branching_shader(300));
  std::uint32_t value = 0;
  for (const char* habit : {"sandboxes", "starts-sandboxed"}) {
    ++value;
    for (const bool cached : {false, true}) {
      EXPECT_EQ(output_of(host(habit, value, "large.spv")), "done\n");
      EXPECT_EQ(last_record().outcome, "optimized");
      EXPECT_EQ(last_record().cached, cached);
    }
  }
}

TEST_F(Host, ItHasNoMoreThreadsUntilItCreatesAShader) {
  const std::string with_layer = output_of(host("counts-threads", 0));
  set_environment({{"DISABLE_WHITTLE", "1"}});
  EXPECT_EQ(with_layer, output_of(host("counts-threads", 0)));
}

TEST_F(Host, AMessageThatNobodyReadsDoesNotKillIt) {
  set("log_level", "info");
  EXPECT_EQ(output_of(host("closes-its-error-pipe", 1)), "done\n");
}

}  // namespace
}  // namespace whittle::test
