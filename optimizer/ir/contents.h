// A finished specialization, as the later steps see it: they read it, and change nothing.
#pragma once

#include "ir/graph.h"

namespace whittle::optimizer {

// The output holds the graph's live nodes. None of them is a slot pointer, and no live phi lacks an operand.
struct Contents {
  const Program& program;
  const Graph& graph;
  const Bindings& bindings;
  std::vector<std::size_t> entries;  // of Program::entries
  std::vector<Value> execution_modes;
  std::vector<Value> sources;  // OpSource and the like
  std::size_t live_count = 0;
  std::size_t phi_operands = 0;         // of the live phis
  std::optional<Varyings> read_inputs;  // as in Result
  bool drops_outputs = false;

  [[nodiscard]] Value function_of(const Entry& entry) const { return bindings[program.functions[entry.function].id]; }
};

}  // namespace whittle::optimizer
