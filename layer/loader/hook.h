// What every hooked command needs.
#pragma once

#include <vulkan/vulkan.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>
#include <vulkan/utility/vk_struct_helper.hpp>

#include "common/os.h"

namespace whittle {

struct Hook {
  template <class Function>
  Hook(std::string_view command, Function* replacement)
      : name(command), function(reinterpret_cast<PFN_vkVoidFunction>(replacement)) {}

  std::string_view name;
  PFN_vkVoidFunction function;
};

// The hooks that are always in place, by the file that holds them. entry.cpp hands them out.
using Hooks = std::span<const Hook>;
Hooks debug_name_hooks();
Hooks messenger_hooks();
Hooks tooling_hooks();
Hooks module_hooks();
Hooks render_pass_hooks();
Hooks graphics_hooks();
Hooks compute_hooks();
Hooks ray_tracing_hooks();
Hooks shader_object_hooks();

// None of Whittle's exceptions may reach the application. Gives whether the work ran to its end.
template <class Work>
bool guarded(const Work& work) noexcept {
  const os::CancellationDelay delay;
  try {
    work();
    return true;
  } catch (...) {
    return false;
  }
}

template <class Structure>
const Structure* find_in_chain(const void* next) {
  return vku::FindStructInPNextChain<Structure>(next);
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
