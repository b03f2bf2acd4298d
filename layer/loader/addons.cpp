#include "incidents/addons.h"

#include "loader/addon.h"
#include "loader/device.h"

namespace whittle {

std::vector<std::unique_ptr<Addon>> make_addons([[maybe_unused]] Device& device,
                                                [[maybe_unused]] const VkDeviceCreateInfo& info) {
  std::vector<std::unique_ptr<Addon>> addons;
  addons.push_back(make_interventions(device));
  std::erase(addons, nullptr);
  return addons;
}

}  // namespace whittle
