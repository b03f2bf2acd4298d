#include "cli/ab/summary.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

#include "cli/ab/figure.h"
#include "cli/support/json.h"
#include "cli/support/messages.h"
#include "cli/support/statistics.h"
#include "core/formats/dump_names.h"

namespace whittle::cli::ab {
namespace {

using nlohmann::json;

constexpr std::size_t kWorstStalls = 5;

using Reading = std::function<std::optional<double>(const Measured&)>;

double sum(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

json spread_json(const std::vector<double>& values) {
  if (values.empty()) return nullptr;
  return {{"median", median(values)}, {"min", std::ranges::min(values)}, {"max", std::ranges::max(values)}};
}

json figure_json(const Figure& figure) {
  const std::optional<double> speedup = figure.speedup();
  return {{"a", spread_json(figure.a)},
          {"b", spread_json(figure.b)},
          {"speedup", speedup ? json(*speedup) : json()},
          {"verdict", figure.verdict()}};
}

// Drivers choose their own names. The sum of any other statistic, such as occupancy or a hash, means nothing.
bool adds_up(std::string_view statistic) {
  const std::string name = lower_case(statistic);
  return std::ranges::any_of(std::array{"instruction", "register", "gpr", "spill"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

// Of the executables that both arms have.
json instructions_json(const json& statistics) {
  json totals = {{"a", nullptr}, {"b", nullptr}};
  for (const json& row : statistics) {
    if (!counts_instructions(row["name"].get<std::string>()) || row["a"].is_null() || row["b"].is_null()) continue;
    for (const char* arm : {"a", "b"}) add_to(totals[arm], row[arm].get<std::uint64_t>());
  }
  return totals;
}

class Summarizer {
 public:
  Summarizer(const Arm& a, const Arm& b) : a_(a), b_(b) {
    for (const Arm* arm : {&a_, &b_}) {
      for (const Measured& run : arm->timed) runs_.push_back(&run);
    }
    for (const Measured* run : runs_) {
      for (const auto& [id, pipeline] : run->pipelines) examples_.emplace(id, &pipeline);
    }
    for (const auto& [id, example] : examples_) {
      std::size_t count = SIZE_MAX;
      for (const Measured* run : runs_) count = std::min(count, creations(*run, id).size());
      if (count != 0) matched_[id] = count;
    }
  }

  json summary() {
    json result = {{"version", kSummaryVersion}, {"kind", a_.timed.empty() ? "run" : "ab"}, {"times_ms", times()}};
    result["creation_speedup"] = result["times_ms"].value("/creation/speedup"_json_pointer, json());
    result["stalls"] = stalls();
    result["matched_pipelines"] = matched_.size();
    json& pipelines = result["pipelines"] = json::array();
    for (const auto& [id, example] : examples_) pipelines.push_back(pipeline_json(id, *example));
    const auto cost = [](const json& pipeline) {
      const json& time = pipeline["creation_ms"];
      return time[time["a"].is_null() ? "b" : "a"]["median"].get<double>();
    };
    std::ranges::stable_sort(pipelines.get_ref<json::array_t&>(), std::greater(), cost);
    result["spirv_bytes"] = {{"a", bytes_.first}, {"b", bytes_.second}};
    result["matched_stages"] = stages_;
    result["rewritten_stages"] = {{"a", rewritten_.first}, {"b", rewritten_.second}};
    result["statistics"] = json::object();
    for (const auto& [name, totals] : statistics_)
      result["statistics"][name] = {{"a", totals.first}, {"b", totals.second}};
    add_circumstances(result);
    return result;
  }

 private:
  static std::span<const CreationTime> creations(const Measured& run, const std::string& id) {
    const auto found = run.pipelines.find(id);
    return found == run.pipelines.end() ? std::span<const CreationTime>() : found->second.creations;
  }

  // Counts a pipeline only as often as every run made it, so that a run that ended early does not look fast.
  [[nodiscard]] std::optional<double> time_of(const Measured& run, const std::string& id,
                                              double CreationTime::* part) const {
    std::span<const CreationTime> all = creations(run, id);
    if (all.empty()) return std::nullopt;
    if (matched_.contains(id)) all = all.first(matched_.at(id));
    double total = 0;
    for (const CreationTime& time : all) total += time.*part;
    return total;
  }

  [[nodiscard]] Figure figure_of(const Reading& read) const {
    Figure figure;
    for (const auto& [arm, values] : {std::pair(&a_, &figure.a), std::pair(&b_, &figure.b)}) {
      for (const Measured& run : arm->timed) {
        if (const std::optional<double> value = read(run)) values->push_back(*value);
      }
    }
    return figure;
  }

  [[nodiscard]] json times() const {
    json all = json::object();
    const auto add = [&](const std::string& name, const Reading& read) {
      const Figure figure = figure_of(read);
      if (figure.b.empty() || figure.a.empty() != a_.timed.empty()) return;
      json& added = all[name] = figure_json(figure);
      added["b"]["runs"] = figure.b;
      if (!figure.a.empty()) added["a"]["runs"] = figure.a;
    };
    for (const auto& [name, part] :
         {std::pair("creation", &CreationTime::total), {"whittle", &CreationTime::whittle}}) {
      add(name, [&, part = part](const Measured& run) {
        double total = 0;
        for (const auto& [id, count] : matched_) total += *time_of(run, id, part);
        return matched_.empty() ? std::nullopt : std::optional(total);
      });
    }
    add("longest_stall", [](const Measured& run) {
      std::optional<double> longest;
      for (const auto& [key, call] : run.calls) longest = std::max(longest.value_or(0), call.time);
      return longest;
    });
    if (a_.timed.empty()) return all;

    const auto add_if_any = [&](const std::string& name, std::vector<double> Measured::* member, const auto& read) {
      add(name,
          [&](const Measured& run) { return (run.*member).empty() ? std::nullopt : std::optional(read(run.*member)); });
    };
    const auto submissions = [](const Measured* run) { return run->submissions.size(); };
    if (std::ranges::count(runs_, submissions(runs_.front()), submissions) == std::ssize(runs_)) {
      add_if_any("gpu", &Measured::submissions, sum);
    }
    for (const auto& [name, member] :
         {std::pair("submission", &Measured::submissions), {"frame", &Measured::frame_times}}) {
      add_if_any(fmt::format("{}_mean", name), member,
                 [](const std::vector<double>& values) { return sum(values) / static_cast<double>(values.size()); });
      for (const int percent : {50, 95, 99}) {
        add_if_any(fmt::format("{}_p{}", name, percent), member,
                   [&](const std::vector<double>& values) { return percentile(values, percent / 100.0); });
      }
    }
    add("whole_run", [](const Measured& run) { return run.whole_run; });
    return all;
  }

  // Calls are matched by the pipelines that they make, and ranked by the slower arm.
  [[nodiscard]] json stalls() const {
    using Pipelines = std::vector<std::string>;
    std::map<Pipelines, Figure> figures;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
      std::map<Pipelines, double> longest;
      for (const auto& [key, call] : runs_[index]->calls) {
        Pipelines made = call.pipelines;
        std::ranges::sort(made);
        longest[made] = std::max(longest[made], call.time);
      }
      for (const auto& [made, time] : longest)
        (index < a_.timed.size() ? figures[made].a : figures[made].b).push_back(time);
    }
    std::multimap<double, const decltype(figures)::value_type*, std::greater<>> ranked;
    for (const auto& entry : figures) ranked.emplace(std::max(median(entry.second.a), median(entry.second.b)), &entry);
    json worst = json::array();
    for (auto next = ranked.begin(); next != ranked.end() && worst.size() < kWorstStalls; ++next) {
      worst.push_back({{"pipelines", next->second->first}, {"time_ms", figure_json(next->second->second)}});
    }
    return worst;
  }

  static const MeasuredPipeline* find_in(const Arm& arm, const std::string& id) {
    for (const Measured& run : arm.timed) {
      if (const auto found = run.pipelines.find(id); found != run.pipelines.end()) return &found->second;
    }
    return nullptr;
  }

  static json code_json(const StageRecord& stage, const std::filesystem::path& shaders, bool original) {
    const bool rewritten = !original && (stage.outcome == Outcome::kOptimized || stage.outcome == Outcome::kReplaced);
    json code = {{"bytes", original ? stage.bytes_in : stage.bytes_out}, {"rewritten", rewritten}};
    if (!original) code.update({{"outcome", outcome_name(stage.outcome)}, {"reason", stage.reason}});
    const std::string name = rewritten ? rewritten_file(stage.shader, stage.variant) : original_file(stage.shader);
    // The name comes from a file that anyone may have written.
    if (!shaders.empty() && !stage.shader.empty() && name.find('/') == std::string::npos) code["file"] = shaders / name;
    return code;
  }

  json stage_json(const std::string& id, const StageRecord& stage, std::size_t position) {
    json result = {{"shader", stage.shader},
                   {"name", stage.name},
                   {"stage", stage.stage},
                   {"entry_point", stage.entry_point},
                   {"constants", json::object()}};
    // In decimal strings, as a JavaScript number holds only 53 bits.
    for (const auto& [constant, bits] : stage.constants) result["constants"][constant] = std::to_string(bits);
    for (const auto& [key, arm] : {std::pair("a", &a_), std::pair("b", &b_)}) {
      const MeasuredPipeline* made = find_in(*arm, id);
      const bool has_stage = made != nullptr && position < made->stages.size();
      result[key] = has_stage ? code_json(made->stages[position], arm->shaders, false) : json();
    }
    if (a_.timed.empty()) result["a"] = code_json(stage, b_.shaders, true);
    if (matched_.contains(id) && !result["a"].is_null() && !result["b"].is_null()) {
      ++stages_;
      rewritten_.first += result["a"]["rewritten"] == true ? 1 : 0;
      rewritten_.second += result["b"]["rewritten"] == true ? 1 : 0;
      bytes_.first += result["a"]["bytes"].get<std::uint64_t>();
      bytes_.second += result["b"]["bytes"].get<std::uint64_t>();
    }
    return result;
  }

  json statistics_json(const std::string& id) {
    std::map<Statistics::key_type, std::array<json, 2>> values;
    for (const std::size_t side : {0, 1}) {
      const auto& surveyed = (side == 0 ? a_ : b_).survey.pipelines;
      if (!surveyed.contains(id)) continue;
      for (const auto& [key, value] : surveyed.at(id).statistics) values[key].at(side) = value;
    }
    json rows = json::array();
    for (const auto& [key, both] : values) {
      rows.push_back({{"executable", key.first}, {"name", key.second}, {"a", both[0]}, {"b", both[1]}});
      // A driver may compile one arm's shader in more widths than the other's.
      if (!adds_up(key.second) || both[0].is_null() || both[1].is_null()) continue;
      statistics_[key.second].first += both[0].get<double>();
      statistics_[key.second].second += both[1].get<double>();
    }
    return rows;
  }

  json pipeline_json(const std::string& id, const MeasuredPipeline& example) {
    const auto times_of = [&](double CreationTime::* part) {
      return figure_of([&](const Measured& run) { return time_of(run, id, part); });
    };
    const Figure whittle = times_of(&CreationTime::whittle);
    json stages = json::array();
    for (const StageRecord& stage : example.stages) stages.push_back(stage_json(id, stage, stages.size()));
    json statistics = statistics_json(id);
    json instructions = instructions_json(statistics);
    return {{"pipeline", id},
            {"route", example.route},
            {"matched", matched_.contains(id)},
            {"count", matched_.contains(id) ? matched_.at(id) : example.creations.size()},
            {"creation_ms", figure_json(times_of(&CreationTime::total))},
            {"whittle_ms", {{"a", median(whittle.a)}, {"b", median(whittle.b)}}},
            {"stages", std::move(stages)},
            {"instructions", std::move(instructions)},
            {"statistics", std::move(statistics)}};
  }

  void add_circumstances(json& result) const {
    std::set<std::string> devices;
    std::set<std::string> notes;
    std::vector<const Measured*> all = runs_;
    all.insert(all.end(), {&a_.survey, &b_.survey});
    for (const Measured* run : all) {
      devices.insert(run->devices.begin(), run->devices.end());
      notes.insert(run->notes.begin(), run->notes.end());
    }
    if (const std::size_t unmatched = examples_.size() - matched_.size()) {
      notes.insert(fmt::format("the totals leave out {} that not every run made", count_of(unmatched, "pipeline")));
    }
    result["devices"] = devices;
    result["notes"] = notes;
  }

  const Arm& a_;
  const Arm& b_;
  std::vector<const Measured*> runs_;  // A's, then B's
  std::map<std::string, const MeasuredPipeline*> examples_;
  std::map<std::string, std::size_t> matched_;  // how often every run made each
  // Totals of the matched pipelines; a pair has A's and B's.
  std::size_t stages_ = 0;
  std::pair<std::size_t, std::size_t> rewritten_;
  std::pair<std::uint64_t, std::uint64_t> bytes_;
  std::map<std::string, std::pair<double, double>> statistics_;
};

}  // namespace

json summarize(const Arm& a, const Arm& b) { return Summarizer(a, b).summary(); }

}  // namespace whittle::cli::ab
