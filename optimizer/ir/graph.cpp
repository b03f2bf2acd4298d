#include "ir/graph.h"

#include <bit>

namespace whittle::optimizer {
namespace {

// Untouched room costs nothing. With less, glibc gives a large shader's heap back to the system after each walk.
constexpr std::size_t kMostRoom = 8192;
constexpr std::size_t kLeastRoom = 256;
constexpr std::size_t kLargestFirstTable = 2048;

[[gnu::always_inline]] inline std::uint32_t hash_of(const Instruction& instruction) {
  constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  std::uint64_t hash = std::uint64_t{instruction.type.number()} << 24U | instruction.op << 8U |
                       static_cast<unsigned>(instruction.traits);
  for (const Operand operand : instruction.operands) hash = std::rotl(hash * kMultiplier, 5) ^ operand.literal();
  return static_cast<std::uint32_t>(hash * kMultiplier >> 32U);
}

}  // namespace

Graph::Graph(std::size_t words)
    : room_(static_cast<std::uint32_t>(std::bit_ceil(std::clamp(words / 4, kLeastRoom, kMostRoom)))) {
  make_table(std::min<std::size_t>(room_, kLargestFirstTable));
  constructs.reserve(128);
  types.reserve(64);
  // kNone is a node too, so that looking at it needs no test.
  make_global({.op = kOpNothing}, Node::kLive);
}

void Graph::set_operands(Value value, Operands operands, IdMask mask) {
  Node& node = nodes_[value];
  node.first_operand_ = operands_.size();
  node.count = static_cast<std::uint16_t>(operands.size());
  node.mask = mask;
  std::ranges::copy(operands, operands_.extend(operands.size()));
  global_operands_end_ = operands_.size();
}

// The bucket that holds an available equal of `instruction`, or else the one to put it in, with no value.
[[gnu::always_inline]] inline Graph::Bucket& Graph::find_bucket(const Instruction& instruction) {
  if (spare_buckets_ == 0) [[unlikely]]
    grow_table();
  const std::uint32_t hash = hash_of(instruction) | 1U << 31U;
  for (std::uint32_t at = hash & table_mask_;; at = (at + 1) & table_mask_) {
    Bucket& bucket = table_[at];
    if (bucket.hash == 0) {
      --spare_buckets_;
      bucket.hash = hash;
      return bucket;
    }
    if (bucket.hash != hash) continue;
    // A rollback may have given the index to another node, or to none.
    if (bucket.value >= end() || !nodes_[bucket.value].is(Node::kAvailable)) {
      bucket.value = kNone;
      return bucket;
    }
    const Node& node = nodes_[bucket.value];
    if (node.op == instruction.op && node.type == instruction.type && node.traits == instruction.traits &&
        std::ranges::equal(operands(bucket.value), instruction.operands, [](Operand a, Operand b) { return a == b; })) {
      return bucket;
    }
  }
}

void Graph::make_table(std::size_t size) {
  table_ = std::make_unique<Bucket[]>(size);
  table_mask_ = static_cast<std::uint32_t>(size - 1);
  spare_buckets_ = static_cast<std::uint32_t>(size / 2);
}

void Graph::grow_table() {
  make_table(std::max(kLargestFirstTable, std::bit_ceil((std::size_t{available_.size()} + interned_.size()) * 4)));
  spare_buckets_ -= available_.size() + interned_.size();
  for (const std::span<const Bucket> kept : {available_.all(), interned_.all()}) {
    for (const Bucket bucket : kept) {
      std::uint32_t at = bucket.hash & table_mask_;
      while (table_[at].hash != 0) at = (at + 1) & table_mask_;
      table_[at] = bucket;
    }
  }
}

Value Graph::share(const Instruction& instruction) {
  Bucket& bucket = find_bucket(instruction);
  if (bucket.value == kNone) {
    bucket.value = append(instruction, Node::kHasResult | Node::kAvailable);
    available_.push(bucket);
  }
  return bucket.value;
}

void Graph::forget_from(Value first) {
  while (!available_.empty() && available_.back().value >= first)
    nodes_[available_.pop().value].flags &= ~Node::kAvailable;
}

Value Graph::make_global(const Instruction& instruction, std::uint16_t flags) {
  last_global_ = make(instruction, flags | Node::kGlobal);
  global_operands_end_ = operands_.size();
  nodes_[last_global_].parent = kNone;
  nodes_[last_global_].location = kNone;
  return last_global_;
}

Value Graph::declare(const Instruction& instruction, std::uint16_t flags) {
  globals.push(make_global(instruction, flags));
  return last_global_;
}

Value Graph::intern(const Instruction& instruction, std::uint16_t flags) {
  Bucket& bucket = find_bucket(instruction);
  if (bucket.value == kNone) {
    bucket.value = declare(instruction, flags | Node::kAvailable);
    interned_.push(bucket);
  }
  return bucket.value;
}

void Graph::roll_back(const Checkpoint& checkpoint) {
  forget_from(checkpoint.nodes);
  tail = checkpoint.tail;
  appended = checkpoint.appended;
  nodes_[tail].next = kNone;
  roots.truncate(checkpoint.roots);
  constructs.resize(checkpoint.constructs);
  exits.resize(checkpoint.exits);
  const Value kept = std::max(checkpoint.nodes, last_global_ + 1);
  // What lies between the checkpoint and the last global stays, in no list and with nothing to refer to.
  for (Value value = checkpoint.nodes; value < kept; ++value) {
    Node& node = nodes_[value];
    if (node.is(Node::kGlobal)) continue;
    const std::uint32_t first_operand = node.first_operand_;
    node = {};
    node.op = kOpNothing;
    node.first_operand_ = first_operand;
  }
  if (kept == end()) return;
  operands_.truncate(std::max(nodes_[kept].first_operand_, global_operands_end_));
  nodes_.truncate(kept);
}

}  // namespace whittle::optimizer
