// A function of the layer's that stands in for a Vulkan command.
#pragma once

#include <vulkan/vulkan.h>

#include <span>
#include <string_view>

namespace whittle {

struct Hook {
  template <class Function>
  Hook(std::string_view command, Function* replacement)
      : name(command), function(reinterpret_cast<PFN_vkVoidFunction>(replacement)) {}

  std::string_view name;
  PFN_vkVoidFunction function;
};

using Hooks = std::span<const Hook>;

}  // namespace whittle
