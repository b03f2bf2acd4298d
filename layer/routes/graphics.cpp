// Graphics pipelines, with mesh and task stages. A library is rewritten when it is made; linking carries no code.
#include <array>

#include "layer/routes/colour_writes.h"
#include "layer/routes/hooks.h"
#include "layer/routes/pipeline_creation.h"
#include "layer/stages/linking.h"

namespace whittle {
namespace {

class GraphicsCreation final : public PipelineCreation<VkGraphicsPipelineCreateInfo> {
 public:
  using PipelineCreation::PipelineCreation;

 private:
  [[nodiscard]] VkShaderStageFlags supplied_stages(const VkGraphicsPipelineCreateInfo& info) const override {
    constexpr VkShaderStageFlags kFragment = VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkGraphicsPipelineLibraryFlagsEXT subsets = supplied_subsets(info);
    return (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT ? ~kFragment : 0) |
           (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT ? kFragment : 0);
  }

  void complete_stages(const VkGraphicsPipelineCreateInfo& info, std::size_t first) override {
    std::vector<std::size_t> members;
    for (std::size_t member = first; member < stages.size(); ++member) {
      members.push_back(member);
      Stage& stage = stages[member];
      if (stage.kind == VK_SHADER_STAGE_FRAGMENT_BIT && !stage.decided)
        stage.colour_writes = colour_writes(device, info);
    }
    link_stages(stages, std::move(members), (supplied_stages(info) & VK_SHADER_STAGE_FRAGMENT_BIT) != 0);
  }
};

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                                                const VkGraphicsPipelineCreateInfo* infos,
                                                const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = Device::of(handle);
  return GraphicsCreation(device, Route::kGraphics, device.next.CreateGraphicsPipelines, cache, {infos, count},
                          allocator, pipelines)
      .run();
}

}  // namespace

Hooks graphics_hooks() {
  static const std::array hooks = {Hook("vkCreateGraphicsPipelines", create_pipelines)};
  return hooks;
}

}  // namespace whittle
