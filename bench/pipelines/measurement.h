// What one worker process prints, as JSON, and the driver reads.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace whittle::bench {

struct Measurement {
  std::string device;
  double startup_ms = 0;  // the instance, the device and a first, empty pipeline
  double create_ms = 0;   // the module's creation and destruction, and its pipelines' creation
  // Heap bytes: taken by creating the module; freed by destroying it after use; left once all is destroyed.
  double unused_bytes = 0;
  double used_bytes = 0;
  double left_bytes = 0;
  // With --statistics, by pipeline, for the narrowest version that the driver compiled of the stage.
  std::vector<double> instructions;
  std::vector<unsigned> subgroup_sizes;
  // With --threads, pipelines a second.
  double one_thread_rate = 0;
  double two_thread_rate = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, device, startup_ms, create_ms, unused_bytes, used_bytes, left_bytes,
                                   instructions, subgroup_sizes, one_thread_rate, two_thread_rate)

}  // namespace whittle::bench
