#include "cli/replaying/device.h"

#include <dlfcn.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <vulkan/utility/vk_struct_helper.hpp>

#include "cli/replaying/builder.h"
#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

template <class Item, class Enumerate>
std::vector<Item> enumerate(const Enumerate& call) {
  std::uint32_t count = 0;
  check(call(&count, nullptr), "ask the Vulkan loader");
  std::vector<Item> items(count);
  check(call(&count, items.data()), "ask the Vulkan loader");
  items.resize(count);
  return items;
}

// Loaded only now, so that the other subcommands work on a machine without Vulkan.
PFN_vkGetInstanceProcAddr load_vulkan() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (!loader) fail("cannot load Vulkan: {}", dlerror());
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
}

bool holds_features(const Structure& structure) {
  return structure.name.starts_with("VkPhysicalDevice") && structure.name.find("Feature") != std::string_view::npos;
}

}  // namespace

void check(VkResult result, std::string_view what) {
  if (result < 0) fail("cannot {}: {}", what, string_VkResult(result));
}

ReplayDevice::ReplayDevice(const json& recorded) : get_command_(load_vulkan()) {
  create_instance(recorded.at("instance_api_version"));
  choose_device(recorded);
  note_properties(recorded);
  json description = recorded.at("create_info");
  // No queue is used, another device may not have these, and a priority may take privileges.
  description["pQueueCreateInfos"] = json::parse(R"([{"pQueuePriorities":[1]}])");
  keep_extensions(description["ppEnabledExtensionNames"]);
  keep_features(description);
  // A feature may stand in two structures, of which the device knows one.
  std::erase_if(abilities.lacking, [&](const std::string& feature) { return abilities.kept.contains(feature); });

  Builder builder;
  builder.make_object = [](VkObjectType, const json&) -> std::uint64_t { fail("a device cannot name an object"); };
  const void* info = builder.build(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, json::array({description}));
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(get_command_(instance_, "vkCreateDevice"));
  check(create(physical_, static_cast<const VkDeviceCreateInfo*>(info), nullptr, &handle),
        "create a device with the program's features");
  vkuInitDeviceDispatchTable(handle, &commands,
                             reinterpret_cast<PFN_vkGetDeviceProcAddr>(get_command_(instance_, "vkGetDeviceProcAddr")));
}

void ReplayDevice::destroy() const {
  commands.DestroyDevice(handle, nullptr);
  instance_commands_.DestroyInstance(instance_, nullptr);
}

void ReplayDevice::create_instance(std::uint32_t api_version) {
  const auto list = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
      get_command_({}, "vkEnumerateInstanceExtensionProperties"));
  // Whichever of them the device's extensions depend on.
  const auto offered = enumerate<VkExtensionProperties>([&](auto... out) { return list(nullptr, out...); });
  std::vector<const char*> extensions;
  for (const VkExtensionProperties& extension : offered) {
    const std::string_view title = extension.extensionName;
    // A window system's own would have its server contacted.
    const bool windowed = title.ends_with("_surface") && title != VK_KHR_SURFACE_EXTENSION_NAME;
    if (!windowed && !title.starts_with("VK_LUNARG_")) extensions.push_back(extension.extensionName);
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = api_version};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  check(reinterpret_cast<PFN_vkCreateInstance>(get_command_({}, "vkCreateInstance"))(&info, nullptr, &instance_),
        "create a Vulkan instance");
  vkuInitInstanceDispatchTable(instance_, &instance_commands_, get_command_);
}

VkPhysicalDeviceProperties ReplayDevice::properties_of(VkPhysicalDevice physical) const {
  VkPhysicalDeviceProperties properties{};
  instance_commands_.GetPhysicalDeviceProperties(physical, &properties);
  return properties;
}

void ReplayDevice::choose_device(const json& recorded) {
  const auto all = enumerate<VkPhysicalDevice>(
      [&](auto... out) { return instance_commands_.EnumeratePhysicalDevices(instance_, out...); });
  if (all.empty()) fail("there is no Vulkan device");
  const auto likeness = [&](VkPhysicalDevice physical) {
    const VkPhysicalDeviceProperties properties = properties_of(physical);
    return std::array{recorded.at("vendor_id") == properties.vendorID, recorded.at("device_id") == properties.deviceID,
                      recorded.at("driver_version") == properties.driverVersion};
  };
  physical_ = std::ranges::max(all, {}, likeness);
  is_as_recorded = std::ranges::count(likeness(physical_), false) == 0;
}

void ReplayDevice::note_properties(const json& recorded) {
  abilities.subgroup_sizes = vku::InitStructHelper();
  VkPhysicalDeviceProperties2 all = vku::InitStructHelper(&abilities.subgroup_sizes);
  required(either(instance_commands_.GetPhysicalDeviceProperties2KHR, instance_commands_.GetPhysicalDeviceProperties2))(
      physical_, &all);
  abilities.limits = all.properties.limits;
  name = all.properties.deviceName;

  const auto minor = [](std::uint32_t version) { return VK_API_VERSION_MINOR(version); };
  const std::uint32_t used = std::min(minor(recorded.at("api_version")), minor(recorded.at("instance_api_version")));
  for (std::uint32_t version = 0; version <= used; ++version) {
    abilities.note(fmt::format("Vulkan 1.{}", version), version <= minor(all.properties.apiVersion));
  }
}

void ReplayDevice::keep_extensions(json& names) {
  const auto offered = enumerate<VkExtensionProperties>(
      [&](auto... out) { return instance_commands_.EnumerateDeviceExtensionProperties(physical_, nullptr, out...); });
  json kept = json::array();
  for (const json& wanted : names) {
    const bool present = std::ranges::any_of(offered, [&](const auto& one) { return wanted == one.extensionName; });
    abilities.note(wanted, present);
    if (present) kept.push_back(wanted);
  }
  names = std::move(kept);
}

void ReplayDevice::keep_features(json& description) {
  const auto query =
      required(either(instance_commands_.GetPhysicalDeviceFeatures2KHR, instance_commands_.GetPhysicalDeviceFeatures2));
  auto basic = vku::InitStruct<VkPhysicalDeviceFeatures2>();
  query(physical_, &basic);
  if (description.contains("pEnabledFeatures")) {
    keep_members(*find_structure(basic.sType)->fields.front().structure, &basic.features,
                 description["pEnabledFeatures"]);
  }
  json kept = json::array();
  for (json& link : description["pNext"]) {
    const Structure* structure = find_structure(link.value("sType", ""));
    if (structure && structure->tag == basic.sType) {
      keep_members(*structure, &basic, link);
    } else if (structure && holds_features(*structure)) {
      // A driver leaves a structure that it does not know as it is.
      std::vector<std::byte> offered(structure->size);
      std::memcpy(offered.data(), &structure->tag, sizeof structure->tag);
      VkPhysicalDeviceFeatures2 chain = vku::InitStructHelper(offered.data());
      query(physical_, &chain);
      keep_members(*structure, offered.data(), link);
      const bool enables_nothing = link.size() == 1;
      if (enables_nothing) continue;
    }
    kept.push_back(std::move(link));
  }
  description["pNext"] = std::move(kept);
}

void ReplayDevice::keep_members(const Structure& structure, const void* offered, json& wanted) {
  for (const Field& field : structure.fields) {
    const auto member = wanted.find(field.name);
    if (member == wanted.end()) continue;
    const void* place = static_cast<const std::byte*>(offered) + field.offset;
    if (field.structure) {
      keep_members(*field.structure, place, *member);
      continue;
    }
    const bool present = *static_cast<const VkBool32*>(place) != VK_FALSE;
    abilities.note(std::string(field.name), present);
    if (!present) wanted.erase(member);
  }
}

}  // namespace whittle::cli
