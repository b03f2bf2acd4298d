// Records incident-program over the marked driver, and replays that.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "core/formats/recording.h"
#include "incidents/fixture.h"

namespace whittle::test {

using nlohmann::json;

inline constexpr const char* kFile = "my game.whittle";

class RecordingTest : public IncidentTest {
 protected:
  RecordingTest() { write_shader("f.spv", "mode + 1", Stage::kFragment); }

  // With the original shaders, so that a mark that only rewriting brings out does no harm yet.
  ProcessResult record(const Arguments& command) const;
  // What `replay --json` prints.
  json replay(Arguments arguments = {}, int status = 0) const;
  [[nodiscard]] std::size_t count(RecordKind kind) const;
  // Changes the JSON of each record of that kind, and the ids by which later ones name it.
  void edit(RecordKind kind, const std::function<void(json&)>& change) const;
  void expect_error(const Arguments& arguments, const std::string& message) const;
};

// That member of each of a replay's pipelines.
std::vector<json> column(const json& replay, const std::string& pointer);

}  // namespace whittle::test
