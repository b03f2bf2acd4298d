// The first pass over a module: checks each instruction's length and place, and notes what is where.
#pragma once

#include <vector>

#include "analyse/program.h"

namespace whittle {

struct Block {
  Id label = 0;
  Offset begin = 0;  // its OpLabel
  Offset merge = 0;
  Offset terminator = 0;
};

// What only the importer needs.
struct Outline {
  std::vector<Block> blocks;
  std::vector<std::uint32_t> first_blocks;  // by function, and one past the last
  std::vector<Offset> phis;
  std::size_t instruction_count = 0;  // in blocks
};

// Copies the words into `program`, in the host's byte order and with ids no sparser than the words.
void load_words(Words words, Program& program);

Outline read_module(Program& program);

// The instruction at `offset`, after checking that it is known, long enough and inside the module.
[[noreturn]] void refuse_instruction(Words words, Offset offset);
inline const grammar::Opcode& check_instruction(Words words, Offset offset) {
  const grammar::Opcode& layout = grammar::find(opcode_of(words[offset]));
  const Word length = length_of(words[offset]);
  if (layout.head == 0 || length < Word{layout.head} + layout.fewest_operands || length > words.size() - offset) {
    refuse_instruction(words, offset);
  }
  return layout;
}

}  // namespace whittle
