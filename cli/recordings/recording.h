// A recording, read whole. It may come from anyone: what is damaged throws Error.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/formats/recording.h"

namespace whittle::cli {

struct RecordedStage {
  std::string shader;  // empty if it came without SPIR-V
  std::string variant;
  std::string name;
  std::string stage;
};

struct RecordedPipeline {
  std::string pipeline;                // its hash
  std::vector<std::string> libraries;  // the hashes of those that it links
  std::vector<RecordedStage> stages;
  std::string library_id;  // by which links name it, if it is a library
};

struct RecordedCall {
  std::string device;  // its id
  std::string route;
  std::vector<RecordedPipeline> pipelines;
  std::string_view text;
};

class Recording {
 public:
  // Warns of records that were cut short.
  explicit Recording(const std::filesystem::path& file);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  [[nodiscard]] const std::vector<RecordedCall>& calls() const { return calls_; }
  [[nodiscard]] std::size_t shader_count() const { return shaders_.size(); }
  [[nodiscard]] std::size_t cut_short() const { return records_.cut_short; }
  // The whole records, with each device, object and shader once.
  [[nodiscard]] std::string compacted() const;

  // These throw Error if the recording lacks it.
  [[nodiscard]] std::string_view description(const std::string& id) const;
  [[nodiscard]] const RecordedStage& stage(const std::string& variant) const;
  [[nodiscard]] std::span<const std::uint32_t> code(const RecordedStage& stage) const;

 private:
  void add_call(std::string_view text);

  std::string bytes_;
  StoredRecords records_;
  std::vector<RecordedCall> calls_;
  std::map<std::string, std::string_view> descriptions_;  // of devices and objects
  std::map<std::string, std::vector<std::uint32_t>> shaders_;
  std::map<std::string, RecordedStage> stages_;  // by variant
};

// Throws Error if it is nested too deeply.
nlohmann::json parse_description(std::string_view text);

// One for each of its pipelines.
nlohmann::json create_infos_of(const RecordedCall& call);

// If a command line is only the name of a recording, turns it into the command that replays that, and gives true.
bool expand_recording(std::vector<std::string>& command);

}  // namespace whittle::cli
