// The loader's own structures in the chain of an instance's or a device's create info.
#pragma once

#include <vulkan/vk_layer.h>

#include <type_traits>

namespace whittle {

// Each layer advances the link in place, which is why the result is not const.
template <class LoaderInfo>
LoaderInfo* find_loader_info(const void* next, VkLayerFunction function) {
  constexpr VkStructureType kType = std::is_same_v<LoaderInfo, VkLayerInstanceCreateInfo>
                                        ? VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO
                                        : VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  for (auto* info = static_cast<const LoaderInfo*>(next); info; info = static_cast<const LoaderInfo*>(info->pNext)) {
    if (info->sType == kType && info->function == function) return const_cast<LoaderInfo*>(info);
  }
  return nullptr;
}

}  // namespace whittle
