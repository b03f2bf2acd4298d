#include "layer/describing/pipeline_traits.h"

#include "layer/create_infos/chains.h"
#include "layer/create_infos/pipeline_info.h"

namespace whittle {
namespace {

template <class Info>
PipelineTraits read_traits(const void* infos, std::uint32_t index) {
  const Info& info = static_cast<const Info*>(infos)[index];
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  if constexpr (requires { info.pLibraryInfo; }) linked = info.pLibraryInfo;
  PipelineTraits traits{.flags = effective_flags(info.pNext, info.flags)};
  if (linked) traits.libraries = {linked->pLibraries, linked->libraryCount};
  return traits;
}

}  // namespace

PipelineTraits traits_of(Route route, const void* infos, std::uint32_t index) {
  switch (route) {
    case Route::kGraphics:
      return read_traits<VkGraphicsPipelineCreateInfo>(infos, index);
    case Route::kCompute:
      return read_traits<VkComputePipelineCreateInfo>(infos, index);
    case Route::kRayTracing:
      return read_traits<VkRayTracingPipelineCreateInfoKHR>(infos, index);
    case Route::kRayTracingNv:
      return read_traits<VkRayTracingPipelineCreateInfoNV>(infos, index);
    default:
      return {};
  }
}

}  // namespace whittle
