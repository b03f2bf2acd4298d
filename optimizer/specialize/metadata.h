// Non-semantic instructions outside functions. They keep no function or variable alive: where one that they name has
// gone, debug information names DebugInfoNone instead, and any other instruction goes too.
#pragma once

#include "specialize/walker.h"

namespace whittle::optimizer {

// Before the walk: makes a node for each, without operands, so that code can name it.
void declare_metadata(Context& context);

// After all else is marked live: gives the nodes their operands, and leaves in Graph::metadata those that survive.
void complete_metadata(Context& context, Walker& walker);

}  // namespace whittle::optimizer
