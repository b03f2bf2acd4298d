#include <algorithm>

#include "cli/support/json.h"
#include "cli/support/messages.h"
#include "cli/support/modules.h"
#include "cli/support/specs.h"
#include "cli/support/subcommand.h"
#include "core/text/names.h"
#include "whittle/instructions.h"

namespace whittle::cli {
namespace {

constexpr int kFormatVersion = 1;

struct Description {
  std::string version;
  std::size_t bytes = 0;
  Verdict verdict;
  Module module;
  std::vector<SpecConstant> constants;  // by id
};

Description describe_file(const std::string& path) {
  const std::vector<std::uint32_t> words = read_module(path);
  if (words.size() < kSpirvHeaderWords) fail("{} is truncated: its header is incomplete", path);
  const Module module = Module::analyse(words);
  std::vector<SpecConstant> constants(module.constants().begin(), module.constants().end());
  std::ranges::stable_sort(constants, {}, &SpecConstant::id);
  return {.version = fmt::format("{}.{}", (words[1] >> 16U) & 0xffU, (words[1] >> 8U) & 0xffU),
          .bytes = std::span(words).size_bytes(),
          .verdict = find_rules(words),
          .module = module,
          .constants = std::move(constants)};
}

void print_text(const Description& description) {
  const auto& [version, bytes, verdict, module, constants] = description;
  fmt::print("SPIR-V {}, {} bytes, {}{}\n", version, bytes, validity_name(verdict.validity),
             verdict.fault.empty() ? "" : ": " + printable_lines(verdict.fault));
  if (!module.refusal().empty()) fmt::print("Whittle leaves it alone: {}\n", printable(module.refusal()));
  fmt::print("\n{}\n", count_of(module.entry_points().size(), "entry point"));
  for (const EntryPoint& entry : module.entry_points()) {
    fmt::print("  {:<10} {}\n", stage_name(entry.execution_model), printable(entry.name));
  }
  fmt::print("\n{}\n", count_of(constants.size(), "specialization constant"));
  const auto print_row = [](const auto& id, const std::string& type, const std::string& value,
                            const std::string& name) {
    fmt::print("  {:>4}  {:<8} {:<12} {}\n", id, type, value, name);
  };
  if (!constants.empty()) print_row("id", "type", "default", "name");
  for (const SpecConstant& constant : constants) {
    print_row(constant.id, type_name(constant), format_value(constant, constant.default_bits),
              printable(constant.name));
  }
}

void print_json(const Description& description) {
  const auto& [version, bytes, verdict, module, constants] = description;
  nlohmann::json json = {
      {"version", kFormatVersion},          {"spirv_version", version}, {"bytes", bytes},
      {"valid", verdict.rules.has_value()}, {"fault", verdict.fault},   {"refusal", module.refusal()}};
  json["verdict"] = validity_name(verdict.validity);
  json["entry_points"] = json["constants"] = nlohmann::json::array();
  for (const EntryPoint& entry : module.entry_points()) {
    json["entry_points"].push_back({{"name", entry.name}, {"stage", stage_name(entry.execution_model)}});
  }
  for (const SpecConstant& constant : constants) {
    json["constants"].push_back({{"id", constant.id},
                                 {"name", constant.name},
                                 {"type", type_name(constant)},
                                 {"default", format_value(constant, constant.default_bits)}});
  }
  fmt::print("{}", to_text(json));
}

class Info : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"input", &input_, "A SPIR-V binary or assembly text; - is standard input", "FILE", true},
            {"--json", &json_, "Print JSON"}};
  }

  int run() override {
    const Description description = describe_file(input_);
    (json_ ? print_json : print_text)(description);
    return description.verdict.validity == Validity::kInvalid ? 1 : 0;
  }

 private:
  std::string input_;
  bool json_ = false;
};

const Registration<Info> registration("info", "List a module's entry points and specialization constants");

}  // namespace
}  // namespace whittle::cli
