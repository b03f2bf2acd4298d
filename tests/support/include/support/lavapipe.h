// Executing shaders on lavapipe. gpu::run_compute() runs a compute module on any device.
#pragma once

#include "gpu/compute.h"
#include "support/process.h"

namespace whittle::test {

// Makes the system's lavapipe the only driver, with its disk cache off.
Environment lavapipe_environment();

// One device for the whole process, created on first use, never under the Whittle layer.
const gpu::Device& lavapipe();

// A vertex shader that covers the target, at depth 0, when three vertices are drawn. It has no outputs.
const gpu::Words& full_screen_vertex_shader();

// Draws over pixels that start at zero, and returns them row by row, with red in the low byte.
// `data` is a storage buffer at set 0, binding 0, and a uniform buffer at binding 1.
gpu::Words render_fragment(const gpu::Device& device, std::span<const std::uint32_t> code,
                           const gpu::Specialization& specialization = {}, const gpu::Words& data = {0},
                           VkExtent2D extent = {2, 2});

}  // namespace whittle::test
