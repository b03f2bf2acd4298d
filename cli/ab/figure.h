// One quantity, measured in each run of both arms.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace whittle::cli::ab {

struct Figure {
  // A's median over B's; nothing without both.
  [[nodiscard]] std::optional<double> speedup() const;
  // What B is: "faster" or "slower" with 99% confidence, and otherwise "noise". "unknown" without two runs of each.
  [[nodiscard]] std::string_view verdict() const;

  std::vector<double> a;
  std::vector<double> b;
};

// The smallest value that the share, from 0 to 1, of all values does not exceed. There must be one.
double percentile(std::vector<double> values, double share);

}  // namespace whittle::cli::ab
