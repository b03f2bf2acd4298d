// Ray tracing pipelines, and the deferred operations that they may run in. Libraries need nothing special: each is
// rewritten when it is made.
#include <array>
#include <new>

#include "layer/routes/hooks.h"
#include "layer/routes/pipeline_creation.h"

namespace whittle {
namespace {

class RayTracingCreation final : public PipelineCreation<VkRayTracingPipelineCreateInfoKHR> {
 public:
  RayTracingCreation(Device& owner, VkDeferredOperationKHR operation, VkPipelineCache cache,
                     std::span<const VkRayTracingPipelineCreateInfoKHR> create_infos,
                     const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) noexcept
      // Deferred substitutes may outlive the application's callbacks.
      : PipelineCreation(owner, Route::kRayTracing, nullptr, cache, create_infos, callbacks, pipelines,
                         operation == VK_NULL_HANDLE),
        operation_(operation) {}

  // Only the first call may be deferred: a retry must be over when the application asks for the result.
  VkResult call_driver(const void* create_infos, void* results) override {
    return device.next.CreateRayTracingPipelinesKHR(device.handle, std::exchange(operation_, {}), cache_, count,
                                                    static_cast<const VkRayTracingPipelineCreateInfoKHR*>(create_infos),
                                                    allocator, static_cast<VkPipeline*>(results));
  }

 private:
  VkResult create_now(const VkRayTracingPipelineCreateInfoKHR* create_infos, VkPipeline* pipelines) override {
    return device.next.CreateRayTracingPipelinesKHR(device.handle, {}, cache_, count, create_infos, allocator,
                                                    pipelines);
  }

  [[nodiscard]] bool is_deferrable() const override { return operation_ != VK_NULL_HANDLE; }

  VkDeferredOperationKHR operation_;
};

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
                                                VkPipelineCache cache, std::uint32_t count,
                                                const VkRayTracingPipelineCreateInfoKHR* infos,
                                                const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = Device::of(handle);
  if (operation == VK_NULL_HANDLE) {
    return RayTracingCreation(device, operation, cache, {infos, count}, allocator, pipelines).run();
  }
  std::unique_ptr<Creation> creation(
      new (std::nothrow) RayTracingCreation(device, operation, cache, {infos, count}, allocator, pipelines));
  if (creation) return device.deferred.run(operation, std::move(creation));
  return device.next.CreateRayTracingPipelinesKHR(handle, operation, cache, count, infos, allocator, pipelines);
}

VKAPI_ATTR VkResult VKAPI_CALL create_nv_pipelines(VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                                                   const VkRayTracingPipelineCreateInfoNV* infos,
                                                   const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = Device::of(handle);
  return PipelineCreation<VkRayTracingPipelineCreateInfoNV>(device, Route::kRayTracingNv,
                                                            device.next.CreateRayTracingPipelinesNV, cache,
                                                            {infos, count}, allocator, pipelines)
      .run();
}

VKAPI_ATTR VkResult VKAPI_CALL get_result(VkDevice handle, VkDeferredOperationKHR operation) {
  Device& device = Device::of(handle);
  return device.deferred.settle(operation, device.next.GetDeferredOperationResultKHR(handle, operation));
}

VKAPI_ATTR VkResult VKAPI_CALL join(VkDevice handle, VkDeferredOperationKHR operation) {
  const VkResult result = Device::of(handle).next.DeferredOperationJoinKHR(handle, operation);
  if (result == VK_SUCCESS || result == VK_THREAD_DONE_KHR) get_result(handle, operation);
  return result;
}

VKAPI_ATTR std::uint32_t VKAPI_CALL get_max_concurrency(VkDevice handle, VkDeferredOperationKHR operation) {
  const std::uint32_t threads = Device::of(handle).next.GetDeferredOperationMaxConcurrencyKHR(handle, operation);
  if (threads == 0) get_result(handle, operation);
  return threads;
}

VKAPI_ATTR void VKAPI_CALL destroy_operation(VkDevice handle, VkDeferredOperationKHR operation,
                                             const VkAllocationCallbacks* allocator) {
  Device& device = Device::of(handle);
  device.deferred.forget(operation);
  device.next.DestroyDeferredOperationKHR(handle, operation, allocator);
}

}  // namespace

Hooks ray_tracing_hooks() {
  static const std::array hooks = {Hook("vkCreateRayTracingPipelinesKHR", create_pipelines),
                                   Hook("vkCreateRayTracingPipelinesNV", create_nv_pipelines),
                                   Hook("vkGetDeferredOperationResultKHR", get_result),
                                   Hook("vkDeferredOperationJoinKHR", join),
                                   Hook("vkGetDeferredOperationMaxConcurrencyKHR", get_max_concurrency),
                                   Hook("vkDestroyDeferredOperationKHR", destroy_operation)};
  return hooks;
}

}  // namespace whittle
