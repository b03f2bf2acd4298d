// `whittle ab` on real Vulkan programs, under the real layer.
#include <cstring>
#include <thread>

#include "ab/fixture.h"
#include "core/text/hash.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

constexpr const char* kSampleRenderer = WHITTLE_BIN "/sample-renderer";

class Programs : public AbTest {
 protected:
  // A replacement that is valid, but subtracts where the original first adds.
  std::string replace_wrongly(const std::filesystem::path& original) {
    const Words words = gpu::read_spirv(original);
    std::string text = disassemble(words).value();
    text.replace(text.find("OpFAdd"), std::strlen("OpFSub"), "OpFSub");
    write_file(folder_ / "wrong" / (shader_hash(words) + ".spvasm"), text);
    return shader_hash(words);
  }

  [[nodiscard]] json stage(const std::string& kind) const {
    const json report = summary();
    for (const json& found : report["pipelines"][0]["stages"]) {
      if (found["stage"] == kind) return found;
    }
    throw std::runtime_error("there is no such stage");
  }
};

TEST_F(Programs, TheComputeSample) {
  const ProcessResult result = ab({"--runs", "1", "--b", "rewrite=always"}, {kSampleCompute});
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  const json report = summary();
  EXPECT_EQ(report["matched_pipelines"], 8);
  EXPECT_GT(report["creation_speedup"], 0);
  EXPECT_GT(report["times_ms"]["gpu"]["b"]["median"], 0);
  EXPECT_THAT(report["devices"][0].get<std::string>(), HasSubstr("llvmpipe"));
  EXPECT_EQ(report["spirv_bytes"]["a"], 8 * std::filesystem::file_size(SAMPLE_SHADERS "/filter.comp.spv"));
  EXPECT_LT(report["spirv_bytes"]["b"], report["spirv_bytes"]["a"]);
  for (const char* arm : {"a", "b"}) {
    const json code = stage("compute")[arm];
    EXPECT_EQ(code["bytes"], file_size(folder_ / "out" / code["file"].get<std::string>()));
  }
  EXPECT_EQ(output("standard output")["verdict"], "same");
  EXPECT_TRUE(std::filesystem::is_empty(home_.path()));
}

TEST_F(Programs, ArmsWithTheSameCodeAreCalledThat) {
  const ProcessResult result = ab({"--runs", "1", "--b", "skip=compute"}, {kSampleCompute, "--pipelines-only"});
  EXPECT_THAT(result.out, AllOf(HasSubstr("0 of 8 stages rewritten"), HasSubstr("gave the driver the same code")));
}

TEST_F(Programs, AReplacementThatIsRefusedIsMentioned) {
  write_file(folder_ / "bad" / (shader_hash(gpu::read_spirv(SAMPLE_SHADERS "/filter.comp.spv")) + ".spvasm"),
             "OpNonsense");
  const ProcessResult result = ab({"--runs", "1", "--b", "replace_dir=bad"}, {kSampleCompute, "--pipelines-only"});
  EXPECT_THAT(result.out, AllOf(HasSubstr("b-survey/stderr"), HasSubstr("OpNonsense"), Not(HasSubstr("a-survey"))));
}

TEST_F(Programs, WarmRunsComeFromWhittlesCache) {
  const Names command = {kSampleCompute, "--pipelines-only"};
  ASSERT_EQ(ab({"--runs", "1", "--b", "rewrite=always"}, command).status, 0);
  EXPECT_THAT(read_file(folder_ / "out/runs/b-1/report.jsonl"), Not(HasSubstr(R"("cached":true)")));
  ASSERT_EQ(ab({"--runs", "1", "--b", "rewrite=always", "--warm"}, command).status, 0);
  EXPECT_THAT(read_file(folder_ / "out/runs/b-1/report.jsonl"), Not(HasSubstr(R"("cached":false)")));
}

TEST_F(Programs, DriverStatistics) {
  Environment amd = amd_compiler_environment();
  if (amd.empty()) GTEST_SKIP() << "needs Mesa's AMD driver";
  // That driver keeps memory until the process ends.
  amd["LSAN_OPTIONS"] = "detect_leaks=0";
  const ProcessResult result = ab({"--runs", "1"}, {kSampleCompute, "--pipelines-only"}, amd);
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  const json report = summary();
  for (const char* arm : {"a", "b"}) {
    EXPECT_GT(report["statistics"].at("Instructions")[arm], 0);
    EXPECT_GT(report["statistics"].at("VGPRs")[arm], 0);
    EXPECT_EQ(report["statistics"].at("Spilled VGPRs")[arm], 0);
  }
  for (const json& pipeline : report["pipelines"]) EXPECT_THAT(pipeline["statistics"], Not(IsEmpty()));
}

TEST_F(Programs, AWrongReplacementIsCaughtShownAndFound) {
  const std::string culprit = replace_wrongly(SAMPLE_SHADERS "/mesh.vert.spv");
  const ProcessResult result = ab({"--runs", "1", "--compare", "scene.png", "--b", "replace_dir=wrong"},
                                  {kSampleRenderer, "--materials", "3", "--width", "64", "--height", "36"});
  ASSERT_EQ(result.status, 1) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr(summary()["bisect"].get<std::string>()));
  EXPECT_THAT(magenta_pixels(output("scene.png")), Not(IsEmpty()));
  const ProcessResult found = bisect();
  EXPECT_THAT(found.out, HasSubstr(culprit + " (vertex")) << found.err;
}

// A program that was built without a sanitizer cannot load a layer that was built with one.
#ifndef WHITTLE_SANITIZED
TEST_F(Programs, Vkcube) {
  REQUIRE_PROGRAM("Xvfb");
  REQUIRE_PROGRAM("vkcube");
  // A server that resets after each launch may turn the next one away.
  const Process server({"Xvfb", "-noreset", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x640x24"});
  for (int wait = 0; wait < 6000 && !server.out().ends_with('\n'); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const Environment display = {{"DISPLAY", ":" + std::to_string(std::stoi(server.out()))},
                               {"WAYLAND_DISPLAY", std::nullopt}};

  const ProcessResult same = ab({"--runs", "1", "--frames", "6", "--b", "rewrite=always"}, {"vkcube"}, display);
  ASSERT_EQ(same.status, 0) << same.out << same.err;
  EXPECT_EQ(output("exit status")["verdict"], "same") << same.out;
  EXPECT_EQ(output("frame 6")["detail"], "all 500x500 pixels");
  // The cube turns.
  EXPECT_NE(read_file(folder_ / "out" / output("frame 1")["picture_a"].get<std::string>()),
            read_file(folder_ / "out" / output("frame 6")["picture_a"].get<std::string>()));
  EXPECT_THAT(measurements(folder_ / "out/runs/b-1", "frame"), SizeIs(6));
  EXPECT_GT(summary()["times_ms"]["frame_p50"]["b"]["median"], 0);

  const Words green = compile_glsl("layout(location = 0) out vec4 colour; void main() { colour = vec4(0, 1, 0, 1); }",
                                   Stage::kFragment, {.spirv_minor = 0});
  const std::string culprit = stage("fragment")["shader"];
  write_words(folder_ / "wrong" / (culprit + ".spv"), green);
  ASSERT_EQ(
      ab({"--runs", "1", "--frames", "6", "--capture", "3", "--b", "replace_dir=wrong"}, {"vkcube"}, display).status,
      1);
  // The middle is on the cube, and the corner is not.
  EXPECT_THAT(magenta_pixels(output("frame 3")), AllOf(testing::Contains(250 * 500 + 250), Not(testing::Contains(0))));
  const ProcessResult found = bisect(display);
  EXPECT_THAT(found.out, HasSubstr(culprit + " (fragment")) << found.err;
}
#endif

}  // namespace
}  // namespace whittle::test
