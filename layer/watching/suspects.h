// What one device makes of the strikes that earlier runs left: which shaders keep their original code, and which
// strikes are withdrawn because the same call has now returned.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "core/formats/store.h"
#include "core/shaders/stage.h"
#include "layer/diagnostics/log.h"

namespace whittle {

class Suspects {
 public:
  // Also saves and logs what dead processes left in flight. Call it once, before the others.
  void load(const IncidentStore& store, const VkPhysicalDeviceProperties& device, Log& log);

  // Skips the stage if its shader is in quarantine.
  void hold_back(Stage& stage, Log& log) const;

  // `call` is as in a Strike. Any thread may call it.
  void note_return(std::uint64_t call);

 private:
  HeldShaders held_;
  std::mutex mutex_;
  std::vector<Strike> strikes_;
};

}  // namespace whittle
