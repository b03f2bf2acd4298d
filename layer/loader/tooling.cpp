// VK_EXT_tooling_info, and its core form: Whittle comes first, then the tools below it.
#include <array>

#include "core/text/names.h"
#include "layer/device/hook.h"
#include "layer/device/instance.h"
#include "layer/loader/commands.h"

namespace whittle {
namespace {

void set_text(std::span<char> field, std::string_view text) { field[text.copy(field.data(), field.size() - 1)] = '\0'; }

template <auto kNext>
VKAPI_ATTR VkResult VKAPI_CALL get_tools(VkPhysicalDevice physical, std::uint32_t* count,
                                         VkPhysicalDeviceToolProperties* tools) {
  const auto below = Instance::of(physical).next.*kNext;
  if (tools && *count == 0) return VK_INCOMPLETE;
  if (tools) {
    set_text(tools->name, "Whittle");
    set_text(tools->version, WHITTLE_VERSION);
    set_text(tools->description, kLayerDescription);
    set_text(tools->layer, kLayerName);
    tools->purposes = VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT;
  }
  std::uint32_t others = tools ? *count - 1 : 0;
  const VkResult result = below(physical, &others, tools ? tools + 1 : nullptr);
  *count = others + 1;
  return result;
}

}  // namespace

Hooks tooling_hooks() {
  using Next = VkuInstanceDispatchTable;
  static const std::array hooks = {
      Hook("vkGetPhysicalDeviceToolProperties", get_tools<&Next::GetPhysicalDeviceToolProperties>),
      Hook("vkGetPhysicalDeviceToolPropertiesEXT", get_tools<&Next::GetPhysicalDeviceToolPropertiesEXT>)};
  return hooks;
}

}  // namespace whittle
