// The file through which `whittle toggle` reaches a device that has both versions of its pipelines. The layer holds a
// lock on it, so a file that can be locked was left by a dead process.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/system/os.h"

namespace whittle {

enum class Version : char { kOriginal = 'A', kOptimized = 'B' };

class LiveSwitch {
 public:
  struct State {
    Version wanted = Version::kOptimized;
    Version bound = Version::kOptimized;  // what the layer has last acted on
  };

  // A new switch for this process, removed with the object; nothing if it cannot be written.
  static std::optional<LiveSwitch> create();
  // Those of running programs, by process id. Removes those of dead ones.
  static std::vector<LiveSwitch> find_all();

  LiveSwitch(LiveSwitch&& other) noexcept;
  LiveSwitch& operator=(LiveSwitch&& other) noexcept;
  ~LiveSwitch();

  [[nodiscard]] unsigned process() const { return process_; }
  // Nothing if the file is damaged, or of another version.
  [[nodiscard]] std::optional<State> read() const;
  [[nodiscard]] bool want(Version version) const;
  [[nodiscard]] bool acknowledge(Version version) const;

 private:
  explicit LiveSwitch(const std::filesystem::path& path);

  os::File file_;
  unsigned process_ = 0;
  std::filesystem::path owned_;
};

}  // namespace whittle
