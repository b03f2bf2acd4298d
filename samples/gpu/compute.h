// Compute pipelines over one storage buffer, at set 0, binding 0.
#pragma once

#include "gpu/resources.h"
#include "gpu/shader.h"

namespace gpu {

Owned<VkPipeline> create_compute_pipeline(const Device& device, VkPipelineLayout layout, VkShaderModule module,
                                          const Specialization& specialization = {});

// Dispatches (groups, 1, 1) over a buffer that holds `data`, and returns what it holds afterwards.
// `bindings` has a storage buffer at binding 0.
Words dispatch(const Device& device, const Bindings& bindings, VkPipeline pipeline, std::span<const std::uint32_t> data,
               std::uint32_t groups = 1);

// The whole way, from a module's words to the buffer's.
Words run_compute(const Device& device, std::span<const std::uint32_t> code, std::span<const std::uint32_t> data,
                  const Specialization& specialization = {}, std::uint32_t groups = 1);

}  // namespace gpu
