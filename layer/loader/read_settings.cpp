// Vulkan-Utility-Libraries finds each setting in the environment, the file or the program's structures. It splits
// every value at commas or colons, and passes over a line of the file with a byte-order mark, capitals or a lone CR.
// So where the text is at hand, it is taken as it was written.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vulkan/layer/vk_layer_settings.h>

#include <fstream>
#include <map>

#include "common/names.h"
#include "common/text.h"
#include "loader/instance.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

class SettingSet {
 public:
  explicit SettingSet(const VkInstanceCreateInfo& info) {
    vkuCreateLayerSettingSet(kLayerName, vkuFindLayerSettingsCreateInfo(&info), nullptr, nullptr, &set_);
    // Gives VK_WHITTLE_<KEY>, and stops a bare VK_<KEY>, meant for other software, from being read.
    vkuSetLayerSettingCompatibilityNamespace(set_, "WHITTLE");
  }
  SettingSet(const SettingSet&) = delete;
  SettingSet& operator=(const SettingSet&) = delete;
  ~SettingSet() { vkuDestroyLayerSettingSet(set_, nullptr); }

  [[nodiscard]] std::string value(const std::string& key) const {
    std::uint32_t count = 0;
    vkuGetLayerSettingValues(set_, key.c_str(), VKU_LAYER_SETTING_TYPE_STRING, &count, nullptr);
    if (count == 0) return {};
    std::vector<const char*> pieces(count, "");
    vkuGetLayerSettingValues(set_, key.c_str(), VKU_LAYER_SETTING_TYPE_STRING, &count, pieces.data());
    return fmt::format("{}", fmt::join(pieces, ","));
  }

 private:
  VkuLayerSettingSet set_ = VK_NULL_HANDLE;
};

// The one that every layer reads.
fs::path settings_file() {
  constexpr const char* kName = "vk_layer_settings.txt";
  fs::path data = os::environment("XDG_DATA_HOME");
  if (data.empty()) data = fs::path(os::environment("HOME")) / ".local/share";
  const fs::path given = os::environment("VK_LAYER_SETTINGS_PATH");
  std::error_code error;
  if (fs::path own = data / "vulkan/settings.d" / kName; fs::is_regular_file(own, error)) return own;
  if (!fs::exists(given, error)) return kName;
  return fs::is_directory(given, error) ? given / kName : given;
}

// Whittle's lines, by key.
std::map<std::string, std::string> read_file(const fs::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kPrefix = "whittle_optimizer.";
  std::map<std::string, std::string> values;
  std::ifstream file(path);
  for (std::string text; std::getline(file, text);) {
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    for (std::string_view line : split(text, '\r')) {
      line = line.substr(0, line.find('#'));
      const std::size_t equals = line.find('=');
      const std::string key = lower_case(trimmed(line.substr(0, equals)));
      if (equals == std::string_view::npos || !key.starts_with(kPrefix)) continue;
      std::string_view value = trimmed(line.substr(equals + 1));
      if (value.size() > 1 && value.front() == '"' && value.back() == '"') value = value.substr(1, value.size() - 2);
      values[key.substr(kPrefix.size())] = value;
    }
  }
  return values;
}

// Under its short name, or the one made from the layer's whole name.
std::string from_environment(const Setting& setting) {
  std::string name = environment_variable(setting);
  std::string value = os::environment(name.c_str());
  if (!value.empty()) return value;
  return os::environment(name.insert(name.size() - setting.key.size(), "OPTIMIZER_").c_str());
}

}  // namespace

std::vector<std::string> read_settings(const VkInstanceCreateInfo& info, Settings& settings) {
  const SettingSet all(info);
  std::map<std::string, std::string> values = read_file(settings_file());
  for (const Setting& setting : setting_table()) {
    const std::string key(setting.key);
    if (std::string text = from_environment(setting); !text.empty()) values[key] = std::move(text);
    if (!values.contains(key)) values[key] = all.value(key);
  }
  std::vector<std::string> problems;
  for (const auto& [key, text] : values) {
    if (text.empty()) continue;
    if (const auto problem = apply_setting(settings, key, text)) problems.push_back(*problem + "; it is ignored");
  }
  return problems;
}

}  // namespace whittle
