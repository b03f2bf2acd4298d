// What the layer remembers about a device's objects of one type.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace whittle {

// A driver may give several live objects the same handle, so creations are counted. If their records differ, the
// handle is unknown until all are gone. Remove a record before the driver destroys the object and can reuse the handle.
template <class Handle, class Record>
class HandleMap {
 public:
  void add(Handle handle, Record record) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[handle];
    if (entry.count++ == 0) {
      entry.record = std::move(record);
    } else if (entry.record != record) {
      entry.record.reset();
    }
  }

  void remove(Handle handle) {
    typename Entries::node_type last;  // freed outside the lock
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    if (found != entries_.end() && --found->second.count == 0) last = entries_.extract(found);
  }

  [[nodiscard]] std::optional<Record> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() ? std::nullopt : found->second.record;
  }

  // Calls change(Record&) under the lock, if there is a record.
  template <class Change>
  void update(Handle handle, const Change& change) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    if (found != entries_.end() && found->second.record) change(*found->second.record);
  }

 private:
  struct Entry {
    std::size_t count = 0;
    std::optional<Record> record;
  };
  using Entries = std::unordered_map<Handle, Entry>;

  mutable std::mutex mutex_;
  Entries entries_;
};

}  // namespace whittle
