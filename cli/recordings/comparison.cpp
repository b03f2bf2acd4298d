#include "cli/recordings/comparison.h"

#include "cli/recordings/printing.h"
#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

std::string cell(const json& number, int decimals) {
  return number.is_null() ? "-" : fmt::format("{:.{}f}", number.get<double>(), decimals);
}

std::string ratio(const json& above, const json& below, int decimals) {
  if (above.is_null() || below.is_null() || below == 0) return "-";
  return cell(above.get<double>() / below.get<double>(), decimals) + "x";
}

}  // namespace

std::vector<ComparedPipeline> compare_pipelines(const json& a, const json& b) {
  const auto milliseconds = [](const json& pipeline) {
    return pipeline.at("cpu_us").is_null() ? json() : json(pipeline["cpu_us"].get<double>() / 1e3);
  };
  std::vector<ComparedPipeline> rows;
  for (const json& before : a.at("pipelines")) {
    const json& after = b.at("pipelines").at(rows.size());
    rows.push_back({.pipeline = before.at("pipeline"),
                    .milliseconds = {milliseconds(before), milliseconds(after)},
                    .instructions = {before.at("instructions"), after.at("instructions")}});
  }
  return rows;
}

std::string first_difference(const json& a, const json& b, double growth) {
  for (std::size_t i = 0; i < a.at("pipelines").size(); ++i) {
    const json& before = a["pipelines"][i];
    const json& after = b.at("pipelines").at(i);
    const std::string name = before.at("pipeline");
    if (before.at("result") != after.at("result")) return fmt::format("pipeline {} {}", name, result_text(after));
    const json& few = before.at("instructions");
    const json& many = after.at("instructions");
    if (growth == 0 || few.is_null() || many.is_null()) continue;
    if (many.get<double>() > few.get<double>() * (1 + growth / 100)) {
      return fmt::format("pipeline {} grows from {} to {} instructions", name, few.dump(), many.dump());
    }
  }
  return {};
}

void print_comparison(std::span<const ComparedPipeline> pipelines) {
  const auto row = [](const auto&... cells) {
    fmt::print("{}\n", printable(fmt::format("{:<16} {:>9} {:>9} {:>8} {:>9} {:>9} {:>7}", cells...)));
  };
  row("PIPELINE", "A ms", "B ms", "SPEED-UP", "A INSTR.", "B INSTR.", "GROWTH");
  for (const auto& [name, time, code] : pipelines) {
    row(name, cell(time[0], 2), cell(time[1], 2), ratio(time[0], time[1], 2), cell(code[0], 0), cell(code[1], 0),
        ratio(code[1], code[0], 3));
  }
}

}  // namespace whittle::cli
