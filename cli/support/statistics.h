#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/text/text.h"

namespace whittle::cli {

// 0 if there are no values.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Whether one of a driver's statistics is the number of machine instructions. Drivers choose their own names.
inline bool counts_instructions(std::string_view statistic) {
  const std::string name = lower_case(statistic);
  return name == "instructions" || name == "instruction count";
}

}  // namespace whittle::cli
