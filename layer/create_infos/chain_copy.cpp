#include "layer/create_infos/chain_copy.h"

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
  const Row* found = std::ranges::find(kRows, type, &Row::type);
  return found == std::end(kRows) ? 0 : found->size;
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
