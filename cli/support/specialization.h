// The arguments that choose a specialization, and the checked run of the optimizer, for the subcommands that take
// files.
#pragma once

#include <string>
#include <vector>

#include "cli/support/modules.h"
#include "cli/support/subcommand.h"
#include "whittle/optimizer.h"

namespace whittle::cli {

// --spec, --spec-file, --pipeline and --entry.
class ValueArguments {
 public:
  void declare(std::vector<Argument>& arguments);

  // Warns of ids that the module lacks.
  [[nodiscard]] std::vector<SpecValue> values(const Module& module) const;
  [[nodiscard]] std::optional<std::size_t> entry_point(const Module& module) const;
  [[nodiscard]] bool any() const { return !specs_.empty() || !spec_file_.empty() || !entry_.empty(); }

 private:
  std::vector<std::string> specs_;
  std::string spec_file_;
  unsigned pipeline_ = 0;
  std::string entry_;
};

// --keep-unset, --strip-debug and --disable.
class OptimizerArguments {
 public:
  void declare(std::vector<Argument>& arguments);

  [[nodiscard]] Options options() const;

 private:
  Options options_;
  std::vector<std::string> disabled_;
};

struct CheckedResult : Result {
  bool invalid_output = false;  // the status is then kRefused, and the reason has the validator's message
};

// Specializes, and validates the result under the rules that the input passes.
CheckedResult specialize_and_validate(const Module& module, const Options& options, const Rules& rules);

}  // namespace whittle::cli
