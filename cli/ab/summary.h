// The contents of report.json, from which the printed verdict and the page are both made. docs/ab.md describes it.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <vector>

#include "cli/ab/measured.h"

namespace whittle::cli::ab {

inline constexpr int kSummaryVersion = 1;

struct Arm {
  std::vector<Measured> timed;
  // A launch that also took the driver's statistics, and saved its shaders in `shaders`.
  Measured survey;
  std::filesystem::path shaders;
};

// Everything but the outputs. An arm A without runs stands for the original code of B's one run.
nlohmann::json summarize(const Arm& a, const Arm& b);

// Adds "headline" and "verdict", the findings in words.
void add_verdict(nlohmann::json& summary);
void print_verdict(const nlohmann::json& summary);

// The self-contained page. The files that the summary names are relative to `folder`.
std::string render_page(const nlohmann::json& summary, const std::filesystem::path& folder);

}  // namespace whittle::cli::ab
