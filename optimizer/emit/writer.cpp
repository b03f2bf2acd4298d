#include "emit/writer.h"

namespace whittle::optimizer {

void write_words(Section& section, Words words) { std::ranges::copy(words, section.extend(words.size())); }

void finish_instruction(Section& section, std::uint32_t start, Word op) {
  if (section.size() - start > kMaxInstructionWords) throw Overreach{"an instruction would be too long"};
  section[start] = first_word(op, section.size() - start);
}

Writer::Writer(const Contents& contents, bool keeps_names)
    : contents_(contents), graph_(contents.graph), ids_(graph_.size()), keeps_names_(keeps_names) {}

Word Writer::bound() const {
  if (next_id_.number() > kMaxIdBound) throw Overreach{"it would need more ids than SPIR-V's limit"};
  return next_id_.number();
}

Id Writer::id_of_original(Value value) {
  Value original = value;
  while (graph_[original].op == kOpSameAs && ids_[original] == kNone) original = graph_.operand(original, 0);
  if (ids_[original] == kNone) ids_[original] = new_id();
  return ids_[original];
}

bool Writer::touches_floats(Value value) const {
  bool touches = graph_.info_of(value).has_floats;
  graph_.for_each_value_in(value, [&](Value operand) { touches |= graph_.info_of(operand).has_floats; });
  return touches;
}

void Writer::annotate(Value value, Id id) {
  const Node& node = graph_[value];
  for (const auto [trait, decoration] : kTraitDecorations) {
    if (has_any(node.traits, trait)) write_instruction(decorations, spv::OpDecorate, id, decoration);
  }
  if (has_any(node.traits, Traits::kNoFastMath) && touches_floats(value))
    write_instruction(decorations, spv::OpDecorate, id, spv::DecorationFPFastMathMode, spv::FPFastMathModeMaskNone);
  const bool is_decorated = has_own_decorations(node.traits);
  if (node.source == kNone || (!is_decorated && !keeps_names_)) return;
  const Program& program = contents_.program;
  // The list runs backwards.
  for (AnnotationIndex link = program.definitions[node.source].annotations; link != kNone;
       link = program.annotations[link].next) {
    annotations_.push_back(link);
  }
  for (; !annotations_.empty(); annotations_.pop_back())
    write_annotation(program.annotations[annotations_.back()], id, is_decorated);
  if (names.size() + decorations.size() > kMaxModuleBytes) throw Overreach{"its annotations multiply too far"};
}

void Writer::write_annotation(const Annotation& annotation, Id id, bool is_decorated) {
  const InstructionView source = contents_.program.at(annotation.offset);
  Word op = source.opcode();
  if (is_name(op) ? !keeps_names_ : !is_decorated) return;
  Section& section = is_name(op) ? names : decorations;
  const std::uint32_t start = section.size();
  section.extend(2)[1] = id.number();
  if (annotation.member != Annotation::kWhole) {
    section.push(annotation.member);
    op = op == spv::OpDecorateString ? spv::OpMemberDecorateString : spv::OpMemberDecorate;
  }
  const Words operands = source.operands();
  const IdMask mask = decorates_with_ids(source.opcode()) ? contents_.program.id_mask(source) : kNoIds;
  for (std::size_t i = 1; i < operands.size(); ++i)
    section.push(mask.is_id(i) ? id_of(contents_.bindings[Id(operands[i])]).number() : operands[i]);
  finish_instruction(section, start, op);
}

}  // namespace whittle::optimizer
