#pragma once

#include <algorithm>
#include <vector>

namespace whittle::cli {

// 0 if there are no values.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace whittle::cli
