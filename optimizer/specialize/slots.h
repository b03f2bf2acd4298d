// The walk's mutable state: the current value of each variable member, phi and escaping value.
//
// Changes are logged on a trail, once for each slot in each scope, so that leaving or undoing a scope costs only as
// much as was changed in it.
#pragma once

#include "specialize/context.h"

namespace whittle {

using SlotIndex = std::uint32_t;  // 0 for none
using TrailMark = std::uint32_t;

// The function whose return ends a slot's life.
using Owner = std::uint32_t;
inline constexpr Owner kNoOwner = 0;
inline constexpr Owner kOwnedByInvocation = ~Owner{0};  // a Private variable
constexpr Owner owner_of(FunctionIndex function) { return function + 1; }

struct Slot {
  enum Role : std::uint8_t {
    kVariable,
    kPhi,
    kPassing,  // always written before it is read, so no loop need carry it
  };

  Value value;  // 0 if undefined
  Value type;
  Owner owner;
  Id source;
  Traits traits;
  Role role;
  TrailMark logged;      // one past its latest entry on the trail
  std::uint32_t column;  // scratch for whoever is merging; 0 in between
};

struct Change {
  SlotIndex slot;
  Value value;
};

class Slots {
 public:
  Slots() { slots_.push({}); }

  Slot& operator[](SlotIndex index) { return slots_[index]; }
  [[nodiscard]] SlotIndex size() const { return slots_.size(); }
  SlotIndex add(const Slot& slot) {
    slots_.push(slot);
    return slots_.size() - 1;
  }

  void set(SlotIndex index, Value value) {
    Slot& slot = slots_[index];
    if (slot.value == value) return;
    if (slot.logged <= scope_) {
      trail_.push({.slot = index, .old = slot.value, .previous = slot.logged});
      slot.logged = trail_.size();
    }
    slot.value = value;
  }

  [[nodiscard]] TrailMark mark() const { return trail_.size(); }
  // Where the innermost scope starts.
  void set_scope(TrailMark mark) { scope_ = mark; }

  void undo(TrailMark mark) {
    while (trail_.size() > mark) {
      const Entry entry = trail_.pop();
      slots_[entry.slot].value = entry.old;
      slots_[entry.slot].logged = entry.previous;
    }
  }

  // Hands the changes since `mark` to the scope around them, apart from those to slots of `ended`, which are undone.
  void keep(TrailMark mark, TrailMark outer, Owner ended) {
    TrailMark kept = mark;
    for (const Entry entry : trail_.from(mark)) {
      Slot& slot = slots_[entry.slot];
      if (ended != kNoOwner && slot.owner == ended) slot.value = entry.old;
      slot.logged = entry.previous;
      if (slot.value == entry.old || entry.previous > outer) continue;
      trail_[kept++] = entry;
      slot.logged = kept;
    }
    trail_.truncate(kept);
  }

  // Calls visit(index, slot, value at the mark) once for each slot written since `mark`.
  template <class Visit>
  void for_each_written(TrailMark mark, Visit visit) {
    for (const Entry& entry : trail_.from(mark)) {
      if (entry.previous <= mark) visit(entry.slot, slots_[entry.slot], entry.old);
    }
  }

 private:
  struct Entry {
    SlotIndex slot;
    Value old;
    TrailMark previous;
  };

  Buffer<Slot> slots_{512};
  Buffer<Entry> trail_{512};
  TrailMark scope_ = 0;
};

}  // namespace whittle
