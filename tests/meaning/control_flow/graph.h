// Random structured control-flow graphs, in the shapes that SPIR-V allows and front ends seldom write.
#pragma once

#include <optional>
#include <vector>

#include "../random/random.h"

namespace whittle::test::control_flow {

using Label = std::size_t;

struct Block {
  enum class End : std::uint8_t { kUnreachable, kBranch, kConditional, kLoopTest, kSwitch, kReturn };

  End end = End::kUnreachable;
  std::vector<Label> targets;  // of a loop's test, the one that stays in the loop is first; of a switch, the default
  std::optional<Label> merge;
  Label tested_loop = 0;  // the header whose count of trips a kLoopTest looks at
  // Of a loop's header.
  std::optional<Label> continue_target;
  Label back_edge = 0;
};

// The entry block is first. Every way round a loop passes that loop's test.
std::vector<Block> generate_graph(Random& random, unsigned statements);

}  // namespace whittle::test::control_flow
