#include "layer/stages/linking.h"

#include <algorithm>
#include <array>

namespace whittle {

namespace {

// A task shader passes on only a payload.
constexpr std::array kLastFirst{VK_SHADER_STAGE_FRAGMENT_BIT,
                                VK_SHADER_STAGE_MESH_BIT_EXT,
                                VK_SHADER_STAGE_GEOMETRY_BIT,
                                VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                VK_SHADER_STAGE_VERTEX_BIT};

std::size_t rank_of(const Stage& stage) {
  return static_cast<std::size_t>(std::ranges::find(kLastFirst, stage.kind) - kLastFirst.begin());
}

}  // namespace

void link_stages(std::span<Stage> stages, std::vector<std::size_t> members, bool end_the_pipeline) {
  const auto rank = [&](std::size_t member) { return rank_of(stages[member]); };
  std::erase_if(members, [&](std::size_t member) { return rank(member) == kLastFirst.size(); });
  std::ranges::sort(members, {}, rank);
  if (members.empty() || std::ranges::adjacent_find(members, {}, rank) != members.end()) return;
  Stage& last = stages[members.front()];
  if (end_the_pipeline && last.kind != VK_SHADER_STAGE_FRAGMENT_BIT) last.read_outputs = Varyings();
  for (std::size_t i = 1; i < members.size(); ++i) {
    stages[members[i]].reader = members[i - 1];
    stages[members[i - 1]].writer = members[i];
  }
}

std::vector<Stage*> readers_first(std::span<Stage> stages) {
  std::vector<Stage*> order;
  order.reserve(stages.size());
  for (Stage& stage : stages) order.push_back(&stage);
  std::ranges::stable_sort(order, {}, [](const Stage* stage) { return rank_of(*stage); });
  return order;
}

}  // namespace whittle
