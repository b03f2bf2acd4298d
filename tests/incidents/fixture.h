// Runs incident-program and `whittle` over the marked driver, in a folder with a cache and state of its own.
#pragma once

#include "layer/fixture.h"
#include "marks.h"

namespace whittle::test {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using testing::ContainsRegex;

inline constexpr int kCrashed = 128 + 11;

// A fragment shader with a branch outside any block.
inline constexpr std::string_view kStrayBranch = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %colour
  OpExecutionMode %main OriginUpperLeft
  OpName %colour "colour"
  OpDecorate %colour Location 0
  %void = OpTypeVoid
  %type = OpTypeFunction %void
  %float = OpTypeFloat 32
  %vec4 = OpTypeVector %float 4
  %pointer = OpTypePointer Output %vec4
  %colour = OpVariable %pointer Output
  %one = OpConstant %float 1
  %white = OpConstantComposite %vec4 %one %one %one %one
  %main = OpFunction %void None %type
  %entry = OpLabel
  OpStore %colour %white
  OpBranch %last
  OpBranch %last
  %last = OpLabel
  OpReturn
  OpFunctionEnd)";

class IncidentTest : public LayerTest {
 protected:
  IncidentTest();

  // Writes a shader that stores `expression` in data[0], where `mode` is constant 0. Gives its hash.
  std::string write_shader(const std::string& file, const std::string& expression, Stage stage = Stage::kCompute);
  // An argument for the program with which sum.spv has the mark only once it is rewritten.
  static std::string folded(std::uint32_t mark, const std::string& file = "sum.spv");
  static std::string printed(std::uint32_t value) { return std::to_string(value) + "\n"; }

  [[nodiscard]] ProcessOptions here() const { return {.directory = home.path()}; }
  static Arguments program(Arguments arguments);
  ProcessResult launch(const Arguments& arguments) const { return run_process(program(arguments), here()); }
  ProcessResult whittle(Arguments arguments, const Arguments& command = {}) const;
  static void await(const Process& process, const std::string& text);

  // That sum.spv now reaches the driver as it is, even with constants that would give it this mark.
  void expect_quarantine(std::uint32_t mark) const;

  [[nodiscard]] fs::path state() const { return home / "state/whittle"; }
  [[nodiscard]] std::vector<fs::path> incidents() const;
  // That of the only incident, without white space.
  [[nodiscard]] std::string description() const;

  std::string sum_hash;  // of sum.spv, which stores mode + 1
};

}  // namespace whittle::test
