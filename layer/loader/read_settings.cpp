#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vulkan/layer/vk_layer_settings.h>

#include "common/names.h"
#include "loader/instance.h"

namespace whittle {
namespace {

// The library takes a byte-order mark for part of the file's first key, which is then a key of this layer name.
constexpr const char* kNameAfterByteOrderMark = "VK_LAYER_\xEF\xBB\xBFWHITTLE_optimizer";

class SettingSet {
 public:
  SettingSet(const char* layer_name, const VkLayerSettingsCreateInfoEXT* from_application) {
    vkuCreateLayerSettingSet(layer_name, from_application, nullptr, nullptr, &set_);
    // Gives VK_WHITTLE_<KEY>, and stops a bare VK_<KEY>, meant for other software, from being read.
    vkuSetLayerSettingCompatibilityNamespace(set_, "WHITTLE");
  }
  SettingSet(const SettingSet&) = delete;
  SettingSet& operator=(const SettingSet&) = delete;
  ~SettingSet() { vkuDestroyLayerSettingSet(set_, nullptr); }

  // The value as the library splits it: at commas or, if it has none, at colons.
  [[nodiscard]] std::vector<std::string> pieces(const std::string& key) const {
    std::uint32_t count = 0;
    vkuGetLayerSettingValues(set_, key.c_str(), VKU_LAYER_SETTING_TYPE_STRING, &count, nullptr);
    if (count == 0) return {};
    std::vector<const char*> values(count, "");
    vkuGetLayerSettingValues(set_, key.c_str(), VKU_LAYER_SETTING_TYPE_STRING, &count, values.data());
    return {values.begin(), values.end()};
  }

 private:
  VkuLayerSettingSet set_ = VK_NULL_HANDLE;
};

}  // namespace

std::vector<std::string> read_settings(const VkInstanceCreateInfo& info, Settings& settings) {
  const SettingSet first_line(kNameAfterByteOrderMark, nullptr);
  const SettingSet all(kLayerName, vkuFindLayerSettingsCreateInfo(&info));
  std::vector<std::string> problems;
  for (const Setting& setting : setting_table()) {
    const std::string key(setting.key);
    std::vector<std::string> pieces = first_line.pieces(key);
    if (pieces.empty()) pieces = all.pieces(key);
    if (pieces.empty()) continue;

    // Only the variable itself still shows which separators the value had.
    std::string text = os::environment(environment_variable(setting).c_str());
    if (text.empty() && pieces.size() > 1 && setting.type >= SettingType::kText) {
      problems.push_back(fmt::format("setting '{}' can hold ',' or ':' only when given as {}; it is ignored", key,
                                     environment_variable(setting)));
      continue;
    }
    if (text.empty()) text = fmt::format("{}", fmt::join(pieces, ","));
    if (const auto problem = apply_setting(settings, key, text)) problems.push_back(*problem + "; it is ignored");
  }
  return problems;
}

}  // namespace whittle
