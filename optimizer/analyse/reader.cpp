#include "analyse/reader.h"

#include "analyse/annotations.h"
#include "analyse/understood.h"

namespace whittle::optimizer {
namespace {

constexpr std::size_t kMaxInstructionSets = 64;

// Whether a variable of this class is only ever seen by the code that names it, or through an entry point's list.
bool matters_only_if_named(Word storage_class) {
  switch (storage_class) {
    case spv::StorageClassUniformConstant:
    case spv::StorageClassInput:
    case spv::StorageClassUniform:
    case spv::StorageClassOutput:
    case spv::StorageClassWorkgroup:
    case spv::StorageClassPrivate:
    case spv::StorageClassPushConstant:
    case spv::StorageClassStorageBuffer:
      return true;
    default:
      return false;
  }
}

ScalarKind scalar_kind_of(InstructionView number_type) {
  if (number_type.opcode() == spv::OpTypeInt) return number_type[3] != 0 ? ScalarKind::kSigned : ScalarKind::kUnsigned;
  const bool has_encoding = number_type.operands().size() > 1;
  return has_encoding ? ScalarKind::kUnsigned : ScalarKind::kFloat;
}

class Reader {
 public:
  explicit Reader(Program& program) : program_(program), words_(program.words) {}

  Outline read() {
    program_.definitions.resize(words_[kBoundWord]);
    while (offset_.number() < words_.size()) {
      const InstructionView instruction = take(0);
      if (instruction.opcode() == spv::OpFunction) {
        read_function(instruction);
      } else {
        read_global(instruction);
      }
    }
    if (program_.memory_model == kNone) refuse("it has no OpMemoryModel: the module is truncated or empty");
    for (const Id id : named_early_) {
      if (!is_global(id) || program_.defining(id).opcode() != spv::OpTypePointer)
        refuse_id(id, "is used before its definition");
    }
    outline_.first_blocks.push_back(outline_.blocks.end_key());
    read_annotations(program_, annotations_);
    list_constants();
    std::ranges::sort(program_.global_lines);
    return std::move(outline_);
  }

 private:
  [[noreturn]] void misplaced(const char* where, Cause cause = Cause::kMalformed) const {
    refuse(cause, grammar::name(program_.at(current_).opcode()) + " at word " + std::to_string(current_.number()) +
                      " is " + where);
  }

  InstructionView take(std::uint8_t flags) {
    if (offset_.number() == words_.size()) refuse("a function has no end: the module is truncated");
    const grammar::Opcode& layout = check_instruction(words_, offset_);
    if (layout.head >= 2) {
      const Id id = program_.at(offset_).id(layout.head - 1U);
      if (id == kNone || !program_.definitions.has(id)) refuse_id(id, "is outside the module's bound");
      Definition& definition = program_.definitions[id];
      if (definition.offset != kNone) refuse_id(id, "is defined twice");
      definition.offset = offset_;
      definition.flags |= flags;
    }
    current_ = offset_;
    offset_ = program_.after(offset_);
    return program_.at(current_);
  }

  void read_capability(Word capability) {
    check_capability(capability);
    program_.has_int8 |= capability == spv::CapabilityInt8;
    program_.has_int16 |= capability == spv::CapabilityInt16;
    program_.has_float16 |= capability == spv::CapabilityFloat16;
    program_.has_aliased_workgroup_memory |= capability == spv::CapabilityWorkgroupMemoryExplicitLayoutKHR;
    if (capability == spv::CapabilityFloatControls2) program_.decoration_rules = DecorationRules(true);
  }

  void read_entry_point(InstructionView instruction) {
    const Words name = instruction.operands().subspan(2);
    const Words interface = name.subspan(string_length(name));
    program_.entry_points.push_back({.name = string_of(name), .execution_model = instruction[1]});
    program_.entries.push_back({.offset = current_, .interface = std::vector<Id>(interface.begin(), interface.end())});
  }

  void note_line(Id id) {
    if (line_ != kNone) program_.global_lines.emplace_back(id, line_);
  }

  [[nodiscard]] bool is_global(Id id) const { return program_.definitions[id].is(Definition::kGlobal); }

  void check_named(Id id, bool is_named_by_type) {
    if (!program_.definitions.has(id)) refuse_id(id, "is outside the module's bound");
    if (is_global(id)) return;
    if (!is_named_by_type || !program_.definitions[id].is(Definition::kForwardDeclared))
      refuse_id(id, "is used before its definition");
    named_early_.push_back(id);
  }

  // Checked once here, a global needs no checks in any specialization.
  void define_global(InstructionView instruction) {
    const IdMask mask = instruction.opcode() == spv::OpConstant ? kNoIds : program_.id_mask(instruction);
    const Words operands = instruction.operands();
    Definition& definition = program_.definitions[instruction.result()];
    definition.short_mask = static_cast<std::int16_t>(mask.bits());
    if (((mask.bits() ^ definition.id_mask().bits()) & low_bits(static_cast<unsigned>(operands.size()))) != 0)
      misplaced("not understood, for its many operands", Cause::kNotUnderstood);
    if (instruction.layout().head == 3) check_named(instruction.id(1), false);
    if (mask.bits() != 0) for_each_id(operands, mask, [&](Id id) { check_named(id, instruction.layout().is_type); });
    definition.flags |= Definition::kGlobal;
  }

  void read_global(InstructionView instruction) {
    const auto check_operands = [&] { static_cast<void>(program_.id_mask(instruction)); };
    switch (instruction.opcode()) {
      case spv::OpCapability:
        check_operands();
        read_capability(instruction[1]);
        program_.preamble.push_back(current_);
        break;
      case spv::OpExtension:
        check_extension(string_of(instruction.operands()));
        program_.preamble.push_back(current_);
        break;
      case spv::OpExtInstImport:
        if (program_.sets.size() == kMaxInstructionSets)
          refuse(Cause::kOverLimit, "it imports more than 64 instruction sets");
        program_.sets.emplace_back(instruction.id(1), instruction_set(string_of(instruction.operands())));
        program_.has_locations |= is_debug(program_.sets.back().second);
        define_global(instruction);
        break;
      case spv::OpMemoryModel:
        check_operands();
        program_.memory_model = current_;
        break;
      case spv::OpEntryPoint:
        read_entry_point(instruction);
        break;
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId:
        check_operands();
        program_.execution_modes.push_back(current_);
        break;
      case spv::OpString:
        define_global(instruction);
        [[fallthrough]];
      case spv::OpSource:
      case spv::OpSourceContinued:
      case spv::OpSourceExtension:
      case spv::OpModuleProcessed:
        program_.sources.push_back(current_);
        break;
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpDecorate:
      case spv::OpDecorateId:
      case spv::OpDecorateString:
      case spv::OpMemberDecorate:
      case spv::OpMemberDecorateString:
      case newer::OpMemberDecorateIdEXT:
      case spv::OpGroupDecorate:
      case spv::OpGroupMemberDecorate:
        annotations_.push_back(current_);
        break;
      case spv::OpLine:
      case spv::OpNoLine:
        read_line(instruction);
        break;
      case spv::OpExtInst:
      case spv::OpExtInstWithForwardRefsKHR:
        if (!is_non_semantic(program_.set_of(instruction))) misplaced("outside a function");
        program_.metadata.push_back(current_);
        break;
      case spv::OpTypeForwardPointer:
        if (!program_.definitions.has(instruction.id(1))) refuse("a forward pointer is outside the module's bound");
        program_.definitions[instruction.id(1)].flags |= Definition::kForwardDeclared;
        break;
      case spv::OpVariable:
      case spv::OpUntypedVariableKHR:
        define_global(instruction);
        note_line(instruction.id(2));
        if (!matters_only_if_named(instruction[3])) program_.pinned.push_back(instruction.id(2));
        break;
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstant:
        spec_constants_.push_back(instruction.id(2));
        [[fallthrough]];
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
      case spv::OpConstant:
      case spv::OpConstantComposite:
      case spv::OpConstantCompositeReplicateEXT:
      case spv::OpConstantNull:
      case spv::OpSpecConstantComposite:
      case spv::OpSpecConstantCompositeReplicateEXT:
      case spv::OpSpecConstantOp:
      case spv::OpUndef:
      case newer::OpPoisonKHR:
      case newer::OpConstantSizeOfEXT:
      case newer::OpConstantDataKHR:
        define_global(instruction);
        break;
      case newer::OpSpecConstantDataKHR:
        program_.has_data_spec_constants = true;
        define_global(instruction);
        break;
      case spv::OpDecorationGroup:
      case spv::OpNop:
        break;
      default:
        if (!instruction.layout().is_type || instruction.layout().head != 2)
          misplaced("not understood outside a function", Cause::kNotUnderstood);
        define_global(instruction);
    }
  }

  void read_line(InstructionView instruction) {
    line_ = instruction.opcode() == spv::OpLine ? current_ : kNone;
    program_.has_locations = true;
  }

  void read_function(InstructionView declaration) {
    static_cast<void>(program_.id_mask(declaration));
    note_line(declaration.id(2));
    Function& function = program_.functions.emplace_back(Function{.id = declaration.id(2), .offset = current_});
    const BlockIndex first_block = outline_.blocks.end_key();
    outline_.first_blocks.push_back(first_block);
    for (;;) {
      const InstructionView instruction = take(Definition::kInFunction);
      switch (instruction.opcode()) {
        case spv::OpFunctionParameter:
          if (outline_.blocks.end_key() != first_block) misplaced("after its function's first block");
          function.parameters.push_back(instruction.id(2));
          break;
        case spv::OpLabel:
          read_block(instruction.id(1));
          break;
        case spv::OpLine:
        case spv::OpNoLine:
          read_line(instruction);
          break;
        case spv::OpFunctionEnd:
          line_ = kNone;
          return;
        default:
          if (instruction.opcode() != spv::OpExtInst || !is_debug(program_.set_of(instruction))) {
            misplaced("outside any block");
          }
      }
    }
  }

  void read_block(Id label) {
    Block block{.label = label, .begin = current_};
    for (;;) {
      const Word opcode = take(Definition::kInFunction).opcode();
      ++outline_.instruction_count;
      switch (opcode) {
        case spv::OpPhi:
          outline_.phis.push_back(current_);
          continue;
        case spv::OpSelectionMerge:
        case spv::OpLoopMerge:
          block.merge = current_;
          continue;
        case spv::OpLine:
          program_.has_locations = true;
          continue;
        case spv::OpLabel:
        case spv::OpFunction:
        case spv::OpFunctionParameter:
        case spv::OpFunctionEnd:
          misplaced("inside a block that has not ended");
        case spv::OpBranch:
        case spv::OpBranchConditional:
        case spv::OpSwitch:
          break;
        default:
          if (const StepKind kind = kind_of(opcode); kind != StepKind::kReturn && kind != StepKind::kAbort) continue;
      }
      block.terminator = current_;
      outline_.blocks.push_back(block);
      return;
    }
  }

  void list_constants() {
    for (const Id id : spec_constants_) {
      const std::optional<Word> spec_id = program_.decoration(id, spv::DecorationSpecId);
      if (!spec_id) continue;
      const InstructionView instruction = program_.defining(id);
      SpecConstant constant{.id = *spec_id, .name = program_.name(id)};
      constant.default_bits = instruction.opcode() == spv::OpSpecConstantTrue ? 1 : 0;
      if (instruction.opcode() == spv::OpSpecConstant) {
        const InstructionView type = program_.defining(instruction.type());
        if (type.opcode() != spv::OpTypeInt && type.opcode() != spv::OpTypeFloat)
          refuse("a constant's type is not a number");
        constant.kind = scalar_kind_of(type);
        constant.size = (type[2] + 7) / 8;
        constant.default_bits = number_of(instruction.operands()) & low_bits(type[2]);
      }
      program_.constants.push_back(std::move(constant));
    }
  }

  Program& program_;
  Words words_;
  Outline outline_;
  Offset offset_ = kFirstInstruction;
  Offset current_ = kNone;
  Offset line_ = kNone;
  std::vector<Offset> annotations_;
  std::vector<Id> spec_constants_;
  std::vector<Id> named_early_;  // each must turn out to be a pointer type
};

}  // namespace

Outline read_module(Program& program) { return Reader(program).read(); }

}  // namespace whittle::optimizer
