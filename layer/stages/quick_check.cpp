#include "layer/stages/quick_check.h"

#include <atomic>
#include <tuple>

#include "layer/stages/arena.h"
#include "layer/stages/empty_shader.h"
#include "layer/stages/parse_memo.h"

namespace whittle {

bool passes_validator(std::span<const std::uint32_t> words, const Rules& rules) {
  // SPIRV-Tools fills a few static tables on first use, which would keep an arena from being used again.
  static constinit std::atomic<bool> has_tables = false;
  if (!has_tables) {
    std::ignore = is_valid(empty_shader({"main"}), rules);
    has_tables = true;
  }
  const ArenaScope arena;
  const ParseMemo memo(words);
  return is_valid(words, rules);
}

}  // namespace whittle
