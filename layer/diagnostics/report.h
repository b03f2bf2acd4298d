// The JSON Lines report; docs/formats.md describes its records.
#pragma once

#include <vulkan/vulkan.h>

#include <string>
#include <vector>

#include "common/os.h"

namespace whittle {

class Creation;
class Log;

class Report {
 public:
  // Each file that is opened gets every record. An empty path is ignored.
  void open(const std::string& path, Log& log);
  // The same for the report of `whittle run`. That may have ended with a launcher, so a failure is passed over.
  void join_run(const std::string& path);

  // Appends a record for each stage, all in one write.
  void write(const Creation& creation, VkResult result) const;

 private:
  std::vector<os::File> files_;
};

}  // namespace whittle
