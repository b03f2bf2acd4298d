// Writes nodes as instructions: numbers their results, and collects their names and decorations.
#pragma once

#include "ir/contents.h"

namespace whittle::optimizer {

using Section = Buffer<Word>;

void write_words(Section& section, Words words);

constexpr Word word_of(Word word) { return word; }
constexpr Word word_of(Id id) { return id.number(); }

// Each operand is an id or a literal.
template <class... Each>
void write_instruction(Section& section, Word op, Each... operands) {
  Word* words = section.extend(sizeof...(operands) + 1);
  *words = first_word(op, sizeof...(operands) + 1);
  ((*++words = word_of(operands)), ...);
}

// For an instruction that was written piece by piece from `start`, where a word was left for its opcode.
void finish_instruction(Section& section, std::uint32_t start, Word op);

class Writer {
 public:
  Writer(const Contents& contents, bool keeps_names);

  Id new_id() { return next_id_++; }
  // Throws Overreach above SPIR-V's limit.
  [[nodiscard]] Word bound() const;
  Id id_of(Value value) {
    Id& id = ids_[value];
    if (id == kNone) id = graph_[value].op != kOpSameAs ? new_id() : id_of_original(value);
    return id;
  }
  // For a node that is written more than once.
  void renumber(Value value) { ids_[value] = new_id(); }

  void write(Section& section, Value value) {
    const Node& node = graph_[value];
    const Operands operands = graph_.operands(value);
    const bool has_type = node.type != kNone;
    const bool has_result = node.is(Node::kHasResult);
    const std::size_t length = 1U + (has_type ? 1 : 0) + (has_result ? 1 : 0) + node.count;
    Word* words = section.extend(length);
    *words++ = first_word(node.op, length);
    if (has_type) *words++ = id_of(node.type).number();
    if (has_result) *words++ = define(value).number();
    IdMask mask = node.mask;
    for (const Operand operand : operands) {
      *words++ = mask.is_id(0) ? id_of(operand).number() : operand.literal();
      mask = mask.rest();
    }
  }

  // The result id for an instruction that is being written.
  Id define(Value value) {
    const Id id = id_of(value);
    if (graph_[value].traits != Traits::kPlain || keeps_names_) annotate(value, id);
    return id;
  }

  Section names{64};
  Section decorations{512};

 private:
  Id id_of_original(Value value);
  [[nodiscard]] bool touches_floats(Value value) const;
  void annotate(Value value, Id id);
  void write_annotation(const Annotation& annotation, Id id, bool is_decorated);

  const Contents& contents_;
  const Graph& graph_;
  Table<Value, Id> ids_;
  std::vector<AnnotationIndex> annotations_;
  Id next_id_{1};
  bool keeps_names_;
};

}  // namespace whittle::optimizer
