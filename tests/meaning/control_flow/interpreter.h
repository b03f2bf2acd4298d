// Executes the few instructions that random control flow is made of. Drivers misread some of its shapes; this has no
// notion of structure to get wrong.
#pragma once

#include <whittle/optimizer.h>

namespace whittle::test::control_flow {

// Runs one invocation over the module's one storage buffer, and gives what that holds afterwards. Throws at an
// instruction that it does not know, at OpUnreachable, and if the invocation does not end.
std::vector<std::uint32_t> interpret(std::span<const std::uint32_t> module, std::span<const SpecValue> values,
                                     std::span<const std::uint32_t> data);

}  // namespace whittle::test::control_flow
