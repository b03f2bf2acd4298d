// VK_EXT_shader_object. Linked shaders stay in one call, since the batch is never split.
#include <array>
#include <utility>

#include "layer/device/creation.h"
#include "layer/device/device.h"
#include "layer/routes/hooks.h"
#include "layer/stages/linking.h"

namespace whittle {
namespace {

class ShaderObjectCreation final : public Creation {
 public:
  ShaderObjectCreation(Device& owner, std::uint32_t info_count, const VkShaderCreateInfoEXT* create_infos,
                       const VkAllocationCallbacks* callbacks, VkShaderEXT* shaders) noexcept
      : Creation(owner, Route::kShaderObject, info_count, create_infos, callbacks, shaders),
        originals_(create_infos, info_count) {}

  VkResult call_driver(const void* create_infos, void* results) override {
    return device.next.CreateShadersEXT(device.handle, count, static_cast<const VkShaderCreateInfoEXT*>(create_infos),
                                        allocator, static_cast<VkShaderEXT*>(results));
  }

 private:
  static void read(const VkShaderCreateInfoEXT& info, Stage& stage) {
    stage.kind = info.stage;
    if (info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) return stage.skip(because<Why::kShaderBinary>());
    stage.entry_point = info.pName ? info.pName : "";
    stage.shader = Shader::make(info.pCode, info.codeSize, Shader::Storage::kBorrow);
    if (!stage.shader) stage.skip(because<Why::kUnreadableCode>());
    if (info.flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT) {
      stage.skip(because<Why::kGeneratedCommands>("shader"));
    }
    stage.read_constants(info.pSpecializationInfo);
  }

  void collect() override {
    stages.resize(count);
    std::vector<std::size_t> linked;
    for (std::uint32_t index = 0; index < count; ++index) {
      stages[index].index = index;
      read(originals_[index], stages[index]);
      if (originals_[index].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) linked.push_back(index);
    }
    // Linked shaders must be bound together, with no other between them. Any shader may follow the last.
    link_stages(stages, std::move(linked), false);
  }

  const void* substitute() override {
    copies_.assign(originals_.begin(), originals_.end());
    for (const Stage& stage : stages) {
      if (!stage.rewritten()) continue;
      VkShaderCreateInfoEXT& copy = copies_[stage.index];
      copy.codeSize = stage.driver_words().size_bytes();
      copy.pCode = stage.driver_words().data();
      if (!stage.ruling.needs_constants) copy.pSpecializationInfo = nullptr;
    }
    return copies_.data();
  }

  void destroy_results() override {
    for (VkShaderEXT& shader : std::span(static_cast<VkShaderEXT*>(handles), count)) {
      if (shader != VK_NULL_HANDLE) device.next.DestroyShaderEXT(device.handle, std::exchange(shader, {}), allocator);
    }
  }

  std::span<const VkShaderCreateInfoEXT> originals_;
  std::vector<VkShaderCreateInfoEXT> copies_;
};

VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                                              const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  return ShaderObjectCreation(Device::of(handle), count, infos, allocator, shaders).run();
}

}  // namespace

Hooks shader_object_hooks() {
  static const std::array hooks = {Hook("vkCreateShadersEXT", create_shaders)};
  return hooks;
}

}  // namespace whittle
