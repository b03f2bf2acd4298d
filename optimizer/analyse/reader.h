// The first pass over a module: checks each instruction's length and place, and notes what is where.
#pragma once

#include <vector>

#include "analyse/program.h"

namespace whittle::optimizer {

using BlockIndex = Index<struct BlockTag, Zero::kIsFirst>;

struct Block {
  Id label = kNone;
  Offset begin = kNone;  // its OpLabel
  Offset merge = kNone;
  Offset terminator = kNone;
};

// What only the importer needs.
struct Outline {
  Table<BlockIndex, Block> blocks;
  Table<FunctionIndex, BlockIndex> first_blocks;  // and one past the last
  std::vector<Offset> phis;
  std::size_t instruction_count = 0;  // in blocks
};

// Copies the words into `program`, in the host's byte order and with ids no sparser than the words.
void load_words(Words words, Program& program);

Outline read_module(Program& program);

[[noreturn]] void refuse_instruction(Words words, Offset instruction);

// The instruction at `offset`, after checking that it is known, long enough and inside the module.
inline const grammar::Opcode& check_instruction(Words words, Offset offset) {
  const grammar::Opcode& layout = grammar::find(opcode_of(words[offset.number()]));
  const Word length = length_of(words[offset.number()]);
  if (layout.head == 0 || length < Word{layout.head} + layout.fewest_operands ||
      length > words.size() - offset.number()) {
    refuse_instruction(words, offset);
  }
  return layout;
}

}  // namespace whittle::optimizer
