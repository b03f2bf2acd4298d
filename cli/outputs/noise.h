// Finding a real difference in an output that varies from run to run by itself. The files must all exist.
#pragma once

#include <vector>

#include "cli/outputs/raster.h"
#include "cli/outputs/sameness.h"

namespace whittle::cli {

// The places where runs of one arm disagree, with a margin, as what moves there may reach further in another run.
class NoiseMap {
 public:
  explicit NoiseMap(const Raster& shape);

  void mark_differences(const Raster& one, const Raster& other);
  [[nodiscard]] bool covers(std::size_t pixel) const;

 private:
  std::size_t width_;
  std::size_t columns_;
  std::size_t rows_;
  std::vector<bool> tiles_;
};

// These set the sameness and its detail.
void judge_noisy_text(const Samples& samples, Comparison& comparison);
void judge_noisy_raster(const Samples& samples, NoiseMap& noise, Comparison& comparison);

}  // namespace whittle::cli
