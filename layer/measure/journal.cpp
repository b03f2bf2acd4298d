#include "layer/measure/journal.h"

#include <fmt/format.h>

#include "core/formats/measurements.h"
#include "core/text/json_text.h"

namespace whittle {

Journal::Journal(Instance& instance) : log_(instance.log) {
  const std::filesystem::path folder = instance.settings.measure_dir;
  if (folder.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  file_ = os::File(folder / kMeasurementsFile, os::File::Mode::kAppend);
  if (file_ || !log_.first_time("measurements-failed", {})) return;
  log_.write(LogLevel::kError, "bad-setting",
             fmt::format("setting 'measure_dir': cannot write to '{}': {}", folder.string(), file_.error()));
}

void Journal::write(std::string_view kind, std::string_view fields) const {
  if (!file_) return;
  const std::string line = fmt::format("{{\"version\":{},\"kind\":\"{}\",\"process\":{},{}}}\n", kMeasurementsVersion,
                                       kind, os::process_id(), fields);
  if (file_.append(line) || !log_.first_time("measurements-failed", {})) return;
  log_.write(LogLevel::kError, "measurements-failed", "the measurements are incomplete: their file cannot grow");
}

void Journal::note(const std::string& text) const {
  if (!log_.first_time("not-measured", digest(text))) return;
  log_.write(LogLevel::kWarning, "not-measured", text);
  write("note", "\"text\":" + json_text(text));
}

}  // namespace whittle
