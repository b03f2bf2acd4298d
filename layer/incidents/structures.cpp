#include "incidents/structures.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace whittle {
namespace layouts {

using enum Field::Kind;
using enum Field::Form;

#include "structures.inc"

}  // namespace layouts

const Structure* find_structure(VkStructureType tag) {
  static const auto by_tag = [] {
    auto sorted = layouts::kTagged;
    std::ranges::sort(sorted, {}, &Structure::tag);
    return sorted;
  }();
  const auto* found = std::ranges::lower_bound(by_tag, tag, {}, &Structure::tag);
  return found != by_tag.end() && (*found)->tag == tag ? *found : nullptr;
}

const Structure* find_structure(std::string_view name) {
  const auto* found = std::ranges::find(layouts::kTagged, name, &Structure::name);
  return found != layouts::kTagged.end() ? *found : nullptr;
}

}  // namespace whittle
