// After a change here, build the target `update-settings-doc`.
#include <array>
#include <type_traits>

#include "core/settings/settings.h"
#include "whittle/optimizer.h"

namespace whittle {
namespace {

template <auto kMember>
void store(Settings& settings, SettingValue&& value) {
  auto& member = settings.*kMember;
  using Type = std::remove_reference_t<decltype(member)>;
  if constexpr (std::is_same_v<Type, std::string>) {
    member = std::move(value.text);
  } else if constexpr (std::is_same_v<Type, std::vector<std::string>>) {
    member = std::move(value.list);
  } else if constexpr (std::is_same_v<Type, double>) {
    member = value.number;
  } else {
    member = static_cast<Type>(static_cast<std::uint32_t>(value.number));
  }
}

using enum SettingType;
using Choices = std::span<const std::string_view>;

constexpr auto kRewriteChoices = std::to_array<std::string_view>({"auto", "always", "never"});
constexpr auto kLogLevelChoices = std::to_array<std::string_view>({"none", "error", "warning", "info"});
constexpr auto kValidateInputChoices = std::to_array<std::string_view>({"on_failure", "always"});
constexpr auto kOnInvalidInputChoices = std::to_array<std::string_view>({"pass", "fail"});

constexpr auto kTable = std::to_array<Setting>({
    {"rewrite", "Rewrite", kChoice, "auto", kRewriteChoices, store<&Settings::rewrite>,
     "auto leaves alone a stage that would not gain; always rewrites every stage that Whittle understands; never only "
     "observes."},
    {"keep_debug_info", "Keep debug information", kBool, "false", Choices(), store<&Settings::keep_debug_info>,
     "Keep names, lines and source in rewritten shaders, for debuggers and profilers."},
    {"cache_size", "Cache size", kInteger, "256", Choices(), store<&Settings::cache_size>,
     "The most that the cache of validated shaders may take on disk, in MiB. 0 switches it off."},

    {"log_level", "Log level", kChoice, "warning", kLogLevelChoices, store<&Settings::log_level>,
     "The least severe messages to give. info adds a line for every stage."},
    {"log_file", "Log file", kFile, "", Choices(), store<&Settings::log_file>,
     "Append messages to this file instead of standard error."},
    {"report", "Report", kFile, "", Choices(), store<&Settings::report>,
     "Append a JSON Lines record for every stage to this file."},
    {"record", "Recording", kFile, "", Choices(), store<&Settings::record>,
     "Append every call that creates pipelines or shader objects to this file, for whittle replay."},

    {"hang_timeout", "Hang timeout", kNumber, "30", Choices(), store<&Settings::hang_timeout>,
     "Log a driver call that takes more than this many seconds, and save it as an incident. 0 switches that off."},
    {"quarantine", "Quarantine", kBool, "true", Choices(), store<&Settings::quarantine>,
     "Leave a shader alone once the driver has hung, or has repeatedly died, on its rewritten code."},
    {"validate_input", "Validate input", kChoice, "on_failure", kValidateInputChoices, store<&Settings::validate_input>,
     "When to validate the program's own SPIR-V: once it looks malformed or the driver fails on it, or always."},
    {"on_invalid_input", "On invalid input", kChoice, "pass", kOnInvalidInputChoices,
     store<&Settings::on_invalid_input>,
     "pass hands invalid SPIR-V to the driver, as some programs need; fail validates every stage, and returns an error "
     "in place of calling the driver."},

    {"only", "Only these shaders", kList, "", Choices(), store<&Settings::only>,
     "Rewrite or replace only these shaders: each a hash or its first 6 or more digits, a stage, a debug name (with * "
     "for any text), or @FILE with one of those a line."},
    {"skip", "Skip these shaders", kList, "", Choices(), store<&Settings::skip>,
     "Neither rewrite nor replace these shaders, given as for only."},
    {"disable", "Disable transformations", kFlags, "", kTransformationNames, store<&Settings::disable>,
     "The optimizer's transformations to switch off."},
    {"dump_dir", "Dump folder", kFolder, "", Choices(), store<&Settings::dump_dir>,
     "Save each shader here, before and after, by hash, with its constants."},
    {"replace_dir", "Replacement folder", kFolder, "", Choices(), store<&Settings::replace_dir>,
     "Give the driver HASH.spvasm or HASH.spv from this folder, if it is valid, in place of the shader with that "
     "hash."},

    {"measure_dir", "Measurements", kFolder, "", Choices(), store<&Settings::measure_dir>,
     "Record each submission's GPU time and each frame's time in this folder."},
    {"measure_statistics", "Driver statistics", kBool, "false", Choices(), store<&Settings::measure_statistics>,
     "Also record the driver's statistics for each pipeline. The driver may then bypass its cache."},
    {"capture_frames", "Frames to capture", kList, "", Choices(), store<&Settings::capture_frames>,
     "Also save the presented frames with these numbers, counted from 1."},
    {"exit_after_frames", "Exit after frames", kInteger, "0", Choices(), store<&Settings::exit_after_frames>,
     "End the program, with status 0, once it has presented this many frames. 0 lets it run."},
    {"ab_live", "Live comparison", kBool, "false", Choices(), store<&Settings::ab_live>,
     "Build each pipeline from the original code too, so that whittle toggle can switch the running program."},
});

}  // namespace

std::span<const Setting> setting_table() { return kTable; }

}  // namespace whittle
