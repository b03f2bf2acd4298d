#include "layer/watching/suspects.h"

#include <fmt/format.h>

#include "core/system/folders.h"
#include "layer/device/describe_device.h"

namespace whittle {

void Suspects::load(const IncidentStore& store, const VkPhysicalDeviceProperties& device, Log& log) {
  const Setup setup{.gpu = gpu_key(device.vendorID, device.deviceID),
                    .driver = driver_key(device.driverVersion, cache_uuid_text(device)),
                    .whittle = WHITTLE_VERSION};
  const std::vector<Incident> deaths = store.recover();
  strikes_ = store.strikes_for(setup, device.driverVersion);
  held_ = held_shaders(strikes_);
  for (const Incident& incident : deaths) {
    log.write(LogLevel::kWarning, "earlier-death", store.obituary(incident));
    if (store.holds(incident.id)) continue;
    // A disk that does not take this death would not count the next one.
    for (const Strike& strike : strikes_of(incident, Blow::kDeath)) {
      if (strike.setup == setup) held_[strike.shader] = strike.incident;
    }
  }
}

void Suspects::hold_back(Stage& stage, Log& log) const {
  if (held_.empty() || stage.decided) return;
  const auto found = held_.find(stage.hash());
  if (found == held_.end()) return;
  stage.skip(because<Why::kQuarantined>(found->second));
  if (!log.wants(LogLevel::kWarning) || !log.first_time("quarantine", stage.shader->digest())) return;
  log.write(
      LogLevel::kWarning, "quarantine",
      fmt::format(
          "{}: the driver gets the original, because {}\nIf the driver was not to blame: whittle incidents clear {}",
          identify(stage), stage.ruling.reason.text, found->second));
}

void Suspects::note_return(std::uint64_t call) {
  const std::lock_guard lock(mutex_);
  if (strikes_.empty()) return;
  const std::string text = hash_text({.high = call});
  std::erase_if(strikes_, [&](const Strike& strike) {
    if (strike.call == text) remove_tree(strike.path);
    return strike.call == text;
  });
}

}  // namespace whittle
