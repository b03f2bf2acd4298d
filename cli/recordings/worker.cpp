#include "cli/recordings/worker.h"

#include <fmt/ranges.h>
#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/replaying/fate.h"
#include "cli/replaying/gaps.h"
#include "cli/replaying/recreation.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"
#include "cli/support/statistics.h"
#include "core/system/os.h"

namespace whittle::cli {
namespace {

using nlohmann::json;

constexpr double kSetupSeconds = 60;
// A few bytes can name a large object, or its fault, any number of times.
constexpr std::size_t kMaxCallBytes = std::size_t{16} << 20U;
constexpr std::size_t kLongestReason = 500;

// A file of the layer's that grows, and that other processes may share.
class Tail {
 public:
  explicit Tail(const std::filesystem::path& path) : file_(path, std::ios::ate) {}

  // This process's records since the last time.
  std::vector<json> take() {
    std::vector<json> records;
    file_.clear();
    for (std::string line; std::getline(file_, line);) {
      json record = json::parse(line, nullptr, false);
      if (record.is_object() && record["process"] == os::process_id()) records.push_back(std::move(record));
    }
    return records;
  }

 private:
  std::ifstream file_;
};

json whole(json described) {
  const std::set<std::string> gaps = find_gaps(described);
  if (!gaps.empty()) fail("{}", fmt::join(gaps, "; "));
  return described;
}

json instructions_in(const json& executables) {
  json total;
  for (const json& executable : executables) {
    for (const auto& [name, value] : executable.at("statistics").items()) {
      if (counts_instructions(name)) add_to(total, value.get<std::uint64_t>());
    }
  }
  return total;
}

class Worker {
 public:
  Worker(const Shift& shift, const ReplayDevice& device)
      : shift_(shift),
        recreation_(device, {.code = [this](const std::string& variant) { return code(variant); },
                             .object = [this](const std::string& id) { return object(id); },
                             .within_abilities = true}) {}

  json replay(const RecordedCall& call) {
    own_libraries_.clear();
    for (const RecordedPipeline& pipeline : call.pipelines) own_libraries_.insert(pipeline.library_id);
    const json infos = create_infos_of(call);
    json results = attempt(infos);
    // One pipeline that cannot be made should not take the others with it. Shader objects may be linked.
    if (results[0]["result"] != kLeftOut || infos.size() == 1 || call.route == "shader-object") return results;
    for (std::size_t i = 0; i < infos.size(); ++i) results[i] = attempt(json::array({infos[i]}))[0];
    return results;
  }

  void finish() { recreation_.destroy(); }

 private:
  [[nodiscard]] StageCode code(const std::string& variant) const {
    const RecordedStage& stage = shift_.recording.stage(variant);
    return {.words = shift_.recording.code(stage), .name = stage.name};
  }

  json object(const std::string& id) {
    if (shift_.lost_libraries.contains(id) && !own_libraries_.contains(id)) fail("one of its libraries was not made");
    const std::string_view text = shift_.recording.description(id);
    call_bytes_ += text.size();
    if (call_bytes_ > kMaxCallBytes) fail("its description is over {}", format_bytes(kMaxCallBytes));
    return whole(parse_description(text));
  }

  json attempt(const json& infos) {
    const auto left_out = [&](const std::string& why) {
      report_.take();
      return json(infos.size(), json{{"result", kLeftOut}, {"reason", why.substr(0, kLongestReason)}});
    };
    try {
      call_bytes_ = 0;
      end_after(shift_.time_limit);
      return results_of(recreation_.call(whole(infos)));
    } catch (const json::exception& error) {
      return left_out(fmt::format("its description is damaged: {}", error.what()));
    } catch (const std::exception& error) {
      return left_out(error.what());
    }
  }

  json results_of(const CallResult& made) {
    json results = json::array();
    for (const std::uint64_t handle : made.handles) {
      const Fate fate = handle != 0 ? Fate() : Fate{Fate::Kind::kFails, string_VkResult(made.result)};
      results.push_back({{"result", fate.word()},
                         {"reason", fate.detail},
                         {"cpu_us", microseconds(made.cpu_time / made.handles.size())}});
    }
    // Libraries that had to be made again come before the call itself.
    const std::vector<json> stages = report_.take();
    for (const json& stage : stages) {
      const std::size_t index = stage.at("index");
      if (stage.at("call") == stages.back().at("call") && index < results.size()) {
        results[index]["reported"].push_back(stage);
      }
    }
    for (const json& record : measurements_.take()) {
      if (record.at("kind") != "statistics") continue;
      results.at(record.at("index").get<std::size_t>())["instructions"] = instructions_in(record.at("executables"));
    }
    return results;
  }

  const Shift& shift_;
  Recreation recreation_;
  std::set<std::string> own_libraries_;  // that the current call makes
  std::size_t call_bytes_ = 0;           // of the objects that it has named
  Tail report_{shift_.report};
  Tail measurements_{shift_.measurements};
};

}  // namespace

void work(const Shift& shift) noexcept {
  const os::File results(shift.results, os::File::Mode::kAppend);
  const auto tell = [&](const json& line) {
    if (results.append(line.dump(-1, ' ', false, json::error_handler_t::replace) + '\n')) return;
    say("error: cannot write " + shift.results.string());
    std::_Exit(1);
  };
  try {
    const std::vector<RecordedCall>& calls = shift.recording.calls();
    end_after(kSetupSeconds);
    const json recorded = parse_description(shift.recording.description(calls[shift.calls.front()].device));
    const ReplayDevice device(recorded);
    tell({{"name", device.name},
          {"recorded_on", recorded.at("name").get<std::string>()},
          {"lacks", device.abilities.lacking}});
    Worker worker(shift, device);
    Progress progress(shift.label, shift.calls.size());
    for (const std::size_t call : shift.calls) {
      tell(worker.replay(calls[call]));
      progress.advance();
    }
    end_after(kSetupSeconds);
    worker.finish();
    device.destroy();
  } catch (const std::exception& error) {
    tell({{"error", error.what()}});
  }
}

}  // namespace whittle::cli
