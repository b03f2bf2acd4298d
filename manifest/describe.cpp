// Writes what is made from the settings table.
//   whittle_describe implicit|explicit FILE LIBRARY   a manifest
//   whittle_describe page FILE                        the reference page
#include <vulkan/vulkan_core.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/settings/settings.h"
#include "core/text/names.h"

namespace whittle {
namespace {

using Json = nlohmann::ordered_json;

// Vulkan Configurator's names, indexed by SettingType.
constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"BOOL", "INT", "FLOAT", "ENUM", "FLAGS", "STRING", "STRING", "SAVE_FILE", "SAVE_FOLDER"});

Json default_of(const Setting& setting) {
  const double number = parse_setting(setting, setting.default_value).value().number;
  if (setting.type == SettingType::kBool) return number != 0;
  if (setting.type == SettingType::kInteger || setting.type == SettingType::kNumber) {
    // Loaders read a decimal point in the program's locale, and reject the manifest where that has a comma.
    if (number != std::trunc(number)) throw std::runtime_error("a manifest can hold only whole numbers");
    return static_cast<std::uint32_t>(number);
  }
  if (setting.type != SettingType::kFlags) return setting.default_value;
  Json flags = Json::array();
  for (std::size_t i = 0; i < setting.choices.size(); ++i) {
    if (static_cast<std::uint32_t>(number) >> i & 1U) flags.push_back(setting.choices[i]);
  }
  return flags;
}

Json describe(const Setting& setting) {
  Json json = {{"key", setting.key},
               {"env", environment_variable(setting)},
               {"label", setting.label},
               {"description", setting.description},
               {"type", kTypeNames.at(static_cast<std::size_t>(setting.type))},
               {"default", default_of(setting)}};
  for (const std::string_view choice : setting.choices) {
    json["flags"].push_back({{"key", choice}, {"label", choice}, {"description", ""}});
  }
  if (setting.type == SettingType::kInteger || setting.type == SettingType::kNumber) json["range"]["min"] = 0;
  return json;
}

std::string manifest(bool implicit, const std::string& library) {
  Json layer = {{"name", kLayerName},
                {"type", "GLOBAL"},
                {"library_path", library},
                {"api_version", "1." + std::to_string(VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE)) + "." +
                                    std::to_string(VK_HEADER_VERSION)},
                {"implementation_version", "1"},
                {"description", kLayerDescription},
                {"platforms", Json::array({"LINUX"})}};
  layer["instance_extensions"].push_back({{"name", VK_EXT_LAYER_SETTINGS_EXTENSION_NAME},
                                          {"spec_version", std::to_string(VK_EXT_LAYER_SETTINGS_SPEC_VERSION)}});
  layer["device_extensions"].push_back({{"name", VK_EXT_TOOLING_INFO_EXTENSION_NAME},
                                        {"spec_version", std::to_string(VK_EXT_TOOLING_INFO_SPEC_VERSION)},
                                        {"entrypoints", Json::array({"vkGetPhysicalDeviceToolPropertiesEXT"})}});
  if (implicit) {
    layer["enable_environment"][kEnableVariable] = "1";
    layer["disable_environment"][kDisableVariable] = "1";
    layer["pre_instance_functions"]["vkEnumerateInstanceExtensionProperties"] =
        "whittle_vkEnumerateInstanceExtensionProperties";
  }
  for (const Setting& setting : setting_table()) layer["features"]["settings"].push_back(describe(setting));
  return Json{{"file_format_version", "1.2.0"}, {"layer", layer}}.dump(2) + '\n';
}

std::string page() {
  std::string text = R"(# Settings

<!-- Made from core/settings/settings_table.cpp by the build target update-settings-doc. -->

The layer reads its settings whenever the program creates a Vulkan instance. The first of these that gives one wins:

| Where | Example |
|---|---|
| The environment, which `whittle run --set` also uses | `VK_WHITTLE_LOG_LEVEL=info` |
| `vk_layer_settings.txt`, which Vulkan Configurator writes | `whittle_optimizer.log_level = info` |
| The program, through `VK_EXT_layer_settings` | layer `VK_LAYER_WHITTLE_optimizer`, setting `log_level` |

Only one settings file is read: the one in `$XDG_DATA_HOME/vulkan/settings.d`, or else the one that
`VK_LAYER_SETTINGS_PATH` names, or else the one in the working directory. A bad value, or an unknown key in
the file, is logged and ignored.

A value, or an item of a list, may be in quotation marks. `~/` is the home folder. A path that starts with `$`, `%` or
`~name` is refused, because no shell is there to expand it. In a file, `#` starts a comment; in a path or a list it does
so only at the start of a word, outside quotation marks. Files must be in UTF-8. `whittle run --set` makes paths
absolute, so they survive a launcher that changes its folder.

| Key | Takes | Default | Meaning |
|---|---|---|---|
)";
  for (const Setting& setting : setting_table()) {
    const std::string value(setting.default_value);
    text += "| `" + std::string(setting.key) + "` | " + accepted_values(setting) + " | " +
            (value.empty() ? "" : "`" + value + "`") + " | " + std::string(setting.description) + " |\n";
  }
  return text + R"(
## Naming shaders

`only` and `skip` take a list. Its items are separated by commas; hashes and stages may also be separated by spaces or
semicolons.

| Item | Example |
|---|---|
| A shader's hash, as in the log, or its first 6 or more digits | `2cd9ada43ac1313d`, `0x2cd9ad` |
| The name of a dumped file | `shaders/2cd9ada43ac1313d.spv` |
| A stage | `fragment` |
| A debug name, with `*` for any text | `water*` |
| A file with such items, one or more to a line, and `#` comments | `@slow-shaders.txt` |

A debug name that matches nothing draws a warning: at once if the program cannot give names, and otherwise when it
destroys its device. A hash that matches nothing is mentioned at `log_level=info`.
)";
}

}  // namespace
}  // namespace whittle

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string text =
      arguments.at(0) == "page" ? whittle::page() : whittle::manifest(arguments[0] == "implicit", arguments.at(2));
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(arguments.at(1));
  file << text << std::flush;
  return 0;
} catch (const std::exception& error) {
  std::cerr << "whittle_describe: " << error.what() << '\n';
  return 1;
}
