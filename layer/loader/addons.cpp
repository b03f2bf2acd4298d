#include "layer/loader/addons.h"

#include "layer/checking/input_check.h"
#include "layer/interventions/interventions.h"
#include "layer/measure/addons.h"
#include "layer/recording/recording.h"
#include "layer/watching/recorder.h"

namespace whittle {

// Add-ons are told of each event in this order. A later one's hook stands in front of an earlier one's.
std::vector<std::unique_ptr<Addon>> make_addons(Device& device, const VkDeviceCreateInfo& info) {
  std::vector<std::unique_ptr<Addon>> addons;
  // First, so that a user's replacement wins over the quarantine, and a dump is written before anything can fail.
  addons.push_back(make_interventions(device));
  // These five depend on no other.
  addons.push_back(make_recording(device, info));
  addons.push_back(make_pipeline_meter(device));
  addons.push_back(make_submission_timer(device));
  addons.push_back(make_frame_watcher(device));
  addons.push_back(make_live_comparison(device));
  addons.push_back(make_input_check(device));
  // Last, so that the time that the others take before a driver call is not held against the driver.
  addons.push_back(make_recorder(device, info));
  std::erase(addons, nullptr);
  return addons;
}

}  // namespace whittle
