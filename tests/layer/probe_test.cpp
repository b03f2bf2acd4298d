// Calls with FAIL_ON_PIPELINE_COMPILE_REQUIRED, which only ask whether the driver has a pipeline cached.
#include "layer/fixture.h"

namespace whittle::test {
namespace {

class Probe : public LayerTest {
 protected:
  VkComputePipelineCreateInfo probe(std::uint32_t mode) {
    VkComputePipelineCreateInfo info = compute_info(code, {{0, mode}});
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    return info;
  }

  void expect_no_slow_step() const {
    for (const char* step : {"analyse", "specialize", "validate"}) EXPECT_EQ(last_record().time_us.at(step), 0) << step;
  }

  const Words code = branching_shader();
};

TEST_F(Probe, GoesStraightToTheDriverUntilTheStageHasBeenRewritten) {
  driver().judge = [](const SeenInfo&) { return VK_PIPELINE_COMPILE_REQUIRED; };
  EXPECT_EQ(create({probe(1)}), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_THAT(driver().calls, SizeIs(1));
  EXPECT_EQ(last_stage().code, code);
  EXPECT_EQ(last_record().outcome, "skipped");
  expect_no_slow_step();
  EXPECT_EQ(log(), "");
}

TEST_F(Probe, CarriesTheBytesOfTheRealCompile) {
  const Words rewritten = compile(code, {{0, 1}}).code;
  ASSERT_NE(rewritten, code);
  restart();
  EXPECT_EQ(create({probe(1)}), VK_SUCCESS);
  EXPECT_EQ(last_stage().code, rewritten);
  expect_no_slow_step();
}

TEST_F(Probe, IsToldByTheLongerFlagsAndHoldsUpNoOtherPipelineOfItsBatch) {
  const VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                               VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT};
  VkComputePipelineCreateInfo first = compute_info(code, {{0, 1}});
  first.pNext = &flags;
  create({first, compute_info(code, {{0, 2}})});
  EXPECT_THAT(outcomes(), ElementsAre("skipped", "optimized"));
}

TEST_F(Probe, WithOneNewStageHasOnlyOriginals) {
  const Words vertex = small_shader(Stage::kVertex);
  const gpu::Specialization other = {{0, 1}};
  std::array stages = {gpu::stage_info(VK_SHADER_STAGE_VERTEX_BIT, module(vertex)),
                       gpu::stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, module(small_shader(Stage::kFragment)))};
  VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages.data()};
  create(info);
  stages[1].pSpecializationInfo = other.info();
  info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  create(info);
  EXPECT_EQ(last_stage(0).code, vertex);
  EXPECT_THAT(outcomes(), ElementsAre("optimized", "optimized", "skipped", "skipped"));
}

}  // namespace
}  // namespace whittle::test
