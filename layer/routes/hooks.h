// The hooks through which shaders, and the objects that pipelines are made from, reach the driver. A file for each.
#pragma once

#include "layer/device/hook.h"

namespace whittle {

Hooks module_hooks();
Hooks object_hooks();
Hooks graphics_hooks();
Hooks compute_hooks();
Hooks ray_tracing_hooks();
Hooks shader_object_hooks();

}  // namespace whittle
