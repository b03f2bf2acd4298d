// The layer's state for instances or devices, found from any dispatchable handle that belongs to one.
#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace whittle {

template <class State>
class DispatchMap {
 public:
  // Never destroyed: other threads may still be creating pipelines while the process exits.
  static DispatchMap& get() {
    static auto* const map = new DispatchMap();
    return *map;
  }

  // Takes the state only if it does not throw.
  void add(const void* handle, std::unique_ptr<State>& state) {
    const std::unique_lock lock(mutex_);
    states_[key(handle)] = std::move(state);
  }

  State* find(const void* handle) const {
    const std::shared_lock lock(mutex_);
    const auto found = states_.find(key(handle));
    return found == states_.end() ? nullptr : found->second.get();
  }

  std::unique_ptr<State> take(const void* handle) {
    const std::unique_lock lock(mutex_);
    auto node = states_.extract(key(handle));
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  // A dispatchable object starts with the loader's table, which it shares with its instance or device.
  static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

  mutable std::shared_mutex mutex_;
  std::unordered_map<const void*, std::unique_ptr<State>> states_;
};

}  // namespace whittle
