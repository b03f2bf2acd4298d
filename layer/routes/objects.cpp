// The objects that pipelines are made from. Each is described as it is created, since Vulkan cannot be asked later.
#include <array>
#include <bit>

#include "layer/device/device.h"
#include "layer/routes/hooks.h"

namespace whittle {
namespace {

template <VkObjectType kType, auto kNext, class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                                      Handle* object) {
  Device& device = Device::of(handle);
  const VkResult result = (device.next.*kNext)(handle, info, allocator, object);
  if (result != VK_SUCCESS) return result;
  guarded([&] { device.objects.add(kType, std::bit_cast<std::uint64_t>(*object), vku::GetSType<Info>(), info); });
  return result;
}

template <VkObjectType kType, auto kNext, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  Device& device = Device::of(handle);
  device.objects.remove(kType, std::bit_cast<std::uint64_t>(object));
  (device.next.*kNext)(handle, object, allocator);
}

}  // namespace

// The conversion to the command's own type chooses the rest of the template's arguments.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in them
#define HOOK(function, type, name) \
  Hook("vk" #name, static_cast<PFN_vk##name>(function<VK_OBJECT_TYPE_##type, &VkuDeviceDispatchTable::name>))
// NOLINTEND(bugprone-macro-parentheses)

Hooks object_hooks() {
  static const std::array hooks = {
      HOOK(create, SAMPLER_YCBCR_CONVERSION, CreateSamplerYcbcrConversion),
      HOOK(create, SAMPLER_YCBCR_CONVERSION, CreateSamplerYcbcrConversionKHR),
      HOOK(destroy, SAMPLER_YCBCR_CONVERSION, DestroySamplerYcbcrConversion),
      HOOK(destroy, SAMPLER_YCBCR_CONVERSION, DestroySamplerYcbcrConversionKHR),
      HOOK(create, SAMPLER, CreateSampler),
      HOOK(destroy, SAMPLER, DestroySampler),
      HOOK(create, DESCRIPTOR_SET_LAYOUT, CreateDescriptorSetLayout),
      HOOK(destroy, DESCRIPTOR_SET_LAYOUT, DestroyDescriptorSetLayout),
      HOOK(create, PIPELINE_LAYOUT, CreatePipelineLayout),
      HOOK(destroy, PIPELINE_LAYOUT, DestroyPipelineLayout),
      HOOK(create, RENDER_PASS, CreateRenderPass),
      HOOK(create, RENDER_PASS, CreateRenderPass2),
      HOOK(create, RENDER_PASS, CreateRenderPass2KHR),
      HOOK(destroy, RENDER_PASS, DestroyRenderPass),
  };
  return hooks;
}

}  // namespace whittle
