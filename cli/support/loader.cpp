// Of several manifests with one name, old loaders such as 1.3.239 take the last that they find, and new ones the first.
// So a folder that holds only this layer's goes at both ends of the search.
#include "cli/support/loader.h"

#include <nlohmann/json.hpp>

#include "cli/support/files.h"
#include "core/system/os.h"
#include "core/text/names.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kForcedLayers = "VK_LOADER_LAYERS_ENABLE";
constexpr const char* kNamedLayers = "VK_INSTANCE_LAYERS";

fs::path manifest_root() { return own_path().parent_path().parent_path() / "share/whittle"; }

// Setting a variable replaces its default.
std::string variable_or(const char* name, const char* otherwise) {
  const std::string value = os::environment(name);
  return value.empty() ? otherwise : value;
}

// Forcing the layer on overrides a program that disables implicit layers. But old loaders then load it as an explicit
// one, which would put it below those that the user names. Gives the variable that names any, or null.
const char* obstacle_to_forcing() {
  for (const char* variable : {kNamedLayers, kForcedLayers}) {
    if (!os::environment(variable).empty()) return variable;
  }
  return nullptr;
}

// Vulkan Configurator writes one. While it exists, it decides which layers are loaded.
fs::path find_loader_settings() {
  const std::string home = os::environment("HOME");
  for (const fs::path base : {os::environment("XDG_DATA_HOME"), home + "/.local/share", std::string("/etc")}) {
    std::error_code error;
    fs::path file = base / "vulkan/loader_settings.d/vk_loader_settings.json";
    if (base.is_absolute() && fs::exists(file, error)) return file;
  }
  return {};
}

}  // namespace

fs::path own_path() { return fs::read_symlink("/proc/self/exe"); }

fs::path layer_library() {
  const auto require = [](const fs::path& file) {
    if (!fs::exists(file)) fail("the layer is not built or installed: {} is missing", file.lexically_normal().string());
    return file;
  };
  const fs::path manifest = require(manifest_root() / "vulkan/implicit_layer.d/VkLayer_whittle.json");
  const std::string library = nlohmann::json::parse(read_file(manifest)).at("layer").at("library_path");
  return fs::canonical(require(manifest.parent_path() / library));
}

Environment loader_environment() {
  layer_library();
  const std::string root = manifest_root();
  if (root.find(':') != std::string::npos) fail("the Vulkan loader cannot search {}, since the name has a colon", root);
  const std::string implicit = root + "/vulkan/implicit_layer.d";
  const std::string added = os::environment("VK_ADD_IMPLICIT_LAYER_PATH");
  // The loader drops a path that it has seen, so the second mention is spelt differently.
  Environment environment = {
      {kEnableVariable, "1"},
      {"VK_ADD_IMPLICIT_LAYER_PATH", added.empty() ? implicit : implicit + ":" + added},
      {"XDG_CONFIG_DIRS", root + ":" + variable_or("XDG_CONFIG_DIRS", "/etc/xdg")},
      {"XDG_DATA_DIRS", variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share") + ":" + root + "/."}};
  // Each of these replaces the whole search, even when it is empty.
  for (const auto& [variable, folder] :
       {std::pair("VK_IMPLICIT_LAYER_PATH", implicit), {"VK_LAYER_PATH", root + "/vulkan/explicit_layer.d"}}) {
    if (const char* given = std::getenv(variable)) environment[variable] = fmt::format("{0}:{1}:{0}/.", folder, given);
  }
  if (!obstacle_to_forcing()) environment[kForcedLayers] = kLayerName;
  return environment;
}

std::string why_not_loaded() {
  if (!os::environment(kDisableVariable).empty()) return fmt::format("{} is set", kDisableVariable);
  std::string text =
      "the layer was not loaded\nEither the program created no Vulkan instance, or it is 32-bit, or a launcher or "
      "container replaced its environment.";
  if (const char* variable = obstacle_to_forcing()) {
    text += fmt::format(
        "\nOr it disables implicit layers. {} is set, so Whittle was not forced on: add {} to that variable.", variable,
        kLayerName);
  }
  if (const fs::path settings = find_loader_settings(); !settings.empty()) {
    text += fmt::format("\nOr {} leaves the layer out.", settings.string());
  }
  return text + "\nVK_LOADER_DEBUG=layer makes the loader tell what it does.";
}

}  // namespace whittle::cli
