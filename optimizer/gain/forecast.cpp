// Follows the code in the order of its blocks, and tracks only whether each value may be a constant. A function is
// read at most twice: once for calls that have such an argument, and once for those that have none. Nothing has been
// checked, so an id is just a word here.
#include "gain/forecast.h"

#include <array>
#include <bit>
#include <utility>

#include "analyse/opcodes.h"

namespace whittle::optimizer {
namespace {

using Facts = std::uint8_t;
constexpr Facts kKnown = 1U << 0U;      // of a local pointer: what it points to
constexpr Facts kMayBeZero = 1U << 1U;  // by specialization, so a loop that it bounds may vanish
constexpr Facts kLocal = 1U << 2U;      // a pointer into a Function or Private variable
constexpr Facts kPassed = 1U << 3U;     // a label that has been read
constexpr Facts kOfValue = kKnown | kMayBeZero;

// Merge blocks and continue targets are numbered as they are declared, so an outer one has a smaller number.
using Target = std::uint32_t;
constexpr Target kFunctionEnd = 1;
constexpr Target kNoTarget = (1U << 24U) - 1;

constexpr Word kGlslPrefix = 0x4C534C47;  // "GLSL"
// Call trees can double at each level.
constexpr std::uint64_t kMaxCount = std::uint64_t{1} << 40U;

// What is known of one id, in one word: its facts, and a number whose meaning goes with the kind of id.
class Entry {
 public:
  Entry() = default;
  static Entry of_value(Facts facts) { return {facts, kValue, 0}; }
  static Entry of_local(Word variable, Facts contents) {
    return {static_cast<Facts>(kLocal | contents), kValue, variable};
  }
  static Entry of_target(Target target) { return {0, kTarget, target}; }
  static Entry of_function(std::size_t index) { return {0, kFunction, static_cast<Word>(index)}; }

  [[nodiscard]] bool is_local() const { return (facts & kLocal) != 0; }
  // Of a local pointer.
  [[nodiscard]] Word variable() const { return number_; }
  // These give 0 for any other kind of id.
  [[nodiscard]] Target target() const { return kind_ == kTarget ? number_ : 0; }
  [[nodiscard]] std::size_t function() const { return kind_ == kFunction ? number_ : 0; }

  std::uint32_t facts : 6;

 private:
  enum Kind : std::uint8_t { kValue, kTarget, kFunction };

  Entry(Facts known, Kind kind, Word number) : facts(known & 0x3fU), kind_(kind & 3U), number_(number & kNoTarget) {}

  std::uint32_t kind_ : 2;
  std::uint32_t number_ : 24;
};

class Forecaster {
 public:
  // Ids share the table's entries if they are sparser than the words, which only blurs the guess.
  Forecaster(Words words, bool any_zero)
      : words_(words),
        ids_(std::bit_ceil(std::clamp<std::size_t>(words[kBoundWord], 1, words.size()))),
        any_zero_(any_zero) {}

  std::vector<Forecast> run() {
    std::vector<Word> entries;
    for (auto at = instructions_of(words_).begin(); take(at);) {
      if (opcode() == spv::OpEntryPoint) entries.push_back(word(2));
      if (functions_.size() == 1) read_global();
      if (opcode() != spv::OpFunction) continue;
      id(word(2)) = Entry::of_function(functions_.size());
      functions_.push_back({.id = word(2), .code = at});
    }
    std::vector<Forecast> forecasts;
    for (const Word entry : entries) {
      Summary& summary = enter(entry, {}, 0);
      while (!calls_.empty()) take(calls_.back().rest) ? read(calls_.back()) : leave();
      forecasts.push_back(summary.counts);
    }
    return forecasts;
  }

 private:
  using Cursor = InstructionRange::Iterator;

  struct Summary {
    Forecast counts;
    Facts result = 0;
    Facts outputs = 0;  // what it left in its arguments
    bool is_started = false;
  };

  struct Function {
    Word id = 0;
    Cursor code;
    std::array<Summary, 2> summaries{};  // by whether an argument is known
  };

  struct Call {
    Cursor rest;
    Words arguments;
    Summary* summary = nullptr;
    Word result = 0;
    std::size_t parameters = 0;  // read so far
    Target optional_until = kNoTarget;
    // Of the current block.
    Target selection = kNoTarget;  // its merge
    bool is_decided = false;       // constants may decide how it is reached
  };

  bool take(Cursor& cursor) {
    if (cursor == InstructionRange::end()) return false;
    instruction_ = *cursor++;
    return true;
  }

  [[nodiscard]] Word opcode() const { return instruction_.opcode(); }
  [[nodiscard]] Word word(std::size_t at) const { return instruction_.word(at); }
  [[nodiscard]] Words from(std::size_t at) const { return instruction_.words_from(at); }
  Entry& id(Word value) { return ids_[value & (ids_.size() - 1)]; }

  Facts facts_of(Word value) {
    const Entry entry = id(value);
    return (entry.is_local() ? id(entry.variable()).facts : entry.facts) & kOfValue;
  }

  Facts facts_of_any(Words values) {
    Facts facts = 0;
    for (const Word value : values) facts |= facts_of(value);
    return facts;
  }

  Facts facts_of_all(Words operands, IdMask mask) {
    Facts any = 0;
    Facts all = kKnown;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Facts facts = mask.is_id(i) ? id(operands[i]).facts & kOfValue : kKnown;
      any |= facts;
      all &= facts;
    }
    return all != 0 ? any : 0;
  }

  void define(Word value, Facts facts) { id(value) = Entry::of_value(facts); }

  void read_variable() {
    if (is_local_storage(word(3))) id(word(2)) = Entry::of_local(word(2), facts_of(word(4)));
  }

  void read_global() {
    switch (opcode()) {
      case spv::OpExtInstImport:
        if (word(2) == kGlslPrefix) define(word(1), kKnown);
        return;
      case spv::OpVariable:
        return read_variable();
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
      case spv::OpConstant:
      case spv::OpConstantComposite:
      case spv::OpConstantNull:
        return define(word(2), kKnown);
      case spv::OpSpecConstant:
        return define(word(2), any_zero_ || word(3) == 0 ? kOfValue : kKnown);
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstantComposite:
        return define(word(2), kOfValue);
      case spv::OpSpecConstantOp:
        return define(word(2), kKnown | facts_of_any(from(4)) | (picks_bits(word(3)) ? kMayBeZero : 0));
      default:
        return;
    }
  }

  static bool picks_bits(Word op) {
    return op == spv::OpBitwiseAnd || op == spv::OpBitFieldUExtract || op == spv::OpShiftRightLogical;
  }

  // The summary is whole once the call that this may start has been left.
  Summary& enter(Word callee, Words arguments, Word result) {
    const std::size_t index = id(callee).function();
    Function& function = functions_[index < functions_.size() && functions_[index].id == callee ? index : 0];
    Summary& summary = function.summaries.at(facts_of_any(arguments) & kKnown);
    calls_.push_back({.rest = std::exchange(summary.is_started, true) ? Cursor() : function.code,
                      .arguments = arguments,
                      .summary = &summary,
                      .result = result});
    return summary;
  }

  void leave() {
    const Call call = calls_.back();
    calls_.pop_back();
    if (calls_.empty()) return;
    const Summary callee = *call.summary;
    for (const Word argument : call.arguments) {
      if (id(argument).is_local()) id(id(argument).variable()).facts |= callee.outputs;
    }
    call.summary->outputs |= facts_of_any(call.arguments);
    define(call.result, callee.result);
    Forecast& counts = calls_.back().summary->counts;
    const bool is_optional = calls_.back().optional_until != kNoTarget;
    const auto add = [](std::uint64_t& total, std::uint64_t more) { total = std::min(total + more, kMaxCount); };
    add(counts.steps, callee.counts.steps);
    add(counts.optional, is_optional ? callee.counts.steps : callee.counts.optional);
    add(counts.solid, is_optional ? 0 : callee.counts.solid);
  }

  static void count(const Call& call, bool is_solid) {
    Forecast& counts = call.summary->counts;
    ++counts.steps;
    counts.optional += call.optional_until != kNoTarget ? 1 : 0;
    counts.solid += call.optional_until == kNoTarget && is_solid ? 1 : 0;
  }

  Target declare_target(Word label) {
    id(label) = Entry::of_target(++last_target_);
    return last_target_ & kNoTarget;
  }

  // A jump that constants may decide makes all that it skips optional.
  void jump(Call& call, Words labels) {
    for (const Word label : labels) {
      if (const Target target = id(label).target()) call.optional_until = std::min(call.optional_until, target);
    }
  }

  void read_branch(Call& call) {
    count(call, false);
    const bool is_switch = opcode() == spv::OpSwitch;
    const Facts condition = is_switch && instruction_.size() <= 3 ? 0 : facts_of(word(1));
    // Without a merge block of its own, it is a loop's test.
    const bool decides = (condition & (call.selection != kNoTarget ? kKnown : kMayBeZero)) != 0;
    if (decides) call.optional_until = std::min(call.optional_until, call.selection);
    if (!is_switch && (decides || call.optional_until != kNoTarget)) jump(call, from(2));
  }

  void read_store(const Call& call) {
    const Entry pointer = id(word(1));
    count(call, !pointer.is_local());
    if (!pointer.is_local()) return;
    Entry& variable = id(pointer.variable());
    const bool replaces = pointer.variable() == word(1) && call.optional_until == kNoTarget;
    variable.facts = (replaces ? kLocal : variable.facts) | facts_of(word(2));
  }

  // A loop's first iteration has the values that it is entered with.
  void read_phi(const Call& call) {
    std::size_t entries = 0;
    for (std::size_t at = 4; at < instruction_.size(); at += 2) entries += id(word(at)).facts == kPassed ? 1 : 0;
    const Facts facts = call.is_decided || entries == 1 ? facts_of_any(from(3)) : 0;
    count(call, facts == 0);
    define(word(2), facts);
  }

  Facts facts_of_result(const grammar::Opcode& layout) {
    switch (opcode()) {
      case spv::OpLoad:
        return id(word(3)).is_local() ? facts_of(word(3)) : 0;
      case spv::OpExtInst:
        return facts_of_all(from(5), kAllIds);
      case spv::OpSelect:
        return facts_of(word(3)) != 0 ? facts_of_any(from(3)) : 0;
      case spv::OpCopyObject:
      case spv::OpLogicalAnd:
      case spv::OpLogicalOr:
      case spv::OpCompositeConstruct:
        return facts_of_any(from(3));
      case spv::OpCompositeInsert:
        return facts_of(word(3)) | facts_of(word(4));
      default:
        const Facts facts = kind_of(opcode()) == StepKind::kPure ? facts_of_all(from(3), layout.plain_mask) : 0;
        if (facts != 0) return facts | (picks_bits(opcode()) ? kMayBeZero : 0);
        // Anything times zero, or masked by it, is zero.
        const bool absorbs = opcode() == spv::OpIMul || opcode() == spv::OpBitwiseAnd;
        return absorbs && (facts_of_any(from(3)) & kMayBeZero) != 0 ? kOfValue : 0;
    }
  }

  void read(Call& call) {
    switch (opcode()) {
      case spv::OpLine:
      case spv::OpNoLine:
        return;
      case spv::OpFunctionEnd:
      case spv::OpFunction:  // if the end is missing
        return leave();
      case spv::OpFunctionParameter:
        if (call.parameters < call.arguments.size()) id(word(2)) = id(call.arguments[call.parameters++]);
        return;
      case spv::OpVariable:
        return read_variable();
      case spv::OpLabel:
        call.is_decided = call.optional_until != kNoTarget;
        if (id(word(1)).target() == call.optional_until) call.optional_until = kNoTarget;
        call.selection = kNoTarget;
        return define(word(1), kPassed);
      case spv::OpPhi:
        return read_phi(call);
      case spv::OpSelectionMerge:
        call.selection = declare_target(word(1));
        return;
      case spv::OpLoopMerge:
        declare_target(word(1));
        declare_target(word(2));
        return;
      case spv::OpBranch:
        if (call.optional_until != kNoTarget) jump(call, from(1));
        return count(call, false);
      case spv::OpBranchConditional:
      case spv::OpSwitch:
        return read_branch(call);
      case spv::OpReturnValue:
      case spv::OpReturn:
      case spv::OpKill:
      case spv::OpTerminateInvocation:
      case newer::OpAbortKHR:
        call.summary->result |= facts_of(word(1));
        if (call.optional_until != kNoTarget) call.optional_until = kFunctionEnd;
        return count(call, false);
      case spv::OpFunctionCall:
        count(call, false);
        enter(word(3), from(4), word(2));
        return;
      case spv::OpStore:
        return read_store(call);
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        id(word(2)) = id(word(3));
        return count(call, !id(word(3)).is_local());
      case spv::OpExtInst:
        // The other sets are mostly debug information.
        if (id(word(3)).facts == 0) return;
        break;
      default:
        break;
    }
    const grammar::Opcode& layout = grammar::find(opcode());
    if (layout.head != 3) return count(call, true);
    const Facts facts = facts_of_result(layout);
    const bool loads_local = opcode() == spv::OpLoad && id(word(3)).is_local();
    count(call, facts == 0 && !loads_local);
    define(word(2), facts);
  }

  Words words_;
  RawInstruction instruction_{Words()};
  std::vector<Entry> ids_;
  std::vector<Function> functions_{1};  // the first stands for any that does not exist
  std::vector<Call> calls_;
  Target last_target_ = kFunctionEnd;
  bool any_zero_;
};

}  // namespace

std::vector<Forecast> forecast(Words words, bool any_zero) { return Forecaster(words, any_zero).run(); }

}  // namespace whittle::optimizer
