#pragma once

#include <cstdint>
#include <vector>

namespace whittle {

// The result of a Vulkan command that is called once for a count, and again for the items.
template <class Item, class Command, class... Arguments>
std::vector<Item> enumerate(const Item& blank, Command command, Arguments... arguments) {
  std::uint32_t count = 0;
  command(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  command(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace whittle
