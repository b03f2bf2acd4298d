// A guess at what specializing a module could save, from its raw words, at a fraction of the cost of finding out.
#pragma once

#include <vector>

#include "words/words.h"

namespace whittle::optimizer {

// Instructions of one entry point, with every call expanded. The guess errs towards gain.
struct Forecast {
  std::uint64_t steps = 0;
  std::uint64_t optional = 0;  // constants may decide that these are not reached
  std::uint64_t solid = 0;     // the others, less those that may fold away
};

// `words` must have a header, and need not be valid. `any_zero` is as for may_gain().
std::vector<Forecast> forecast(Words words, bool any_zero);

}  // namespace whittle::optimizer
