// Reads and substitutes a VkPipelineShaderStageCreateInfo, for every kind of pipeline.
#pragma once

#include <forward_list>
#include <vector>

#include "core/shaders/stage.h"
#include "layer/create_infos/chain_copy.h"
#include "layer/create_infos/pipeline_info.h"
#include "layer/device/device.h"
#include "layer/routes/identifiers.h"

namespace whittle {

// Finds the stage's code, name and constants, given its pipeline's chain and flags. Skips it if Whittle must stand
// aside.
void read_stage(Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipeline_next,
                VkPipelineCreateFlags2 flags, Stage& stage);

// The modules and structures that substituted stages refer to. It must outlive the driver's use of them.
class Substitutes {
 public:
  Substitutes(Device& device, const VkAllocationCallbacks* allocator) noexcept
      : device_(device), allocator_(allocator) {}
  Substitutes(const Substitutes&) = delete;
  Substitutes& operator=(const Substitutes&) = delete;
  ~Substitutes();

  // Makes `info`, a copy, refer to the stage's rewritten words. If that fails, the stage falls back.
  void apply(Stage& stage, VkPipelineShaderStageCreateInfo& info);
  // Makes it name earlier rewritten code instead. `identity` must live as long as this.
  void apply(const Identity& identity, VkPipelineShaderStageCreateInfo& info);

 private:
  bool use_new_module(Stage& stage, VkPipelineShaderStageCreateInfo& info);
  void use_chained_code(const Stage& stage, VkPipelineShaderStageCreateInfo& info);

  Device& device_;
  const VkAllocationCallbacks* allocator_;
  std::vector<VkShaderModule> modules_;
  ChainCopy chains_;
  std::forward_list<VkPipelineShaderStageModuleIdentifierCreateInfoEXT> added_links_;
};

}  // namespace whittle
