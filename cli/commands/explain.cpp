#include <algorithm>
#include <set>

#include "cli/explain/listing.h"
#include "cli/support/messages.h"
#include "cli/support/progress.h"
#include "cli/support/specialization.h"
#include "cli/support/specs.h"
#include "cli/support/subcommand.h"

namespace whittle::cli {
namespace {

struct Trace {
  std::vector<bool> live;  // by step
  std::ptrdiff_t live_count = 0;
  std::size_t bytes = 0;
};

class Tracer {
 public:
  Tracer(const Module& module, const Outline& outline, std::optional<std::size_t> entry_point)
      : module_(module), outline_(outline), entry_point_(entry_point) {}

  // Constants without a value stay unknown.
  Trace operator()(std::span<const SpecValue> values) const {
    const Result result =
        module_.specialize({.entry_point = entry_point_, .values = values, .keep_unset = true, .trace = true});
    if (result.status != Result::Status::kOptimized) fail("the module cannot be optimized: {}", result.reason);
    Trace trace{.bytes = std::span(result.words).size_bytes()};
    for (const Step& step : outline_.steps)
      trace.live.push_back(std::ranges::binary_search(result.reached, step.offset));
    trace.live_count = std::ranges::count(trace.live, true);
    return trace;
  }

 private:
  const Module& module_;
  const Outline& outline_;
  std::optional<std::size_t> entry_point_;
};

void print_functions(const Outline& outline, const Trace& trace) {
  struct Row {
    std::string name;
    std::size_t removed = 0;
    std::size_t total = 0;
  };
  std::vector<Row> rows(outline.functions.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].name = printable(outline.functions[i]);
  for (std::size_t i = 0; i < outline.steps.size(); ++i) {
    Row& row = rows[outline.steps[i].function];
    ++row.total;
    row.removed += trace.live[i] ? 0 : 1;
  }
  const std::size_t whole = std::erase_if(rows, [](const Row& row) { return row.removed == 0; });
  std::ranges::stable_sort(rows, std::greater(), &Row::removed);

  fmt::print("\nBy function\n");
  if (!rows.empty()) fmt::print("  {:>7} {:>7}  function\n", "removed", "of");
  for (const Row& row : rows) {
    fmt::print("  {:>7} {:>7}  {}{}\n", row.removed, row.total, row.name, row.removed == row.total ? " (all)" : "");
  }
  if (whole != 0) fmt::print("  {} with nothing removed\n", count_of(whole, "function"));
}

// `values` has an element for each of `constants`.
void print_constants(std::span<const SpecConstant> constants, const std::vector<SpecValue>& values, const Tracer& trace,
                     std::ptrdiff_t live_with_none, std::ptrdiff_t live_with_all) {
  struct Row {
    std::ptrdiff_t alone;
    std::ptrdiff_t needed_for;
    const SpecConstant* constant;
    std::uint64_t bits;
  };
  std::vector<Row> rows;
  Progress progress("Trying each constant", values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::vector<SpecValue> others = values;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    rows.push_back({live_with_none - trace(std::span(&values[i], 1)).live_count,
                    trace(others).live_count - live_with_all, &constants[i], values[i].bits});
    progress.advance();
  }
  progress.erase();
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return std::pair(row.alone, row.needed_for); });

  fmt::print("\nBy constant (alone: removed if only it is known; needed for: comes back if only it is unknown)\n");
  fmt::print("  {:>7} {:>10}  {:>4}  constant\n", "alone", "needed for", "id");
  for (const auto& [alone, needed_for, constant, bits] : rows) {
    fmt::print("  {:>7} {:>10}  {:>4}  {} = {}\n", alone, needed_for, constant->id,
               constant->name.empty() ? "(unnamed)" : printable(constant->name), format_value(*constant, bits));
  }
}

class Explain : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    std::vector<Argument> arguments = {
        {"input", &input_, "A SPIR-V binary or assembly text; - is standard input", "FILE", true},
        {"--keep-unset", &keep_unset_, "Take constants without a value as unknown, not at their defaults"},
        {"--source-dir", &source_folder_, "Where to look for source files that the module does not embed", "FOLDER"},
        {"--no-source", &no_source_, "Print only the tables"}};
    values_.declare(arguments);
    return arguments;
  }

  int run() override {
    if (!source_folder_.empty() && !std::filesystem::is_directory(source_folder_)) {
      fail("--source-dir: {} is not a folder", source_folder_);
    }
    const ValidModule input = read_valid_module(input_);
    const Module module = Module::analyse(input.words);
    const std::string& refusal = input.too_new.empty() ? module.refusal() : input.too_new;
    if (!refusal.empty()) fail("{} cannot be optimized: {}", input_, refusal);

    const auto [constants, values] = known_constants(module);
    const Outline outline = outline_of(input.words);
    const Tracer trace(module, outline, values_.entry_point(module));
    const Trace with_all = trace(values);
    const Trace with_none = trace({});

    const std::ptrdiff_t total = std::ssize(outline.steps);
    fmt::print("{}: {} -> {}\n", printable(input_), format_bytes(std::span(input.words).size_bytes()),
               format_bytes(with_all.bytes));
    fmt::print("{} of {} instructions are removed as unreachable; {} of them whatever the constants are\n",
               total - with_all.live_count, total, total - with_none.live_count);
    print_functions(outline, with_all);
    if (!values.empty()) print_constants(constants, values, trace, with_none.live_count, with_all.live_count);
    if (!no_source_) print_listing(outline, with_all.live, source_folder_);
    return 0;
  }

 private:
  // One constant for each id that has a value, given or by default, and those values.
  [[nodiscard]] std::pair<std::vector<SpecConstant>, std::vector<SpecValue>> known_constants(
      const Module& module) const {
    std::map<std::uint32_t, std::uint64_t> given;
    for (const SpecValue& value : values_.values(module)) given[value.id] = value.bits;
    std::set<std::uint32_t> seen;
    std::vector<SpecConstant> constants;
    std::vector<SpecValue> values;
    for (const SpecConstant& constant : module.constants()) {
      if (!seen.insert(constant.id).second || (keep_unset_ && !given.contains(constant.id))) continue;
      constants.push_back(constant);
      values.push_back({constant.id, given.try_emplace(constant.id, constant.default_bits).first->second});
    }
    return {constants, values};
  }

  std::string input_;
  bool keep_unset_ = false;
  bool no_source_ = false;
  std::string source_folder_;
  ValueArguments values_;
};

const Registration<Explain> registration("explain", "Show what a specialization removes from a module");

}  // namespace
}  // namespace whittle::cli
