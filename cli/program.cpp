#include "cli/support/subcommand.h"

namespace whittle::cli {

const Program kProgram = {"whittle", "Specializes and optimizes SPIR-V, in files or under any Vulkan program."};

}  // namespace whittle::cli
