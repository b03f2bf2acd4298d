#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>
#include <unordered_map>

#include "cli/incidents/shrink.h"
#include "core/shaders/input_fault.h"
#include "whittle/instructions.h"

namespace whittle::cli {
namespace {

struct Parsed {
  Words words;
  std::uint32_t opcode = 0;
  std::uint32_t result = 0;
  Words uses;
};

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool whole = false;  // without it, the instructions that give the module its shape stay
};

bool gives_shape(std::uint32_t opcode) {
  constexpr std::array kOpcodes = {spv::OpCapability,     spv::OpExtension,     spv::OpMemoryModel,
                                   spv::OpEntryPoint,     spv::OpExecutionMode, spv::OpExecutionModeId,
                                   spv::OpFunction,       spv::OpFunctionEnd,   spv::OpFunctionParameter,
                                   spv::OpSelectionMerge, spv::OpLoopMerge,     spv::OpLabel};
  return ends_block(opcode) || std::ranges::count(kOpcodes, static_cast<spv::Op>(opcode)) > 0;
}

// A validator that has stopped at an earlier fault would not notice that one of these is missing.
bool annotates(std::uint32_t opcode) { return opcode >= spv::OpDecorate && opcode <= spv::OpGroupMemberDecorate; }

// Where constructs or functions follow one another, adds runs of 2, 4, 8 and so on. The ranges come last first.
void add_runs(std::vector<Range>& ranges, const std::vector<Parsed>& all) {
  std::unordered_map<std::size_t, std::vector<Range>> runs;  // by where each begins
  for (const Range& range : std::vector(ranges)) {
    if (all[range.begin].opcode == spv::OpBranch) continue;
    std::size_t next = range.end;
    while (next < all.size() && !gives_shape(all[next].opcode)) ++next;
    std::vector<Range> run = std::move(runs[next]);
    runs.erase(next);
    run.push_back(range);
    for (std::size_t length = 2; run.size() % length == 0; length *= 2) {
      ranges.push_back({range.begin, run[run.size() - length].end, true});
    }
    runs[range.begin] = std::move(run);
  }
}

class Listing {
 public:
  // Empty if the module cannot be parsed.
  explicit Listing(const Words& module) : header_(module.begin(), module.begin() + kSpirvHeaderWords) {
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    tools.SetMessageConsumer([](auto...) {});
    const auto add = [&](const spv_parsed_instruction_t& parsed) {
      Parsed& added =
          all_.emplace_back(Words(parsed.words, parsed.words + parsed.num_words), parsed.opcode, parsed.result_id);
      for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands)) {
        if (operand.type != SPV_OPERAND_TYPE_ID && operand.type != SPV_OPERAND_TYPE_TYPE_ID &&
            operand.type != SPV_OPERAND_TYPE_SCOPE_ID && operand.type != SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID) {
          continue;
        }
        added.uses.push_back(parsed.words[operand.offset]);
        users_[added.uses.back()].push_back(all_.size() - 1);
      }
      return SPV_SUCCESS;
    };
    if (!tools.Parse(module, [](auto...) { return SPV_SUCCESS; }, add)) all_.clear();
    gone_.resize(all_.size());
  }

  // Large cuts first, and among equals the later, whose results are less likely to be needed.
  [[nodiscard]] std::vector<Range> cuts() const {
    std::vector<Range> ranges;
    std::unordered_map<std::uint32_t, std::size_t> labels;
    for (std::size_t function_end = 0, i = all_.size(); i-- > 0;) {
      const Parsed& parsed = all_[i];
      if (parsed.opcode == spv::OpLabel) labels[parsed.result] = i;
      if (parsed.opcode == spv::OpFunctionEnd) function_end = i + 1;
      if (parsed.opcode == spv::OpFunction && function_end > i) ranges.push_back({i, function_end, true});
      // From a merge instruction or a branch to the label that it names, which leaves one block.
      const bool leaps =
          parsed.opcode == spv::OpSelectionMerge || parsed.opcode == spv::OpLoopMerge || parsed.opcode == spv::OpBranch;
      if (leaps && labels.contains(parsed.uses.front())) ranges.push_back({i, labels[parsed.uses.front()] + 1, true});
    }
    add_runs(ranges, all_);
    for (std::size_t size = std::bit_ceil(all_.size()); size > 0; size /= 2) {
      for (std::size_t end = all_.size(); end > 0; end -= std::min(size, end))
        ranges.push_back({end - std::min(size, end), end});
    }
    std::ranges::stable_sort(ranges, std::greater(), [](const Range& range) { return range.end - range.begin; });
    return ranges;
  }

  // Makes the cut if it is possible and `accept` takes the result.
  bool try_cut(const Range& range, const StillHolds& accept) {
    if (range.whole && gone_[range.begin]) return false;
    std::vector<std::size_t> cut;
    const auto take = [&](std::size_t index) {
      if (!gone_[index]) cut.push_back(index);
      gone_[index] = true;
    };
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (range.whole || (!gives_shape(all_[i].opcode) && !annotates(all_[i].opcode))) take(i);
    }
    bool possible = !cut.empty();
    // The list grows as users are found.
    for (std::size_t done = 0; possible && done != cut.size();) {
      for (const std::size_t user : users_[all_[cut[done++]].result]) {
        if (!gone_[user] && gives_shape(all_[user].opcode)) possible = false;
        take(user);
      }
    }
    if (possible && accept(words())) return true;
    for (const std::size_t index : cut) gone_[index] = false;
    return false;
  }

  [[nodiscard]] Words words() const {
    Words module = header_;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (!gone_[i]) module.insert(module.end(), all_[i].words.begin(), all_[i].words.end());
    }
    return module;
  }

 private:
  Words header_;
  std::vector<Parsed> all_;
  std::vector<bool> gone_;
  std::unordered_map<std::uint32_t, std::vector<std::size_t>> users_;
};

}  // namespace

void cut_instructions(Words module, const StillHolds& still_holds) {
  const std::size_t broken = count_broken_blocks(module);
  const auto accept = [&](const Words& words) { return count_broken_blocks(words) == broken && still_holds(words); };
  for (bool progress = true; progress;) {
    progress = false;
    Listing listing(module);
    for (const Range& range : listing.cuts()) progress |= listing.try_cut(range, accept);
    module = listing.words();
  }
}

}  // namespace whittle::cli
