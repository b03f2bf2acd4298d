// Where a stage's inputs and outputs lie, in locations and components. Every answer errs towards more of them.
#pragma once

#include "ir/contents.h"

namespace whittle::optimizer {

// What an Input or Output variable of the entry point takes up. Nothing if it holds a built-in, or if that is unknown.
std::optional<Varyings> varyings_of(const Program& program, const Graph& graph, std::size_t entry, Value variable);

// Whether only the next stage sees what the entry point writes to outputs that are not built-ins.
bool has_private_outputs(const Program& program, std::size_t entry);

// Those of the input variables that are live. Nothing if no stage comes before this kind, or if that is unknown.
std::optional<Varyings> find_read_inputs(const Contents& contents, std::size_t entry);

}  // namespace whittle::optimizer
