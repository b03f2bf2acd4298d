#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_set>

namespace whittle {

// A set of hashes that any thread may use.
class HashSet {
 public:
  // Gives whether it is new.
  bool insert(std::uint64_t hash) {
    const std::lock_guard lock(mutex_);
    return hashes_.insert(hash).second;
  }

  [[nodiscard]] bool contains(std::uint64_t hash) const {
    const std::lock_guard lock(mutex_);
    return hashes_.contains(hash);
  }

  [[nodiscard]] bool empty() const {
    const std::lock_guard lock(mutex_);
    return hashes_.empty();
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_set<std::uint64_t> hashes_;
};

}  // namespace whittle
