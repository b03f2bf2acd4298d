// What a replay's device has of that which the program's had.
#pragma once

#include <vulkan/vulkan.h>

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <span>
#include <string>

#include "core/structures/structures.h"

namespace whittle::cli {

// What the program used without enabling it passes, as it passed there.
struct Abilities {
  // Takes the name of a version, an extension or a feature, as a Provision has it.
  void note(const std::string& name, bool present) { (present ? kept : lacking).insert(name); }

  // Pipeline flags that only ask for reports which this device cannot give. A replay does without them.
  [[nodiscard]] VkPipelineCreateFlags idle_flags() const;

  // These throw Error, naming what the device lacks. The first looks at the structure's own members only.
  void require(const Structure& structure, const nlohmann::json& described) const;
  void require(std::span<const std::uint32_t> code) const;

  std::set<std::string, std::less<>> kept;
  std::set<std::string, std::less<>> lacking;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes{};
};

}  // namespace whittle::cli
