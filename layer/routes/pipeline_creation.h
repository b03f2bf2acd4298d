// What the routes that make pipelines share.
#pragma once

#include <algorithm>
#include <forward_list>
#include <type_traits>
#include <utility>

#include "layer/device/creation.h"
#include "layer/routes/pipeline_stages.h"

namespace whittle {

// Copies are shallow, and only the stages are read: state that a pipeline ignores may point anywhere.
template <class Info>
class PipelineCreation : public Creation {
 public:
  using Create = VkResult(VKAPI_PTR*)(VkDevice, VkPipelineCache, std::uint32_t, const Info*,
                                      const VkAllocationCallbacks*, VkPipeline*);

  // Without `create`, a subclass must override create_now().
  PipelineCreation(Device& owner, Route way, Create create, VkPipelineCache cache, std::span<const Info> create_infos,
                   const VkAllocationCallbacks* callbacks, VkPipeline* pipelines,
                   bool callbacks_outlive_it = true) noexcept
      : Creation(owner, way, static_cast<std::uint32_t>(create_infos.size()), create_infos.data(), callbacks,
                 pipelines),
        cache_(cache),
        create_(create),
        substitutes_(owner, callbacks_outlive_it ? callbacks : nullptr) {}

  VkResult call_driver(const void* create_infos, void* results) override {
    const VkPipelineCreateFlags added = route == Route::kRayTracingNv ? 0 : device.added_pipeline_flags;
    return call_with_flags(added, 0, create_infos, results);
  }

 protected:
  // The stages that this create info supplies to the driver; the rest of its array is not to be trusted.
  [[nodiscard]] virtual VkShaderStageFlags supplied_stages(const Info& /*info*/) const { return ~0U; }

  // The stages from `first` on have just been read from this create info.
  virtual void complete_stages(const Info& /*info*/, std::size_t /*first*/) {}

  virtual VkResult create_now(const Info* create_infos, VkPipeline* pipelines) {
    return create_(device.handle, cache_, count, create_infos, allocator, pipelines);
  }

  [[nodiscard]] const Info& original(std::uint32_t index) const {
    return static_cast<const Info*>(original_infos)[index];
  }

  void collect() override {
    for (std::uint32_t index = 0; index < count; ++index) {
      const Info& info = original(index);
      const VkShaderStageFlags supplied = supplied_stages(info);
      if (supplied == 0) continue;
      const VkPipelineCreateFlags2 flags = effective_flags(info.pNext, info.flags);
      const std::span<const VkPipelineShaderStageCreateInfo> given = stage_array(info);
      const std::size_t first = stages.size();
      for (std::uint32_t position = 0; position < given.size(); ++position) {
        if ((given[position].stage & supplied) == 0) continue;
        Stage& stage = stages.emplace_back();
        stage.index = index;
        stage.position = position;
        read_stage(device, given[position], info.pNext, flags, stage);
      }
      complete_stages(info, first);
      const std::vector<Identity> identities = translate_identifiers(device, std::span(stages).subspan(first), given);
      if (identities.empty()) continue;
      identities_.resize(first);
      identities_.insert(identities_.end(), identities.begin(), identities.end());
    }
  }

  VkPipelineCache cache_;

 private:
  static constexpr bool kOneStage = std::is_same_v<Info, VkComputePipelineCreateInfo>;

  static std::span<const VkPipelineShaderStageCreateInfo> stage_array(const Info& info) {
    if constexpr (kOneStage) {
      return {&info.stage, 1};
    } else {
      return {info.pStages, info.stageCount};
    }
  }

  VkResult call_with_flags(VkPipelineCreateFlags added, VkPipelineCreateFlags removed, const void* create_infos,
                           void* results) {
    const auto* given = static_cast<const Info*>(create_infos);
    auto* pipelines = static_cast<VkPipeline*>(results);
    if (added == 0) return create_now(given, pipelines);
    std::vector<Info> flagged;
    ChainCopy chains;
    const bool copied = guarded([&] {
      flagged.assign(given, given + count);
      for (Info& info : flagged) {
        if (can_add_flags(info.pNext)) change_flags(added, removed, info.flags, info.pNext, chains);
      }
    });
    if (copied) return create_now(flagged.data(), pipelines);
    std::fill_n(pipelines, count, VkPipeline{});
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  [[nodiscard]] bool can_ask() const override {
    return std::ranges::all_of(std::span(&original(0), count), can_add_flags, &Info::pNext);
  }

  // An early return would leave the rest of the batch unanswered.
  VkResult ask_driver() override {
    return call_with_flags(VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
                           VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT, infos, handles);
  }

  void note_results() override {
    for (std::uint32_t index = 0; index < count; ++index) {
      if (has_result(index) && !stages_of(index).empty()) {
        note_identities(device, stages_of(index), stage_array(original(index)));
      }
    }
  }

  // Stages must be asked for in order.
  VkPipelineShaderStageCreateInfo& own_copy(const Stage& stage) {
    Info& copy = copies_[stage.index];
    if constexpr (kOneStage) {
      return copy.stage;
    } else {
      if (copy.pStages == original(stage.index).pStages) {
        copy.pStages = stage_copies_.emplace_front(copy.pStages, copy.pStages + copy.stageCount).data();
      }
      return stage_copies_.front()[stage.position];
    }
  }

  const void* substitute() override {
    copies_.assign(&original(0), &original(0) + count);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      Stage& stage = stages[i];
      if (stage.rewritten()) substitutes_.apply(stage, own_copy(stage));
      if (is_translated(stage)) substitutes_.apply(identities_[i], own_copy(stage));
    }
    return copies_.data();
  }

  void destroy_results() override {
    for (VkPipeline& pipeline : std::span(static_cast<VkPipeline*>(handles), count)) {
      if (pipeline != VK_NULL_HANDLE)
        device.next.DestroyPipeline(device.handle, std::exchange(pipeline, {}), allocator);
    }
  }

  Create create_;
  Substitutes substitutes_;
  std::vector<Identity> identities_;  // by place in `stages`, up to the last that is translated
  std::vector<Info> copies_;
  std::forward_list<std::vector<VkPipelineShaderStageCreateInfo>> stage_copies_;
};

}  // namespace whittle
