// How `whittle ab` launches a program, and what it makes of the times. The times here are given, not measured.
#include "ab/fixture.h"

namespace whittle::test {
namespace {

using Figures = AbTest;

TEST_F(Figures, ArmsAlternateAndPipelinesAreMatchedByContent) {
  const ProcessResult result = ab_script({"--runs", "3"}, R"(
    if [ $arm = a ]; then made slow $((90 + n)); made quick 10; else made quick 10; made slow $((10 + n)); fi)");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_file(folder_ / "launches"), "a\nb\na\nb\nb\na\na\nb\n");
  const json report = summary();
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["times_ms"]["creation"]["a"]["runs"], json({103, 106, 107}));
  EXPECT_EQ(report["times_ms"]["creation"]["b"]["runs"], json({24, 25, 28}));
  EXPECT_EQ(report["creation_speedup"], 106.0 / 25);
  EXPECT_EQ(report["times_ms"]["whittle"]["b"]["median"], 1);
  EXPECT_EQ(report["pipelines"][0]["pipeline"], "slow");
  EXPECT_EQ(report["pipelines"][0]["creation_ms"]["verdict"], "faster");
  EXPECT_EQ(report["pipelines"][1]["creation_ms"]["verdict"], "noise");
  EXPECT_EQ(report["stalls"][0]["pipelines"], json({"slow"}));
  EXPECT_EQ(report["stalls"][0]["time_ms"]["a"]["median"], 96);
  EXPECT_THAT(result.out, AllOf(HasSubstr("4.2 times as fast: 106 ms (103 to 107) -> 25.0 ms (24.0 to 28.0)"),
                                HasSubstr("pipeline slow"), HasSubstr("out/report.html"), Not(HasSubstr("bisect"))));
}

TEST_F(Figures, ADifferenceWithinTheNoiseIsCalledThat) {
  // A has 130, 160 and 170; B has 140, 150 and 180.
  EXPECT_THAT(ab_script({"--runs", "3"}, "made p $((100 + 10 * n))").out,
              HasSubstr("creation times are within the noise"));
  EXPECT_THAT(ab_script({"--runs", "3"}, "[ $arm = a ] && made p $((100 + n)) || made p $((200 + n))").out,
              HasSubstr("1.93 times as slow"));
  EXPECT_EQ(summary()["times_ms"]["creation"]["verdict"], "slower");
  ab_script({"--runs", "1"}, "made p $n");
  EXPECT_EQ(summary()["times_ms"]["creation"]["verdict"], "unknown");
}

TEST_F(Figures, ARunThatDoesLessDoesNotLookFaster) {
  const ProcessResult result = ab_script({"--runs", "2"}, "made p 10; [ $arm = b ] || { made p 10; made more 50; }");
  EXPECT_EQ(summary()["creation_speedup"], 1);
  EXPECT_EQ(summary()["pipelines"][0]["matched"], false);
  EXPECT_THAT(result.out, HasSubstr("leave out 1 pipeline that not every run made"));
}

TEST_F(Figures, GpuTimesFramesAndLinks) {
  ab_script({"--runs", "2"}, R"sh(
    record() { echo "{\"version\":1,\"process\":1,\"kind\":$1}" >>"$VK_WHITTLE_MEASURE_DIR/measurements.jsonl"; }
    [ $arm = a ] && unit=2000 || unit=1000
    for i in $(seq 100); do
      record "\"submission\",\"gpu_us\":$unit"
      record "\"frame\",\"number\":$i,\"interval_us\":$((i * unit))"
    done
    record "\"link\",\"pipeline\":\"linked\",\"call\":9,\"driver_us\":$((7 * unit))")sh");
  const json times = summary()["times_ms"];
  EXPECT_EQ(times["gpu"]["a"]["median"], 200);
  EXPECT_EQ(times["submission_p50"]["b"]["median"], 1);
  EXPECT_EQ(times["frame_p50"]["b"]["median"], 50);
  EXPECT_EQ(times["frame_p95"]["b"]["median"], 95);
  EXPECT_EQ(times["frame_p99"]["a"]["median"], 198);
  EXPECT_EQ(summary()["creation_speedup"], 15.0 / 8);
}

TEST_F(Figures, CachesAreColdUnlessWarmIsAsked) {
  const std::string script = R"(
    for cache in "$XDG_CACHE_HOME" "$MESA_SHADER_CACHE_DIR" "$__GL_SHADER_DISK_CACHE_PATH"; do
      [ -e "$cache/$arm" ] && made p 1 || made p 100
      [ -e "$cache/a" ] && [ -e "$cache/b" ] && echo "shared by both arms"
    done
    touch "$XDG_CACHE_HOME/$arm" "$MESA_SHADER_CACHE_DIR/$arm" "$__GL_SHADER_DISK_CACHE_PATH/$arm")";
  for (const auto& [arguments, time] : {std::pair(Names{"--runs", "2"}, 300), {{"--runs", "2", "--warm"}, 3}}) {
    EXPECT_EQ(ab_script(arguments, script).status, 0);
    for (const char* arm : {"a", "b"}) EXPECT_EQ(summary()["times_ms"]["creation"][arm]["runs"], json({time, time}));
    EXPECT_EQ(read_file(folder_ / "out/runs/b-2/stdout"), "");
  }
  EXPECT_TRUE(std::filesystem::is_empty(home_.path()));
}

TEST_F(Figures, EachArmGetsItsSettings) {
  ab_script({"--runs", "1", "--set", "log_level=info", "--a", "rewrite=always", "--b", "cache_size=7"},
            "echo $VK_WHITTLE_LOG_LEVEL $VK_WHITTLE_REWRITE $VK_WHITTLE_CACHE_SIZE");
  EXPECT_EQ(output("standard output")["detail"], "line 1 is 'info always' in A and 'info 7' in B");
  EXPECT_THAT(summary()["bisect"].get<std::string>(), HasSubstr("bisect --set log_level=info --set cache_size=7 --"));
}

TEST_F(Figures, MistakesAreRefusedBeforeOrAtTheFirstLaunch) {
  const auto expect_refusal = [&](const Names& arguments, const std::string& script, const std::string& message) {
    const ProcessResult result = ab_script(arguments, script);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_TRUE(!exists(folder_ / "launches") || read_file(folder_ / "launches") == "a\n");
  };
  expect_refusal({"--runs", "0"}, "", "--runs takes 1 to");
  expect_refusal({"--b", "rewrite=sometimes"}, "", "auto, always or never");
  expect_refusal({"--capture", "1,x"}, "", "not 'x'");
  expect_refusal({"--capture", "9", "--frames", "5"}, "", "past the end");
  expect_refusal({"--compare", "."}, "", "regular file");
  expect_refusal({}, "echo no display >&2; exit 3; made p 1", "sh: no display");
  write_file(folder_ / "old.txt", "precious");
  expect_refusal({"--compare", "old.txt"}, "", "without writing old.txt");
  EXPECT_EQ(read_file(folder_ / "old.txt"), "precious");

  EXPECT_EQ(ab({}, {"no-such-program"}).status, 127);
  EXPECT_THAT(ab({}, {"true"}, {{"DISABLE_WHITTLE", "1"}}).err, HasSubstr("DISABLE_WHITTLE is set"));
  const ProcessResult nothing = ab({"--runs", "1"}, {"true"});
  EXPECT_EQ(nothing.status, 2);
  EXPECT_THAT(nothing.out, HasSubstr("Nothing was compared"));
  expect_error({"ab", "--recheck", "--out", "elsewhere", "--", "true"}, "elsewhere/report.json", 2);
}

TEST_F(Figures, AFolderOfSomeoneElsesIsLeftAlone) {
  write_file(folder_ / "out/runs/mine", "precious");
  EXPECT_THAT(ab_script({}, "").err, HasSubstr("is in the way"));
  EXPECT_EQ(read_file(folder_ / "out/runs/mine"), "precious");
}

}  // namespace
}  // namespace whittle::test
