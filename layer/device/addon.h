// An optional part of the layer, with state of its own for each device. loader/addons.cpp lists them.
#pragma once

#include <vulkan/vulkan.h>

namespace whittle {

class Creation;
struct Device;
struct Stage;

// The creation methods are called from any thread, with no lock held. An exception from any method is logged; one
// from before_rewrite() makes the whole call go to the driver as the application gave it.
class Addon {
 public:
  Addon() = default;
  Addon(const Addon&) = delete;
  Addon& operator=(const Addon&) = delete;
  // Runs before the driver's device is destroyed, or without started() if it could not be created.
  virtual ~Addon() = default;

  // May enable more. `info` is a shallow copy; what it is made to point to must live until started().
  virtual void configure(VkDeviceCreateInfo& /*info*/) {}
  // Device::handle and Device::next are set. The place to call Device::hook(), the one way to intercept a command.
  virtual void started() {}

  // These two bracket the creation of a module from the stage's driver_words(): a substitute, or else the application's
  // own, for which the stage has only its shader.
  virtual void before_module(const Stage& /*stage*/) {}
  virtual void after_module(const Stage& /*stage*/) {}

  // For every stage, even one whose fate is already decided. May call Stage::skip() or replace(), or set `disabled`.
  virtual void before_rewrite(Creation& /*creation*/, Stage& /*stage*/) {}
  // These two bracket each driver call, Whittle's questions and the retry with the originals included. An error from
  // before_driver() is returned to the application without calling the driver; after_driver() follows either way.
  virtual VkResult before_driver(Creation& /*creation*/) { return VK_SUCCESS; }
  virtual void after_driver(Creation& /*creation*/, VkResult /*result*/) {}
  // Outcomes and handles are final, and the substitute modules still exist.
  virtual void finished(Creation& /*creation*/, VkResult /*result*/) {}
};

}  // namespace whittle
