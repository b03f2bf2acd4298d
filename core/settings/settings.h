// The layer's settings. Each is a member here and a row of the table in settings_table.cpp, from which the manifest,
// `whittle --help` and docs/settings.md are made.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

// An enumeration is in the order of its row's choices.
enum class Rewrite : std::uint8_t { kAuto, kAlways, kNever };
enum class LogLevel : std::uint8_t { kNone, kError, kWarning, kInfo };
enum class ValidateInput : std::uint8_t { kOnFailure, kAlways };
enum class OnInvalidInput : std::uint8_t { kPass, kFail };

// Start from default_settings(): the defaults are in the table.
struct Settings {
  Rewrite rewrite{};
  bool keep_debug_info{};
  std::uint32_t cache_size{};  // MiB

  LogLevel log_level{};
  std::string log_file;
  std::string report;
  std::string record;

  double hang_timeout{};  // seconds
  bool quarantine{};
  ValidateInput validate_input{};
  OnInvalidInput on_invalid_input{};

  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::uint32_t disable{};  // bit() of each Transformation
  std::string dump_dir;
  std::string replace_dir;

  std::string measure_dir;
  bool measure_statistics{};
  std::vector<std::string> capture_frames;
  std::uint32_t exit_after_frames{};
  bool ab_live{};
};

enum class SettingType : std::uint8_t {
  kBool,     // bool
  kInteger,  // std::uint32_t
  kNumber,   // double, not negative
  kChoice,   // an enumeration
  kFlags,    // std::uint32_t, with bit N for the Nth choice
  kList,     // std::vector<std::string>
  kText,     // this and the rest: std::string
  kFile,
  kFolder,
};

// A parsed value; only the member that suits the type is set.
struct SettingValue {
  double number = 0;
  std::string text;
  std::vector<std::string> list;
};

struct Setting {
  std::string_view key;
  std::string_view label;
  SettingType type;
  std::string_view default_value;
  std::span<const std::string_view> choices;
  void (*store)(Settings&, SettingValue&&);
  std::string_view description;
};

std::span<const Setting> setting_table();

// Ignores letter case, and takes - for _. Null if there is none.
const Setting* find_setting(std::string_view key);

Settings default_settings();

// Nothing if the text is not what the setting takes. Quotation marks around a value or an item are dropped, and a ~
// that starts a path becomes the home folder. Throws std::runtime_error, with the cause, for a path that cannot be
// meant.
std::optional<SettingValue> parse_setting(const Setting& setting, std::string_view text);

// Gives a message that names the key and what it takes, and changes nothing, if the key or the value is bad.
std::optional<std::string> apply_setting(Settings& settings, std::string_view key, std::string_view text);

// The same value with every path in it made absolute, each @FILE of a list included, so that it means the same in a
// program that changes its folder. apply_setting() must have accepted the text.
std::string anchored_value(const Setting& setting, std::string_view text);

// What it takes, such as "auto, always or never".
std::string accepted_values(const Setting& setting);

// Such as VK_WHITTLE_LOG_FILE.
std::string environment_variable(const Setting& setting);

}  // namespace whittle
