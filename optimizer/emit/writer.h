// Writes nodes as instructions: numbers their results, and collects their names and decorations.
#pragma once

#include <initializer_list>

#include "specialize/context.h"

namespace whittle {

using Section = Buffer<Word>;

void write_words(Section& section, Words words);

inline void write_instruction(Section& section, Word op, std::initializer_list<Word> operands) {
  Word* words = section.extend(operands.size() + 1);
  *words++ = first_word(op, operands.size() + 1);
  for (const Word operand : operands) *words++ = operand;
}

// For an instruction that was written piece by piece from `start`, where a word was left for its opcode.
void finish_instruction(Section& section, std::uint32_t start, Word op);

class Writer {
 public:
  explicit Writer(const Context& context);

  Id new_id() { return next_id_++; }
  [[nodiscard]] Id bound() const { return next_id_; }
  Id id_of(Value value) {
    Id& id = ids_[value];
    if (id == 0) id = graph_[value].op != kOpSameAs ? new_id() : id_of_original(value);
    return id;
  }
  // For a node that is written more than once.
  void renumber(Value value) { ids_[value] = new_id(); }

  void write(Section& section, Value value) {
    const Node& node = graph_[value];
    const Words operands = graph_.operands(value);
    const bool has_type = node.type > Graph::kIsType;
    const bool has_result = node.is(Node::kHasResult);
    const std::size_t length = 1U + (has_type ? 1 : 0) + (has_result ? 1 : 0) + node.count;
    Word* words = section.extend(length);
    *words++ = first_word(node.op, length);
    if (has_type) *words++ = id_of(node.type);
    if (has_result) *words++ = define(value);
    auto mask = static_cast<std::int32_t>(node.mask);
    for (const Word operand : operands) {
      *words++ = (mask & 1) != 0 ? id_of(operand) : operand;
      mask >>= 1;
    }
  }

  // The result id for an instruction that is being written.
  Id define(Value value) {
    const Id id = id_of(value);
    if (graph_[value].traits != Traits::kNone || keeps_names_) annotate(value, id);
    return id;
  }

  Section names{64};
  Section decorations{512};

 private:
  Id id_of_original(Value value);
  [[nodiscard]] bool touches_floats(Value value) const;
  void annotate(Value value, Id id);
  void write_annotation(const Annotation& annotation, Id id, bool is_decorated);

  const Context& context_;
  const Graph& graph_;
  std::vector<Id> ids_;
  std::vector<std::uint32_t> annotations_;
  Id next_id_ = 1;
  bool keeps_names_;
};

}  // namespace whittle
