// Decides which calls are expanded.
//
// Drivers inline everything themselves, so a copy of a function is only worth its validation if something folds in it.
// The first walk expands what it can afford. If that leaves several large copies of a function that were given nothing
// constant, the plan notes it, and the next walk calls one shared copy instead.
#pragma once

#include "specialize/context.h"

namespace whittle::optimizer {

class Inlining {
 public:
  explicit Inlining(Context& context) : context_(context), spent_(context.program.functions.size()) {}

  // No larger than a call with its arguments' variables: expanded whatever it is given, with no record kept.
  static bool is_tiny(const Function& function) { return function.expanded_steps <= 24; }
  [[nodiscard]] bool expands(FunctionIndex callee, bool has_known_argument, std::size_t nesting) const;

  // Returns a ticket for finish().
  std::size_t start(FunctionIndex callee, bool has_known_argument);
  void finish(std::size_t ticket);
  [[nodiscard]] std::size_t count() const { return copies_.size(); }
  void forget_from(std::size_t ticket) { copies_.resize(ticket); }

  // After liveness is known.
  void choose_shared_functions(std::size_t live_count);

 private:
  struct Copy {
    FunctionIndex function{};
    bool has_known_argument = false;
    Value begin = kNone;
    Value end = kNone;
    std::size_t work_before = 0;
  };

  Context& context_;
  SparseTable<FunctionIndex, std::uint32_t>
      spent_;  // on each function's copies so far, including those that loops took back
  std::vector<Copy> copies_;
};

}  // namespace whittle::optimizer
