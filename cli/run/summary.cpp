#include <set>

#include "cli/run/aftermath.h"
#include "cli/support/files.h"
#include "cli/support/layer.h"
#include "cli/support/report.h"
#include "core/system/os.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> loaded_libraries(const fs::path& report) {
  const fs::path list = report.string() + kLoadedSuffix;
  const std::string text = fs::exists(list) ? read_file(list) : "";
  std::set<fs::path> libraries;
  for (const std::string_view line : split_lines(text)) libraries.insert(fs::weakly_canonical(line));
  return libraries;
}

void warn_of_other_copies(const std::set<fs::path>& loaded, const ReportTotals& totals) {
  // Version 0.1.0 wrote the report, but did not name itself.
  if (loaded.empty() && totals.stages != 0)
    warn("the program loaded an older copy of the layer, not {}", layer_library().string());
  for (const fs::path& library : loaded) {
    if (library != layer_library()) warn("the program loaded {}, not {}", library.string(), layer_library().string());
  }
}

}  // namespace

void summarize(const fs::path& report, const ChildResult& child) {
  ReportTotals totals;
  for_each_record(report, [&](const nlohmann::json& json) { totals.add(to_stage_record(json)); });
  const std::set<fs::path> loaded = loaded_libraries(report);
  warn_of_other_copies(loaded, totals);
  if (child.has_survivors)
    say("processes that the program started are still running; what they do from now on is not counted");
  if (totals.stages != 0) {
    say(fmt::format("{}: {}{}", count_of(totals.stages, "shader stage"), totals.outcomes(),
                    totals.cached == 0 ? "" : fmt::format(" ({} from the cache)", totals.cached)));
    say(fmt::format("SPIR-V {} -> {}; {:.1f} ms in Whittle, {:.1f} ms in the driver", format_bytes(totals.bytes_in),
                    format_bytes(totals.bytes_out), totals.layer_us / 1e3, totals.driver_us / 1e3));
  } else if (!loaded.empty()) {
    say("no shader stages seen: the layer was loaded, but the program finished creating no pipeline");
  } else {
    say("no shader stages seen: " + why_not_loaded());
  }
}

}  // namespace whittle::cli
