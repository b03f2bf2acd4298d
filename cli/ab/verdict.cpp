// The findings in words. A tone is "good", "bad" or "plain".
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/ab/summary.h"
#include "cli/support/messages.h"

namespace whittle::cli::ab {
namespace {

using nlohmann::json;

std::string number(double value) {
  return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 3);
}

std::string spread_text(const json& spread) {
  std::string middle = number(spread["median"]) + " ms";
  if (spread["min"] == spread["max"]) return middle;
  return fmt::format("{} ({} to {})", middle, number(spread["min"]), number(spread["max"]));
}

std::string change_text(const json& figure) {
  if (figure["verdict"] == "noise" || figure["speedup"].is_null()) return "within the noise";
  const double speedup = figure["speedup"];
  const double factor = std::max(speedup, 1 / speedup);
  return fmt::format("{:.{}f} times as {}{}", factor, factor < 2 ? 2 : 1, speedup >= 1 ? "fast" : "slow",
                     figure["verdict"] == "unknown" ? " (one run, noise unknown)" : "");
}

class Verdict {
 public:
  explicit Verdict(const json& summary) : summary_(summary), times_(summary["times_ms"]) {
    if (summary_.contains("outputs")) add_outputs();
    add_time("Pipeline creation", "creation");
    if (times_.contains("whittle")) {
      add("Whittle's share", fmt::format("{} of that, for {}", spread_text(times_["whittle"]["b"]),
                                         count_of(summary_["matched_pipelines"], "pipeline")));
    }
    const bool several = summary_["pipelines"].size() > 1;
    if (several) add_time("Longest stall", "longest_stall");
    times_.contains("gpu") ? add_time("GPU time", "gpu") : add_time("Mean submission", "submission_mean");
    add_time("Median frame", "frame_p50");
    add_time("99th percentile", "frame_p99");
    add_time("Whole run", "whole_run");
    add_code();
    if (!several) return;
    add_extreme("Gains most", "faster");
    add_extreme("Loses most", "slower");
  }

  [[nodiscard]] const json& lines() const { return lines_; }

  [[nodiscard]] std::string headline() const {
    if (summary_["kind"] == "run") {
      return fmt::format("{} took {} to create", count_of(summary_["pipelines"].size(), "pipeline"),
                         spread_text(times_["creation"]["b"]));
    }
    if (summary_["same"] == false) return "The outputs differ";
    if (summary_["pipelines"].empty()) return "Nothing was compared: the program made no Vulkan pipeline";
    const std::string output = noisy_ ? "No output differs beyond the program's own noise" : "The output is the same";
    if (!times_.contains("creation")) return output + ", and no pipeline is in every run";
    const json& creation = times_["creation"];
    if (creation["verdict"] == "noise") return output + ", and creation times are within the noise";
    return fmt::format("{}, and pipeline creation is {}", output, change_text(creation));
  }

 private:
  void add(std::string_view label, std::string_view text, std::string_view tone = "plain") {
    lines_.push_back({{"label", label}, {"text", text}, {"tone", tone}});
  }

  void add_figure(std::string_view label, const json& figure, std::string_view subject = {}) {
    if (figure["a"].is_null()) return add(label, spread_text(figure["b"]));
    add(label,
        fmt::format("{}{}: {} -> {}", subject, change_text(figure), spread_text(figure["a"]), spread_text(figure["b"])),
        figure["verdict"] == "faster"   ? "good"
        : figure["verdict"] == "slower" ? "bad"
                                        : "plain");
  }

  void add_time(std::string_view label, const char* name) {
    if (times_.contains(name)) add_figure(label, times_[name]);
  }

  void add_outputs() {
    std::vector<std::string> same;
    for (const json& output : summary_["outputs"]) {
      const std::string name = output["name"];
      const std::string text = name + ": " + output["detail"].get<std::string>();
      if (output["verdict"] == "different") add("DIFFERENT", text, "bad");
      if (output["verdict"] == "noise") add("Noisy", text);
      if (output["verdict"] == "same") same.push_back(name);
      noisy_ |= output["verdict"] == "noise";
    }
    if (!same.empty())
      add("Same", fmt::format("{}", fmt::join(same, ", ")), summary_["same"] == true ? "good" : "plain");
  }

  void add_code() {
    if (summary_["matched_pipelines"] == 0) return;
    const json& bytes = summary_["spirv_bytes"];
    add("SPIR-V", fmt::format("{} -> {}; {} of {} rewritten", format_bytes(bytes["a"]), format_bytes(bytes["b"]),
                              summary_["rewritten_stages"]["b"].get<std::size_t>(),
                              count_of(summary_["matched_stages"], "stage")));
    std::vector<std::string> totals;
    for (const auto& [name, total] : summary_["statistics"].items()) {
      if (total["a"] == 0 && total["b"] == 0) continue;
      totals.push_back(fmt::format("{} {} -> {}", name, total["a"].get<double>(), total["b"].get<double>()));
    }
    if (!totals.empty()) add("Driver's totals", fmt::format("{}", fmt::join(totals, "; ")));
  }

  // Among many pipelines some always pass for changed, so those whose code is the same in both arms are left out.
  void add_extreme(std::string_view label, std::string_view verdict) {
    const json* extreme = nullptr;
    double most = 0;
    for (const json& pipeline : summary_["pipelines"]) {
      const json& time = pipeline["creation_ms"];
      if (time["verdict"] != verdict || pipeline["matched"] == false) continue;
      const double change = std::abs(time["a"]["median"].get<double>() - time["b"]["median"].get<double>());
      const bool rewritten = std::ranges::any_of(pipeline["stages"], [](const json& stage) {
        return stage["a"].is_object() && stage["b"].is_object() &&
               (stage["a"]["rewritten"] == true || stage["b"]["rewritten"] == true);
      });
      if (!rewritten || change <= most) continue;
      most = change;
      extreme = &pipeline;
    }
    if (extreme == nullptr) return;
    add_figure(label, (*extreme)["creation_ms"],
               fmt::format("pipeline {}, ", (*extreme)["pipeline"].get<std::string>()));
  }

  const json& summary_;
  const json& times_;
  json lines_ = json::array();
  bool noisy_ = false;
};

}  // namespace

void add_verdict(json& summary) {
  const Verdict verdict(summary);
  summary["headline"] = verdict.headline();
  summary["verdict"] = verdict.lines();
}

void print_verdict(const json& summary) {
  const auto line = [](std::string_view label, const std::string& text) {
    fmt::print("  {:<18} {}\n", label, printable(text));
  };
  fmt::print("{}.\n", summary["headline"].get<std::string>());
  if (summary.contains("arms")) {
    line("A -> B", fmt::format("{} -> {}", summary["arms"]["a"]["name"].get<std::string>(),
                               summary["arms"]["b"]["name"].get<std::string>()));
  }
  for (const json& finding : summary["verdict"]) line(finding["label"].get<std::string>(), finding["text"]);
  for (const json& note : summary["notes"]) line("Note", note);
}

}  // namespace whittle::cli::ab
