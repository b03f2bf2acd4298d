#include "layer/describing/describer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "layer/create_infos/chains.h"

namespace whittle {
namespace {

using Kind = Field::Kind;
using Form = Field::Form;

// Indexed by Route.
constexpr std::array kCreateInfoTags = {
    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV,
    VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT};

std::uint64_t load(const std::byte* at, std::size_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, at, size);
  return bits;
}

const std::byte* load_pointer(const std::byte* at) { return reinterpret_cast<const std::byte*>(load(at, sizeof at)); }

std::size_t element_count(const Field& field, const std::byte* owner) {
  if (field.form == Form::kArray) return field.count;
  const std::uint64_t count = load(owner + field.count, field.count_size);
  return field.form == Form::kSampleMask ? (count + 31) / 32 : count;
}

}  // namespace

void Describer::write(VkStructureType tag, const void* info) {
  write_structure(*find_structure(tag), static_cast<const std::byte*>(info), false);
}

void Describer::write(Route route, const void* infos, std::uint32_t index, std::span<const Stage> stages) {
  const Structure& structure = *find_structure(kCreateInfoTags.at(static_cast<std::size_t>(route)));
  const void* info = static_cast<const std::byte*>(infos) + index * structure.size;
  stages_ = stages_at(stages, index);
  position_ = 0;
  // Beside binaries, or without SPIR-V, the rest of a create info may be stale.
  const auto* binaries = find_in_chain<VkPipelineBinaryInfoKHR>(static_cast<const VkBaseInStructure*>(info)->pNext);
  if ((binaries && binaries->binaryCount > 0) ||
      (route == Route::kShaderObject && (stages_.empty() || !stages_.front().shader))) {
    return out_.null();
  }
  if (route == Route::kGraphics) read_graphics_state(*static_cast<const VkGraphicsPipelineCreateInfo*>(info));
  write(structure.tag, info);
}

void Describer::read_graphics_state(const VkGraphicsPipelineCreateInfo& info) {
  VkShaderStageFlags kinds = 0;
  for (const Stage& stage : stages_) kinds |= stage.kind;
  graphics_.emplace(info, kinds, objects_.subpass_of(info));
}

std::optional<bool> Describer::may_read(const Field& field, const std::byte* owner) const {
  if (const std::optional<bool> read = graphics_ ? graphics_->is_read(field.name, owner) : std::nullopt) return read;
  if (field.name == "pImmutableSamplers") {
    const VkDescriptorType type = reinterpret_cast<const VkDescriptorSetLayoutBinding*>(owner)->descriptorType;
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  }
  // Set layouts are valid whenever they are counted.
  if (!field.may_dangle || field.name == "pSetLayouts") return true;
  // A shader object has no attachments.
  if (field.name == "pColorAttachmentFormats") return false;
  return std::nullopt;
}

// Writes nothing for a stage that the create info does not supply.
bool Describer::write_structure(const Structure& structure, const std::byte* start, bool in_chain) {
  if (structure.has_code() && (stages_.empty() || stages_.front().position != position_++)) return false;
  out_.begin_object();
  if (structure.tag != kUntagged) out_.member("sType", structure.name);
  if (structure.has_code()) {
    out_.member("variant", hash_text(stages_.front().variant()));
    stages_ = stages_.subspan(1);
  }
  for (const Field& field : structure.fields) write_field(field, start, structure.tag);
  if (structure.tag != kUntagged && !in_chain) write_chain(reinterpret_cast<const VkBaseInStructure*>(start)->pNext);
  out_.end_object();
  return true;
}

void Describer::write_chain(const void* next) {
  if (!next) return;
  out_.key("pNext").begin_array();
  for (const auto* link = static_cast<const VkBaseInStructure*>(next); link; link = link->pNext) {
    if (is_irrelevant(link->sType)) continue;
    const Structure* structure = find_structure(link->sType);
    // Shader groups hold stages of their own, which the layer does not follow.
    if (structure && link->sType != VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV) {
      write_structure(*structure, reinterpret_cast<const std::byte*>(link), true);
    } else {
      write_left_out(link->sType);
    }
  }
  out_.end_array();
}

void Describer::write_left_out(VkStructureType tag) {
  out_.begin_object();
  out_.member("left_out", static_cast<int>(tag));
  out_.end_object();
}

void Describer::write_union(const Field& field, const std::byte* owner, VkStructureType owner_tag) {
  const auto selector = static_cast<std::int32_t>(load(owner + field.selector, sizeof(std::int32_t)));
  const auto member = std::ranges::find(field.structure->fields, selector, &Field::selection);
  if (member == field.structure->fields.end()) return write_left_out(owner_tag);
  out_.begin_object();
  write_field(*member, owner + field.offset, owner_tag);
  out_.end_object();
}

void Describer::write_field(const Field& field, const std::byte* owner, VkStructureType owner_tag) {
  const std::byte* first = owner + field.offset;
  std::optional<bool> readable = true;
  if (field.form == Form::kValue && !field.structure) {
    // A single pipeline is the base of a derivative, which is only a hint.
    if (load(first, field.size) == 0 || field.object == VK_OBJECT_TYPE_PIPELINE ||
        field.object == VK_OBJECT_TYPE_SHADER_MODULE) {
      return;
    }
  } else {
    if (field.form != Form::kValue && field.form != Form::kArray) first = load_pointer(first);
    if (!first) return;
    readable = may_read(field, owner);
    if (readable == false) return;
  }
  const bool single = field.form == Form::kValue || field.form == Form::kPointer;
  const std::size_t count = single ? 1 : element_count(field, owner);
  if (count == 0) return;
  out_.key(field.name);
  if (!readable) {
    write_left_out(owner_tag);
  } else if (field.kind == Kind::kUnion) {
    write_union(field, owner, owner_tag);
  } else if (field.kind == Kind::kBytes) {
    out_.value(hexadecimal({first, count}));
  } else if (single) {
    if (!write_element(field, first)) out_.null();
  } else {
    out_.begin_array();
    for (std::size_t i = 0; i < count; ++i) write_element(field, first + i * field.size);
    out_.end_array();
  }
}

bool Describer::write_element(const Field& field, const std::byte* element) {
  if (field.kind == Kind::kStructure) return write_structure(*field.structure, element, false);
  const std::uint64_t bits = load(element, field.size);
  if (field.kind == Kind::kUnsigned) {
    out_.value(bits);
  } else if (field.kind == Kind::kSigned) {
    out_.value(sign_extend(bits, field.size));
  } else if (field.kind == Kind::kFloat) {
    out_.value(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  } else if (field.kind == Kind::kString) {
    bits != 0 ? out_.value(reinterpret_cast<const char*>(bits)) : out_.null();
  } else {
    const auto object = objects_.find(field.object, bits);
    // Null would pass for a set that the layout really lacks.
    if (!object && bits != 0 && field.object == VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT) {
      write_left_out(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
    } else if (object && name_object) {
      out_.value(name_object(object->json));
    } else {
      object ? out_.json(object->json) : out_.null();
    }
    if (object && field.object == VK_OBJECT_TYPE_PIPELINE) libraries_.push_back(object);
  }
  return true;
}

}  // namespace whittle
