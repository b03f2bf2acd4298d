#include "layer/device/describe_device.h"

#include "core/formats/incident.h"
#include "layer/describing/describer.h"
#include "layer/device/device.h"

namespace whittle {

std::string cache_uuid_text(const VkPhysicalDeviceProperties& device) {
  return hexadecimal(std::as_bytes(std::span(device.pipelineCacheUUID)));
}

std::string describe_device(const Device& device, const VkDeviceCreateInfo& info) {
  const VkPhysicalDeviceProperties& properties = device.properties;
  JsonWriter out;
  out.begin_object();
  out.member("name", properties.deviceName);
  out.member("vendor_id", properties.vendorID);
  out.member("device_id", properties.deviceID);
  out.member("driver_version", properties.driverVersion);
  out.member("pipeline_cache_uuid", cache_uuid_text(properties));
  out.member("api_version", properties.apiVersion);
  out.member("instance_api_version", device.instance.api_version);
  out.key("rules").json(rules_json(device.validator.rules()));
  Describer(device.objects, out.key("create_info")).write(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &info);
  out.end_object();
  return std::string(out.text());
}

}  // namespace whittle
