// A device as like a recorded one as this machine has. Failures throw.
#pragma once

#include <vulkan/utility/vk_dispatch_table.h>

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "cli/replaying/abilities.h"
#include "cli/support/messages.h"

namespace whittle::cli {

class ReplayDevice {
 public:
  // Enables those of the recorded extensions and features that the device has.
  explicit ReplayDevice(const nlohmann::json& recorded);
  // Not a destructor: after a fault, what the driver does next is no part of the question.
  void destroy() const;

  VkDevice handle = VK_NULL_HANDLE;
  VkuDeviceDispatchTable commands{};
  Abilities abilities;
  std::string name;
  bool is_as_recorded = false;  // the same model, with the same version of its driver

 private:
  void create_instance(std::uint32_t api_version);
  void choose_device(const nlohmann::json& recorded);
  [[nodiscard]] VkPhysicalDeviceProperties properties_of(VkPhysicalDevice physical) const;
  void note_properties(const nlohmann::json& recorded);
  void keep_extensions(nlohmann::json& names);
  void keep_features(nlohmann::json& description);
  void keep_members(const Structure& structure, const void* offered, nlohmann::json& wanted);

  PFN_vkGetInstanceProcAddr get_command_;
  VkInstance instance_ = VK_NULL_HANDLE;
  VkuInstanceDispatchTable instance_commands_{};
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
};

// Throws Error, saying what could not be done, if the result is an error.
void check(VkResult result, std::string_view what);

// For a command that has two names.
template <class Command>
Command either(Command one, Command other) {
  return one ? one : other;
}

template <class Command>
Command required(Command command) {
  if (!command) fail("this device lacks a command that the program used");
  return command;
}

}  // namespace whittle::cli
