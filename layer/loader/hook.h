// What every hooked command needs.
#pragma once

#include <vulkan/vulkan.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vulkan/utility/vk_struct_helper.hpp>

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

// No exception may reach the application. Gives whether the work ran to its end.
template <class Work>
bool guarded(const Work& work) noexcept {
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

}  // namespace whittle
