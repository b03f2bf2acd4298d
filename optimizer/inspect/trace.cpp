#include "inspect/trace.h"

namespace whittle::optimizer {

std::vector<std::uint32_t> reached_instructions(const Program& program, std::vector<Offset> walked) {
  std::ranges::sort(walked);
  const auto any_walked = [&](Offset begin, Offset end) {
    return std::ranges::lower_bound(walked, begin) != std::ranges::lower_bound(walked, end);
  };
  std::vector<std::uint32_t> reached;
  for (const Function& function : program.functions) {
    std::vector<Offset> starts{function.offset};
    Offset end = function.offset;
    for (; program.at(end).opcode() != spv::OpFunctionEnd; end = program.after(end)) {
      if (program.at(end).opcode() == spv::OpLabel) starts.push_back(end);
    }
    if (!any_walked(function.offset, end)) continue;
    starts.push_back(end);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      if (i != 0 && !any_walked(starts[i], starts[i + 1])) continue;
      for (Offset offset = starts[i]; offset < starts[i + 1]; offset = program.after(offset))
        reached.push_back(offset.number());
    }
    reached.push_back(end.number());
  }
  return reached;
}

}  // namespace whittle::optimizer
