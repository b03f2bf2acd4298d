#include "core/settings/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <stdexcept>

#include "core/system/os.h"
#include "core/text/text.h"

namespace whittle {
namespace {

// In a form in which Dead_Code equals dead-code.
std::string comparable(std::string_view name) {
  std::string result = lower_case(unquoted(name));
  std::ranges::replace(result, '-', '_');
  return result;
}

std::optional<double> find_choice(std::span<const std::string_view> choices, std::string_view text) {
  const auto found = std::ranges::find(choices, comparable(text), comparable);
  if (found == choices.end()) return std::nullopt;
  return static_cast<double>(found - choices.begin());
}

template <class Number>
std::optional<double> parse_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto value = static_cast<double>(number);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(value) || value < 0)
    return std::nullopt;
  return value;
}

std::optional<double> parse_bool(std::string_view text) {
  constexpr auto kWords = std::to_array<std::string_view>({"false", "true", "0", "1", "off", "on", "no", "yes"});
  const std::optional<double> index = find_choice(kWords, text);
  return index ? std::optional(std::fmod(*index, 2)) : std::nullopt;
}

// No shell stands between a settings file and the layer, so what only a shell would expand is refused rather than taken
// for the name of a folder.
std::string parse_path(std::string_view text) {
  const std::string_view path = unquoted(text);
  if (path == trimmed(text) && (path.starts_with('"') || path.starts_with('\''))) {
    throw std::runtime_error("the quotation marks do not enclose the path");
  }
  if (path == "~" || path.starts_with("~/")) {
    const std::string home = os::environment("HOME");
    if (home.empty()) throw std::runtime_error("~ cannot be expanded, as HOME is not set");
    return home + std::string(path.substr(1));
  }
  if (path.find_first_of("~$%") != 0) return std::string(path);
  throw std::runtime_error(
      "only ~/ is expanded; write the path in full, or put ./ before a name that really starts so");
}

std::vector<std::string> parse_list(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string_view quoted : split_list(unquoted(text))) {
    const std::string_view item = unquoted(quoted);
    if (!item.empty()) items.push_back(item.starts_with('@') ? '@' + parse_path(item.substr(1)) : std::string(item));
  }
  return items;
}

// So that parsing gives it back as it is.
std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",\n\"'") == std::string::npos && trimmed(text) == text) return text;
  const char mark = text.find('"') == std::string::npos ? '"' : '\'';
  return text.find(mark) == std::string::npos ? mark + text + mark : text;
}

std::string anchored_path(const std::string& path) {
  return path.empty() ? path : quoted_if_needed(std::filesystem::absolute(path).string());
}

std::optional<double> parse_flags(std::span<const std::string_view> choices, std::string_view text) {
  std::uint32_t flags = 0;
  for (const std::string_view item : words_of(unquoted(text), " \t\r\n,;|")) {
    const std::optional<double> index = find_choice(choices, item);
    if (!index) return std::nullopt;
    flags |= 1U << static_cast<unsigned>(*index);
  }
  return flags;
}

std::optional<SettingValue> as_value(std::optional<double> number) {
  return number ? std::optional(SettingValue{.number = *number}) : std::nullopt;
}

std::string list_choices(std::span<const std::string_view> choices, std::string_view conjunction) {
  return fmt::format("{} {} {}", fmt::join(choices.first(choices.size() - 1), ", "), conjunction, choices.back());
}

}  // namespace

const Setting* find_setting(std::string_view key) {
  const auto found = std::ranges::find(setting_table(), comparable(key), &Setting::key);
  return found == setting_table().end() ? nullptr : &*found;
}

Settings default_settings() {
  Settings settings;
  for (const Setting& setting : setting_table()) {
    setting.store(settings, parse_setting(setting, setting.default_value).value());
  }
  return settings;
}

std::optional<SettingValue> parse_setting(const Setting& setting, std::string_view text) {
  switch (setting.type) {
    case SettingType::kBool:
      return as_value(parse_bool(text));
    case SettingType::kInteger:
      return as_value(parse_number<std::uint32_t>(unquoted(text)));
    case SettingType::kNumber:
      return as_value(parse_number<double>(unquoted(text)));
    case SettingType::kChoice:
      return as_value(find_choice(setting.choices, text));
    case SettingType::kFlags:
      return as_value(parse_flags(setting.choices, text));
    case SettingType::kList:
      return SettingValue{.list = parse_list(text)};
    case SettingType::kFile:
    case SettingType::kFolder:
      return SettingValue{.text = parse_path(text)};
    default:
      return SettingValue{.text = std::string(unquoted(text))};
  }
}

std::optional<std::string> apply_setting(Settings& settings, std::string_view key, std::string_view text) {
  const Setting* setting = find_setting(key);
  if (!setting) {
    std::vector<std::string_view> keys;
    for (const Setting& known : setting_table()) keys.push_back(known.key);
    return fmt::format("there is no setting '{}'; the settings are {}", printable(key), list_choices(keys, "and"));
  }
  std::optional<SettingValue> value;
  try {
    value = parse_setting(*setting, text);
  } catch (const std::runtime_error& error) {
    return fmt::format("setting '{}' cannot take '{}': {}", setting->key, printable(text), error.what());
  }
  if (!value) {
    return fmt::format("setting '{}' takes {}, not '{}'", setting->key, accepted_values(*setting), printable(text));
  }
  setting->store(settings, std::move(*value));
  return std::nullopt;
}

std::string anchored_value(const Setting& setting, std::string_view text) {
  if (setting.type == SettingType::kFile || setting.type == SettingType::kFolder)
    return anchored_path(parse_path(text));
  if (setting.type != SettingType::kList) return std::string(text);
  std::string list;
  // The last comma keeps a single item's quotation marks from counting as those of the whole list.
  for (const std::string& item : parse_list(text)) {
    list += (item.starts_with('@') ? '@' + anchored_path(item.substr(1)) : quoted_if_needed(item)) + ',';
  }
  return list;
}

std::string accepted_values(const Setting& setting) {
  switch (setting.type) {
    case SettingType::kBool:
      return "true or false";
    case SettingType::kInteger:
      return "a whole number, 0 or more";
    case SettingType::kNumber:
      return "a number, 0 or more";
    case SettingType::kChoice:
      return list_choices(setting.choices, "or");
    case SettingType::kFlags:
      return "any of " + list_choices(setting.choices, "and") + ", separated by commas";
    case SettingType::kList:
      return "a list, separated by commas";
    case SettingType::kFile:
      return "a file";
    case SettingType::kFolder:
      return "a folder";
    default:
      return "text";
  }
}

std::string environment_variable(const Setting& setting) {
  std::string name = "VK_WHITTLE_";
  for (const char letter : setting.key) {
    name += letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return name;
}

}  // namespace whittle
