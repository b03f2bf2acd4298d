// What the report does not say of pipelines: the time taken to link libraries, and the driver's own statistics.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "layer/create_infos/chain_copy.h"
#include "layer/create_infos/pipeline_info.h"
#include "layer/describing/pipeline_traits.h"
#include "layer/device/creation.h"
#include "layer/device/extensions.h"
#include "layer/measure/addons.h"
#include "layer/measure/journal.h"
#include "layer/measure/readback.h"

namespace whittle {
namespace {

constexpr const char* kExtension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;

void write_statistic(JsonWriter& out, const VkPipelineExecutableStatisticKHR& statistic) {
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
      return out.member(statistic.name, statistic.value.b32 ? 1 : 0);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return out.member(statistic.name, statistic.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      return out.member(statistic.name, statistic.value.u64);
    default:
      return out.member(statistic.name, std::isfinite(statistic.value.f64) ? statistic.value.f64 : 0.0);
  }
}

class PipelineMeter final : public Addon {
 public:
  explicit PipelineMeter(Device& device) : device_(device), journal_(device.instance) {}

  void configure(VkDeviceCreateInfo& info) override {
    if (!device_.instance.settings.measure_statistics) return;
    if (const char* obstacle = enable_statistics(info)) {
      journal_.note(fmt::format("there are no driver statistics: {}", obstacle));
    } else {
      statistics_ = true;
    }
  }

  void started() override {
    journal_.write("device", [&](JsonWriter& out) { out.member("name", device_.properties.deviceName); });
    if (statistics_) device_.added_pipeline_flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  }

  void finished(Creation& creation, VkResult /*result*/) override {
    if (creation.route == Route::kGraphics) examine<VkGraphicsPipelineCreateInfo>(creation);
    if (creation.route == Route::kCompute) examine<VkComputePipelineCreateInfo>(creation);
  }

 private:
  // Gives the reason if it cannot.
  const char* enable_statistics(VkDeviceCreateInfo& info) {
    if (!offers_extension(device_.instance.next, device_.physical, kExtension)) {
      return "the driver lacks VK_KHR_pipeline_executable_properties";
    }
    const auto* given = find_in_chain<decltype(feature_)>(info.pNext);
    // A program that fills in every feature structure, as fossilize-replay does, has it switched off.
    if (given && !given->pipelineExecutableInfo) {
      if (!ChainCopy::reaches<decltype(feature_)>(info.pNext)) return "the program switches pipelineExecutableInfo off";
      chain_.own<decltype(feature_)>(info.pNext).pipelineExecutableInfo = VK_TRUE;
    }
    add_extension(info, kExtension, extensions_);
    if (!given) feature_.pNext = const_cast<void*>(std::exchange(info.pNext, &feature_));
    return nullptr;
  }

  template <class Info>
  void examine(const Creation& creation) {
    for (std::uint32_t index = 0; index < creation.count; ++index) {
      VkPipeline pipeline = static_cast<const VkPipeline*>(creation.handles)[index];
      if (pipeline == VK_NULL_HANDLE) continue;
      const Info& info = static_cast<const Info*>(creation.original_infos)[index];
      const PipelineTraits traits = traits_of(creation.route, creation.original_infos, index);
      const std::string name = device_.objects.name_of(creation.stages_of(index), traits.libraries);
      // A call that has any stages is in the report, with all of its time.
      if (!traits.libraries.empty() && creation.stages.empty()) {
        journal_.write("link", [&](JsonWriter& out) {
          out.member("pipeline", name);
          out.member("call", creation.serial);
          out.member("index", index);
          out.member("driver_us", microseconds(creation.driver_time() / creation.count));
        });
      }
      if (statistics_ && !traits.is_library() && can_add_flags(info.pNext)) {
        journal_.write("statistics", [&](JsonWriter& out) {
          out.member("pipeline", name);
          out.member("index", index);
          write_executables(out, pipeline);
        });
      }
    }
  }

  void write_executables(JsonWriter& out, VkPipeline pipeline) const {
    const VkPipelineInfoKHR whole{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutableInfoKHR part{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    out.key("executables").begin_array();
    for (const auto& executable : enumerate(vku::InitStruct<VkPipelineExecutablePropertiesKHR>(),
                                            device_.next.GetPipelineExecutablePropertiesKHR, device_.handle, &whole)) {
      out.begin_object();
      out.member("name", executable.name);
      out.key("statistics").begin_object();
      for (const auto& statistic : enumerate(vku::InitStruct<VkPipelineExecutableStatisticKHR>(),
                                             device_.next.GetPipelineExecutableStatisticsKHR, device_.handle, &part)) {
        write_statistic(out, statistic);
      }
      out.end_object();
      out.end_object();
      ++part.executableIndex;
    }
    out.end_array();
  }

  Device& device_;
  Journal journal_;
  bool statistics_ = false;
  std::vector<const char*> extensions_;
  ChainCopy chain_;
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature_{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pipelineExecutableInfo = VK_TRUE};
};

}  // namespace

std::unique_ptr<Addon> make_pipeline_meter(Device& device) {
  return device.instance.settings.measure_dir.empty() ? nullptr : std::make_unique<PipelineMeter>(device);
}

}  // namespace whittle
