// The JSON Lines report; docs/formats.md describes its records.
#pragma once

#include <vulkan/vulkan.h>

#include <string>

#include "common/os.h"

namespace whittle {

class Creation;
class Log;

class Report {
 public:
  void open(const std::string& path, Log& log);

  // Appends a record for each stage, all in one write.
  void write(const Creation& creation, VkResult result) const;

 private:
  os::File file_;
};

}  // namespace whittle
