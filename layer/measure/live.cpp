// Live comparison. The application holds the optimized pipeline or shader object; its twin, made from the original
// code, lives exactly as long, and is bound in its place while the switch says so.
#include <fmt/format.h>

#include <atomic>
#include <mutex>

#include "core/formats/live_switch.h"
#include "layer/create_infos/chain_copy.h"
#include "layer/device/creation.h"
#include "layer/device/device.h"
#include "layer/measure/addons.h"

namespace whittle {
namespace {

// A program may bind thousands of pipelines a frame, which is too many to read a file for each.
constexpr std::chrono::milliseconds kReadEvery(10);

template <class Handle>
class Twins {
 public:
  void add(Handle handle, Handle twin) { twins_.add(handle, twin); }
  // The handle itself if it has none.
  [[nodiscard]] Handle twin_of(Handle handle) const { return twins_.find(handle).value_or(handle); }
  // Null if it has none.
  Handle take(Handle handle) {
    const std::optional<Handle> twin = twins_.find(handle);
    twins_.remove(handle);
    return twin.value_or(Handle{});
  }

 private:
  HandleMap<Handle, Handle> twins_;
};

class LiveComparison final : public Addon {
 public:
  LiveComparison(Device& device, LiveSwitch live_switch) : device_(device), switch_(std::move(live_switch)) {}

  void started() override {
    bind_pipeline_ = device_.hook("vkCmdBindPipeline", bind_pipeline);
    destroy_pipeline_ = device_.hook("vkDestroyPipeline", destroy_pipeline);
    bind_shaders_ = device_.hook("vkCmdBindShadersEXT", bind_shaders);
    destroy_shader_ = device_.hook("vkDestroyShaderEXT", destroy_shader);
  }

  void finished(Creation& creation, VkResult /*result*/) override {
    if (creation.route == Route::kGraphics) return twin_graphics(creation);
    if (!creation.substituted()) return;
    const auto is_rewritten = [&](std::uint32_t index) { return has_rewritten_stage(creation, index); };
    if (creation.route == Route::kCompute) {
      make_twins(creation, creation.original_infos, pipelines_, destroy_pipeline_, is_rewritten);
    } else if (creation.route == Route::kShaderObject) {
      // Linked shaders must be bound together.
      const auto* infos = static_cast<const VkShaderCreateInfoEXT*>(creation.original_infos);
      make_twins(creation, infos, shaders_, destroy_shader_, [&](std::uint32_t index) {
        return is_rewritten(index) || (infos[index].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT);
      });
    } else {
      warn("ray tracing pipelines stay optimized, as the program's binding tables name their shaders");
    }
  }

 private:
  static LiveComparison& of(const void* handle) { return *Device::of(handle).addon<LiveComparison>(); }

  static bool has_rewritten_stage(const Creation& creation, std::uint32_t index) {
    return std::ranges::any_of(creation.stages_of(index), &Stage::rewritten);
  }

  static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                                  VkPipeline pipeline) {
    LiveComparison& self = of(commands);
    self.bind_pipeline_(commands, point, self.shows_original() ? self.pipelines_.twin_of(pipeline) : pipeline);
  }

  static VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer commands, std::uint32_t count,
                                                 const VkShaderStageFlagBits* stages, const VkShaderEXT* shaders) {
    LiveComparison& self = of(commands);
    std::vector<VkShaderEXT> twins;
    if (shaders && self.shows_original()) guarded([&] { twins.assign(shaders, shaders + count); });
    for (VkShaderEXT& shader : twins) shader = self.shaders_.twin_of(shader);
    self.bind_shaders_(commands, count, stages, twins.empty() ? shaders : twins.data());
  }

  static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice handle, VkPipeline pipeline,
                                                     const VkAllocationCallbacks* allocator) {
    LiveComparison& self = of(handle);
    if (VkPipeline twin = self.pipelines_.take(pipeline)) self.destroy_pipeline_(handle, twin, allocator);
    self.destroy_pipeline_(handle, pipeline, allocator);
  }

  static VKAPI_ATTR void VKAPI_CALL destroy_shader(VkDevice handle, VkShaderEXT shader,
                                                   const VkAllocationCallbacks* allocator) {
    LiveComparison& self = of(handle);
    if (VkShaderEXT twin = self.shaders_.take(shader)) self.destroy_shader_(handle, twin, allocator);
    self.destroy_shader_(handle, shader, allocator);
  }

  bool shows_original() {
    const Clock::time_point now = Clock::now();
    if (now - last_read_.load() >= kReadEvery) {
      const std::lock_guard lock(switch_mutex_);
      if (const std::optional<LiveSwitch::State> state = switch_.read()) {
        shown_ = state->wanted;
        if (state->bound != state->wanted) static_cast<void>(switch_.acknowledge(state->wanted));
      }
      last_read_ = now;
    }
    return shown_ == Version::kOriginal;
  }

  // A pipeline that links libraries gets a twin that links theirs.
  void twin_graphics(Creation& creation) {
    const auto* originals = static_cast<const VkGraphicsPipelineCreateInfo*>(creation.original_infos);
    std::vector<VkGraphicsPipelineCreateInfo> infos(originals, originals + creation.count);
    std::vector<std::vector<VkPipeline>> twin_libraries(creation.count);
    ChainCopy chains;
    bool any = creation.substituted();
    for (std::uint32_t index = 0; index < creation.count; ++index) {
      const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(infos[index].pNext);
      if (!linked) continue;
      const std::span libraries(linked->pLibraries, linked->libraryCount);
      std::vector<VkPipeline> twins;
      for (VkPipeline library : libraries) twins.push_back(pipelines_.twin_of(library));
      if (std::ranges::equal(twins, libraries)) continue;
      if (!ChainCopy::reaches<VkPipelineLibraryCreateInfoKHR>(infos[index].pNext)) {
        warn("some libraries stay optimized, as an unknown structure precedes their list");
        continue;
      }
      twin_libraries[index] = std::move(twins);
      chains.own<VkPipelineLibraryCreateInfoKHR>(infos[index].pNext).pLibraries = twin_libraries[index].data();
      any = true;
    }
    if (!any) return;
    make_twins(creation, infos.data(), pipelines_, destroy_pipeline_, [&](std::uint32_t index) {
      return has_rewritten_stage(creation, index) || !twin_libraries[index].empty();
    });
  }

  // The batch is repeated whole, as its parts may refer to one another, and what is not needed is destroyed.
  template <class Handle, class Destroy, class NeedsTwin>
  void make_twins(Creation& creation, const void* infos, Twins<Handle>& all, Destroy destroy,
                  const NeedsTwin& needs_twin) {
    const std::span handles(static_cast<const Handle*>(creation.handles), creation.count);
    if (std::ranges::count(handles, Handle{}) == creation.count) return;
    std::vector<Handle> twins(creation.count);
    creation.call_driver(infos, twins.data());
    bool missing = false;
    for (std::uint32_t index = 0; index < creation.count; ++index) {
      const bool needed = handles[index] && needs_twin(index);
      if (needed && twins[index] && guarded([&] { all.add(handles[index], twins[index]); })) continue;
      if (twins[index]) destroy(device_.handle, twins[index], creation.allocator);
      missing |= needed;
    }
    if (missing) warn("some pipelines stay optimized, as the driver did not make them from the original code");
  }

  void warn(const std::string& text) const {
    Log& log = device_.instance.log;
    if (log.first_time("ab-live", digest(text))) log.write(LogLevel::kWarning, "ab-live", "ab_live: " + text);
  }

  Device& device_;
  std::mutex switch_mutex_;
  LiveSwitch switch_;
  std::atomic<Version> shown_ = Version::kOptimized;
  std::atomic<Clock::time_point> last_read_;
  Twins<VkPipeline> pipelines_;
  Twins<VkShaderEXT> shaders_;

  PFN_vkCmdBindPipeline bind_pipeline_ = nullptr;
  PFN_vkDestroyPipeline destroy_pipeline_ = nullptr;
  PFN_vkCmdBindShadersEXT bind_shaders_ = nullptr;
  PFN_vkDestroyShaderEXT destroy_shader_ = nullptr;
};

}  // namespace

std::unique_ptr<Addon> make_live_comparison(Device& device) {
  if (!device.instance.settings.ab_live) return nullptr;
  if (std::optional<LiveSwitch> made = LiveSwitch::create()) {
    return std::make_unique<LiveComparison>(device, std::move(*made));
  }
  device.instance.log.write(LogLevel::kError, "bad-setting",
                            "setting 'ab_live': cannot write under $XDG_STATE_HOME/whittle/live; it is ignored");
  return nullptr;
}

}  // namespace whittle
