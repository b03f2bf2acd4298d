#include "incidents/addons.h"

#include "loader/addon.h"
#include "loader/device.h"
#include "measure/addons.h"

namespace whittle {

std::vector<std::unique_ptr<Addon>> make_addons([[maybe_unused]] Device& device,
                                                [[maybe_unused]] const VkDeviceCreateInfo& info) {
  std::vector<std::unique_ptr<Addon>> addons;
  addons.push_back(make_interventions(device));
  addons.push_back(make_pipeline_meter(device));
  addons.push_back(make_submission_timer(device));
  addons.push_back(make_frame_watcher(device));
  addons.push_back(make_live_comparison(device));
  addons.push_back(make_input_check(device));
  addons.push_back(make_recorder(device, info));
  std::erase(addons, nullptr);
  return addons;
}

}  // namespace whittle
