#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "renderer/png_file.h"
#include "support/lavapipe.h"
#include "support/layer.h"

namespace whittle::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::size_t kMaterials = 37;
constexpr std::size_t kFilters = 8;

Environment without_layer() {
  Environment environment = lavapipe_environment();
  environment["DISABLE_WHITTLE"] = "1";
  return environment;
}

// Returns standard output, where the validation layer reports too.
std::string run_sample(const std::vector<std::string>& command, const Environment& environment) {
  const ProcessResult result = run_process(command, {.environment = environment});
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

// The layer is switched on by its variable, which puts it above the validation layer.
std::string run_validated(const std::vector<std::string>& command, const LayerRun& layer, const char* rewrite) {
  const ProcessResult result =
      run_process(command, {.environment = layer.environment({{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                                                              {"VK_LOADER_DEBUG", "layer"},
                                                              {"VK_WHITTLE_REWRITE", rewrite}})});
  EXPECT_EQ(result.status, 0) << result.err;
  const std::string stack = result.err.substr(std::min(result.err.find("vkCreateDevice layer"), result.err.size()));
  EXPECT_THAT(stack, HasSubstr("VK_LAYER_KHRONOS_validation"));
  EXPECT_LT(stack.find("VK_LAYER_WHITTLE_optimizer"), stack.find("VK_LAYER_KHRONOS_validation"));
  EXPECT_THAT(result.out + result.err, Not(HasSubstr("Validation Error")));
  return result.out;
}

std::vector<std::string> render_to(const std::filesystem::path& picture) {
  return {RENDERER, "--width", "480", "--height", "270", "--output", picture};
}

std::size_t count_optimized(const LayerRun& layer, const std::string& stage) {
  return std::ranges::count_if(layer.report(), [&](const StageRecord& record) {
    return record.stage == stage && record.outcome == "optimized";
  });
}

std::size_t count_distinct_lines(const std::string& text, std::size_t from_column = 0) {
  std::set<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line.substr(from_column));
  return lines.size();
}

TEST(Renderer, DrawsTheSamePictureThroughTheLayerWithNoValidationError) {
  const TempDir folder;
  run_sample(render_to(folder / "original.png"), without_layer());
  const gpu::Words original = read_png(folder / "original.png");
  EXPECT_GT(std::set(original.begin(), original.end()).size(), 10'000U) << "the picture is nearly blank";

  for (const char* rewrite : {"auto", "always"}) {
    SCOPED_TRACE(rewrite);
    const LayerRun layer;
    run_validated(render_to(folder / "optimized.png"), layer, rewrite);
    EXPECT_TRUE(read_png(folder / "optimized.png") == original);
    EXPECT_EQ(count_optimized(layer, "fragment"), kMaterials);
  }
}

TEST(Renderer, TellsALaterFrameFromTheFirst) {
  const TempDir folder;
  const auto draw = [&](const char* name, const char* frames) {
    std::vector<std::string> command = render_to(folder / name);
    command.insert(command.end(), {"--materials", "2", "--frames", frames});
    if (std::filesystem::exists(folder / "first")) command.insert(command.end(), {"--compare", folder / "first"});
    return run_sample(command, without_layer());
  };
  draw("first", "1");
  EXPECT_THAT(draw("again", "1"), HasSubstr("difference: 0 of 129600 pixels, by at most 0 of 255"));
  EXPECT_THAT(draw("later", "3"),
              ::testing::ContainsRegex("difference: [1-9][0-9]+ of 129600 pixels, by at most [1-9]"));
}

TEST(Renderer, WritesADifferentSpecializationForEachMaterial) {
  const TempDir folder;
  run_sample({RENDERER, "--write-specs", folder / "material.specs"}, {});
  EXPECT_EQ(count_distinct_lines(read_file(folder / "material.specs")), kMaterials);
}

TEST(ComputeSample, GivesTheSameChecksumsThroughTheLayerWithNoValidationError) {
  const std::string original = run_sample({COMPUTE}, without_layer());
  EXPECT_EQ(count_distinct_lines(original, std::string_view("bilateral ").size()), kFilters);
  const LayerRun layer;
  EXPECT_EQ(run_validated({COMPUTE}, layer, "always"), original);
  EXPECT_EQ(count_optimized(layer, "compute"), kFilters);
}

}  // namespace
}  // namespace whittle::test
