#include "layer/measure/journal.h"

#include <fmt/format.h>

#include "core/formats/measurements.h"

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

void Journal::write(std::string_view kind, const std::function<void(JsonWriter&)>& write_members) const {
  if (!file_) return;
  JsonWriter out;
  out.begin_object();
  out.member("version", kMeasurementsVersion);
  out.member("kind", kind);
  out.member("process", os::process_id());
  write_members(out);
  out.end_object();
  out.end_line();
  if (file_.append(out.text()) || !log_.first_time("measurements-failed", {})) return;
  log_.write(LogLevel::kError, "measurements-failed", "the measurements are incomplete: their file cannot grow");
}

void Journal::note(const std::string& text) const {
  if (!log_.first_time("not-measured", digest(text))) return;
  log_.write(LogLevel::kWarning, "not-measured", text);
  write("note", [&](JsonWriter& out) { out.member("text", text); });
}

}  // namespace whittle
