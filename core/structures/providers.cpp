#include "core/structures/providers.h"

#include <algorithm>
#include <array>
#include <utility>

namespace whittle {
namespace {

#include "providers.inc"

}  // namespace

std::span<const Provision> provisions_of(std::string_view subject, std::uint64_t value) {
  return std::ranges::equal_range(kProvisions, std::pair(subject, value), {},
                                  [](const Provision& row) { return std::pair(row.subject, row.value); });
}

}  // namespace whittle
