// What the layer leaves in `measure_dir`, for the command line to read; docs/ab.md describes it.
#pragma once

namespace whittle {

inline constexpr const char* kMeasurementsFile = "measurements.jsonl";
inline constexpr int kMeasurementsVersion = 1;

}  // namespace whittle
