// Whether B's version of an output differs from A's by more than A's differs from itself.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/outputs/keep.h"

namespace whittle::cli {

// One output, from each run that could have given it. Neither arm is empty.
struct Samples {
  Output::Kind kind;
  std::string name;
  std::vector<std::filesystem::path> a;
  std::vector<std::filesystem::path> b;
};

enum class Sameness : std::uint8_t { kSame, kNoise, kDifferent };

struct Comparison {
  Sameness sameness = Sameness::kSame;
  std::string detail;
  bool a_is_steady = true;
  // A never varied, and B always differed. Any other difference may yet prove to be noise.
  bool beyond_doubt = false;
  // PNG files, if they were asked for and the output is a picture. B's is empty if it is A's.
  std::string picture_a;
  std::string picture_b;
  std::string difference;
};

Comparison compare(const Samples& samples, bool with_pictures);

}  // namespace whittle::cli
