// Buffers, images and the descriptor set that names them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gpu/device.h"

namespace gpu {

// Always mapped and coherent; usable for storage, uniforms, vertices, indices and copies.
class Buffer {
 public:
  Buffer(const Device& device, std::size_t bytes);
  Buffer(const Device& device, std::span<const std::byte> contents);

  [[nodiscard]] VkBuffer get() const { return buffer_.get(); }
  template <typename T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(mapped_), bytes_ / sizeof(T)};
  }

 private:
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  void* mapped_ = nullptr;
  std::size_t bytes_;
};

inline constexpr VkFormat kColourFormat = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkFormat kDepthFormat = VK_FORMAT_D16_UNORM;

// A square or oblong image of kColourFormat or kDepthFormat, to draw to, sample and copy. Its layout is always GENERAL.
class Image {
 public:
  Image(const Device& device, VkFormat format, VkExtent2D extent, std::uint32_t layers = 1);

  [[nodiscard]] VkImageView view() const { return view_.get(); }
  [[nodiscard]] VkExtent2D extent() const { return extent_; }

  // Colour only: one word a pixel, red in the low byte, layer after layer.
  void write(const Device& device, std::span<const std::uint32_t> pixels) const;
  [[nodiscard]] std::vector<std::uint32_t> read(const Device& device) const;

 private:
  [[nodiscard]] VkBufferImageCopy whole() const;

  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  Owned<VkImageView> view_;
  VkExtent2D extent_;
  std::uint32_t layers_;
};

// Descriptor set 0, with one binding for each type given, and the pipeline layout made of it. All stages see it.
class Bindings {
 public:
  Bindings(const Device& device, const std::vector<VkDescriptorType>& types, std::uint32_t push_constant_bytes = 0);

  [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }

  void set(std::uint32_t binding, const Buffer& buffer) const;
  void set(std::uint32_t binding, const Image& image, VkSampler sampler) const;
  void bind(VkCommandBuffer commands, VkPipelineBindPoint point) const;

 private:
  void write(std::uint32_t binding, const VkDescriptorImageInfo* image, const VkDescriptorBufferInfo* buffer) const;

  VkDevice device_;
  std::vector<VkDescriptorType> types_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

}  // namespace gpu
