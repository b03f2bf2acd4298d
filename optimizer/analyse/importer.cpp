// The importer follows branches from the entry block. While a construct is open, its merge block (and a loop's continue
// target and header, and a switch's cases) is a target: a branch there ends the current arm. Any other block is
// appended to the arm. Blocks that no branch reaches are never read.
#include "analyse/importer.h"

#include <utility>

#include "analyse/step_writer.h"

namespace whittle::optimizer {
namespace {

constexpr BlockIndex kNoBlock(~0U);

struct Target {
  enum Role : std::uint8_t { kOrdinary, kMerge, kContinue, kHeader, kCase };

  Role role = kOrdinary;
  std::uint32_t construct = 0;
  CaseIndex case_index = kNone;
};

struct BlockState {
  Target target;
  bool visited = false;
  // Of an if's header: where its arms join before the merge block, as SPIR-V allows.
  BlockIndex early_join = kNoBlock;
};

struct Construct {
  StepKind kind = StepKind::kBlock;
  RegionIndex region = kNone;
  BlockIndex header{};
  BlockIndex merge = kNoBlock;
  BlockIndex continuation = kNoBlock;  // a loop's continue target
  StepWriter::Arm outer_arm{};
  std::uint32_t arm = 0;         // which arm is being read
  std::uint32_t saved = 0;       // where its entries in Importer::saved_ start
  std::uint32_t first_case = 0;  // in Importer::open_cases_
  RegionIndex loop = kNone;      // the innermost loop, this one included
  bool merge_reached = false;
  bool continuation_reached = false;
};

struct OpenCase {
  BlockIndex block{};
  CaseIndex index = kNone;
  bool fallen_into = false;
};

class Importer {
 public:
  Importer(Program& program, const Outline& outline)
      : program_(program), outline_(outline), writer_(program, outline), states_(outline.blocks.size()) {
    program.regions.reserve(outline.blocks.size() / 2 + 1);
  }

  void import(FunctionIndex index) {
    Function& function = program_.functions[index];
    const BlockIndex first = outline_.first_blocks[index];
    const BlockIndex end = outline_.first_blocks[index + 1];
    function.begin = function.end = writer_.end();
    if (first == end) return;
    read_function(index, first);
    if (found_early_join_) {
      program_.steps.resize(function.begin.number());
      if (program_.has_locations) program_.locations.resize(function.begin.number());
      for (BlockIndex block = first; block < end; ++block) states_[block].visited = false;
      read_function(index, first);
      if (found_early_join_) refuse_structure();
    }
    function.end = writer_.end();
    function.nesting = nesting_;
  }

 private:
  [[noreturn]] static void refuse_structure() { refuse("its control flow is not structured"); }

  void read_function(FunctionIndex index, BlockIndex entry) {
    writer_.start_function(index);
    found_early_join_ = false;
    nesting_ = 0;
    for (BlockIndex next = entry; next != kNoBlock || !open_.empty();)
      next = next != kNoBlock ? read_block(next) : end_arm();
  }

  Region& region(RegionIndex index) { return program_.regions[index]; }

  RegionIndex add_region() { return program_.regions.add(); }
  void add_structure(StepKind kind, RegionIndex index, Offset offset = kNone) {
    writer_.add(Step::structure(kind, index, offset));
  }

  // A loop's body always has a wrapper. An if or a case gets one when an exit first needs it.
  template <class Key, class Wrapped>
  RegionIndex wrapper_of(Table<Key, Wrapped>& table, Key key) {
    if (table[key].wrapper == kNone) {
      const RegionIndex wrapper = add_region();
      table[key].wrapper = wrapper;
    }
    return table[key].wrapper;
  }

  void end_wrapper(RegionIndex wrapper) {
    if (wrapper == kNone) return;
    add_structure(StepKind::kArmEnd, wrapper);
    region(wrapper).end = writer_.end();
  }

  void make_target(BlockIndex block, Target::Role role, CaseIndex case_index = kNone) {
    saved_.emplace_back(block, states_[block].target);
    states_[block].target = {role, static_cast<std::uint32_t>(open_.size() - 1), case_index};
  }

  void restore_targets(std::size_t count) {
    for (; saved_.size() > count; saved_.pop_back()) states_[saved_.back().first].target = saved_.back().second;
  }

  Construct& open(StepKind kind, BlockIndex header, BlockIndex merge) {
    // A header that is also a loop's, or whose arms join early, opens two constructs where SPIR-V counts one.
    if (open_.size() > 3 * kMaxNesting)
      refuse(Cause::kOverLimit, "its control flow is nested deeper than SPIR-V's limit of 1,023");
    const RegionIndex index = add_region();
    const Block& block = outline_.blocks[header];
    if (merge != kNoBlock && kind != StepKind::kBlock) region(index).merge = block.merge;
    add_structure(kind, index, kind == StepKind::kLoop ? block.begin : block.terminator);
    const RegionIndex outer_loop = open_.empty() ? kNone : open_.back().loop;
    open_.push_back({.kind = kind,
                     .region = index,
                     .header = header,
                     .merge = merge,
                     .outer_arm = writer_.start_arm(),
                     .saved = static_cast<std::uint32_t>(saved_.size()),
                     .loop = kind == StepKind::kLoop ? index : outer_loop});
    nesting_ = std::max(nesting_, static_cast<std::uint32_t>(open_.size()));
    if (merge != kNoBlock) make_target(merge, Target::kMerge);
    return open_.back();
  }

  // These return the block that continues the current arm, or kNoBlock if the arm has ended.

  BlockIndex read_block(BlockIndex index) {
    if (std::exchange(states_[index].visited, true)) {
      if (open_.empty() || open_.back().kind != StepKind::kIf || open_.back().arm == 0) refuse_structure();
      states_[open_.back().header].early_join = index;
      found_early_join_ = true;
      return kNoBlock;
    }
    const Block& block = outline_.blocks[index];
    const bool is_loop = block.merge != kNone && program_.at(block.merge).opcode() == spv::OpLoopMerge;
    if (is_loop) open_loop(index);
    writer_.add_contents(index);

    const InstructionView terminator = program_.at(block.terminator);
    const BlockIndex merge =
        block.merge != kNone && !is_loop ? writer_.block_of(program_.at(block.merge).id(1)) : kNoBlock;
    switch (terminator.opcode()) {
      case spv::OpBranch:
        return branch(index, writer_.block_of(terminator.id(1)));
      case spv::OpBranchConditional:
        return read_conditional(index, merge);
      case spv::OpSwitch:
        if (merge == kNoBlock) refuse_structure();
        return open_switch(index, merge);
      default:
        writer_.add_instruction(block.terminator);
        if (!open_.empty()) note_loop_test(open_.back().loop);
        return kNoBlock;
    }
  }

  BlockIndex branch(BlockIndex from, BlockIndex to) {
    writer_.add_assignments(from, to);
    return arrive(to, true);
  }

  // `directly`: nothing of the innermost construct's arm would follow.
  BlockIndex arrive(BlockIndex to, bool directly) {
    const Target target = states_[to].target;
    if (target.role == Target::kOrdinary) return to;
    Construct& construct = open_[target.construct];
    const bool falls_off = directly && target.construct + 1 == open_.size();
    RegionIndex left = kNone;
    if (target.role == Target::kHeader) {
      if (!falls_off || construct.arm == 0) refuse_structure();
    } else if (target.role == Target::kContinue) {
      construct.continuation_reached = true;
      if (!falls_off) left = region(construct.region).wrapper;
    } else if (target.role == Target::kCase) {
      const CaseIndex current = fall_through(construct, target.case_index);
      if (!falls_off) left = wrapper_of(program_.cases, current);
    } else {
      construct.merge_reached = true;
      if (construct.kind == StepKind::kLoop) note_loop_test(construct.region);
      if (construct.kind == StepKind::kLoop || construct.kind == StepKind::kSwitch) {
        left = construct.region;
      } else if (!falls_off) {
        left = construct.kind == StepKind::kIf ? wrapper_of(program_.regions, construct.region) : construct.region;
      }
    }
    if (left != kNone) add_structure(StepKind::kExit, left);
    return kNoBlock;
  }

  void note_loop_test(RegionIndex loop) {
    if (guard_ != kNone) {
      region(guard_).tested_loop = loop;
    } else if (open_.back().kind == StepKind::kIf) {
      region(open_.back().region).tested_loop = loop;
    }
  }

  // Whether a branch from here simply ends the innermost construct's arm.
  [[nodiscard]] bool ends_arm(BlockIndex to) const {
    const Target& target = states_[to].target;
    return target.role != Target::kOrdinary && target.construct + 1 == open_.size() &&
           (target.role != Target::kMerge || open_.back().kind == StepKind::kIf ||
            open_.back().kind == StepKind::kBlock);
  }

  BlockIndex read_conditional(BlockIndex header, BlockIndex merge) {
    const InstructionView terminator = program_.at(outline_.blocks[header].terminator);
    const BlockIndex on_true = writer_.block_of(terminator.id(2));
    const BlockIndex on_false = writer_.block_of(terminator.id(3));
    if (merge == kNoBlock && on_true == on_false) return branch(header, on_true);
    writer_.use(terminator.id(1));
    const bool true_leaves = states_[on_true].target.role != Target::kOrdinary;
    const bool false_leaves = states_[on_false].target.role != Target::kOrdinary;
    if (merge == kNoBlock && (true_leaves || false_leaves)) {
      const bool leave_on_true = true_leaves && !(false_leaves && ends_arm(on_true));
      add_guard(header, leave_on_true ? on_true : on_false, leave_on_true);
      return branch(header, leave_on_true ? on_false : on_true);
    }
    if (const BlockIndex join = states_[header].early_join; join != kNoBlock) {
      if (merge != kNoBlock) open(StepKind::kBlock, header, merge);
      const RegionIndex index = open(StepKind::kIf, header, join).region;
      if (merge == kNoBlock) region(index).merge = kNone;
    } else {
      open(StepKind::kIf, header, merge);
    }
    return branch(header, on_true);
  }

  // An if of which one arm only leaves, and the other is empty.
  void add_guard(BlockIndex from, BlockIndex to, bool on_true) {
    const RegionIndex index = add_region();
    add_structure(StepKind::kIf, index, outline_.blocks[from].terminator);
    for (const bool arm : {true, false}) {
      if (!arm) region(index).second_arm = writer_.end();
      if (arm == on_true) {
        const StepWriter::Arm outer = writer_.start_arm();
        writer_.add_assignments(from, to);
        guard_ = index;
        arrive(to, false);
        guard_ = kNone;
        writer_.end_arm(outer);
      }
      add_structure(StepKind::kArmEnd, index);
    }
    region(index).end = writer_.end();
  }

  void open_loop(BlockIndex header) {
    const InstructionView merge = program_.at(outline_.blocks[header].merge);
    Construct& loop = open(StepKind::kLoop, header, writer_.block_of(merge.id(1)));
    loop.continuation = writer_.block_of(merge.id(2));
    wrapper_of(program_.regions, loop.region);
    make_target(header, Target::kHeader);
    if (loop.continuation == header) {
      start_continuation(loop);
    } else {
      make_target(loop.continuation, Target::kContinue);
    }
  }

  void start_continuation(Construct& loop) {
    next_arm(loop);
    end_wrapper(region(loop.region).wrapper);
    restore_targets(loop.saved + 2);
  }

  void next_arm(Construct& construct) {
    writer_.end_arm(construct.outer_arm);
    writer_.start_arm();
    ++construct.arm;
  }

  BlockIndex open_switch(BlockIndex header, BlockIndex merge) {
    const Words operands = program_.at(outline_.blocks[header].terminator).operands();
    const InstructionView type = program_.defining(program_.defining(Id(operands[0])).type());
    if (type.opcode() != spv::OpTypeInt) refuse("a switch's selector is not an integer");
    const std::size_t width = type[2] > 32 ? 2 : 1;
    if ((operands.size() - 2) % (width + 1) != 0) refuse("a switch's last case has no label");
    writer_.use(Id(operands[0]));
    // A case that is fallen into overwrites its phis' values on the way, so all can be assigned up front.
    writer_.add_assignments(header, std::nullopt);

    Construct& construct = open(StepKind::kSwitch, header, merge);
    construct.first_case = static_cast<std::uint32_t>(open_cases_.size());
    CaseIndex to_merge = kNone;
    const auto case_of = [&](Word label) {
      const BlockIndex block = writer_.block_of(Id(label));
      const Target& target = states_[block].target;
      if (target.role == Target::kCase && target.construct + 1 == open_.size()) return target.case_index;
      if (block == merge && to_merge != kNone) return to_merge;
      const CaseIndex index = program_.cases.add();
      open_cases_.push_back({.block = block, .index = index});
      if (block == merge) to_merge = index;
      if (target.role == Target::kOrdinary) make_target(block, Target::kCase, index);
      return index;
    };
    const CaseIndex default_case = case_of(operands[1]);
    region(construct.region).default_case = default_case;
    literals_.clear();
    for (std::size_t i = 2; i < operands.size(); i += width + 1) {
      if (const CaseIndex index = case_of(operands[i + width]); index != default_case) literals_.emplace_back(index, i);
    }
    std::ranges::sort(literals_);
    for (const auto& [index, position] : literals_) {
      Slice& literals = program_.cases[index].literals;
      if (literals.count == 0) literals.first = static_cast<std::uint32_t>(program_.literals.size());
      literals.count += static_cast<std::uint32_t>(width);
      for (const Word word : operands.subspan(position, width)) program_.literals.push_back(word);
    }
    return start_case(construct);
  }

  [[nodiscard]] const OpenCase& current_case(const Construct& construct) const {
    return open_cases_[construct.first_case + construct.arm];
  }

  BlockIndex start_case(const Construct& construct) {
    const OpenCase& current = current_case(construct);
    program_.cases[current.index].begin = writer_.end();
    return states_[current.block].target.case_index == current.index ? current.block : arrive(current.block, true);
  }

  // Returns the case that is being read.
  CaseIndex fall_through(const Construct& construct, CaseIndex to) {
    const CaseIndex from = current_case(construct).index;
    // A switch's cases have consecutive indices.
    OpenCase& next = open_cases_[construct.first_case + (to - open_cases_[construct.first_case].index)];
    const CaseIndex earlier = std::exchange(program_.cases[from].falls_into, to);
    if (earlier != to && (earlier != kNone || std::exchange(next.fallen_into, true))) refuse_structure();
    return from;
  }

  void order_cases(const Construct& construct) {
    const Slice cases{.first = static_cast<std::uint32_t>(program_.case_order.size()),
                      .count = static_cast<std::uint32_t>(open_cases_.size() - construct.first_case)};
    for (const OpenCase& head : std::span(open_cases_).last(cases.count)) {
      if (head.fallen_into) continue;
      for (CaseIndex index = head.index; index != kNone; index = program_.cases[index].falls_into)
        program_.case_order.push_back(index);
    }
    if (program_.case_order.size() - cases.first != cases.count) refuse_structure();
    region(construct.region).cases = cases;
    open_cases_.resize(construct.first_case);
  }

  BlockIndex end_arm() {
    Construct& construct = open_.back();
    if (construct.kind == StepKind::kLoop && construct.arm == 0) {
      start_continuation(construct);
      return construct.continuation_reached ? construct.continuation : kNoBlock;
    }
    if (construct.kind == StepKind::kSwitch) end_wrapper(program_.cases[current_case(construct).index].wrapper);
    add_structure(StepKind::kArmEnd, construct.region);
    if (construct.kind == StepKind::kIf && construct.arm == 0) {
      next_arm(construct);
      region(construct.region).second_arm = writer_.end();
      return branch(construct.header,
                    writer_.block_of(program_.at(outline_.blocks[construct.header].terminator).id(3)));
    }
    if (construct.kind == StepKind::kSwitch) {
      if (construct.first_case + construct.arm + 1 < open_cases_.size()) {
        next_arm(construct);
        return start_case(construct);
      }
      order_cases(construct);
    }
    return close();
  }

  BlockIndex close() {
    const Construct construct = open_.back();
    open_.pop_back();
    writer_.end_arm(construct.outer_arm);
    restore_targets(construct.saved);
    region(construct.region).end = writer_.end();
    if (construct.kind == StepKind::kIf) end_wrapper(region(construct.region).wrapper);
    return construct.merge_reached ? arrive(construct.merge, true) : kNoBlock;
  }

  Program& program_;
  const Outline& outline_;
  StepWriter writer_;
  Table<BlockIndex, BlockState> states_;
  std::vector<Construct> open_;
  std::vector<std::pair<BlockIndex, Target>> saved_;
  std::vector<OpenCase> open_cases_;
  std::vector<std::pair<CaseIndex, std::size_t>> literals_;
  RegionIndex guard_ = kNone;
  std::uint32_t nesting_ = 0;
  bool found_early_join_ = false;
};

}  // namespace

void import_functions(Program& program, const Outline& outline) {
  Importer importer(program, outline);
  for (FunctionIndex function{}; program.functions.has(function); ++function) importer.import(function);
}

}  // namespace whittle::optimizer
