// What replay_recording() gave, in words, on standard output.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace whittle::cli {

// A line for each, with its time and machine instructions.
void print_pipelines(const nlohmann::json& pipelines);

// How many were made, and what became of the others. Without measurements, it is alike in every run.
void print_summary(const nlohmann::json& replay);

// Such as "crashes (signal 11, Segmentation fault)".
std::string result_text(const nlohmann::json& pipeline);

}  // namespace whittle::cli
