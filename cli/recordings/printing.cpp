#include "cli/recordings/printing.h"

#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/recordings/worker.h"
#include "cli/replaying/fate.h"
#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

std::string milliseconds(const json& microseconds) {
  return microseconds.is_null() ? "-" : fmt::format("{:.2f}", microseconds.get<double>() / 1e3);
}

std::string contents(const json& pipeline) {
  std::vector<std::string> parts;
  for (const json& stage : pipeline["stages"]) {
    parts.push_back(fmt::format("{} {}{}{}", stage["stage"].get<std::string>(), stage["shader"].get<std::string>(),
                                stage.contains("outcome") ? " " : "", stage.value("outcome", "")));
  }
  if (!pipeline["libraries"].empty()) parts.push_back(fmt::format("a link of {}", pipeline["libraries"].size()));
  if (pipeline["library"] == true) parts.emplace_back("a library");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_line(const std::string& text) { fmt::print("{}\n", printable(text)); }

}  // namespace

std::string result_text(const json& pipeline) {
  const std::string result = pipeline["result"];
  const std::string reason = pipeline["reason"];
  return reason.empty() ? result : fmt::format("{} ({})", result, reason);
}

void print_pipelines(const json& pipelines) {
  const auto row = [](const auto&... cells) { print_line(fmt::format("{:<16} {:>10} {:>12}  {}", cells...)); };
  row("PIPELINE", "CPU ms", "INSTRUCTIONS", "STAGES");
  for (const json& pipeline : pipelines) {
    row(pipeline["pipeline"].get<std::string>(), milliseconds(pipeline["cpu_us"]),
        pipeline["instructions"].is_null() ? "-" : pipeline["instructions"].dump(),
        contents(pipeline) + (pipeline["result"] == Fate().word() ? "" : ": " + result_text(pipeline)));
  }
}

void print_summary(const json& replay) {
  std::set<std::string> devices;
  for (const json& device : replay["devices"]) devices.insert(device["name"].get<std::string>());
  const json& totals = replay["totals"];
  print_line(fmt::format("Replayed {} of {}{}{}.", totals["passed"].dump(), count_of(totals["pipelines"], "pipeline"),
                         devices.empty() ? "" : " on ", fmt::join(devices, ", ")));
  if (!totals["cpu_us"].is_null()) print_line(fmt::format("CPU time: {} ms", milliseconds(totals["cpu_us"])));
  if (!totals["instructions"].is_null()) print_line("Machine instructions: " + totals["instructions"].dump());

  std::map<std::string, std::size_t> left_out;
  for (const json& pipeline : replay["pipelines"]) {
    if (pipeline["result"] == kLeftOut) {
      ++left_out[pipeline["reason"]];
    } else if (pipeline["result"] != Fate().word()) {
      print_line(fmt::format("Pipeline {} {}: {}", pipeline["pipeline"].get<std::string>(), result_text(pipeline),
                             contents(pipeline)));
    }
  }
  for (const auto& [reason, count] : left_out) print_line(fmt::format("Left out {}: {}", count, reason));
}

}  // namespace whittle::cli
