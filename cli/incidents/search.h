#pragma once

#include <functional>
#include <string>
#include <vector>

namespace whittle::cli {

using Names = std::vector<std::string>;

// The items that a fault needs, given that it shows with all of them and not with none. Each one found takes a
// logarithmic number of trials.
inline Names find_needed(Names suspects, const std::function<bool(const Names&)>& shows_fault) {
  Names needed;
  while (!suspects.empty()) {
    // The shortest prefix that, with what is known to be needed, shows the fault ends in an item that is needed too.
    std::size_t passes = 0;
    std::size_t fails = suspects.size();
    while (fails - passes > 1) {
      const std::size_t middle = (passes + fails) / 2;
      Names trial = needed;
      trial.insert(trial.end(), suspects.begin(), suspects.begin() + static_cast<std::ptrdiff_t>(middle));
      (shows_fault(trial) ? fails : passes) = middle;
    }
    needed.push_back(suspects[passes]);
    suspects.resize(passes);
    if (!suspects.empty() && shows_fault(needed)) break;
  }
  return needed;
}

}  // namespace whittle::cli
