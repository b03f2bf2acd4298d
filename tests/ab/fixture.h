#pragma once

#include <nlohmann/json.hpp>

#include "cli/fixture.h"
#include "layer/fixture.h"

#define REQUIRE_PROGRAM(name)                                    \
  if (run_process({"sh", "-c", "command -v " name}).status != 0) \
  GTEST_SKIP() << "needs " name ", which `.ci/run install` installs"

namespace whittle::test {

using nlohmann::json;
using Names = std::vector<std::string>;

// The records of one kind in a `measure_dir`.
std::vector<json> measurements(const std::filesystem::path& folder, const std::string& kind);

// A line of the layer's report, for a compute pipeline that took the driver so long.
json stage_record(const std::string& pipeline, double milliseconds, std::size_t call);

// Mesa's AMD compiler, which runs without a GPU and gives statistics. Empty if it is not installed.
Environment amd_compiler_environment();

// Runs `whittle ab` into the folder "out".
class AbTest : public CommandLine {
 protected:
  ProcessResult ab(Names arguments, const Names& command, Environment extra = {}) const;
  // The program is a shell script that stands in for a Vulkan program and the layer. It has $arm (a or b), $n (its
  // launch's number, from 1) and `made PIPELINE MILLISECONDS`, and makes one pipeline by itself unless it uses that.
  ProcessResult ab_script(const Names& arguments, const std::string& script) const;

  [[nodiscard]] json summary() const { return json::parse(read_file(folder_ / "out/report.json")); }
  [[nodiscard]] json output(const std::string& name) const;
  // The positions of the pixels that an output's difference picture marks as really different.
  [[nodiscard]] std::vector<std::size_t> magenta_pixels(const json& compared) const;
  // Runs the command that the report offers.
  [[nodiscard]] ProcessResult bisect(Environment extra = {}) const;
};

}  // namespace whittle::test
