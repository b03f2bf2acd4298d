// The walk's mutable state: the current value of each variable member, phi and escaping value.
//
// Changes are logged on a trail, once for each slot in each scope, so that leaving or undoing a scope costs only as
// much as was changed in it.
#pragma once

#include "specialize/context.h"

namespace whittle::optimizer {

using TrailMark = Index<struct TrailTag, Zero::kIsFirst>;

// The function whose return ends a slot's life.
using Owner = Index<struct OwnerTag, Zero::kIsNone>;
inline constexpr Owner kOwnedByInvocation(~0U);  // a Private variable
constexpr Owner owner_of(FunctionIndex function) { return Owner(function.number() + 1); }

struct Slot {
  enum Role : std::uint8_t {
    kVariable,
    kPhi,
    kPassing,  // always written before it is read, so no loop need carry it
  };

  Value value;  // kNone if undefined
  Value type;
  Owner owner;
  Id source;
  Traits traits;
  Role role;
  bool is_carried;       // only while a loop looks for the slots that it must carry
  TrailMark logged;      // one past its latest entry on the trail
  std::uint32_t column;  // only while paths are merged: one past where its values are gathered; otherwise 0
};

struct Change {
  SlotIndex slot;
  Value value;
};

class Slots {
 public:
  Slots() { slots_.push({}); }

  Slot& operator[](SlotIndex index) { return slots_[index]; }
  [[nodiscard]] SlotIndex end() const { return slots_.end_key(); }
  SlotIndex add(const Slot& slot) {
    slots_.push(slot);
    return end() - 1;
  }

  void set(SlotIndex index, Value value) {
    Slot& slot = slots_[index];
    if (slot.value == value) return;
    if (slot.logged <= scope_) {
      trail_.push({.slot = index, .old = slot.value, .previous = slot.logged});
      slot.logged = trail_.end_key();
    }
    slot.value = value;
  }

  [[nodiscard]] TrailMark mark() const { return trail_.end_key(); }
  // Where the innermost scope starts.
  void set_scope(TrailMark mark) { scope_ = mark; }

  void undo(TrailMark mark) {
    while (trail_.end_key() > mark) {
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
      if (ended != kNone && slot.owner == ended) slot.value = entry.old;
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

  Buffer<Slot, SlotIndex> slots_{512};
  Buffer<Entry, TrailMark> trail_{512};
  TrailMark scope_{};
};

}  // namespace whittle::optimizer
