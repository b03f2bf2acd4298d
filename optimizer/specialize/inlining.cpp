#include "specialize/inlining.h"

#include <map>

namespace whittle::optimizer {
namespace {

// Stops call trees that double at each level.
constexpr std::size_t kMaxWorkPerFunction = 30'000;
// Leaves room below SPIR-V's limit for the constructs that exits add.
constexpr std::size_t kMaxExpandedNesting = 512;
// Sharing must save this many instructions, out of copies of at least this size, to be worth a second walk.
constexpr std::size_t kWorthSharing = 400;
constexpr std::size_t kSmallestShared = 60;

}  // namespace

bool Inlining::expands(FunctionIndex callee, bool has_known_argument, std::size_t nesting) const {
  const Function& function = context_.program.functions[callee];
  if (!function.inlinable || !context_.plan.may_inline(callee) || nesting + function.nesting > kMaxExpandedNesting)
    return false;
  if (is_tiny(function)) return true;
  if (!has_known_argument && context_.plan.shared_functions.contains(callee)) return false;
  return function.call_sites == 1 || spent_[callee] == 0 ||
         (spent_[callee] < kMaxWorkPerFunction && context_.work < context_.soft_budget);
}

std::size_t Inlining::start(FunctionIndex callee, bool has_known_argument) {
  copies_.push_back({.function = callee,
                     .has_known_argument = has_known_argument,
                     .begin = context_.graph.end(),
                     .work_before = context_.work});
  return copies_.size() - 1;
}

void Inlining::finish(std::size_t ticket) {
  Copy& copy = copies_[ticket];
  copy.end = context_.graph.end();
  std::uint32_t& spent = spent_.at(copy.function);
  spent = static_cast<std::uint32_t>(std::min(kMaxWorkPerFunction, spent + context_.work - copy.work_before));
}

void Inlining::choose_shared_functions(std::size_t live_count) {
  const Graph& graph = context_.graph;
  const auto is_candidate = [&](const Copy& copy) {
    return !copy.has_known_argument && copy.end - copy.begin >= kSmallestShared;
  };
  if (live_count < kWorthSharing + kSmallestShared || std::ranges::count_if(copies_, is_candidate) < 2) return;
  Table<Value, std::uint32_t> live_before(graph.size() + 1);
  for (Value value{}; value < graph.end(); ++value) {
    live_before[value + 1] =
        live_before[value] + ((graph[value].flags & (Node::kLive | Node::kGlobal)) == Node::kLive ? 1 : 0);
  }
  struct Sizes {
    std::size_t total = 0;
    std::size_t largest = 0;
  };
  std::map<FunctionIndex, Sizes> by_function;
  for (const Copy& copy : copies_) {
    const std::size_t size = live_before[copy.end] - live_before[copy.begin];
    if (copy.has_known_argument || size < kSmallestShared) continue;
    Sizes& sizes = by_function[copy.function];
    sizes.total += size;
    sizes.largest = std::max(sizes.largest, size);
  }
  for (const auto& [function, sizes] : by_function) {
    if (sizes.total - sizes.largest >= kWorthSharing && context_.plan.shared_functions.insert(function).second)
      context_.plan.note_improvement();
  }
}

}  // namespace whittle::optimizer
