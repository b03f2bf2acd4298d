#include "bench/pipelines/interface.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "cli/support/instructions.h"
#include "cli/support/messages.h"
#include "support/compiler.h"

namespace whittle::bench {
namespace {

using cli::Instruction;

// For an array whose length the module leaves open, or computes.
constexpr std::uint32_t kAssumedLength = 64;
constexpr std::uint32_t kNoMember = UINT32_MAX;
constexpr std::uint32_t kMaxSets = 32;

class Reader {
 public:
  Reader(std::span<const std::uint32_t> words, std::span<const std::vector<SpecValue>> pipelines)
      : all_(cli::list_instructions(words)), pipelines_(pipelines) {
    for (const Instruction& instruction : all_) {
      const auto& [opcode, offset, operands] = instruction;
      if (opcode == spv::OpDecorate) decorations_[{operands[0], kNoMember, operands[1]}] = operands.back();
      if (opcode == spv::OpMemberDecorate) decorations_[{operands[0], operands[1], operands[2]}] = operands.back();
      if (opcode >= spv::OpTypeVoid && opcode <= spv::OpTypePointer) definitions_[operands[0]] = &instruction;
      if (opcode == spv::OpConstant || opcode == spv::OpSpecConstant) constants_[operands[1]] = operands[2];
    }
  }

  Interface read() {
    const std::span<const std::uint32_t> listed = choose_entry_point();
    for (const auto& [opcode, offset, operands] : all_) {
      if (opcode != spv::OpVariable) continue;
      const std::uint32_t variable = operands[1];
      const std::uint32_t storage = operands[2];
      const std::uint32_t pointee = type(operands[0]).operands[2];
      if (decoration(variable, spv::DecorationBinding)) {
        add_binding(variable, storage, pointee);
      } else if ((storage == spv::StorageClassInput || storage == spv::StorageClassOutput) &&
                 std::ranges::count(listed, variable) != 0) {
        std::optional<std::uint32_t> location = decoration(variable, spv::DecorationLocation);
        add_slots(pointee, location, decoration(variable, spv::DecorationComponent).value_or(0),
                  storage == spv::StorageClassInput ? interface_.inputs : interface_.outputs);
      }
    }
    return interface_;
  }

 private:
  // Gives the variables that it lists.
  std::span<const std::uint32_t> choose_entry_point() {
    const std::map<std::uint32_t, VkShaderStageFlagBits> stages = {
        {spv::ExecutionModelVertex, VK_SHADER_STAGE_VERTEX_BIT},
        {spv::ExecutionModelFragment, VK_SHADER_STAGE_FRAGMENT_BIT},
        {spv::ExecutionModelGLCompute, VK_SHADER_STAGE_COMPUTE_BIT}};
    for (const Instruction& instruction : all_) {
      if (instruction.opcode != spv::OpEntryPoint || !stages.contains(instruction.operands[0])) continue;
      interface_.stage = stages.at(instruction.operands[0]);
      interface_.entry_point = instruction.text(2);
      return instruction.operands.subspan(3 + interface_.entry_point.size() / 4);
    }
    cli::fail("it has no compute, vertex or fragment entry point");
  }

  [[nodiscard]] const Instruction& type(std::uint32_t id) const {
    if (!definitions_.contains(id)) cli::fail("it uses a type that needs a device extension");
    return *definitions_.at(id);
  }

  [[nodiscard]] std::optional<std::uint32_t> decoration(std::uint32_t id, spv::Decoration kind,
                                                        std::uint32_t member = kNoMember) const {
    const auto found = decorations_.find({id, member, kind});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::uint32_t length(const Instruction& array) const {
    if (array.opcode != spv::OpTypeArray || !constants_.contains(array.operands[2])) return kAssumedLength;
    std::uint32_t longest = constants_.at(array.operands[2]);
    const std::optional<std::uint32_t> spec_id = decoration(array.operands[2], spv::DecorationSpecId);
    for (const std::vector<SpecValue>& values : pipelines_) {
      for (const SpecValue& value : values) {
        if (value.id == spec_id) longest = std::max(longest, static_cast<std::uint32_t>(value.bits));
      }
    }
    return longest;
  }

  [[nodiscard]] VkDescriptorType descriptor_type(std::uint32_t storage, const Instruction& element) const {
    if (element.opcode == spv::OpTypeSampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
    if (element.opcode == spv::OpTypeStruct) {
      return storage == spv::StorageClassStorageBuffer || decoration(element.operands[0], spv::DecorationBufferBlock)
                 ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                 : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    }
    const bool combined = element.opcode == spv::OpTypeSampledImage;
    const Instruction& image = combined ? type(element.operands[1]) : element;
    if (image.opcode != spv::OpTypeImage) cli::fail("it binds something that Vulkan has no descriptor for");
    const bool sampled = image.operands[6] == 1;
    if (image.operands[2] == spv::DimSubpassData) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (image.operands[2] == spv::DimBuffer) {
      return sampled ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    }
    if (combined) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return sampled ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
  }

  void add_binding(std::uint32_t variable, std::uint32_t storage, std::uint32_t pointee) {
    const Instruction* element = &type(pointee);
    std::uint32_t count = 1;
    for (; element->opcode == spv::OpTypeArray || element->opcode == spv::OpTypeRuntimeArray;
         element = &type(element->operands[1])) {
      count *= length(*element);
    }
    const std::uint32_t set = decoration(variable, spv::DecorationDescriptorSet).value_or(0);
    if (set >= kMaxSets) cli::fail("it uses descriptor set {}", set);
    if (set >= interface_.sets.size()) interface_.sets.resize(set + 1);
    const std::uint32_t number = *decoration(variable, spv::DecorationBinding);
    const VkDescriptorType kind = descriptor_type(storage, *element);
    VkDescriptorSetLayoutBinding& binding =
        interface_.sets[set].try_emplace(number, VkDescriptorSetLayoutBinding{number, kind}).first->second;
    // HLSL's textures and samplers often share a binding.
    if (binding.descriptorType != kind && std::max(binding.descriptorType, kind) <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) {
      binding.descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
    binding.descriptorCount = std::max(binding.descriptorCount, count);
    binding.stageFlags = interface_.stage;
    if (const auto index = decoration(variable, spv::DecorationInputAttachmentIndex)) {
      interface_.input_attachments = std::max(interface_.input_attachments, *index + count);
    }
  }

  // Built-ins have no location, and add nothing.
  void add_slots(std::uint32_t id, std::optional<std::uint32_t>& location, std::uint32_t component,
                 std::vector<Slot>& slots) const {
    const Instruction& whole = type(id);
    if (whole.opcode == spv::OpTypeStruct) {
      for (std::uint32_t member = 0; member + 1 < whole.operands.size(); ++member) {
        if (const auto own = decoration(id, spv::DecorationLocation, member)) location = own;
        add_slots(whole.operands[member + 1], location, decoration(id, spv::DecorationComponent, member).value_or(0),
                  slots);
      }
    } else if (whole.opcode == spv::OpTypeArray || whole.opcode == spv::OpTypeMatrix) {
      for (std::uint32_t left = whole.opcode == spv::OpTypeArray ? length(whole) : whole.operands[2]; left > 0;
           --left) {
        add_slots(whole.operands[1], location, component, slots);
      }
    } else if (location) {
      const bool is_vector = whole.opcode == spv::OpTypeVector;
      const Instruction& scalar = is_vector ? type(whole.operands[1]) : whole;
      if (scalar.opcode != spv::OpTypeInt && scalar.opcode != spv::OpTypeFloat) cli::fail("it has a boolean varying");
      const ScalarKind kind = scalar.opcode == spv::OpTypeFloat ? ScalarKind::kFloat
                              : scalar.operands[2] != 0         ? ScalarKind::kSigned
                                                                : ScalarKind::kUnsigned;
      slots.push_back({*location, component, kind, scalar.operands[1], is_vector ? whole.operands[2] : 1});
      *location += slots.back().bits * slots.back().count > 128 ? 2 : 1;
    }
  }

  std::vector<Instruction> all_;
  std::span<const std::vector<SpecValue>> pipelines_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> decorations_;
  std::map<std::uint32_t, const Instruction*> definitions_;
  std::map<std::uint32_t, std::uint32_t> constants_;
  Interface interface_;
};

std::string glsl_type(const Slot& slot) {
  constexpr std::array<std::string_view, 4> kNames = {"bool", "int", "uint", "float"};
  const std::string_view name = kNames.at(static_cast<std::size_t>(slot.kind));
  return slot.count == 1 ? fmt::format("{}{}_t", name, slot.bits)
                         : fmt::format("{}{}vec{}", name.front(), slot.bits, slot.count);
}

}  // namespace

Interface read_interface(std::span<const std::uint32_t> words, std::span<const std::vector<SpecValue>> pipelines) {
  return Reader(words, pipelines).read();
}

std::vector<std::uint32_t> make_partner(const Interface& interface) {
  const bool writes = interface.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
  std::string declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
  std::string body;
  std::size_t serial = 0;
  for (const Slot& slot : writes ? interface.inputs : interface.outputs) {
    const std::string name = fmt::format("v{}_{}", slot.location, slot.component);
    declarations += fmt::format("layout(location = {}{}) {} {} {};\n", slot.location,
                                slot.component == 0 ? "" : fmt::format(", component = {}", slot.component),
                                writes ? "out" : "flat in", glsl_type(slot), name);
    for (std::uint32_t i = 0; i < slot.count; ++i) {
      const std::string part = fmt::format("{}.{}", name, "xyzw"[i]);
      // Equal values would let the driver merge the varyings.
      body += writes ? fmt::format("{} = {}(gl_VertexIndex + {});\n", part,
                                   glsl_type({.kind = slot.kind, .bits = slot.bits}), ++serial)
                     : fmt::format("sum += float({});\n", part);
    }
  }
  const std::string source =
      writes ? fmt::format("{}void main() {{ {} gl_Position = vec4(gl_VertexIndex); }}", declarations, body)
             : fmt::format(
                   "{}layout(location = 0) out vec4 colour;\n"
                   "void main() {{ float sum = 0; {} colour = vec4(sum); }}",
                   declarations, body);
  return test::compile_glsl(source, writes ? test::Stage::kVertex : test::Stage::kFragment);
}

}  // namespace whittle::bench
