#include "cli/support/layer.h"

#include "core/settings/settings.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHelpWidth = 100;

std::string indented_paragraph(std::string_view text) {
  std::string lines;
  std::string line;
  for (const std::string_view word : split(text, ' ')) {
    if (line.size() + word.size() > kHelpWidth) lines += std::exchange(line, "") + "\n";
    line += fmt::format("{}{}", line.empty() ? "      " : " ", word);
  }
  return lines + line;
}

}  // namespace

Environment layer_environment(std::span<const std::string> settings) {
  Environment environment;
  for (const std::string_view text : settings) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) fail("a setting is written KEY=VALUE, not '{}'", text);
    const std::string_view key = trimmed(text.substr(0, equals));
    const std::string_view value = text.substr(equals + 1);
    Settings trial = default_settings();
    if (const std::optional<std::string> fault = apply_setting(trial, key, value)) throw Error(*fault);
    const Setting& setting = *find_setting(key);
    environment[environment_variable(setting)] = anchored_value(setting, value);
  }
  environment.merge(loader_environment());
  return environment;
}

Environment cache_environment(const fs::path& folder, bool driver_cache_on) {
  fs::create_directories(folder);
  const std::string path = fs::absolute(folder);
  return {{"XDG_CACHE_HOME", path},
          {"MESA_SHADER_CACHE_DIR", path},
          {"MESA_SHADER_CACHE_DISABLE", driver_cache_on ? "false" : "true"},
          {"__GL_SHADER_DISK_CACHE_PATH", path},
          {"__GL_SHADER_DISK_CACHE", driver_cache_on ? "1" : "0"}};
}

std::string settings_help() {
  std::string help = "Settings:";
  for (const Setting& setting : setting_table()) {
    help += fmt::format("\n  {}: {}", setting.key, accepted_values(setting));
    if (!setting.default_value.empty()) help += fmt::format(" (default: {})", setting.default_value);
    help += "\n" + indented_paragraph(setting.description);
  }
  return help;
}

}  // namespace whittle::cli
