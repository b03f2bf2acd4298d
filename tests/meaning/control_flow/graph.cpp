#include "graph.h"

#include <algorithm>

namespace whittle::test::control_flow {
namespace {

using End = Block::End;
// The block in which control goes on; nothing if every path has left.
using Cursor = std::optional<Label>;

constexpr unsigned kMaxDepth = 4;

// Where a branch may go from here.
struct Place {
  std::vector<Label> loop_exits;  // the innermost loop's merge block and continue target
  std::optional<Label> switch_merge;
  std::optional<Label> if_merge;
  bool may_stop = true;  // by a return, or at a merge block that is left unreachable; not in a continue construct
  unsigned depth = 0;

  [[nodiscard]] Place inside() const { return {loop_exits, switch_merge, std::nullopt, may_stop, depth + 1}; }
};

class GraphGenerator {
 public:
  GraphGenerator(Random& random, unsigned statements) : random_(random), statements_(statements) {}

  std::vector<Block> run() {
    Cursor cursor = add_block();
    while (cursor && statements_ > 0) cursor = add_statement(*cursor, {});
    if (cursor) end(*cursor, End::kReturn, {});
    return std::move(blocks_);
  }

 private:
  Label add_block() {
    blocks_.emplace_back();
    return blocks_.size() - 1;
  }

  void end(Label block, End how, std::vector<Label> targets) {
    blocks_[block].end = how;
    blocks_[block].targets = std::move(targets);
  }

  void end_conditionally(Label block, Label one, Label other) {
    end(block, End::kConditional, random_.percent(50) ? std::vector{one, other} : std::vector{other, one});
  }

  void end_with_test(Label block, Label header, Label stay) {
    end(block, End::kLoopTest, {stay, *blocks_[header].merge});
    blocks_[block].tested_loop = header;
  }

  [[nodiscard]] Cursor if_reached(Label label) const {
    const auto branches_there = [&](const Block& block) { return std::ranges::count(block.targets, label) != 0; };
    return std::ranges::any_of(blocks_, branches_there) ? Cursor(label) : std::nullopt;
  }

  Cursor pick_exit(const Place& place) {
    std::vector<Label> exits = place.loop_exits;
    for (const Cursor merge : {place.switch_merge, place.if_merge}) {
      if (merge) exits.push_back(*merge);
    }
    return exits.empty() ? std::nullopt : Cursor(random_.pick(exits));
  }

  Cursor add_statements(Label start, const Place& place) {
    Cursor cursor = start;
    while (cursor && statements_ > 0 && place.depth < kMaxDepth && random_.percent(55))
      cursor = add_statement(*cursor, place);
    return cursor;
  }

  // Fills an arm that goes on to `next`, unless it leaves some other way.
  void add_arm(Label start, const Place& place, Label next) {
    const Cursor last = add_statements(start, place);
    if (!last) return;
    const Cursor exit = pick_exit(place);
    if (place.may_stop && random_.percent(12)) return end(*last, End::kReturn, {});
    if (place.may_stop && exit && random_.percent(20)) return end(*last, End::kBranch, {*exit});
    if (exit && *exit != next && random_.percent(15)) return end_conditionally(*last, *exit, next);
    end(*last, End::kBranch, {next});
  }

  Cursor add_statement(Label at, const Place& place) {
    --statements_;
    const std::uint32_t choice = random_.below(100);
    if (choice < 28) return add_if(at, place);
    if (choice < 34) return add_if_with_early_join(at, place);
    if (choice < 48) return add_switch(at, place);
    if (choice < 72) return add_loop(at, place);
    const Label next = add_block();
    if (const Cursor exit = pick_exit(place)) {
      end_conditionally(at, *exit, next);
      if (exit != place.if_merge && random_.percent(40)) blocks_[at].merge = next;
    } else {
      end_conditionally(at, next, next);
    }
    return next;
  }

  Cursor add_if(Label header, const Place& outer) {
    const Label merge = add_block();
    Place place = outer.inside();
    place.if_merge = merge;
    const Label first = add_block();
    const Label second = random_.percent(35) ? merge : random_.percent(8) ? first : add_block();
    blocks_[header].merge = merge;
    end_conditionally(header, first, second);
    add_arm(first, place, merge);
    if (second != merge && second != first) add_arm(second, place, merge);
    return if_reached(merge);
  }

  Cursor add_if_with_early_join(Label header, const Place& outer) {
    const Label merge = add_block();
    const Label join = add_block();
    const std::vector arms{add_block(), random_.percent(30) ? join : add_block()};
    blocks_[header].merge = merge;
    end(header, End::kConditional, arms);
    Place place = outer.inside();
    place.if_merge = merge;
    for (const Label arm : arms) {
      if (arm == join) continue;
      random_.percent(30) ? end_conditionally(arm, join, merge) : end(arm, End::kBranch, {join});
    }
    add_arm(join, place, merge);
    return if_reached(merge);
  }

  Cursor add_switch(Label header, const Place& outer) {
    const Label merge = add_block();
    Place place = outer.inside();
    place.switch_merge = merge;
    std::vector<Label> cases(random_.below(4));
    for (Label& each : cases) each = add_block();
    // A case may fall only into the one that is listed next, so the default is a block of its own, or the merge block.
    const Label fallback = random_.percent(35) ? merge : add_block();
    std::vector<Label> targets{fallback};
    for (const Label each : cases) targets.insert(targets.end(), random_.percent(25) ? 2 : 1, each);
    if (random_.percent(25)) targets.push_back(merge);
    blocks_[header].merge = merge;
    end(header, End::kSwitch, targets);
    if (fallback != merge) cases.insert(cases.begin() + random_.below(cases.size() + 1), fallback);
    for (std::size_t i = 0; i < cases.size(); ++i)
      add_arm(cases[i], place, i + 1 < cases.size() && random_.percent(40) ? cases[i + 1] : merge);
    return if_reached(merge);
  }

  Cursor add_loop(Label at, const Place& outer) {
    Label header = at;
    if (at == 0 || random_.percent(50)) end(at, End::kBranch, {header = add_block()});
    const Label merge = add_block();
    blocks_[header].merge = merge;
    if (random_.percent(15)) {
      blocks_[header].continue_target = blocks_[header].back_edge = header;
      end_with_test(header, header, header);
      return merge;
    }
    const Label continuation = add_block();
    blocks_[header].continue_target = continuation;
    const Place place{.loop_exits = {merge, continuation}, .may_stop = outer.may_stop, .depth = outer.depth + 1};
    const bool tests_last = random_.percent(40);
    const Label body = random_.percent(10) ? continuation : add_block();
    if (tests_last) {
      end(header, End::kBranch, {body});
    } else if (random_.percent(50)) {
      end_with_test(header, header, body);
    } else {
      const Label test = add_block();
      end(header, End::kBranch, {test});
      end_with_test(test, header, body);
    }
    if (body != continuation) add_arm(body, place, continuation);

    // Every path from the continue target must reach the back edge.
    const Label back_edge = if_reached(continuation)
                                ? add_statements(continuation, {.may_stop = false, .depth = place.depth + 1}).value()
                                : continuation;
    blocks_[header].back_edge = back_edge;
    tests_last&& if_reached(continuation) ? end_with_test(back_edge, header, header)
                                          : end(back_edge, End::kBranch, {header});
    return if_reached(merge);
  }

  Random& random_;
  unsigned statements_;
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> generate_graph(Random& random, unsigned statements) {
  return GraphGenerator(random, statements).run();
}

}  // namespace whittle::test::control_flow
