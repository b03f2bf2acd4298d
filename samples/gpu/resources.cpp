#include "gpu/resources.h"

#include <algorithm>
#include <stdexcept>

namespace gpu {
namespace {

Owned<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device.physical(), &memory);
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if (((needs.memoryTypeBits >> type) & 1U) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags)
      continue;
    return device.create(
        vkAllocateMemory, vkFreeMemory,
        {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type});
  }
  throw std::runtime_error("the device has no suitable memory type");
}

}  // namespace

Buffer::Buffer(const Device& device, std::size_t bytes) : bytes_(bytes) {
  buffer_ = device.create(vkCreateBuffer, vkDestroyBuffer,
                          {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                           .size = bytes,
                           .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                    VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device.get(), get(), &needs);
  memory_ = allocate(device, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device.get(), get(), memory_.get(), 0), "vkBindBufferMemory");
  check(vkMapMemory(device.get(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), "vkMapMemory");
}

Buffer::Buffer(const Device& device, std::span<const std::byte> contents) : Buffer(device, contents.size()) {
  std::ranges::copy(contents, as<std::byte>().begin());
}

Image::Image(const Device& device, VkFormat format, VkExtent2D extent, std::uint32_t layers)
    : extent_(extent), layers_(layers) {
  const bool depth = format == kDepthFormat;
  const VkImageUsageFlags attachment =
      depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  image_ = device.create(vkCreateImage, vkDestroyImage,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          .imageType = VK_IMAGE_TYPE_2D,
                          .format = format,
                          .extent = {extent.width, extent.height, 1},
                          .mipLevels = 1,
                          .arrayLayers = layers,
                          .samples = VK_SAMPLE_COUNT_1_BIT,
                          .usage = attachment | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                   VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device.get(), image_.get(), &needs);
  memory_ = allocate(device, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  check(vkBindImageMemory(device.get(), image_.get(), memory_.get(), 0), "vkBindImageMemory");

  const VkImageSubresourceRange range{depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
  view_ = device.create(vkCreateImageView, vkDestroyImageView,
                        {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                         .image = image_.get(),
                         .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                         .format = format,
                         .subresourceRange = range});
  device.run([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .image = image_.get(),
                                       .subresourceRange = range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
                         0, nullptr, 1, &barrier);
  });
}

VkBufferImageCopy Image::whole() const {
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers_},
          .imageExtent = {extent_.width, extent_.height, 1}};
}

void Image::write(const Device& device, std::span<const std::uint32_t> pixels) const {
  const Buffer staging(device, std::as_bytes(pixels));
  const VkBufferImageCopy region = whole();
  device.run([&](VkCommandBuffer commands) {
    vkCmdCopyBufferToImage(commands, staging.get(), image_.get(), VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  });
}

std::vector<std::uint32_t> Image::read(const Device& device) const {
  const Buffer staging(device, sizeof(std::uint32_t) * extent_.width * extent_.height * layers_);
  const VkBufferImageCopy region = whole();
  device.run([&](VkCommandBuffer commands) {
    vkCmdCopyImageToBuffer(commands, image_.get(), VK_IMAGE_LAYOUT_GENERAL, staging.get(), 1, &region);
  });
  const auto pixels = staging.as<std::uint32_t>();
  return {pixels.begin(), pixels.end()};
}

Bindings::Bindings(const Device& device, const std::vector<VkDescriptorType>& types, std::uint32_t push_constant_bytes)
    : device_(device.get()), types_(types) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const VkDescriptorType type : types) {
    bindings.push_back({count(bindings), type, 1, VK_SHADER_STAGE_ALL});
    sizes.push_back({type, 1});
  }
  set_layout_ = device.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                              {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                               .bindingCount = count(bindings),
                               .pBindings = bindings.data()});
  VkDescriptorSetLayout sets = set_layout();
  const VkPushConstantRange push{VK_SHADER_STAGE_ALL, 0, push_constant_bytes};
  layout_ = device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                           .setLayoutCount = 1,
                           .pSetLayouts = &sets,
                           .pushConstantRangeCount = push_constant_bytes > 0 ? 1U : 0U,
                           .pPushConstantRanges = &push});
  pool_ = device.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                         .maxSets = 1,
                         .poolSizeCount = count(sizes),
                         .pPoolSizes = sizes.data()});
  const VkDescriptorSetAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               .descriptorPool = pool_.get(),
                                               .descriptorSetCount = 1,
                                               .pSetLayouts = &sets};
  check(vkAllocateDescriptorSets(device_, &allocation, &set_), "vkAllocateDescriptorSets");
}

void Bindings::set(std::uint32_t binding, const Buffer& buffer) const {
  const VkDescriptorBufferInfo info{buffer.get(), 0, VK_WHOLE_SIZE};
  write(binding, nullptr, &info);
}

void Bindings::set(std::uint32_t binding, const Image& image, VkSampler sampler) const {
  const VkDescriptorImageInfo info{sampler, image.view(), VK_IMAGE_LAYOUT_GENERAL};
  write(binding, &info, nullptr);
}

void Bindings::write(std::uint32_t binding, const VkDescriptorImageInfo* image,
                     const VkDescriptorBufferInfo* buffer) const {
  const VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .dstSet = set_,
                                    .dstBinding = binding,
                                    .descriptorCount = 1,
                                    .descriptorType = types_.at(binding),
                                    .pImageInfo = image,
                                    .pBufferInfo = buffer};
  vkUpdateDescriptorSets(device_, 1, &update, 0, nullptr);
}

void Bindings::bind(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  vkCmdBindDescriptorSets(commands, point, layout(), 0, 1, &set_, 0, nullptr);
}

}  // namespace gpu
