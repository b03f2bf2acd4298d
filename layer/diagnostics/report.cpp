#include "layer/diagnostics/report.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <iterator>
#include <utility>

#include "core/text/json_text.h"
#include "core/text/text.h"

namespace whittle {
namespace {

void append_record(std::string& lines, const FinishedCall& call, const Stage& stage, const std::string& pipeline) {
  const auto out = std::back_inserter(lines);
  fmt::format_to(out, R"({{"version":{},"shader":"{}","name":{},"stage":"{}","entry_point":{},"constants":{{)",
                 kReportVersion, stage.hash(), json_text(stage.name), vulkan_stage_name(stage.kind),
                 json_text(stage.entry_point));
  const char* separator = "";
  for (const Constant& constant : stage.constants) {
    fmt::format_to(out, R"({}"{}":{})", std::exchange(separator, ","), constant.id, constant.bits);
  }
  fmt::format_to(out, R"(}},"outcome":"{}","reason":{},"cached":{},"bytes_in":{},"bytes_out":{},)",
                 outcome_name(stage.ruling.outcome), json_text(stage.ruling.reason), stage.cached,
                 stage.original_words().size_bytes(), stage.driver_words().size_bytes());
  fmt::format_to(out, R"("time_us":{{"cache":{:.1f},"analyse":{:.1f},"specialize":{:.1f},"validate":{:.1f},)",
                 microseconds(stage.times.cache), microseconds(stage.times.analyse),
                 microseconds(stage.times.specialize), microseconds(stage.times.validate));
  const auto shares = static_cast<double>(call.stages.size());
  fmt::format_to(out, R"("layer":{:.1f},"driver":{:.1f}}},)", microseconds(call.layer_time) / shares,
                 microseconds(call.driver_time) / shares);
  fmt::format_to(out, R"("variant":"{}",)", hash_text(stage.content()));
  fmt::format_to(out, R"("route":"{}","pipeline":"{}","process":{},"call":{},"index":{},"result":"{}")",
                 route_name(call.route), pipeline, os::process_id(), call.serial, stage.index,
                 string_VkResult(call.result));
  lines += "}\n";
}

}  // namespace

void Report::open(const std::string& path, Log& log) {
  if (path.empty()) return;
  os::File file(path, os::File::Mode::kAppend);
  if (file) return files_.push_back(std::move(file));
  log.write(LogLevel::kError, "bad-setting",
            fmt::format("setting 'report': cannot write to '{}': {}", printable(path), file.error()));
}

void Report::join_run(const std::string& path) {
  if (path.empty()) return;
  os::File file(path, os::File::Mode::kAppend);
  if (!file) return;
  files_.push_back(std::move(file));
  std::ignore = os::File(path + kLoadedSuffix, os::File::Mode::kAppend).append(os::own_library() + '\n');
}

void Report::write(const FinishedCall& call, Log& log) const {
  if (files_.empty()) return;
  std::string lines;
  std::string pipeline;
  for (const Stage& stage : call.stages) {
    const std::span<const Stage> siblings = stages_at(call.stages, stage.index);
    if (&stage == &siblings.front()) pipeline = pipeline_hash(siblings);
    append_record(lines, call, stage, pipeline);
  }
  for (const os::File& file : files_) {
    if (file.append(lines) || !log.first_time("report-failed", {})) continue;
    log.write(LogLevel::kError, "report-failed", "the report is incomplete: its file cannot grow");
  }
}

}  // namespace whittle
