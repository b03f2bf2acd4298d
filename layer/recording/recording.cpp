#include "layer/recording/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "core/formats/recording.h"
#include "core/text/text.h"
#include "layer/describing/describer.h"
#include "layer/describing/pipeline_traits.h"
#include "layer/device/creation.h"
#include "layer/device/describe_device.h"
#include "layer/device/device.h"

namespace whittle {
namespace {

PipelineTraits traits_at(const Creation& creation, std::uint32_t index) {
  return traits_of(creation.route, creation.original_infos, index);
}

bool is_probe(const Creation& creation) {
  for (std::uint32_t index = 0; index < creation.count; ++index) {
    if (traits_at(creation, index).is_probe()) return true;
  }
  return false;
}

class Recording final : public Addon {
 public:
  Recording(Device& device, const VkDeviceCreateInfo& info)
      : device_(device), device_json_(describe_device(device, info)) {}

  void started() override {
    file_ = os::File(device_.instance.settings.record, os::File::Mode::kAppend);
    if (file_) return;
    device_.instance.log.write(LogLevel::kError, "bad-setting",
                               fmt::format("setting 'record': cannot write to '{}': {}",
                                           printable(device_.instance.settings.record), file_.error()));
  }

  // Now, so that a call from which the driver never returns is there too.
  VkResult before_driver(Creation& creation) override {
    if (creation.is_first_attempt() && !is_probe(creation)) save_call(creation);
    return VK_SUCCESS;
  }

  // A probe of the driver's cache that missed made nothing, and the program asks again.
  void finished(Creation& creation, VkResult /*result*/) override {
    if (!is_probe(creation)) return;
    const std::span made(static_cast<const VkPipeline*>(creation.handles), creation.count);
    if (std::ranges::count(made, VkPipeline{}) < std::ssize(made)) save_call(creation);
  }

 private:
  // Gives its id. When this returns the record is in the file, so no record comes before one that it names.
  std::string save(RecordKind kind, std::string_view content, const Digest& hash) {
    const std::lock_guard lock(mutex_);
    if (!incomplete_ && (kind == RecordKind::kCall || !saved_.contains(hash))) {
      std::string bytes;
      append_record(bytes, kind, content);
      incomplete_ = !file_.append(bytes);
      if (kind != RecordKind::kCall) saved_.insert(hash);
    }
    return hash_text(hash);
  }

  std::string save(RecordKind kind, std::string_view content) { return save(kind, content, digest(content)); }

  void write_create_info(JsonWriter& out, const Creation& creation, std::uint32_t index) {
    if (traits_at(creation, index).is_library()) {
      // As Objects describes it, so that a link names this very record.
      JsonWriter library;
      Describer(device_.objects, library).write(creation.route, creation.original_infos, index, creation.stages);
      return out.value(save(RecordKind::kObject, library.text()));
    }
    Describer describer(device_.objects, out);
    describer.name_object = [this](std::string_view json) { return save(RecordKind::kObject, json); };
    describer.write(creation.route, creation.original_infos, index, creation.stages);
  }

  void write_stage(JsonWriter& out, const Stage& stage) {
    if (stage.shader) {
      const auto code = std::as_bytes(stage.original_words());
      save(RecordKind::kShader, {reinterpret_cast<const char*>(code.data()), code.size()}, stage.shader->digest());
    }
    out.begin_object();
    out.member("shader", stage.hash());
    out.member("variant", hash_text(stage.variant()));
    out.member("name", stage.name);
    out.member("stage", vulkan_stage_name(stage.kind));
    out.end_object();
  }

  void write_pipeline(JsonWriter& out, const Creation& creation, std::uint32_t index) {
    const PipelineTraits traits = traits_at(creation, index);
    out.begin_object();
    out.member("pipeline", device_.objects.name_of(creation.stages_of(index), traits.libraries));
    out.key("libraries").begin_array();
    for (VkPipeline library : traits.libraries) out.value(device_.objects.name_of(library));
    out.end_array();
    out.key("stages").begin_array();
    for (const Stage& stage : creation.stages_of(index)) write_stage(out, stage);
    out.end_array();
    write_create_info(out.key("create_info"), creation, index);
    out.end_object();
  }

  void save_call(const Creation& creation) {
    if (!file_ || creation.count == 0) return;
    JsonWriter out;
    out.begin_object();
    out.member("device", save(RecordKind::kDevice, device_json_));
    out.member("route", route_name(creation.route));
    out.key("pipelines").begin_array();
    for (std::uint32_t index = 0; index < creation.count; ++index) write_pipeline(out, creation, index);
    out.end_array();
    out.end_object();
    save(RecordKind::kCall, out.text());
    Log& log = device_.instance.log;
    if (incomplete_ && log.first_time("recording-failed", {})) {
      log.write(LogLevel::kError, "recording-failed", "the recording is incomplete: its file cannot grow");
    }
  }

  Device& device_;
  const std::string device_json_;
  os::File file_;
  std::mutex mutex_;
  std::set<Digest> saved_;
  std::atomic<bool> incomplete_ = false;
};

}  // namespace

std::unique_ptr<Addon> make_recording(Device& device, const VkDeviceCreateInfo& info) {
  return device.instance.settings.record.empty() ? nullptr : std::make_unique<Recording>(device, info);
}

}  // namespace whittle
