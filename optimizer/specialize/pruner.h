// Decides what the output holds: starts the walk at its roots, and afterwards keeps what they need.
#pragma once

#include "ir/contents.h"
#include "ir/liveness.h"
#include "specialize/walker.h"

namespace whittle::optimizer {

class Pruner {
 public:
  // Puts the entry points and exported functions in line for the walker.
  Pruner(Context& context, Walker& walker);

  // After the walk. If this changes the plan, the contents are only good for judging gain.
  Contents prune();

 private:
  void keep(Value value) {
    liveness_.keep(value);
    if (settled_ != liveness_.findings().size()) settle_findings();
  }
  void release_unread_outputs(std::size_t entry);
  void settle_findings();
  void complete_phi(Value phi);
  bool is_in_loop(Value construct);
  void keep_per_sample_loads(const Entry& entry);
  void keep_interface(const Entry& entry);
  void keep_workgroup_size(Id id);
  Value keep_instruction(Offset offset);

  Context& context_;
  const Program& program_;
  Graph& graph_;
  Walker& walker_;
  Liveness liveness_;
  Contents contents_;
  std::size_t settled_ = 0;  // of the findings
  std::unordered_set<Id> illegal_phis_;
};

}  // namespace whittle::optimizer
