#include "layer/diagnostics/report.h"

#include <fmt/format.h>
#include <vulkan/vk_enum_string_helper.h>

#include <utility>

#include "core/text/json_writer.h"
#include "core/text/text.h"

namespace whittle {
namespace {

void write_record(JsonWriter& out, const FinishedCall& call, const Stage& stage, const std::string& pipeline) {
  out.begin_object();
  out.member("version", kReportVersion);
  out.member("shader", stage.hash());
  out.member("name", stage.name);
  out.member("stage", vulkan_stage_name(stage.kind));
  out.member("entry_point", stage.entry_point);
  out.key("constants").begin_object();
  for (const Constant& constant : stage.constants) out.member(std::to_string(constant.id), constant.bits);
  out.end_object();
  out.member("outcome", outcome_name(stage.ruling.outcome));
  out.member("reason", stage.ruling.reason.text);
  out.member("why", name_of(stage.ruling.reason.why));
  out.member("cached", stage.cached);
  out.member("bytes_in", stage.original_words().size_bytes());
  out.member("bytes_out", stage.driver_words().size_bytes());

  const auto shares = static_cast<double>(call.stages.size());
  out.key("time_us").begin_object();
  out.member("cache", microseconds(stage.times.cache));
  out.member("analyse", microseconds(stage.times.analyse));
  out.member("specialize", microseconds(stage.times.specialize));
  out.member("validate", microseconds(stage.times.validate));
  out.member("layer", microseconds(call.layer_time / shares));
  out.member("driver", microseconds(call.driver_time / shares));
  out.end_object();

  out.member("variant", hash_text(stage.variant()));
  out.member("route", route_name(call.route));
  out.member("pipeline", pipeline);
  out.member("process", os::process_id());
  out.member("call", call.serial);
  out.member("index", stage.index);
  out.member("result", string_VkResult(call.result));
  if (const std::optional<Measures>& measures = stage.ruling.measures) {
    out.key("measures").begin_object();
    for (std::size_t i = 0; i < measures->size(); ++i) out.member(kMeasureNames.at(i), measures->at(i));
    out.end_object();
  }
  out.end_object();
  out.end_line();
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
  JsonWriter lines;
  std::string pipeline;
  for (const Stage& stage : call.stages) {
    const std::span<const Stage> siblings = stages_at(call.stages, stage.index);
    if (&stage == &siblings.front()) pipeline = pipeline_hash(siblings);
    write_record(lines, call, stage, pipeline);
  }
  for (const os::File& file : files_) {
    if (file.append(lines.text()) || !log.first_time("report-failed", {})) continue;
    log.write(LogLevel::kError, "report-failed", "the report is incomplete: its file cannot grow");
  }
}

}  // namespace whittle
