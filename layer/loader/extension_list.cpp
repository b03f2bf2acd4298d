// The manifests list VK_EXT_layer_settings, or no program could enable it. Older loaders pass that on in their list of
// instance extensions, and yet fail a program that enables it. So on those, it is taken out of the list.
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/system/os.h"
#include "layer/support/guarded.h"

namespace whittle {
namespace {

using Chain = VkEnumerateInstanceExtensionPropertiesChain;

constexpr std::uint32_t kFirstLoaderWithLayerSettings = VK_MAKE_API_VERSION(0, 1, 3, 272);

bool loader_takes_layer_settings(const Chain* chain) {
  while (chain->pNextLink) chain = chain->pNextLink;
  const auto get_version = reinterpret_cast<PFN_vkEnumerateInstanceVersion>(
      os::find_symbol_beside(reinterpret_cast<const void*>(chain->pfnNextLayer), "vkEnumerateInstanceVersion"));
  std::uint32_t version = 0;
  return get_version && get_version(&version) == VK_SUCCESS && version >= kFirstLoaderWithLayerSettings;
}

VkResult list_without_layer_settings(const Chain& chain, const char* layer, std::uint32_t& count,
                                     VkExtensionProperties* extensions) {
  std::uint32_t total = 0;
  if (const VkResult result = chain.CallDown(layer, &total, nullptr); result < 0) return result;
  std::vector<VkExtensionProperties> all(total);
  if (const VkResult result = chain.CallDown(layer, &total, all.data()); result < 0) return result;
  all.resize(std::min<std::size_t>(total, all.size()));
  std::erase_if(all, [](const VkExtensionProperties& extension) {
    return std::string_view(extension.extensionName) == VK_EXT_LAYER_SETTINGS_EXTENSION_NAME;
  });
  const auto kept = static_cast<std::uint32_t>(all.size());
  count = extensions ? std::min(count, kept) : kept;
  if (extensions) std::copy_n(all.begin(), count, extensions);
  return count < kept ? VK_INCOMPLETE : VK_SUCCESS;
}

}  // namespace
}  // namespace whittle

// The implicit manifest names it, as a function that the loader calls before there is an instance.
extern "C" [[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL whittle_vkEnumerateInstanceExtensionProperties(
    const VkEnumerateInstanceExtensionPropertiesChain* chain, const char* layer, std::uint32_t* count,
    VkExtensionProperties* extensions) {
  if (whittle::loader_takes_layer_settings(chain)) return chain->CallDown(layer, count, extensions);
  VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
  whittle::guarded([&] { result = whittle::list_without_layer_settings(*chain, layer, *count, extensions); });
  return result;
}
