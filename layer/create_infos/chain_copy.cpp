#include "layer/create_infos/chain_copy.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>

namespace whittle {
namespace {

struct Row {
  VkStructureType type;
  std::size_t size;
};

// 0 if it is unknown.
std::size_t link_size(VkStructureType type) {
  static constexpr Row kRows[] = {
#include "structure_sizes.inc"
  };
  static_assert(std::ranges::is_sorted(kRows, {}, &Row::type));
  // The loader puts these at the head of a device's chain.
  if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO) return sizeof(VkLayerDeviceCreateInfo);
  const Row* found = std::ranges::lower_bound(kRows, type, {}, &Row::type);
  return found != std::end(kRows) && found->type == type ? found->size : 0;
}

}  // namespace

const VkBaseInStructure* ChainCopy::find_obstacle(const void* next, VkStructureType type) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(next); link && link->sType != type;
       link = link->pNext) {
    if (link_size(link->sType) == 0) return link;
  }
  return nullptr;
}

void* ChainCopy::copy_up_to(const void*& next, VkStructureType type) {
  // Links are read and written as bytes, since none of them is really a VkBaseInStructure.
  VkBaseInStructure head{};
  const void* link = next;
  void* pointer_to_link = static_cast<void*>(&next);
  for (;;) {
    std::memcpy(&head, link, sizeof head);
    const std::size_t size = link_size(head.sType);
    void* copy = std::memcpy(links_.emplace_front(size).data(), link, size);
    std::memcpy(pointer_to_link, static_cast<const void*>(&copy), sizeof copy);
    if (head.sType == type) return copy;
    link = head.pNext;
    pointer_to_link = static_cast<std::byte*>(copy) + offsetof(VkBaseInStructure, pNext);
  }
}

}  // namespace whittle
