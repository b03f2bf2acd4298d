// Running code under the build tree's layer. Link whittle_test_layer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/process.h"

namespace whittle::test {

// The main fields of a line of the report.
struct StageRecord {
  std::string stage;
  std::string outcome;
  std::string reason;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
};

// A private cache, state folder and report.
class LayerRun {
 public:
  // Switches the layer on over lavapipe. `extra` wins.
  [[nodiscard]] Environment environment(Environment extra = {}) const;
  [[nodiscard]] std::vector<StageRecord> report() const;

 private:
  TempDir folder_;
};

}  // namespace whittle::test
