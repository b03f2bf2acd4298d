// The evidence against rewritten shaders, and the rule that turns it into a quarantine. Any number of processes may use
// it at once. docs/incidents.md states the rule for users.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/formats/incident.h"

namespace whittle {

// How a call that held rewritten code failed to return.
enum class Blow : std::uint8_t {
  kDeath,  // the process ended for an unknown reason, most likely a kill
  kCrash,  // a signal for a fault ended it, though perhaps on another thread
  kHang,
};

// Each is an empty file, which even a full disk tends to take. It outlives its incident's folder.
struct Strike {
  std::string shader;
  Setup setup;  // of one in format 1, only the GPU is known
  std::string call;
  Blow blow{};
  std::string incident;
  std::filesystem::path path;
  std::filesystem::file_time_type time;
};

// The incident that each shader is held for, by the shader's hash.
using HeldShaders = std::map<std::string, std::string>;

// Gives those whose strikes are enough, within any one setup.
HeldShaders held_shaders(std::span<const Strike> strikes);

class Quarantine {
 public:
  // With an empty folder, it holds and takes nothing.
  explicit Quarantine(const std::filesystem::path& state_folder);

  // Those for this version of Whittle, and those in format 1.
  [[nodiscard]] std::vector<Strike> strikes() const;
  // Ignores `path` and `time`. Gives whether the disk took it.
  [[nodiscard]] bool add(const Strike& strike) const;
  // Removes an incident's strikes.
  void release(const std::string& incident) const;

 private:
  [[nodiscard]] std::vector<Strike> all_strikes() const;

  std::filesystem::path folder_;
  std::filesystem::path format_1_folder_;
};

}  // namespace whittle
