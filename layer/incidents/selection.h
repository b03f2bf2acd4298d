// The shaders that the setting `only` or `skip` names.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/log.h"
#include "stages/stage.h"

namespace whittle {

class Selection {
 public:
  // Logs a file that cannot be read, under the setting's key.
  Selection(std::span<const std::string> items, std::string_view key, Log& log);

  [[nodiscard]] bool matches(const Stage& stage) const;

 private:
  void add(std::string_view item);

  // In lower case. A bisection names thousands of hashes, so plain words are looked up.
  std::set<std::string, std::less<>> words_;
  std::vector<std::string> wildcards_;
};

}  // namespace whittle
