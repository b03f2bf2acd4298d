// The JSON Lines report; docs/formats.md describes its records.
#pragma once

#include <vulkan/vulkan.h>

#include <string>
#include <vector>

#include "core/shaders/stage.h"
#include "core/system/os.h"
#include "layer/create_infos/route.h"
#include "layer/diagnostics/log.h"

namespace whittle {

// One call that has returned.
struct FinishedCall {
  Route route;
  std::uint64_t serial;
  std::span<const Stage> stages;  // in order of Stage::index
  Duration layer_time;
  Duration driver_time;
  VkResult result;
};

class Report {
 public:
  // Each file that is opened gets every record. An empty path is ignored.
  void open(const std::string& path, Log& log);
  // The same for the report of `whittle run`. That may have ended with a launcher, so a failure is passed over.
  void join_run(const std::string& path);

  // Appends a record for each stage, all in one write.
  void write(const FinishedCall& call, Log& log) const;

 private:
  std::vector<os::File> files_;
};

}  // namespace whittle
