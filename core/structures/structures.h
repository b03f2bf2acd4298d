// The layout of the Vulkan structures that describe a device or a pipeline, generated from the registry. The layer
// writes them as JSON by these tables, and `whittle replay` reads them back by the same.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace whittle {

struct Structure;

struct Field {
  enum class Kind : std::uint8_t {
    kUnsigned,
    kSigned,
    kFloat,
    kString,
    kBytes,
    kHandle,
    kStructure,
    kUnion,  // whose member in use is the one with the `selection` that the owner holds at offset `selector`
  };
  enum class Form : std::uint8_t {
    kValue,
    kArray,       // of `count` elements, in place
    kPointer,     // to one element
    kCounted,     // a pointer to as many as the member at offset `count` says
    kSampleMask,  // the same, with a bit for each
  };

  std::string_view name;
  Kind kind{};
  std::uint16_t offset = 0;
  std::uint16_t size = 0;  // of one element
  Form form = Form::kValue;
  std::uint16_t count = 0;
  std::uint8_t count_size = 0;
  bool may_dangle = false;  // the registry does not promise that the pointer is valid
  const Structure* structure = nullptr;
  VkObjectType object = VK_OBJECT_TYPE_UNKNOWN;
  std::string_view values;  // the enumeration that names its values, or with kUnsigned its bits
  std::uint16_t selector = 0;
  std::int32_t selection = 0;
};

inline constexpr VkStructureType kUntagged = VK_STRUCTURE_TYPE_MAX_ENUM;

struct Structure {
  [[nodiscard]] bool has_code() const {
    return tag == VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO ||
           tag == VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT;
  }

  std::string_view name;
  std::size_t size = 0;
  VkStructureType tag = kUntagged;  // its sType, if it has one; neither that nor pNext is among the fields
  std::span<const Field> fields;
};

// Of those with an sType. Null if there is none.
const Structure* find_structure(VkStructureType tag);
// Also takes the name that a structure had before its extension was promoted, as older incidents have it.
const Structure* find_structure(std::string_view name);

// Whether a chained structure has no bearing on what is compiled, or its content is recorded elsewhere.
bool is_irrelevant(VkStructureType tag);

}  // namespace whittle
