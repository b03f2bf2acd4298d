#pragma once

#include <filesystem>

#include "gpu/graphics.h"
#include "materials.h"

// One pipeline for each material, and one for shadow maps. Creating them submits no work to the device.
struct Pipelines {
  Pipelines(const gpu::Device& device, const std::filesystem::path& shaders, const std::vector<Material>& materials);

  gpu::Bindings bindings;
  gpu::Owned<VkPipeline> shadow;
  std::vector<gpu::Owned<VkPipeline>> by_material;
  std::size_t ubershader_bytes = 0;
  double milliseconds = 0;  // spent on creating the modules and pipelines
};

// Draws the frames, a sixtieth of a second apart in the scene's time, and returns the pixels of the last.
std::vector<std::uint32_t> render(const gpu::Device& device, const Pipelines& pipelines,
                                  const std::vector<Material>& materials, VkExtent2D size, std::uint32_t frames);
