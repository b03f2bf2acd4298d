// Brings a module's words into the form that the reader expects.
#include <unordered_map>

#include "analyse/reader.h"
#include "analyse/understood.h"

namespace whittle {
namespace {

constexpr Word kNewestVersion = 0x10600;

constexpr Word swap_bytes(Word word) {
  return word << 24U | (word & 0xff00U) << 8U | (word >> 8U & 0xff00U) | word >> 24U;
}

// Tables are indexed by id, so a small module with a huge bound would otherwise cost as much as a huge module.
class Renumberer {
 public:
  explicit Renumberer(std::vector<Word>& words) : words_(words) {}

  void run() {
    for (Offset offset = kHeaderWords; offset < words_.size(); offset += length_of(words_[offset])) {
      const grammar::Opcode& layout = check_instruction(words_, offset);
      const Word opcode = opcode_of(words_[offset]);
      const std::span<Word> all = std::span(words_).subspan(offset, length_of(words_[offset]));
      const std::span<Word> operands = all.subspan(layout.head);
      for (Word& id : all.subspan(1, layout.head - 1U)) renumber(id);
      renumber_operands(opcode, operands);
      if (opcode == spv::OpExtInstImport)
        facts_[all[1]].is_opencl_debug = instruction_set(string_of(operands)) == InstructionSet::kOpenClDebug;
      if (opcode == spv::OpTypeInt) facts_[all[1]].is_wide = operands[0] > 32;
      if (layout.head == 3) facts_[all[2]].is_wide = facts_[all[1]].is_wide;
    }
    words_[3] = static_cast<Word>(facts_.size());
  }

 private:
  struct Facts {
    bool is_wide = false;  // a 64-bit integer type or value
    bool is_opencl_debug = false;
  };

  void renumber(Word& id) {
    if (id == 0 || id >= words_[3]) refuse("id " + std::to_string(id) + " is outside the module's bound");
    const auto [found, added] = new_ids_.try_emplace(id, static_cast<Id>(facts_.size()));
    if (added) facts_.emplace_back();
    id = found->second;
  }

  void renumber_every(std::span<Word> operands, std::size_t first, std::size_t stride) {
    for (std::size_t i = first; i < operands.size(); i += stride) renumber(operands[i]);
  }

  void renumber_operands(Word opcode, std::span<Word> operands) {
    if (opcode == spv::OpEntryPoint) {
      renumber(operands[1]);
      renumber_every(operands, 2 + string_length(operands.subspan(2)), 1);
      return;
    }
    IdMask mask = grammar::id_mask(opcode, grammar::find(opcode), operands);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_id(mask, i)) renumber(operands[i]);
      if (i == 0 && (opcode == spv::OpExtInst || opcode == spv::OpExtInstWithForwardRefsKHR) &&
          facts_[operands[0]].is_opencl_debug) {
        mask = grammar::opencl_debug_id_mask(operands[1]);
      }
    }
    if (opcode == spv::OpGroupMemberDecorate) renumber_every(operands, 1, 2);
    if (opcode == spv::OpSwitch) {
      const std::size_t stride = facts_[operands[0]].is_wide ? 3 : 2;
      renumber_every(operands, 1 + stride, stride);
    }
  }

  std::vector<Word>& words_;
  std::unordered_map<Id, Id> new_ids_;
  std::vector<Facts> facts_{1};  // by new id
};

}  // namespace

void refuse_instruction(Words words, Offset offset) {
  const Word opcode = opcode_of(words[offset]);
  const std::string which = grammar::name(opcode) + " at word " + std::to_string(offset);
  if (length_of(words[offset]) > words.size() - offset) refuse(which + " runs past the end: the module is truncated");
  refuse(which + (grammar::find(opcode).head == 0 ? " is unknown" : " is too short"));
}

void load_words(Words words, Program& program) {
  if (words.size_bytes() > kMaxModuleBytes) refuse("it is larger than the limit of 64 MiB");
  if (words.size() < kHeaderWords) refuse("it is too short for a SPIR-V header");
  if (words[0] != spv::MagicNumber && swap_bytes(words[0]) != spv::MagicNumber) {
    refuse("it does not start with SPIR-V's magic number");
  }
  program.words.assign(words.begin(), words.end());
  if (words[0] != spv::MagicNumber) std::ranges::transform(words, program.words.begin(), swap_bytes);
  if ((program.version() & ~Word{0xff00}) != 0x10000 || program.version() > kNewestVersion) {
    refuse("its SPIR-V version is not one of 1.0 to 1.6");
  }
  if (program.words[3] > kMaxIdBound) refuse("its id bound is above SPIR-V's limit of 4,194,303");
  if (program.words[3] > words.size() / 2) Renumberer(program.words).run();
}

}  // namespace whittle
