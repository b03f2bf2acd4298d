#include "layer/stages/parse_memo.h"

#include <spirv/unified1/spirv.hpp>

namespace whittle {
namespace {

constinit thread_local ParseMemo* current = nullptr;

}  // namespace

ParseMemo::ParseMemo(std::span<const std::uint32_t> words) : words_(words) {
  // For the other byte order, the parser's instructions point into a buffer of its own.
  if (words.empty() || words[0] != spv::MagicNumber) return;
  // Few modules have under three words to an instruction.
  instructions_.reserve(words.size() / 3);
  operands_.reserve(words.size());
  current = this;
}

ParseMemo::~ParseMemo() { current = nullptr; }

ParseMemo* ParseMemo::find(std::span<const std::uint32_t> words) {
  return current && current->words_.data() == words.data() && current->words_.size() == words.size() ? current
                                                                                                     : nullptr;
}

spv_result_t ParseMemo::parse(decltype(&spvBinaryParse) parser, spv_const_context context, const Listener& listener,
                              spv_diagnostic* diagnostic) {
  if (complete_) {
    if (diagnostic) *diagnostic = nullptr;
    return replay(listener);
  }
  listener_ = listener;
  instructions_.clear();
  operands_.clear();
  const spv_result_t result =
      parser(context, this, words_.data(), words_.size(), note_header, note_instruction, diagnostic);
  complete_ = result == SPV_SUCCESS;
  return result;
}

spv_result_t ParseMemo::note_header(void* self, spv_endianness_t order, std::uint32_t magic, std::uint32_t version,
                                    std::uint32_t generator, std::uint32_t bound, std::uint32_t schema) {
  ParseMemo& memo = *static_cast<ParseMemo*>(self);
  memo.order_ = order;
  memo.header_ = {magic, version, generator, bound, schema};
  return memo.tell_header(memo.listener_);
}

spv_result_t ParseMemo::note_instruction(void* self, const spv_parsed_instruction_t* instruction) {
  ParseMemo& memo = *static_cast<ParseMemo*>(self);
  memo.instructions_.push_back(*instruction);
  memo.operands_.insert(memo.operands_.end(), instruction->operands, instruction->operands + instruction->num_operands);
  return memo.listener_.instruction ? memo.listener_.instruction(memo.listener_.data, instruction) : SPV_SUCCESS;
}

spv_result_t ParseMemo::tell_header(const Listener& listener) const {
  const auto [magic, version, generator, bound, schema] = header_;
  return listener.header ? listener.header(listener.data, order_, magic, version, generator, bound, schema)
                         : SPV_SUCCESS;
}

spv_result_t ParseMemo::replay(const Listener& listener) const {
  spv_result_t result = tell_header(listener);
  const spv_parsed_operand_t* operands = operands_.data();
  for (spv_parsed_instruction_t instruction : instructions_) {
    if (result != SPV_SUCCESS || !listener.instruction) break;
    instruction.operands = operands;
    operands += instruction.num_operands;
    result = listener.instruction(listener.data, &instruction);
  }
  return result;
}

}  // namespace whittle
