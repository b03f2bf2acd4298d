#include "layer/device/compiler.h"

#include <vulkan/utility/vk_struct_helper.hpp>

namespace whittle {

Compiler compiler_of(const Instance& instance, VkPhysicalDevice physical,
                     const VkPhysicalDeviceProperties& properties) {
  // For an instance of Vulkan 1.0, create_instance() has enabled the extension if the answer can matter.
  const auto query = instance.api_version >= VK_API_VERSION_1_1 ? instance.next.GetPhysicalDeviceProperties2
                                                                : instance.next.GetPhysicalDeviceProperties2KHR;
  if (instance.disabled || instance.settings.rewrite != Rewrite::kAuto || properties.apiVersion < VK_API_VERSION_1_2 ||
      !query)
    return Compiler::kUnknown;
  VkPhysicalDeviceDriverProperties driver = vku::InitStructHelper();
  VkPhysicalDeviceProperties2 all = vku::InitStructHelper(&driver);
  query(physical, &all);
  switch (driver.driverID) {
    case VK_DRIVER_ID_MESA_RADV:
      return Compiler::kRadv;
    case VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA:
      return Compiler::kAnv;
    case VK_DRIVER_ID_MESA_NVK:
      return Compiler::kNvk;
    case VK_DRIVER_ID_MESA_TURNIP:
      return Compiler::kTurnip;
    case VK_DRIVER_ID_MESA_LLVMPIPE:
      return Compiler::kLavapipe;
    default:
      return Compiler::kUnknown;
  }
}

}  // namespace whittle
