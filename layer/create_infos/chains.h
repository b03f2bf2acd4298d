// Looking into a create info's pNext chain and its list of extensions.
#pragma once

#include <vulkan/vulkan.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace whittle {

template <class Structure>
const Structure* find_in_chain(const void* next) {
  return vku::FindStructInPNextChain<Structure>(next);
}

// Whether the chain has that structure with that feature on.
template <class Features>
bool enables(const VkDeviceCreateInfo& info, VkBool32 Features::* feature) {
  const auto* features = find_in_chain<Features>(info.pNext);
  return features && features->*feature;
}

// For an instance's or a device's create info.
template <class CreateInfo>
bool has_extension(const CreateInfo& info, std::string_view name) {
  return std::ranges::count(std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount), name) > 0;
}

// `names` holds the longer list, and must live as long as `info` is used.
template <class CreateInfo>
void add_extension(CreateInfo& info, const char* name, std::vector<const char*>& names) {
  if (has_extension(info, name)) return;
  names.assign(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount);
  names.push_back(name);
  info.ppEnabledExtensionNames = names.data();
  ++info.enabledExtensionCount;
}

}  // namespace whittle
