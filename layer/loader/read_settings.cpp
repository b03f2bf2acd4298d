// Settings, from the environment, then vk_layer_settings.txt, then the program's VK_EXT_layer_settings.
//
// Vulkan-Utility-Libraries reads the program's typed values. It also splits every text at commas or colons, and passes
// over a line of the file with a byte-order mark, capitals or a lone CR, so text is taken here as it was written.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vulkan/layer/vk_layer_settings.h>

#include <algorithm>
#include <array>
#include <forward_list>
#include <map>
#include <stdexcept>

#include "core/system/files.h"
#include "core/text/names.h"
#include "core/text/text.h"
#include "layer/device/instance.h"
#include "layer/loader/commands.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;
using Problems = std::vector<std::string>;

constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20U;
constexpr std::string_view kKeyPrefix = "whittle_optimizer.";

// Newer versions of the library also read a bare VK_<KEY>, which may be meant for other software. So it is given, and
// asked for, each key with a prefix: the bare variable is then VK_WHITTLE_<KEY>.
class SettingSet {
 public:
  explicit SettingSet(const VkInstanceCreateInfo& info) {
    for (const auto* given = vkuFindLayerSettingsCreateInfo(&info); given;
         given = vkuNextLayerSettingsCreateInfo(given)) {
      for (const VkLayerSettingEXT& setting : std::span(given->pSettings, given->settingCount)) {
        settings_.emplace_back(setting).pSettingName = names_.emplace_front(prefixed(setting.pSettingName)).c_str();
      }
    }
    from_program_.settingCount = static_cast<std::uint32_t>(settings_.size());
    from_program_.pSettings = settings_.data();
    vkuCreateLayerSettingSet(kLayerName, &from_program_, nullptr, nullptr, &set_);
  }
  SettingSet(const SettingSet&) = delete;
  SettingSet& operator=(const SettingSet&) = delete;
  ~SettingSet() { vkuDestroyLayerSettingSet(set_, nullptr); }

  [[nodiscard]] std::string value(const Setting& setting) const {
    const std::string key = prefixed(setting.key);
    std::uint32_t count = 0;
    vkuGetLayerSettingValues(set_, key.c_str(), VKU_LAYER_SETTING_TYPE_STRING, &count, nullptr);
    if (count == 0) return {};
    std::vector<const char*> pieces(count, "");
    vkuGetLayerSettingValues(set_, key.c_str(), VKU_LAYER_SETTING_TYPE_STRING, &count, pieces.data());
    return fmt::format("{}", fmt::join(pieces, ","));
  }

 private:
  static std::string prefixed(std::string_view key) { return fmt::format("whittle_{}", key); }

  std::forward_list<std::string> names_;
  std::vector<VkLayerSettingEXT> settings_;
  VkLayerSettingsCreateInfoEXT from_program_{.sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT};
  VkuLayerSettingSet set_ = VK_NULL_HANDLE;
};

// The one that every layer reads.
fs::path settings_file(Problems& problems) {
  constexpr const char* kName = "vk_layer_settings.txt";
  fs::path data = os::environment("XDG_DATA_HOME");
  if (data.empty()) data = fs::path(os::environment("HOME")) / ".local/share";
  const fs::path given = os::environment("VK_LAYER_SETTINGS_PATH");
  std::error_code error;
  if (fs::path own = data / "vulkan/settings.d" / kName; fs::is_regular_file(own, error)) return own;
  if (fs::exists(given, error)) return fs::is_directory(given, error) ? given / kName : given;
  if (!given.empty()) {
    problems.push_back(
        fmt::format("VK_LAYER_SETTINGS_PATH names '{}', which does not exist", printable(given.string())));
  }
  return kName;
}

// A # within a word may be part of a path or a name, but of no other value.
std::string_view value_in_file(std::string_view text, const Setting* setting) {
  constexpr std::array kFreeText = {SettingType::kList, SettingType::kText, SettingType::kFile, SettingType::kFolder};
  const bool free_text = setting && std::ranges::count(kFreeText, setting->type) > 0;
  return free_text ? without_comment(trimmed(text)) : trimmed(text.substr(0, text.find('#')));
}

// Whittle's lines, by key. Other layers share the file, so a line is questioned only if it seems meant for this one.
std::map<std::string, std::string> parse_file(std::string_view text, const std::string& name, Problems& problems) {
  std::map<std::string, std::string> values;
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::size_t end = std::min(line.find_first_of("=#"), line.size());
    const std::string key = lower_case(unquoted(line.substr(0, end)));
    if (key.starts_with(kKeyPrefix) && line.substr(end).starts_with('=')) {
      const std::string own = key.substr(kKeyPrefix.size());
      const Setting* setting = find_setting(own);
      values[setting ? std::string(setting->key) : own] = value_in_file(line.substr(end + 1), setting);
    } else if (key.find("whittle") != std::string::npos || find_setting(key)) {
      problems.push_back(fmt::format("{}:{}: expected {}KEY = VALUE, not '{}'; it is ignored", name, number, kKeyPrefix,
                                     printable(trimmed(line))));
    }
  }
  return values;
}

std::map<std::string, std::string> read_file(const fs::path& path, Problems& problems) {
  if (std::error_code error; !fs::is_regular_file(path, error)) return {};
  const std::string name = printable(path.string());
  try {
    return parse_file(plain_text(read_bytes(path, kMaxFileBytes)), name, problems);
  } catch (const std::runtime_error& error) {
    problems.push_back(fmt::format("the settings in {} are ignored: {}", name, error.what()));
    return {};
  }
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
  Problems problems;
  std::map<std::string, std::string> values = read_file(settings_file(problems), problems);
  for (const Setting& setting : setting_table()) {
    const std::string key(setting.key);
    if (std::string text = from_environment(setting); !text.empty()) values[key] = std::move(text);
    if (!values.contains(key)) values[key] = all.value(setting);
  }
  for (const auto& [key, text] : values) {
    if (unquoted(text).empty()) continue;
    if (const auto problem = apply_setting(settings, key, text)) problems.push_back(*problem + "; it is ignored");
  }
  return problems;
}

}  // namespace whittle
