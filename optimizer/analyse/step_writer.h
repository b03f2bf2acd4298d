// Turns the instructions of blocks into steps, and sees to values that are used after their arm has ended.
#pragma once

#include <vector>

#include "analyse/reader.h"

namespace whittle {

using BlockIndex = std::uint32_t;

class StepWriter {
 public:
  using Arm = std::uint32_t;

  StepWriter(Program& program, const Outline& outline);

  // Refuses a label that is not in the current function.
  [[nodiscard]] BlockIndex block_of(Id label) const;
  void start_function(FunctionIndex function);

  [[nodiscard]] StepIndex size() const { return static_cast<StepIndex>(program_.steps.size()); }
  void add(StepKind kind, Offset offset, std::uint32_t a = 0, std::uint32_t b = 0) {
    add({.offset = offset, .a = a, .b = b, .kind = kind});
  }
  // Everything but the block's merge instruction and its terminator.
  void add_contents(BlockIndex block);
  void add_instruction(Offset offset);
  // The values that the phis of `to` take on the way from `from`; those of all its successors without `to`.
  void add_assignments(BlockIndex from, std::optional<BlockIndex> to);

  // Must precede the step that uses the id.
  void use(Id id) {
    if (id >= origins_.size()) refuse("an operand is outside the module's bound");
    if (ended_[origins_[id].arm] != 0) reload(id);
  }

  // Returns the arm around the new one, which end_arm() takes back.
  Arm start_arm();
  void end_arm(Arm outer);

 private:
  struct Origin {
    Arm arm = 0;              // where the value was last defined or reloaded; 0 never ends
    std::uint32_t index = 0;  // the defining step, or a label's block plus one
  };

  struct Assignment {
    Id phi = 0;
    Id value = 0;
    BlockIndex to = 0;
    std::uint32_t next = 0;
  };

  void add(const Step& step) {
    program_.steps.push_back(step);
    if (program_.has_locations) program_.locations.push_back(location_);
  }
  void add_definition(Step step, Id result);
  StepKind extended_kind(InstructionView instruction, Offset offset);
  Step special_step(Step step);
  void reload(Id id);
  void list_assignments();

  Program& program_;
  const Outline& outline_;
  std::vector<Origin> origins_;         // by id
  std::vector<std::uint8_t> ended_{0};  // by arm
  Arm arm_ = 0;
  std::vector<Assignment> assignments_{1};
  std::vector<std::uint32_t> first_assignments_;  // by the block that they come from
  BlockIndex first_block_ = 0;
  BlockIndex end_block_ = 0;
  Location location_;
};

}  // namespace whittle
