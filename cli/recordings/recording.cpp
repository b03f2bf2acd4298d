#include "cli/recordings/recording.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/support/loader.h"
#include "cli/support/messages.h"
#include "core/shaders/shader.h"
#include "core/system/files.h"

namespace whittle::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedStage, shader, variant, name, stage)

namespace {

using nlohmann::json;

// What reads a description recurses, and the parser does not.
constexpr int kMaxDepth = 200;

void require_depth(const json& value, int levels_left) {
  if (!value.is_structured()) return;
  if (levels_left == 0) fail("a description is nested too deeply");
  for (const json& part : value) require_depth(part, levels_left - 1);
}

std::vector<std::uint32_t> read_code(std::string_view bytes) {
  std::vector<std::uint32_t> words = to_words(bytes);
  if (!Shader::make(words.data(), bytes.size(), Shader::Storage::kBorrow)) fail("a shader in it is not SPIR-V");
  return words;
}

}  // namespace

json parse_description(std::string_view text) {
  json value = json::parse(text);
  require_depth(value, kMaxDepth);
  return value;
}

Recording::Recording(const std::filesystem::path& file) try : bytes_(read_bytes(file, SIZE_MAX)) {
  records_ = split_records(bytes_);
  for (const auto& [kind, id, content] : records_.whole) {
    if (kind == RecordKind::kDevice || kind == RecordKind::kObject) descriptions_.emplace(id, content);
    if (kind == RecordKind::kShader) shaders_.emplace(id, read_code(content));
    if (kind == RecordKind::kCall) add_call(content);
  }
  if (cut_short() == 0) return;
  warn("{}: passed over {} cut short, as when a program is killed", file.string(), count_of(cut_short(), "record"));
} catch (const json::exception& error) {
  fail("cannot read {}: it is damaged: {}", file.string(), error.what());
} catch (const std::runtime_error& error) {
  fail("cannot read {}: {}", file.string(), error.what());
}

void Recording::add_call(std::string_view text) {
  const json described = parse_description(text);
  RecordedCall call{.device = described.at("device"), .route = described.at("route"), .text = text};
  for (const json& pipeline : described.at("pipelines").get_ref<const json::array_t&>()) {
    const json& info = pipeline.at("create_info");
    call.pipelines.push_back({.pipeline = pipeline.at("pipeline"),
                              .libraries = pipeline.at("libraries"),
                              .stages = pipeline.at("stages"),
                              .library_id = info.is_string() ? info.get<std::string>() : ""});
    for (const RecordedStage& stage : call.pipelines.back().stages) stages_.emplace(stage.variant, stage);
  }
  if (call.pipelines.empty()) fail("a call in it makes nothing");
  calls_.push_back(std::move(call));
}

std::string Recording::compacted() const {
  std::string bytes;
  std::set<std::string_view> seen;
  for (const auto& [kind, id, content] : records_.whole) {
    if (kind == RecordKind::kCall || seen.insert(id).second) append_record(bytes, kind, content);
  }
  return bytes;
}

std::string_view Recording::description(const std::string& id) const {
  const auto found = descriptions_.find(id);
  if (found == descriptions_.end()) fail("the recording lacks an object that it is made from");
  return found->second;
}

const RecordedStage& Recording::stage(const std::string& variant) const {
  const auto found = stages_.find(variant);
  if (found == stages_.end()) fail("the recording lacks one of its stages");
  return found->second;
}

std::span<const std::uint32_t> Recording::code(const RecordedStage& stage) const {
  if (stage.shader.empty()) fail("a stage came without SPIR-V, as when it is given by a module identifier");
  const auto found = shaders_.find(stage.shader);
  if (found == shaders_.end()) fail("the recording lacks one of its shaders");
  return found->second;
}

json create_infos_of(const RecordedCall& call) {
  json described = parse_description(call.text);
  json infos = json::array();
  for (json& pipeline : described["pipelines"]) infos.push_back(std::move(pipeline["create_info"]));
  return infos;
}

bool expand_recording(std::vector<std::string>& command) {
  std::error_code unreadable;
  if (command.size() != 1 || !std::filesystem::is_regular_file(command.front(), unreadable)) return false;
  std::string start(kRecordMarker.size(), '\0');
  std::ifstream(command.front(), std::ios::binary).read(start.data(), std::ssize(start));
  if (start != kRecordMarker) return false;
  command = {own_path(), "replay", std::filesystem::absolute(command.front())};
  return true;
}

}  // namespace whittle::cli
