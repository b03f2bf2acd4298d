// Brings a module's words into the form that the reader expects.
#include "analyse/reader.h"
#include "analyse/understood.h"

namespace whittle::optimizer {
namespace {

constexpr Word kNewestVersion = 0x10600;

constexpr Word swap_bytes(Word word) {
  return word << 24U | (word & 0xff00U) << 8U | (word >> 8U & 0xff00U) | word >> 24U;
}

// Tables are indexed by id, and optimizers leave ids so sparse that those would be several times the module's size.
class Renumberer {
 public:
  explicit Renumberer(std::span<Word> words) : words_(words), bound_(words[kBoundWord]), new_ids_(bound_) {}

  void run() {
    for (Offset offset = kFirstInstruction; offset.number() < words_.size();) {
      const grammar::Opcode& layout = check_instruction(words_, offset);
      const std::span<Word> all = words_.subspan(offset.number(), length_of(words_[offset.number()]));
      const Word opcode = opcode_of(all[0]);
      offset += all.size();
      const std::span<Word> operands = all.subspan(layout.head);
      if (layout.head == 3) {
        renumber(all[2], renumber(all[1]) & kWide);
      } else if (layout.head == 2) {
        renumber(all[1], facts_of(opcode, operands));
      }
      renumber_operands(opcode, layout, operands);
    }
    words_[kBoundWord] = next_id_;
  }

 private:
  // What decides the layout of later instructions is kept in the bits above each new id.
  static constexpr Word kWide = 1U << 31U;  // a 64-bit integer type or value
  static constexpr Word kOpenClDebugSet = 1U << 30U;

  static Word facts_of(Word opcode, Words operands) {
    if (opcode == spv::OpTypeInt) return operands[0] > 32 ? kWide : 0;
    return opcode == spv::OpExtInstImport && instruction_set(string_of(operands)) == InstructionSet::kOpenClDebug
               ? kOpenClDebugSet
               : 0;
  }

  // Returns the facts about the id.
  [[gnu::always_inline]] Word renumber(Word& id, Word facts = 0) {
    if (id - 1 >= bound_ - 1) refuse_id(Id(id), "is outside the module's bound");
    Word entry = new_ids_[Id(id)];
    if (entry == 0 || facts != 0) new_ids_.at(Id(id)) = entry = facts | (entry != 0 ? entry : next_id_++);
    id = entry & kMaxIdBound;
    return entry;
  }

  void renumber_every(std::span<Word> operands, std::size_t first, std::size_t stride) {
    for (std::size_t i = first; i < operands.size(); i += stride) renumber(operands[i]);
  }

  void renumber_masked(std::span<Word> operands, IdMask mask) {
    for (Word& operand : operands) {
      if (mask.is_id(0)) renumber(operand);
      mask = mask.rest();
    }
  }

  void renumber_operands(Word opcode, const grammar::Opcode& layout, std::span<Word> operands) {
    switch (opcode) {
      case spv::OpEntryPoint:
        renumber(operands[1]);
        return renumber_every(operands, 2 + string_length(operands.subspan(2)), 1);
      case spv::OpGroupMemberDecorate:
        renumber(operands[0]);
        return renumber_every(operands, 1, 2);
      case spv::OpSwitch: {
        const std::size_t stride = (renumber(operands[0]) & kWide) != 0 ? 3 : 2;
        return renumber_every(operands, 1, stride);
      }
      case spv::OpExtInst:
      case spv::OpExtInstWithForwardRefsKHR: {
        const bool has_literals = (renumber(operands[0]) & kOpenClDebugSet) != 0;
        const IdMask mask = has_literals ? grammar::opencl_debug_id_mask(operands[1]) : kExtInstIds;
        return renumber_masked(operands.subspan(1), mask.rest());
      }
      default:
        return renumber_masked(operands, grammar::id_mask(opcode, layout, operands));
    }
  }

  std::span<Word> words_;
  Word bound_;
  SparseTable<Id, Word> new_ids_;
  Word next_id_ = 1;
};

}  // namespace

void refuse_instruction(Words words, Offset instruction) {
  const std::size_t offset = instruction.number();
  const Word opcode = opcode_of(words[offset]);
  const std::string which = grammar::name(opcode) + " at word " + std::to_string(offset);
  if (length_of(words[offset]) > words.size() - offset) refuse(which + " runs past the end: the module is truncated");
  if (grammar::find(opcode).head == 0) refuse(Cause::kNotUnderstood, which + " is unknown");
  refuse(which + " is too short");
}

void load_words(Words words, Program& program) {
  if (words.size_bytes() > kMaxModuleBytes) refuse(Cause::kOverLimit, "it is larger than the limit of 64 MiB");
  if (words.size() < kSpirvHeaderWords) refuse("it is too short for a SPIR-V header");
  if (words[0] != spv::MagicNumber && swap_bytes(words[0]) != spv::MagicNumber) {
    refuse("it does not start with SPIR-V's magic number");
  }
  program.words.assign(words.begin(), words.end());
  if (words[0] != spv::MagicNumber) std::ranges::transform(words, program.words.begin(), swap_bytes);
  if ((program.version() & ~Word{0xff00}) != 0x10000 || program.version() > kNewestVersion) {
    refuse(Cause::kNotUnderstood, "its SPIR-V version is not one of 1.0 to 1.6");
  }
  if (program.words[kBoundWord] > kMaxIdBound)
    refuse(Cause::kOverLimit, "its id bound is above SPIR-V's limit of 4,194,303");
  if (program.words[kBoundWord] > words.size() / 3) Renumberer(program.words).run();
}

}  // namespace whittle::optimizer
