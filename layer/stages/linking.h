// Which stage reads the outputs of which, among graphics stages that can only ever be used together.
#pragma once

#include <span>
#include <vector>

#include "core/shaders/stage.h"

namespace whittle {

// Sets the reader and the writer of `members`, which are places in `stages`. If they `end_the_pipeline`, no fragment
// shader can follow them.
void link_stages(std::span<Stage> stages, std::vector<std::size_t> members, bool end_the_pipeline);

// Each reader comes before the stage that it reads.
std::vector<Stage*> readers_first(std::span<Stage> stages);

}  // namespace whittle
