#include "cli/support/specialization.h"

#include <algorithm>
#include <set>

#include "cli/support/messages.h"
#include "cli/support/specs.h"

namespace whittle::cli {
namespace {

Assignments pipeline_in_file(const std::string& path, unsigned number) {
  std::vector<Assignments> pipelines = number == 0 ? read_pipelines(path) : read_spec_file(path);
  if (number == 0 && pipelines.size() > 1) {
    fail("{} sets a constant on several lines, so it lists {} pipelines; choose one with --pipeline N", path,
         pipelines.size());
  }
  if (number > pipelines.size()) fail("--pipeline {}: {} has {}", number, path, count_of(pipelines.size(), "pipeline"));
  Assignments& chosen = pipelines[std::max(number, 1U) - 1];
  if (chosen.empty()) warn("{} sets no constant", path);
  return std::move(chosen);
}

std::vector<SpecValue> resolve_and_warn(const Assignments& assignments, const Module& module) {
  Resolved resolved = resolve(assignments, module);
  for (const Assignment& unused : resolved.unused) {
    warn("{}: the module has no constant with id {}", unused.origin, unused.key);
  }
  return std::move(resolved.values);
}

}  // namespace

void ValueArguments::declare(std::vector<Argument>& arguments) {
  arguments.insert(
      arguments.end(),
      {{"-s,--spec", &specs_, "Set a constant, by id or name, in the type that the module declares", "KEY=VALUE"},
       {"--spec-file", &spec_file_, "Read KEY=VALUE pairs from a file; --spec overrides them", "FILE"},
       {"--pipeline", &pipeline_, "Use the Nth pipeline of a file that has one a line, counting from 1", "N"},
       {"-e,--entry", &entry_, "Keep only this entry point", "NAME[:STAGE]"}});
}

std::vector<SpecValue> ValueArguments::values(const Module& module) const {
  Assignments given;
  for (const std::string& spec : specs_)
    std::ranges::move(parse_assignments(spec, "--spec"), std::back_inserter(given));
  std::vector<SpecValue> values = resolve_and_warn(given, module);
  if (spec_file_.empty()) {
    if (pipeline_ != 0) fail("--pipeline needs --spec-file");
    return values;
  }
  std::set<std::uint32_t> overridden;
  for (const SpecValue& value : values) overridden.insert(value.id);
  for (const SpecValue& value : resolve_and_warn(pipeline_in_file(spec_file_, pipeline_), module)) {
    if (!overridden.contains(value.id)) values.push_back(value);
  }
  return values;
}

std::optional<std::size_t> ValueArguments::entry_point(const Module& module) const {
  return entry_.empty() ? std::nullopt : std::optional(choose_entry_point(module, entry_));
}

void OptimizerArguments::declare(std::vector<Argument>& arguments) {
  arguments.insert(
      arguments.end(),
      {{"--keep-unset", &options_.keep_unset, "Leave constants without a value specializable, not at their defaults"},
       {"--strip-debug", &options_.strip_debug, "Remove names, lines and other debug information"},
       {.names = "--disable",
        .target = &disabled_,
        .help = "Switch a transformation off",
        .value_name = "NAME",
        .choices = {kTransformationNames.begin(), kTransformationNames.end()}}});
}

Options OptimizerArguments::options() const {
  Options options = options_;
  for (const std::string& name : disabled_) {
    const auto index = std::ranges::find(kTransformationNames, name) - kTransformationNames.begin();
    options.disabled |= bit(static_cast<Transformation>(index));
  }
  return options;
}

CheckedResult specialize_and_validate(const Module& module, const Options& options, const Rules& rules) {
  CheckedResult result{module.specialize(options)};
  if (result.status != Result::Status::kOptimized) return result;
  if (const std::optional<std::string> fault = find_fault(result.words, rules)) {
    result.status = Result::Status::kRefused;
    result.reason = "the optimized module is invalid: " + *fault;
    result.invalid_output = true;
  }
  return result;
}

}  // namespace whittle::cli
