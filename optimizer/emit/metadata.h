// Non-semantic instructions outside functions. They keep no function or variable alive: where one that they name has
// gone, debug information names DebugInfoNone instead, and any other instruction goes too.
#pragma once

#include "emit/liveness.h"

namespace whittle {

// Before the walk: makes a node for each, without operands, so that code can name it.
void declare_metadata(Context& context);

// After all else is marked: gives the nodes their operands, and keeps those that survive.
void keep_metadata(Context& context, Walker& walker, Liveness& liveness);

// Whether it must follow the functions, as it may name them.
bool follows_functions(const Context& context, Value metadata);

}  // namespace whittle
