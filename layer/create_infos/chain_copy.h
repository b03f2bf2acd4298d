// Changing a structure in an application's pNext chain, which means copying it and every link before it.
#pragma once

#include <vulkan/vulkan.h>

#include <cstddef>
#include <forward_list>
#include <vector>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace whittle {

// Knows the structures in the Vulkan headers that it was built with. The copies are shallow, and live as long as it.
class ChainCopy {
 public:
  // The first link before the structure whose size is unknown, or null.
  static const VkBaseInStructure* find_obstacle(const void* next, VkStructureType type);

  static const VkBaseInStructure* find_unknown(const void* next) {
    return find_obstacle(next, VK_STRUCTURE_TYPE_MAX_ENUM);
  }

  // The chain must hold the structure.
  template <class Structure>
  static bool reaches(const void* next) {
    return find_obstacle(next, vku::GetSType<Structure>()) == nullptr;
  }

  // Points `next` at the copies, and gives the last of them. reaches() must hold.
  template <class Structure>
  Structure& own(const void*& next) {
    return *static_cast<Structure*>(copy_up_to(next, vku::GetSType<Structure>()));
  }

 private:
  void* copy_up_to(const void*& next, VkStructureType type);

  std::forward_list<std::vector<std::byte>> links_;
};

}  // namespace whittle
