#pragma once

#include <vulkan/vulkan.h>

#include <functional>

#include "incidents/incident.h"

namespace whittle::cli {

// Makes the incident's device and then its driver call in this process, and gives that call's result. `starting` is
// called just before the driver first sees a shader. Nothing is destroyed. Throws if the call cannot be prepared.
VkResult recreate(const Incident& incident, bool rewritten, const std::function<void()>& starting);

}  // namespace whittle::cli
