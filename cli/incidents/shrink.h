// Two ways to make a module smaller while a test still holds. The test sees every module that is kept.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace whittle::cli {

using Words = std::vector<std::uint32_t>;
using StillHolds = std::function<bool(const Words&)>;

// Throws Error unless SPIRV-Tools' reducer can be run.
void require_spirv_reduce();

// Runs that reducer, which takes only valid modules. Gives its complaint if it fails, and otherwise nothing.
std::string run_spirv_reduce(const Words& module, const StillHolds& still_holds);

// Cuts out functions, constructs and instructions, with whatever uses them. It needs only that the module can be
// parsed, and neither leaves an id undefined nor breaks or mends a block.
void cut_instructions(Words module, const StillHolds& still_holds);

}  // namespace whittle::cli
