#include <algorithm>
#include <map>

#include "cli/incidents/completeness.h"
#include "cli/incidents/lookup.h"
#include "cli/incidents/reproducer.h"
#include "cli/incidents/search.h"
#include "cli/incidents/trial.h"
#include "cli/support/files.h"
#include "cli/support/progress.h"
#include "cli/support/subcommand.h"
#include "core/shaders/input_fault.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

// Every step that keeps a hang costs the whole limit.
constexpr double kStepSeconds = 2;

// What must stay the same as a module shrinks.
struct KindOfVerdict {
  bool operator==(const KindOfVerdict&) const = default;

  Validity validity;
  std::string complaint;  // without ids and names, which change
};

KindOfVerdict kind_of(const Verdict& verdict) {
  KindOfVerdict kind{.validity = verdict.validity};
  for (const std::string_view word : split(std::string_view(verdict.fault).substr(0, verdict.fault.find('\n')), ' ')) {
    if (word.find_first_of("0123456789%") == std::string_view::npos) kind.complaint += std::string(word) + ' ';
  }
  return kind;
}

std::size_t code_bytes(const Incident& incident) {
  std::map<std::string, std::size_t> sizes;
  for (const IncidentStage& entry : incident.stages) sizes[entry.shader] = entry.stage.original_words().size_bytes();
  std::size_t total = 0;
  for (const auto& [shader, size] : sizes) total += size;
  return total;
}

std::string title_of(const IncidentStage& entry) {
  return fmt::format("the {} shader", entry.stage.kind != 0 ? vulkan_stage_name(entry.stage.kind) : "module's");
}

class Reduce : public Subcommand {
 public:
  std::vector<Argument> arguments() override {
    return {{"incident", &name_, kIncidentHelp, "INCIDENT", true},
            {"-o,--out", &out_, "A new or empty folder for the result (default: reduced-ID)", "FOLDER"},
            {"--code",
             &code_,
             "Which code to reduce (default: the original, if it has the fault)",
             "CODE",
             false,
             {"original", "rewritten"}},
            {"--timeout", &time_limit_,
             "When a call counts as hung (default: 2; the incident's hang_timeout for the first and last)", "SECONDS"}};
  }

  [[nodiscard]] std::string footer() const override {
    return "The folder always holds the smallest case so far, so nothing is lost by interrupting.";
  }

  int run() override {
    const Incident incident = load_incident(find_incident(name_));
    require_whole(incident);
    if (out_.empty()) out_ = "reduced-" + incident.id;
    if (fs::exists(out_) && (!fs::is_directory(out_) || !fs::is_empty(out_))) {
      fail("{} exists and is not an empty folder; choose another with --out", out_);
    }
    require_spirv_reduce();
    const double full_limit = time_limit_ > 0 ? time_limit_ : default_time_limit(incident);
    find_fault_to_keep(incident, full_limit);
    if (time_limit_ == 0) time_limit_ = fate_.hangs() ? std::min(full_limit, kStepSeconds) : full_limit;
    const std::size_t bytes_before = code_bytes(best_);
    write_reproducer(best_, fate_.text(), out_);

    progress_.emplace("reducing", 0);
    drop_create_infos();
    // Later stages first, so that inputs go before the outputs that feed them.
    for (const std::string& variant : variants_last_first()) shrink(variant);
    progress_.reset();

    if (time_limit_ < full_limit && fate_of(best_, full_limit) != fate_) {
      fail("the result in {} takes more than {:g} s, but does not hang; try a longer --timeout", out_, time_limit_);
    }
    fmt::print("Reduced {} to {} in {}; it still {}.\nAttach {} to the report.\n", format_bytes(bytes_before),
               format_bytes(code_bytes(best_)), count_of(trials_, "trial"), fate_.text(), printable(out_));
    return 0;
  }

 private:
  Fate fate_of(const Incident& incident, double time_limit) {
    const ScratchFolder scratch;
    if (!incident.save(scratch.path())) fail("cannot write to {}", scratch.path().string());
    ++trials_;
    return try_incident(scratch.path(), false, time_limit).fate;
  }

  void find_fault_to_keep(const Incident& incident, double time_limit) {
    const bool has_rewritten = incident.has_rewritten_code();
    if (code_ == "rewritten" && !has_rewritten) fail("nothing in this incident was rewritten");
    for (const std::string code : {"original", "rewritten"}) {
      if ((!code_.empty() && code != code_) || (code == "rewritten" && !has_rewritten)) continue;
      best_ = with_code(incident, code == "rewritten");
      fate_ = fate_of(best_, time_limit);
      say(fmt::format("the {} code {}", code, fate_.text()));
      if (!fate_.passes()) return;
    }
    fail("there is nothing to reduce: the fault does not recur here");
  }

  // Keeps the candidate if it has the same fault.
  bool improves(Incident candidate) {
    const bool same = fate_of(candidate, time_limit_) == fate_;
    if (same && code_bytes(candidate) <= code_bytes(best_)) {
      best_ = std::move(candidate);
      write_reproducer(best_, fate_.text(), out_);
    }
    progress_->advance(format_bytes(code_bytes(best_)));
    return same;
  }

  void drop_create_infos() {
    const Incident whole = best_;
    Names indices(separable_infos(whole));
    if (indices.size() < 2) return;
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = std::to_string(i);
    const auto shows_fault = [&](const Names& some) {
      std::set<std::size_t> kept;
      for (const std::string& index : some) kept.insert(std::stoul(index));
      return improves(with_infos(whole, kept));
    };
    shows_fault(find_needed(indices, shows_fault));
  }

  [[nodiscard]] Names variants_last_first() const {
    std::vector<IncidentStage> stages = best_.stages;
    // The fragment stage's bit is below those of the task and mesh stages.
    std::ranges::stable_sort(stages, std::greater(), [](const IncidentStage& entry) {
      return std::pair(entry.stage.kind == VK_SHADER_STAGE_FRAGMENT_BIT, entry.stage.kind);
    });
    Names variants;
    for (const IncidentStage& entry : stages) variants.push_back(entry.variant);
    return variants;
  }

  void shrink(const std::string& variant) {
    const auto stage_in = [&](const Incident& incident) {
      return *std::ranges::find(incident.stages, variant, &IncidentStage::variant);
    };
    const auto best_words = [&] {
      const IncidentStage entry = stage_in(best_);
      return Words(entry.stage.original_words().begin(), entry.stage.original_words().end());
    };
    const Verdict before = judge_input(best_.rules, stage_in(best_).stage);
    // Nothing could tell whether a cut had made it invalid.
    if (before.validity == Validity::kNotChecked) {
      progress_->erase();
      return say(fmt::format("{} stays whole, as it is not checked: {}", title_of(stage_in(best_)), before.fault));
    }
    // A valid module stays valid, and an invalid one stays invalid in the same way, or the fault could be a new one.
    const KindOfVerdict kind = kind_of(before);
    const bool valid = before.validity == Validity::kValid;
    std::map<Digest, bool> verdicts = {{digest(best_words()), true}};
    const StillHolds still_holds = [&](const Words& words) {
      const auto [verdict, is_new] = verdicts.try_emplace(digest(words));
      if (!is_new) return verdict->second;
      const Incident candidate = with_shader(best_, stage_in(best_).shader, words);
      const Stage stage = stage_in(candidate).stage;
      return verdict->second = stage.shader && kind_of(judge_input(best_.rules, stage)) == kind && improves(candidate);
    };

    // Cutting is far quicker on a large module; the reducer can also replace what it cannot remove.
    progress_->erase();
    say(fmt::format(
        "reducing {}, {}{}", title_of(stage_in(best_)),
        format_bytes(stage_in(best_).stage.original_words().size_bytes()),
        valid ? "" : ": it is invalid, and SPIRV-Tools' reducer takes only valid code, so it is only cut down"));
    cut_instructions(best_words(), still_holds);
    if (!valid) return;
    const std::string complaint = run_spirv_reduce(best_words(), still_holds);
    progress_->erase();
    if (!complaint.empty()) warn("spirv-reduce failed: {}", complaint);
    cut_instructions(best_words(), still_holds);
  }

  std::string name_;
  std::string out_;
  std::string code_;
  double time_limit_ = 0;

  Incident best_;
  Fate fate_;
  std::size_t trials_ = 0;
  std::optional<Progress> progress_;
};

const Registration<Reduce> registration("reduce", "Shrink an incident's shaders to a case for a driver bug report");

}  // namespace
}  // namespace whittle::cli
