// Turns the instructions of blocks into steps, and sees to values that are used after their arm has ended.
#pragma once

#include <vector>

#include "analyse/reader.h"

namespace whittle::optimizer {

class StepWriter {
 public:
  using Arm = Index<struct ArmTag, Zero::kIsFirst>;  // the first is a function's own, and never ends

  StepWriter(Program& program, const Outline& outline);

  // Refuses a label that is not in the current function.
  [[nodiscard]] BlockIndex block_of(Id label) const;
  void start_function(FunctionIndex function);

  [[nodiscard]] StepIndex end() const { return program_.steps.end_key(); }
  void add(const Step& step) {
    program_.steps.push_back(step);
    if (program_.has_locations) program_.locations.push_back(location_);
  }
  // Everything but the block's merge instruction and its terminator.
  void add_contents(BlockIndex block);
  void add_instruction(Offset offset);
  // The values that the phis of `to` take on the way from `from`; those of all its successors without `to`.
  void add_assignments(BlockIndex from, std::optional<BlockIndex> to);

  // Must precede the step that uses the id.
  void use(Id id) {
    if (!origins_.has(id)) refuse("an operand is outside the module's bound");
    if (ended_[origins_[id].arm] != 0) reload(id);
  }

  // Returns the arm around the new one, which end_arm() takes back.
  Arm start_arm();
  void end_arm(Arm outer);

 private:
  struct Origin {
    Arm arm{};  // where the value was last defined or reloaded
    StepIndex step{};
  };

  using AssignmentIndex = Index<struct AssignmentTag, Zero::kIsNone>;

  struct Assignment {
    Id phi = kNone;
    Id value = kNone;
    BlockIndex to{};
    AssignmentIndex next = kNone;
  };

  void add_definition(Step step, Id result);
  StepKind extended_kind(InstructionView instruction, Offset offset);
  Step special_step(Offset offset, IdMask mask);
  void reload(Id id);
  void list_assignments();

  Program& program_;
  const Outline& outline_;
  Table<Id, Origin> origins_;
  Table<Id, BlockIndex> blocks_;  // of labels
  Table<Arm, std::uint8_t> ended_{0};
  Arm arm_{};
  Table<AssignmentIndex, Assignment> assignments_{1};
  Table<BlockIndex, AssignmentIndex> first_assignments_;  // by the block that they come from
  BlockIndex first_block_{};
  BlockIndex end_block_{};
  Location location_;
};

}  // namespace whittle::optimizer
