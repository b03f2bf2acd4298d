// The part that is always on: describes each driver call to the Watch, and keeps suspect shaders from being rewritten.
#include "layer/watching/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/formats/stage_json.h"
#include "core/text/json_text.h"
#include "layer/create_infos/pipeline_info.h"
#include "layer/describing/describer.h"
#include "layer/device/creation.h"
#include "layer/device/device.h"
#include "layer/watching/suspects.h"
#include "layer/watching/watch.h"

namespace whittle {
namespace {

// Room for most descriptions.
constexpr std::size_t kUsualTextBytes = 8192;

void add_code(std::vector<Code>& code, const Stage& stage) {
  if (stage.shader) code.push_back({stage.original_words(), stage.shader->digest().high});
  if (stage.rewritten()) code.push_back({stage.driver_words()});
}

template <class Info>
bool is_library(const Creation& creation, std::uint32_t index) {
  const Info& info = static_cast<const Info*>(creation.original_infos)[index];
  return effective_flags(info.pNext, info.flags) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
}

bool makes_library(const Creation& creation, std::uint32_t index) {
  if (creation.route == Route::kGraphics) return is_library<VkGraphicsPipelineCreateInfo>(creation, index);
  return creation.route == Route::kRayTracing && is_library<VkRayTracingPipelineCreateInfoKHR>(creation, index);
}

class Recorder final : public Addon {
 public:
  Recorder(Device& device, const VkDeviceCreateInfo& info) : device_(device), log_(device.instance.log) {
    const VkPhysicalDeviceProperties& properties = device.properties;
    heading_ = fmt::format(
        R"({{"version":{},"whittle":"{}","program":{},"process":{},"hang_timeout":{},"device":{{"name":{},"vendor_id":{},)"
        R"("device_id":{},"driver_version":{},"pipeline_cache_uuid":"{}","api_version":{},"instance_api_version":{},"rules":{},"create_info":)",
        kIncidentVersion, WHITTLE_VERSION, json_text(os::program_name()), os::process_id(),
        device.instance.settings.hang_timeout, json_text(properties.deviceName), properties.vendorID,
        properties.deviceID, properties.driverVersion, cache_uuid_text(properties), properties.apiVersion,
        device.instance.api_version, rules_json(device.validator.rules()));
    Describer(device.objects, heading_).write(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &info);
    heading_ += "},";
  }

  ~Recorder() override {
    // A fork has neither the watchdog to join nor a claim on the files.
    if (watch_ && watch_->forked()) std::ignore = watch_.release();
  }

  void started() override {
    suspects_.load(store_, device_.properties, log_);
    watch_ = std::make_unique<Watch>(log_, store_, device_.instance.settings.hang_timeout);
  }

  // Some drivers parse a module as soon as they get it.
  void before_module(const Stage& stage) override {
    if (!watch_) return;
    std::string text = start_text(kModuleRoute) + ']';
    begin(&stage, text, {&stage, 1}, {});
  }

  void after_module(const Stage& stage) override {
    if (watch_) suspects_.note_return(watch_->end(&stage));
  }

  void before_rewrite(Creation& /*creation*/, Stage& stage) override {
    const Settings& settings = device_.instance.settings;
    if (settings.quarantine && settings.rewrite != Rewrite::kNever) suspects_.hold_back(stage, log_);
  }

  VkResult before_driver(Creation& creation) override {
    if (!watch_) return VK_SUCCESS;
    std::string text = start_text(route_name(creation.route));
    Describer describer(device_.objects, text);
    for (std::uint32_t index = 0; index < creation.count; ++index) {
      describer.write(creation.route, creation.original_infos, index, creation.stages);
      text += ',';
    }
    close_list(text, ']');
    begin(&creation, text, creation.stages, describer.libraries());
    return VK_SUCCESS;
  }

  void after_driver(Creation& creation, VkResult /*result*/) override {
    if (watch_) suspects_.note_return(watch_->end(&creation));
  }

  void finished(Creation& creation, VkResult /*result*/) override {
    const bool at_any_cost = !device_.instance.settings.dump_dir.empty();
    for (std::uint32_t index = 0; index < creation.count; ++index) {
      VkPipeline library =
          makes_library(creation, index) ? static_cast<const VkPipeline*>(creation.handles)[index] : VK_NULL_HANDLE;
      if (library == VK_NULL_HANDLE) continue;
      device_.objects.add_library(library, creation.route, creation.original_infos, index, creation.stages,
                                  at_any_cost);
    }
  }

 private:
  // Up to the first create info.
  [[nodiscard]] std::string start_text(std::string_view route) const {
    const std::chrono::duration<double, std::milli> now = std::chrono::system_clock::now().time_since_epoch();
    std::string text;
    text.reserve(heading_.size() + kUsualTextBytes);
    text += heading_;
    // The serial number gives equal calls at the same moment different incidents.
    text += fmt::format(R"("time_ms":{},"serial":{},"route":"{}","create_infos":[)",
                        static_cast<std::int64_t>(now.count()), serial_++, route);
    return text;
  }

  void begin(const void* call, std::string& text, std::span<const Stage> stages,
             std::span<const std::shared_ptr<const Description>> libraries) {
    std::vector<Code> code;
    text += R"(,"stages":[)";
    for (const Stage& stage : stages) {
      append_stage_object(text, stage);
      add_code(code, stage);
    }
    for (const auto& library : libraries) {
      text += library->stages;
      for (const auto& words : library->code) code.push_back({*words});
    }
    close_list(text, ']');
    // What follows the heading and the time is alike in every run.
    const Digest hash = digest(std::string_view(text).substr(text.find(R"("route")", heading_.size())));
    text += fmt::format(R"(,"call":"{}"}})", hash_text(hash));
    // The largest comes first, where the file may have it already. A batch often repeats a module.
    std::ranges::sort(code, std::greater(), [](const Code& part) { return std::pair(part.words.size(), part.hash); });
    const auto same = [](const Code& one, const Code& other) { return one.hash != 0 && one.hash == other.hash; };
    code.erase(std::ranges::unique(code, same).begin(), code.end());
    watch_->begin(call, hash.high, code, text);
  }

  Device& device_;
  Log& log_;
  std::string heading_;
  mutable std::atomic<std::uint64_t> serial_ = 0;
  IncidentStore store_;
  Suspects suspects_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace

std::unique_ptr<Addon> make_recorder(Device& device, const VkDeviceCreateInfo& info) {
  return std::make_unique<Recorder>(device, info);
}

}  // namespace whittle
