#include <array>

#include "layer/routes/hooks.h"
#include "layer/routes/pipeline_creation.h"

namespace whittle {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                                                const VkComputePipelineCreateInfo* infos,
                                                const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = Device::of(handle);
  return PipelineCreation<VkComputePipelineCreateInfo>(device, Route::kCompute, device.next.CreateComputePipelines,
                                                       cache, {infos, count}, allocator, pipelines)
      .run();
}

}  // namespace

Hooks compute_hooks() {
  static const std::array hooks = {Hook("vkCreateComputePipelines", create_pipelines)};
  return hooks;
}

}  // namespace whittle
