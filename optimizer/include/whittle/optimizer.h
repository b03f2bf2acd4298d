// Whittle's SPIR-V optimizer: analyse a module once, then specialize it any number of times, from any thread.
// The same module and options always give the same words. Only std::bad_alloc is ever thrown.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

// Larger modules are refused before they are read.
inline constexpr std::size_t kMaxModuleBytes = std::size_t{64} << 20U;

struct EntryPoint {
  std::string name;
  std::uint32_t execution_model = 0;  // spv::ExecutionModel
};

// A float that is not of IEEE 754, such as a bfloat16, counts as kUnsigned: its value is given as bits.
enum class ScalarKind : std::uint8_t { kBool, kSigned, kUnsigned, kFloat };

// A specialization constant that a module declares. Several may share one id.
struct SpecConstant {
  std::uint32_t id = 0;  // SpecId
  std::string name;      // empty if the module has no name for it
  ScalarKind kind = ScalarKind::kBool;
  std::uint32_t size = 4;  // in bytes, as Vulkan passes it: 4 for a boolean
  std::uint64_t default_bits = 0;
};

struct SpecValue {
  std::uint32_t id = 0;
  std::uint64_t bits = 0;  // bits above the constant's size are ignored; any non-zero value is a true boolean
};

enum class Transformation : std::uint8_t {
  kFold,
  kBranches,
  kInline,
  kVariables,
  kUnroll,
  kShare,
  kDeadCode,
  kOutputs,
  kArrayLoops,
};

// Indexed by Transformation.
inline constexpr std::array<std::string_view, 9> kTransformationNames = {
    "fold", "branches", "inline", "variables", "unroll", "share", "dead-code", "outputs", "array-loops"};

constexpr std::uint32_t bit(Transformation transformation) { return 1U << static_cast<unsigned>(transformation); }

// Some of the values that one stage passes to the next, by bit 4 * Location + Component. Built-ins are not among them.
using Varyings = std::bitset<256>;

// The shader compilers for which the gain of a rewrite has been measured. All are Mesa's.
enum class Compiler : std::uint8_t { kUnknown, kRadv, kAnv, kNvk, kTurnip, kLavapipe };

// The counts from which that gain is predicted. docs/gain.md explains them; they may change in any release.
inline constexpr auto kMeasureNames =
    std::to_array<std::string_view>({"words", "dead_steps", "walked_steps", "local_accesses", "calls",
                                     "variable_visits", "removed_loops", "loop_visits", "array_parts", "stages",
                                     "nodes", "called_steps", "phi_operands", "counted_nests", "span", "nesting"});
using Measures = std::array<std::uint64_t, kMeasureNames.size()>;

struct Options {
  // An index into Module::entry_points(). Without one, every entry point and exported function is kept.
  std::optional<std::size_t> entry_point;
  // Ids that the module lacks are ignored; a repeated id is refused.
  std::span<const SpecValue> values;
  // Constants without a value stay specializable, rather than taking their defaults.
  bool keep_unset = false;
  bool strip_debug = false;
  // Gives kNoGain unless the driver is likely to save more time than validating the result takes.
  bool only_if_gain = false;
  // Fills Result::reached.
  bool trace = false;
  // bit() of each transformation to switch off.
  std::uint32_t disabled = 0;
  // Checks the optimizer's own work, at some cost in time, and refuses with Cause::kUnsound if a check fails.
  // A library that is built without NDEBUG always does so.
  bool verify = false;
  // Fills Result::ir.
  bool dump_ir = false;
  // With `entry_point`: all that the next stage reads. Other outputs stay declared, but need not be written.
  std::optional<Varyings> read_outputs;
  // For `only_if_gain`. With kUnknown, the rewrite must pay on every one of the others.
  Compiler compiler = Compiler::kUnknown;
  // For `only_if_gain`: another stage of the pipeline is rewritten anyway, and bears the cost of starting to validate.
  bool beside_a_rewrite = false;
  // Gives kNoGain if the output is nested so deeply that SPIRV-Tools would take over 50 ms to validate it.
  bool only_if_quick_to_validate = false;
};

// Why there is no output. Branch on this; the text that goes with it is for people, and may change.
enum class Cause : std::uint8_t {
  kNone,
  kMalformed,      // it breaks a rule of SPIR-V, or seems to: a validator has the last word
  kNotUnderstood,  // it uses something that is newer than Whittle, or is not for Vulkan's shaders
  kOverLimit,      // it is too large, too deeply nested, or too much work
  kBadOptions,     // there is no such entry point, or a constant is given twice
  kBadValues,      // these values make it invalid
  kUnsound,        // see Options::verify; unless the input is invalid, Whittle is at fault
  kLittleGain,     // with kNoGain: too little of it is dead
};

// A colour output of a fragment shader that is not written whole.
struct UnwrittenOutput {
  std::string name;  // empty if the module has no name for it
  std::uint32_t location = 0;
  std::uint32_t location_count = 1;
  bool partly_written = false;
  bool removed_by_specialization = false;  // the module has writes to it that these values do not reach
};

// Says that a fragment entry point writes none of its colour outputs whole.
struct SilentFragment {
  std::string entry_point;
  std::vector<UnwrittenOutput> outputs;
  bool has_other_effects = false;  // it discards, or writes depth, stencil, the sample mask or storage
};

// The warning's text, naming the outputs and the cause.
std::string describe(const SilentFragment& silent);

struct Result {
  enum class Status : std::uint8_t { kOptimized, kNoGain, kRefused };

  Status status = Status::kRefused;
  std::string reason;                // unless kOptimized
  std::vector<std::uint32_t> words;  // if kOptimized; not validated
  // Whether `words` still has specialization constants, so that the driver needs the values too.
  bool specializable = false;
  std::vector<SilentFragment> silent_fragments;
  // Sorted word offsets, in the input, of the instructions inside functions that these values can reach.
  std::vector<std::uint32_t> reached;
  Cause cause = Cause::kNone;  // unless kOptimized
  // The optimizer's view of the input and of the output, as text for people. Its format may change.
  std::string ir;
  // With Options::entry_point, unless kRefused: the inputs that the stage may read from the one before it with these
  // values, whether it is rewritten or not. Nothing if that is unknown.
  std::optional<Varyings> read_inputs;
  // Whether `words` suits only a next stage that reads no more than Options::read_outputs.
  bool drops_outputs = false;
  // With either of the options that begin with `only_if`, unless kRefused.
  std::optional<Measures> measures;
};

// False if the module is too small for any rewrite to pay. It reads little more than the module's declarations.
// The second parameter makes no difference.
bool may_gain(std::span<const std::uint32_t> words, bool any_zero = true);

// Whether a fragment module plainly writes a whole colour output, discards, or writes depth or storage, whatever its
// constants. If so, specializing it finds nothing to warn of. One pass over the words; false when in doubt.
bool plainly_has_effect(std::span<const std::uint32_t> words);

// An analysed module. Immutable and cheap to copy; it does not refer to the words that it was made from.
class Module {
 public:
  // Takes either byte order, and trusts nothing.
  static Module analyse(std::span<const std::uint32_t> words);

  // Why the module must be left alone; empty if it is understood. specialize() repeats it.
  [[nodiscard]] const std::string& refusal() const;
  [[nodiscard]] Cause refusal_cause() const;
  // Both lists are filled as far as a refused module could be read.
  [[nodiscard]] std::span<const EntryPoint> entry_points() const;
  [[nodiscard]] std::span<const SpecConstant> constants() const;
  [[nodiscard]] std::optional<std::size_t> find_entry_point(std::string_view name, std::uint32_t execution_model) const;
  // The heap memory that this module holds.
  [[nodiscard]] std::size_t memory_bytes() const;

  [[nodiscard]] Result specialize(const Options& options) const;

 private:
  struct State;
  explicit Module(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace whittle
