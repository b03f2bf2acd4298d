// The layer's state for instances or devices, found from any dispatchable handle that belongs to one.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <shared_mutex>

namespace whittle {

template <class State>
class DispatchMap {
 public:
  // A list of one. It is allocated before the object is created, so that nothing can fail afterwards: some loaders
  // crash if a layer fails an instance that the driver has made.
  using Node = std::list<State>;

  static DispatchMap& get() {
    static DispatchMap map;
    return map;
  }

  // The state's handle must be set.
  void add(Node& node) noexcept {
    node.front().dispatch_key = key(node.front().handle);
    const std::unique_lock lock(mutex_);
    states_.splice(states_.end(), node);
  }

  State* find(const void* handle) noexcept {
    const std::shared_lock lock(mutex_);
    const auto found = position(handle);
    return found == states_.end() ? nullptr : &*found;
  }

  Node take(const void* handle) noexcept {
    Node node;
    const std::unique_lock lock(mutex_);
    node.splice(node.end(), states_, position(handle));
    return node;
  }

 private:
  // A dispatchable object starts with the loader's table, which it shares with its instance or device.
  static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

  auto position(const void* handle) { return std::ranges::find(states_, key(handle), &State::dispatch_key); }

  std::shared_mutex mutex_;
  std::list<State> states_;
};

}  // namespace whittle
