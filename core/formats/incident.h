// A driver call that hung, was slow, or was in flight when its process died. The layer and the command line share
// this; docs/formats.md gives the stored form. Reading throws std::runtime_error for what is damaged.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/shaders/stage.h"
#include "whittle/validate.h"

namespace whittle {

inline constexpr int kIncidentVersion = 1;
inline constexpr const char* kIncidentFile = "incident.json";
inline constexpr std::string_view kModuleRoute = "shader-module";

inline constexpr std::string_view kHung = "hung";
inline constexpr std::string_view kSlow = "slow";
inline constexpr std::string_view kDied = "died";

// What made a call. A quarantine holds for one setup.
struct Setup {
  std::string gpu;
  std::string driver;
  std::string whittle;

  auto operator<=>(const Setup&) const = default;
};

struct IncidentStage {
  [[nodiscard]] std::string original_file() const { return shader + ".original.spv"; }
  [[nodiscard]] std::string rewritten_file() const { return shader + "-" + variant + ".rewritten.spv"; }
  // Such as: fragment shader 5f0c2a7be1d94c30 "water" (entry point "main") with constants 0=true.
  [[nodiscard]] std::string title() const;

  std::string shader;   // its hash, known even where the code was not kept
  std::string variant;  // by which the create infos name it
  Stage stage;
  // Nothing if there is no such code, or it has not been judged.
  std::optional<Verdict> original_verdict;
  std::optional<Verdict> rewritten_verdict;
};

struct Incident {
  // From a FlightFile's record. Its status is kDied.
  static Incident from_record(std::string_view record);
  // Code that does not match its hash counts as damage.
  static Incident load(const std::filesystem::path& folder);

  // Gives false, and may leave some of the files, if the disk does not take it.
  [[nodiscard]] bool save(const std::filesystem::path& folder) const;

  [[nodiscard]] bool has_rewritten_code() const;
  // Fills in the verdicts of the first stages.
  void judge(std::size_t stage_limit);
  // Lines about the first stages, with their verdicts.
  [[nodiscard]] std::string stage_lines(std::size_t stage_limit) const;
  // Such as "vkCreateComputePipelines".
  [[nodiscard]] std::string command() const;
  // In UTC, by a strftime() format.
  [[nodiscard]] std::string time_text(const char* format) const;

  std::string id;
  std::string status;
  double seconds = 0;  // that the call is known to have taken
  std::int64_t time_ms = 0;
  std::string program;
  int process = 0;
  double hang_timeout = 0;
  std::string route;
  std::string device_name;
  Setup setup;
  std::uint32_t driver_version = 0;
  std::string call;  // a hash of the call with all its state and code, alike in every run; empty from version 0.1.0
  Rules rules;
  std::vector<IncidentStage> stages;
  std::string json;  // as it was read, with the device and the create infos
};

// Names a model of device, whatever the driver's version.
std::string gpu_key(std::uint32_t vendor_id, std::uint32_t device_id);

// Names a driver's build. The version alone does not: lavapipe's never changes.
std::string driver_key(std::uint32_t driver_version, std::string_view pipeline_cache_uuid);

// A JSON object.
std::string rules_json(const Rules& rules);

}  // namespace whittle
