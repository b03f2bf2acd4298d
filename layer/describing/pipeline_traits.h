// What the create infos of all routes have in common.
#pragma once

#include <vulkan/vulkan.h>

#include <span>

#include "layer/create_infos/route.h"

namespace whittle {

struct PipelineTraits {
  [[nodiscard]] bool is_library() const { return flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR; }
  // Whether it only asks for what the driver has cached.
  [[nodiscard]] bool is_probe() const { return flags & VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT; }

  VkPipelineCreateFlags2 flags = 0;
  std::span<const VkPipeline> libraries;  // that it links
};

// Of one of a call's create infos. A shader object has none.
PipelineTraits traits_of(Route route, const void* infos, std::uint32_t index);

}  // namespace whittle
