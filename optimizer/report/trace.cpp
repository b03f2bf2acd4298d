#include "report/trace.h"

namespace whittle {

std::vector<Offset> reached_instructions(const Program& program, std::vector<Offset> walked) {
  std::ranges::sort(walked);
  const auto any_walked = [&](Offset begin, Offset end) {
    return std::ranges::lower_bound(walked, begin) != std::ranges::lower_bound(walked, end);
  };
  const auto after = [&](Offset offset) { return offset + length_of(program.words[offset]); };
  std::vector<Offset> reached;
  for (const Function& function : program.functions) {
    std::vector<Offset> starts{function.offset};
    Offset end = function.offset;
    for (; program.at(end).opcode() != spv::OpFunctionEnd; end = after(end)) {
      if (program.at(end).opcode() == spv::OpLabel) starts.push_back(end);
    }
    if (!any_walked(function.offset, end)) continue;
    starts.push_back(end);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      if (i != 0 && !any_walked(starts[i], starts[i + 1])) continue;
      for (Offset offset = starts[i]; offset < starts[i + 1]; offset = after(offset)) reached.push_back(offset);
    }
    reached.push_back(end);
  }
  return reached;
}

}  // namespace whittle
