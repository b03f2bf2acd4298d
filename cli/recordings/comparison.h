// Two replays of one recording, side by side.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

namespace whittle::cli {

// Each pair has A's and B's; null where it was not measured.
struct ComparedPipeline {
  std::string pipeline;
  std::array<nlohmann::json, 2> milliseconds;
  std::array<nlohmann::json, 2> instructions;
};

// These two take what replay_recording() gave.
std::vector<ComparedPipeline> compare_pipelines(const nlohmann::json& a, const nlohmann::json& b);
// Names the first pipeline that ends otherwise in B, or whose machine code is longer by over `growth` percent, unless
// that is 0. Empty if there is none.
std::string first_difference(const nlohmann::json& a, const nlohmann::json& b, double growth);

void print_comparison(std::span<const ComparedPipeline> pipelines);

}  // namespace whittle::cli
