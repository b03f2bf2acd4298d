#include "modules.h"

#include <fmt/core.h>
#include <whittle/instructions.h>
#include <whittle/validate.h>

#include <map>
#include <spirv/unified1/spirv.hpp11>
#include <stdexcept>

namespace whittle::test {
namespace {

constexpr std::size_t kResultSlot = 4;
constexpr std::size_t kRecordWords = 10;
constexpr Scalar kWord{'u', 32};

Scalar stored(Scalar type) { return type.kind == 'b' ? kWord : type; }

class Writer {
 public:
  explicit Writer(const Instance& instance) : instance_(instance) {}

  std::string type(Scalar scalar, bool vector = false) {
    if (vector) return declare(fmt::format("OpTypeVector {} 2", type(scalar)));
    if (scalar.kind == 'b') return declare("OpTypeBool");
    if (scalar.kind == 'f') return declare(fmt::format("OpTypeFloat {}", scalar.width));
    return declare(fmt::format("OpTypeInt {} {:d}", scalar.width, scalar.kind == 's'));
  }

  std::string constant(Value value, bool specializable = false) {
    const char* opcode = specializable ? "OpSpecConstant" : "OpConstant";
    if (value.type.kind == 'b') {
      return declare(fmt::format("{}{} {}", opcode, value.bits != 0 ? "True" : "False", type(value.type)));
    }
    const std::uint64_t bits = value.type.kind == 's' ? value.as_signed() : value.bits;
    return declare(fmt::format("{} {} !{}{}", opcode, type(value.type), bits & 0xffffffff,
                               value.type.width == 64 ? fmt::format(" !{}", bits >> 32U) : ""));
  }

  // Equal declarations share an id.
  std::string declare(const std::string& instruction) {
    const auto [entry, is_new] = declared_.try_emplace(instruction, fmt::format("%d{}", declared_.size()));
    if (is_new) declarations_ += fmt::format("{} = {}\n", entry->second, instruction);
    return entry->second;
  }

  std::string emit(const std::string& instruction) {
    body_ += fmt::format("%v{} = {}\n", ++values_, instruction);
    return fmt::format("%v{}", values_);
  }

  std::string apply(const std::string& operands, bool vector = false) {
    const std::string_view name = instance_.operation->name;
    const std::string result = type(instance_.result_type, vector);
    return emit(name.starts_with("GLSL.") ? fmt::format("OpExtInst {} %glsl {}{}", result, name.substr(5), operands)
                                          : fmt::format("Op{} {}{}", name, result, operands));
  }

  std::string workgroup() {
    return emit(fmt::format("OpCompositeExtract {} {} 0", type(kWord), emit("OpLoad %Id %workgroup")));
  }

  std::string load(const std::string& record, std::size_t slot) {
    const Scalar scalar = instance_.operand_types[slot];
    const std::string word = emit(fmt::format("OpLoad {} {}", type(stored(scalar)), pointer(record, slot, scalar)));
    return scalar.kind != 'b' ? word
                              : emit(fmt::format("OpINotEqual {} {} {}", type(scalar), word, constant({kWord, 0})));
  }

  void store(const std::string& record, std::string value) {
    if (instance_.result_type.kind == 'b') {
      value = emit(fmt::format("OpSelect {} {} {} {}", type(kWord), value, constant({kWord, 1}), constant({kWord, 0})));
    }
    const std::string target = pointer(record, kResultSlot, instance_.result_type);
    body_ += fmt::format("OpStore {} {}\n", target, value);
  }

  gpu::Words finish() {
    std::string members;
    std::string offsets;
    for (std::size_t slot = 0; slot <= kResultSlot; ++slot) {
      const auto& operands = instance_.operand_types;
      members += " " + type(stored(slot < operands.size() ? operands[slot] : instance_.result_type));
      offsets += fmt::format("OpMemberDecorate %Record {} Offset {}\n", slot, slot * 8);
    }
    const std::string word = type(kWord);
    const Assembly assembly =
        assemble(fmt::format(kTemplate, offsets, declarations_, members, word, body_), SPV_ENV_UNIVERSAL_1_5);
    if (!assembly.fault.empty()) throw std::runtime_error(assembly.fault);
    return assembly.words;
  }

 private:
  static constexpr std::string_view kTemplate = R"(
    OpCapability Shader
    OpCapability Int8
    OpCapability Int16
    OpCapability Int64
    OpCapability Float16
    OpCapability Float64
    OpCapability StorageBuffer8BitAccess
    OpCapability StorageBuffer16BitAccess
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer %workgroup
    OpExecutionMode %main LocalSize 1 1 1
    {}
    OpDecorate %Records ArrayStride 40
    OpMemberDecorate %Buffer 0 Offset 0
    OpDecorate %Buffer Block
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    OpDecorate %workgroup BuiltIn WorkgroupId
    {}
    %Record = OpTypeStruct {}
    %Records = OpTypeRuntimeArray %Record
    %Buffer = OpTypeStruct %Records
    %BufferPointer = OpTypePointer StorageBuffer %Buffer
    %buffer = OpVariable %BufferPointer StorageBuffer
    %Id = OpTypeVector {} 3
    %IdPointer = OpTypePointer Input %Id
    %workgroup = OpVariable %IdPointer Input
    %void = OpTypeVoid
    %Main = OpTypeFunction %void
    %main = OpFunction %void None %Main
    %entry = OpLabel
    {}
    OpReturn
    OpFunctionEnd)";

  std::string pointer(const std::string& record, std::size_t slot, Scalar scalar) {
    return emit(fmt::format("OpAccessChain {} %buffer {} {} {}",
                            declare("OpTypePointer StorageBuffer " + type(stored(scalar))), constant({kWord, 0}),
                            record, constant({kWord, slot})));
  }

  const Instance& instance_;
  std::map<std::string, std::string> declared_;
  std::string declarations_;
  std::string body_;
  std::size_t values_ = 0;
};

}  // namespace

gpu::Words records_of(const Instance& instance) {
  gpu::Words records;
  for (const Operands& operands : instance.cases) {
    const std::size_t start = records.size();
    for (const Value& value : operands) {
      records.insert(records.end(),
                     {static_cast<std::uint32_t>(value.bits), static_cast<std::uint32_t>(value.bits >> 32U)});
    }
    records.resize(start + kRecordWords);
  }
  return records;
}

std::uint64_t result_in(const gpu::Words& records, std::size_t index) {
  const std::size_t low = index * kRecordWords + 2 * kResultSlot;
  return records.at(low) | std::uint64_t{records.at(low + 1)} << 32U;
}

gpu::Words runtime_module(const Instance& instance) {
  return half_known_module(instance, instance.operand_types.size(), std::nullopt);
}

gpu::Words half_known_module(const Instance& instance, std::size_t operand, std::optional<Value> constant) {
  Writer writer(instance);
  const std::string record = writer.workgroup();
  const std::string first = writer.load(record, 0);
  std::string operands;
  for (std::size_t slot = 0; slot < instance.operand_types.size(); ++slot) {
    if (slot == operand && constant) {
      operands += " " + writer.constant(*constant);
    } else {
      operands += " " + (slot == 0 || slot == operand ? first : writer.load(record, slot));
    }
  }
  writer.store(record, writer.apply(operands));
  return writer.finish();
}

gpu::Words constant_module(const Instance& instance, Form form, std::size_t companion) {
  Writer writer(instance);
  for (std::size_t index = 0; index < instance.cases.size(); ++index) {
    std::string operands;
    for (std::size_t slot = 0; slot < instance.operand_types.size(); ++slot) {
      const Value& value = instance.cases[index][slot];
      std::string operand = writer.constant(value, form == Form::kSpecConstants);
      if (form == Form::kVectors && value.type.kind != 'c') {
        const Value& unread = instance.cases.at(companion)[slot];
        operand = writer.declare(fmt::format("OpConstantComposite {} {} {}", writer.type(value.type, true),
                                             writer.constant(unread), operand));
      }
      operands += " " + operand;
    }
    const std::string type = writer.type(instance.result_type);
    std::string result;
    if (form == Form::kSpecConstants) {
      result = writer.declare(fmt::format("OpSpecConstantOp {} {}{}", type, instance.operation->name, operands));
    } else {
      result = writer.apply(operands, form == Form::kVectors);
      if (form == Form::kVectors) result = writer.emit(fmt::format("OpCompositeExtract {} {} 1", type, result));
    }
    writer.store(writer.constant({kWord, index}), result);
  }
  return writer.finish();
}

std::vector<std::optional<std::uint64_t>> stored_constants(const gpu::Words& module) {
  std::map<std::uint32_t, std::optional<std::uint64_t>> constants;
  std::vector<std::optional<std::uint64_t>> values;
  for (const RawInstruction instruction : instructions_of(module)) {
    const auto opcode = static_cast<spv::Op>(instruction.opcode());
    if (opcode == spv::Op::OpConstant || opcode == spv::Op::OpConstantNull)
      constants[instruction.word(2)] = instruction.word(3) | std::uint64_t{instruction.word(4)} << 32U;
    if (opcode == spv::Op::OpStore) values.push_back(constants[instruction.word(2)]);
  }
  return values;
}

}  // namespace whittle::test
