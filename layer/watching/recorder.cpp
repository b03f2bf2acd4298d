// The part that is always on: describes each driver call to the Watch, and keeps suspect shaders from being rewritten.
#include "layer/watching/recorder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/formats/stage_json.h"
#include "core/text/json_writer.h"
#include "layer/describing/describer.h"
#include "layer/describing/pipeline_traits.h"
#include "layer/device/creation.h"
#include "layer/device/describe_device.h"
#include "layer/device/device.h"
#include "layer/watching/suspects.h"
#include "layer/watching/watch.h"

namespace whittle {
namespace {

void add_code(std::vector<Code>& code, const Stage& stage) {
  if (stage.shader) code.push_back({stage.original_words(), stage.shader->digest().high});
  if (stage.rewritten()) code.push_back({stage.driver_words()});
}

class Recorder final : public Addon {
 public:
  Recorder(Device& device, const VkDeviceCreateInfo& info)
      : device_(device),
        log_(device.instance.log),
        device_json_(describe_device(device, info)),
        has_libraries_(has_extension(info, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME)) {}

  ~Recorder() override {
    // A fork has neither the watchdog to join nor a claim on the files.
    if (watch_ && watch_->forked()) std::ignore = watch_.release();
  }

  void started() override {
    suspects_.load(store_, device_.properties, log_);
    if (has_libraries_) destroy_pipeline_ = device_.hook("vkDestroyPipeline", destroy_pipeline);
    watch_ = std::make_unique<Watch>(log_, store_, device_.instance.settings.hang_timeout);
  }

  // Some drivers parse a module as soon as they get it.
  void before_module(const Stage& stage) override {
    if (watch_) begin(&stage, nullptr, {&stage, 1});
  }

  void after_module(const Stage& stage) override {
    if (watch_) suspects_.note_return(watch_->end(&stage));
  }

  void before_rewrite(Creation& /*creation*/, Stage& stage) override {
    const Settings& settings = device_.instance.settings;
    if (settings.quarantine && settings.rewrite != Rewrite::kNever) suspects_.hold_back(stage, log_);
  }

  VkResult before_driver(Creation& creation) override {
    if (watch_) begin(&creation, &creation, creation.stages);
    return VK_SUCCESS;
  }

  void after_driver(Creation& creation, VkResult result) override {
    if (!watch_) return;
    const std::uint64_t call = watch_->end(&creation);
    // A question that the driver turned down says nothing of whether it can compile the call.
    if (!creation.asking() || result == VK_SUCCESS) suspects_.note_return(call);
  }

  void finished(Creation& creation, VkResult /*result*/) override {
    if (!destroy_pipeline_) return;
    const bool at_any_cost = !device_.instance.settings.dump_dir.empty();
    for (std::uint32_t index = 0; index < creation.count; ++index) {
      if (!traits_of(creation.route, creation.original_infos, index).is_library()) continue;
      VkPipeline library = static_cast<const VkPipeline*>(creation.handles)[index];
      if (library == VK_NULL_HANDLE) continue;
      device_.objects.add_library(library, creation.route, creation.original_infos, index, creation.stages,
                                  at_any_cost);
    }
  }

 private:
  static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice handle, VkPipeline pipeline,
                                                     const VkAllocationCallbacks* allocator) {
    Device& device = Device::of(handle);
    device.objects.remove(VK_OBJECT_TYPE_PIPELINE, std::bit_cast<std::uint64_t>(pipeline));
    device.addon<Recorder>()->destroy_pipeline_(handle, pipeline, allocator);
  }

  void write_heading(JsonWriter& out) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    out.member("version", kIncidentVersion);
    out.member("whittle", WHITTLE_VERSION);
    out.member("program", program_);
    out.member("process", os::process_id());
    out.member("hang_timeout", device_.instance.settings.hang_timeout);
    out.key("device").json(device_json_);
    out.member("time_ms", std::chrono::duration_cast<std::chrono::milliseconds>(now).count());
    // It gives equal calls at the same moment different incidents.
    out.member("serial", serial_++);
  }

  // Without a creation, the call makes a module. Gives the code that the description names.
  std::vector<Code> write_call(JsonWriter& out, const Creation* creation, std::span<const Stage> stages) const {
    out.member("route", creation ? route_name(creation->route) : kModuleRoute);
    Describer describer(device_.objects, out);
    out.key("create_infos").begin_array();
    for (std::uint32_t index = 0; creation && index < creation->count; ++index) {
      describer.write(creation->route, creation->original_infos, index, stages);
    }
    out.end_array();

    std::vector<Code> code;
    out.key("stages").begin_array();
    for (const Stage& stage : stages) {
      write_stage(out, stage);
      add_code(code, stage);
    }
    // The application must keep a library alive while it is being linked, and with it this code.
    for (const auto& library : describer.libraries()) {
      for (const std::string& stage : library->stages) out.json(stage);
      for (const auto& words : library->code) code.push_back({*words});
    }
    out.end_array();
    return code;
  }

  void begin(const void* call, const Creation* creation, std::span<const Stage> stages) {
    JsonWriter out;
    out.begin_object();
    write_heading(out);
    const std::size_t heading_size = out.text().size();
    std::vector<Code> code = write_call(out, creation, stages);
    // What follows the heading is alike in every run.
    const Digest hash = digest(out.text().substr(heading_size));
    out.member("call", hash_text(hash));
    out.end_object();
    // The largest comes first, where the file may have it already. A batch often repeats a module.
    std::ranges::sort(code, std::greater(), [](const Code& part) { return std::pair(part.words.size(), part.hash); });
    const auto same = [](const Code& one, const Code& other) { return one.hash != 0 && one.hash == other.hash; };
    code.erase(std::ranges::unique(code, same).begin(), code.end());
    watch_->begin(call, hash.high, code, out.text());
  }

  Device& device_;
  Log& log_;
  const std::string program_ = os::program_name();
  const std::string device_json_;
  const bool has_libraries_;
  std::atomic<std::uint64_t> serial_ = 0;
  IncidentStore store_;
  Suspects suspects_;
  std::unique_ptr<Watch> watch_;
  PFN_vkDestroyPipeline destroy_pipeline_ = nullptr;
};

}  // namespace

std::unique_ptr<Addon> make_recorder(Device& device, const VkDeviceCreateInfo& info) {
  return std::make_unique<Recorder>(device, info);
}

}  // namespace whittle
