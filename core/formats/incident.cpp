#include "core/formats/incident.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/formats/flight_file.h"
#include "core/formats/stage_json.h"
#include "core/shaders/input_fault.h"
#include "core/system/files.h"
#include "core/system/os.h"
#include "core/text/text.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t kMaxJsonBytes = std::size_t{256} << 20U;
constexpr int kMaxJsonDepth = 200;
constexpr std::string_view kValid = "valid";

constexpr auto kEnvironments = std::to_array<std::pair<std::string_view, spv_target_env>>({
    {"vulkan1.0", SPV_ENV_VULKAN_1_0},
    {"vulkan1.1", SPV_ENV_VULKAN_1_1},
    {"vulkan1.1spv1.4", SPV_ENV_VULKAN_1_1_SPIRV_1_4},
    {"vulkan1.2", SPV_ENV_VULKAN_1_2},
    {"vulkan1.3", SPV_ENV_VULKAN_1_3},
    {"vulkan1.4", SPV_ENV_VULKAN_1_4},
});

constexpr auto kRuleNames = std::to_array<std::pair<const char*, bool Rules::*>>({
    {"relaxed_block_layout", &Rules::relaxed_block_layout},
    {"uniform_buffer_standard_layout", &Rules::uniform_buffer_standard_layout},
    {"scalar_block_layout", &Rules::scalar_block_layout},
    {"workgroup_scalar_block_layout", &Rules::workgroup_scalar_block_layout},
    {"local_size_id", &Rules::local_size_id},
    {"offset_texture_operand", &Rules::offset_texture_operand},
    {"any_width_bit_operations", &Rules::any_width_bit_operations},
});

constexpr auto kDescriptorNames = std::to_array<std::pair<const char*, DescriptorLayout Rules::*>>({
    {"buffer_descriptor", &Rules::buffer_descriptor},
    {"image_descriptor", &Rules::image_descriptor},
    {"sampler_descriptor", &Rules::sampler_descriptor},
    {"tensor_descriptor", &Rules::tensor_descriptor},
});

constexpr auto kCommands = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"graphics", "vkCreateGraphicsPipelines"},
    {"compute", "vkCreateComputePipelines"},
    {"ray-tracing", "vkCreateRayTracingPipelines"},
    {"shader-object", "vkCreateShadersEXT"},
    {kModuleRoute, "vkCreateShaderModule"},
});

Rules read_rules(const Json& json) {
  Rules rules;
  const auto name = json.at("environment").get<std::string>();
  if (!spvParseTargetEnv(name.c_str(), &rules.environment)) throw std::runtime_error("unknown environment " + name);
  for (const auto& [key, rule] : kRuleNames) rules.*rule = json.value(key, false);
  for (const auto& [key, layout] : kDescriptorNames) {
    if (!json.contains(key)) continue;
    rules.*layout = {.size = json[key].at("size"), .alignment = json[key].at("alignment")};
    if (!std::has_single_bit((rules.*layout).alignment)) throw std::runtime_error("an alignment is not a power of 2");
  }
  return rules;
}

// Readers of version 1 take any verdict but "valid" or none for a fault, so "not checked" has a member of its own.
void write_verdict(Json& stage, const std::string& code, const std::optional<Verdict>& verdict) {
  stage[code + "_verdict"] = "";
  if (!verdict) return;
  stage[code + (verdict->validity == Validity::kNotChecked ? "_not_checked" : "_verdict")] =
      verdict->validity == Validity::kValid ? std::string(kValid) : verdict->fault;
}

std::optional<Verdict> read_verdict(const Json& stage, const std::string& code) {
  if (const auto why = stage.find(code + "_not_checked"); why != stage.end()) {
    return Verdict{.validity = Validity::kNotChecked, .fault = *why};
  }
  const std::string text = stage.value(code + "_verdict", "");
  if (text.empty()) return std::nullopt;
  return text == kValid ? Verdict() : Verdict{.validity = Validity::kInvalid, .fault = text};
}

// Hashes become file names, and an incident may come from anyone.
std::string read_hash(const Json& json) {
  auto hash = json.get<std::string>();
  if (hash.find_first_not_of("0123456789abcdef") == std::string::npos) return hash;
  throw std::runtime_error(fmt::format("'{}' is not a hash", hash));
}

// `find_code(file name, hash)` gives no words if there is no such code.
template <class FindCode>
IncidentStage read_stage(const Json& json, const FindCode& find_code) {
  IncidentStage entry{.shader = read_hash(json.at("shader")),
                      .variant = read_hash(json.at("variant")),
                      .original_verdict = read_verdict(json, "original"),
                      .rewritten_verdict = read_verdict(json, "rewritten")};
  Stage& stage = entry.stage;
  const auto* kind = std::ranges::find(kStageNames, json.at("stage").get<std::string>(), &StageName::name);
  if (kind != kStageNames.end()) stage.kind = static_cast<VkShaderStageFlagBits>(kind->vulkan_bit);
  json.at("name").get_to(stage.name);
  json.at("entry_point").get_to(stage.entry_point);
  for (const Json& constant : json.at("constants")) {
    stage.constants.push_back({.id = constant.at("id"), .size = constant.at("size"), .bits = constant.at("bits")});
  }
  std::ranges::sort(stage.constants, {}, &Constant::id);
  const auto* outcome = std::ranges::find(kOutcomeNames, json.at("outcome").get<std::string>());
  if (outcome == kOutcomeNames.end()) throw std::runtime_error("a stage's outcome is unknown");
  stage.ruling = {.outcome = static_cast<Outcome>(outcome - kOutcomeNames.begin()),
                  .reason = {.text = json.at("reason")},
                  .words = find_code(entry.rewritten_file(), read_hash(json.at("rewritten"))),
                  .needs_constants = json.at("needs_constants")};
  const Words original = find_code(entry.original_file(), entry.shader);
  stage.shader = Shader::make(original.data(), std::span(original).size_bytes(), Shader::Storage::kCopy);
  return entry;
}

template <class FindCode>
Incident read_incident(std::string text, const FindCode& find_code) try {
  const Json json = Json::parse(text, [](int depth, auto /*event*/, auto& /*value*/) {
    if (depth > kMaxJsonDepth) throw std::runtime_error("it is nested too deeply");
    return true;
  });
  if (json.at("version") != kIncidentVersion) {
    throw std::runtime_error(
        fmt::format("its version is {}, and this Whittle reads {}", json.at("version").dump(), kIncidentVersion));
  }
  const Json& device = json.at("device");
  Incident incident{
      .status = json.value("status", std::string(kDied)),
      .seconds = json.value("seconds", 0.0),
      .time_ms = json.at("time_ms"),
      .program = json.at("program"),
      .process = json.at("process"),
      .hang_timeout = json.at("hang_timeout"),
      .route = json.at("route"),
      .device_name = device.at("name"),
      .setup = {.gpu = gpu_key(device.at("vendor_id"), device.at("device_id")),
                .driver = driver_key(device.at("driver_version"), device.value("pipeline_cache_uuid", "")),
                .whittle = json.at("whittle")},
      .driver_version = device.at("driver_version"),
      .call = json.value("call", ""),
      .rules = read_rules(device.at("rules")),
      .json = std::move(text)};
  std::set<std::string> variants;
  for (const Json& stage : json.at("stages")) {
    if (variants.insert(stage.at("variant")).second) incident.stages.push_back(read_stage(stage, find_code));
  }
  return incident;
} catch (const Json::exception& error) {
  throw std::runtime_error(error.what());
}

std::string verdict_lines(std::string_view code, std::size_t words, const std::optional<Verdict>& verdict) {
  std::string text = fmt::format("\n  {}: ", code);
  if (words == 0) return text + "not kept";
  text += fmt::format("{} bytes", words * sizeof(std::uint32_t));
  if (!verdict) return text;
  if (verdict->validity == Validity::kValid) return text + ", valid";
  return text + fmt::format(", {}: {}", verdict->validity == Validity::kInvalid ? "INVALID" : "not checked",
                            fmt::join(split(verdict->fault, '\n'), "\n    "));
}

}  // namespace

std::string gpu_key(std::uint32_t vendor_id, std::uint32_t device_id) {
  return fmt::format("{:04x}-{:04x}", vendor_id, device_id);
}

std::string driver_key(std::uint32_t driver_version, std::string_view pipeline_cache_uuid) {
  return fmt::format("{:x}-{:.8}", driver_version, hash_text(digest(pipeline_cache_uuid)));
}

std::string rules_json(const Rules& rules) {
  const auto* environment = std::ranges::find(kEnvironments, rules.environment, [](auto row) { return row.second; });
  JsonWriter out;
  out.begin_object();
  out.member("environment", environment->first);
  for (const auto& [key, rule] : kRuleNames) out.member(key, rules.*rule);
  for (const auto& [key, layout] : kDescriptorNames) {
    if ((rules.*layout).size == 0) continue;
    out.key(key).begin_object();
    out.member("size", (rules.*layout).size);
    out.member("alignment", (rules.*layout).alignment);
    out.end_object();
  }
  out.end_object();
  return std::string(out.text());
}

std::string IncidentStage::title() const {
  if (stage.kind == 0) return "shader module " + shader;
  if (stage.shader || shader.empty()) return describe(stage);
  return fmt::format("{} shader {} {:?}", vulkan_stage_name(stage.kind), shader, stage.name);
}

Incident Incident::from_record(std::string_view record) {
  std::vector<std::string_view> parts = parts_of(record);
  const std::string_view text = parts.back();
  parts.pop_back();
  // Code is found by its hash, so what a power cut has damaged is not found at all.
  std::map<std::string, std::string_view> code;
  for (const std::string_view part : parts) code[hash_text(digest(part))] = part;
  Incident incident = read_incident(
      std::string(text), [&](const std::string& /*file*/, const std::string& hash) { return to_words(code[hash]); });
  // The watchdog and a later launch must agree on it.
  incident.id = fmt::format("{}-{:.6}", incident.time_text("%Y%m%d-%H%M%S"), hash_text(digest(text)));
  return incident;
}

Incident Incident::load(const fs::path& folder) {
  const auto find_code = [&](const std::string& file, const std::string& hash) {
    std::error_code error;
    if (hash.empty() || !fs::exists(folder / file, error)) return Words();
    const std::string bytes = read_bytes(folder / file, kMaxModuleBytes);
    if (hash_text(digest(bytes)) == hash) return to_words(bytes);
    throw std::runtime_error(fmt::format("{} is damaged or was edited: its hash is not {}", file, hash));
  };
  Incident incident = read_incident(read_bytes(folder / kIncidentFile, kMaxJsonBytes), find_code);
  incident.id = folder.filename();
  return incident;
}

bool Incident::save(const fs::path& folder) const {
  Json description = Json::parse(json);
  description["status"] = status;
  description["seconds"] = seconds;
  description["stages"] = Json::array();
  std::map<std::string, std::span<const std::uint32_t>> files;
  for (const IncidentStage& entry : stages) {
    Json& stage = description["stages"].emplace_back(Json::parse(stage_json(entry.stage)));
    stage.update({{"shader", entry.shader}, {"variant", entry.variant}});
    write_verdict(stage, "original", entry.original_verdict);
    write_verdict(stage, "rewritten", entry.rewritten_verdict);
    files[entry.original_file()] = entry.stage.original_words();
    files[entry.rewritten_file()] = entry.stage.ruling.words;
  }
  for (const auto& [name, words] : files) {
    if (!words.empty() && !os::write_file(folder / name, std::as_bytes(words))) return false;
  }
  // Last, since a folder with this file is a whole incident.
  const std::string text = description.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  return os::write_file(folder / kIncidentFile, std::as_bytes(std::span(text)));
}

bool Incident::has_rewritten_code() const {
  return std::ranges::any_of(stages, [](const IncidentStage& entry) { return entry.stage.rewritten(); });
}

void Incident::judge(std::size_t stage_limit) {
  for (IncidentStage& entry : std::span(stages).first(std::min(stage_limit, stages.size()))) {
    const Stage& stage = entry.stage;
    if (stage.shader) entry.original_verdict = judge_input(rules, stage);
    if (!stage.ruling.words.empty()) entry.rewritten_verdict = judge_in_context(stage.ruling.words, rules);
  }
}

std::string Incident::stage_lines(std::size_t stage_limit) const {
  std::string text;
  for (const IncidentStage& entry : std::span(stages).first(std::min(stage_limit, stages.size()))) {
    const Stage& stage = entry.stage;
    text += entry.title() + verdict_lines("original", stage.original_words().size(), entry.original_verdict);
    if (stage.rewritten()) {
      const bool own = stage.ruling.outcome == Outcome::kOptimized;
      text += verdict_lines(own ? "rewritten, which the driver got" : "replacement, which the driver got",
                            stage.ruling.words.size(), entry.rewritten_verdict);
    } else {
      text += "\n  not rewritten, so the driver got the original";
    }
    text += '\n';
  }
  if (stages.size() > stage_limit) text += fmt::format("and {} more stages\n", stages.size() - stage_limit);
  return text;
}

std::string Incident::command() const {
  const auto* found = std::ranges::find(kCommands, route, [](auto row) { return row.first; });
  return found == kCommands.end() ? route : std::string(found->second);
}

std::string Incident::time_text(const char* format) const {
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(time_ms / 1000));
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &time)};
}

}  // namespace whittle
