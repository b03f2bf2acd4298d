#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <span>
#include <string>

#include "core/formats/incident.h"

namespace whittle::cli {

// Called just before the driver first sees a shader, with those of the incident's extensions and features that the
// device lacks.
using Starting = std::function<void(std::span<const std::string> lacking)>;

// Makes the incident's device and then its driver call in this process, and gives that call's result. Nothing is
// destroyed. The incident must have passed require_whole(). Throws if the call cannot be prepared.
VkResult recreate(const Incident& incident, bool rewritten, const Starting& starting);

}  // namespace whittle::cli
