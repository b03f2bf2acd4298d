// The setting replace_dir. The folder is listed when a device is created; a file is read each time that it is used.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/shaders/stage.h"
#include "layer/device/device.h"

namespace whittle {

class Replacements {
 public:
  explicit Replacements(Device& device);

  // Replaces the stage's code if there is a valid file for it. Logs a file that cannot be used, once.
  void apply(Stage& stage) const;

 private:
  Device& device_;
  std::map<std::string, std::filesystem::path> files_;  // by shader hash
};

}  // namespace whittle
