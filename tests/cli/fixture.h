// Runs the real `whittle` in an empty folder, over lavapipe, with a cache and state folder of its own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/compiler.h"
#include "support/lavapipe.h"
#include "whittle/validate.h"

namespace whittle::test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

inline const std::string kWhittle = WHITTLE_BIN "/whittle";
inline const std::string kSampleCompute = WHITTLE_BIN "/sample-compute";

// A compute shader over `uint data[]`.
inline gpu::Words compute_shader(const std::string& declarations, const std::string& body,
                                 const CompileOptions& options = {}) {
  return compile_glsl(
      "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
      "layout(binding = 0) buffer Data { uint data[]; };\n" +
          declarations + "\nvoid main() {\n" + body + "\n}\n",
      Stage::kCompute, options);
}

// Writes `count`, then 111 if `fancy` and otherwise 222.
inline gpu::Words two_constant_shader() {
  return compute_shader(
      "layout(constant_id = 0) const uint count = 7; layout(constant_id = 5) const bool fancy = false;",
      "data[0] = count; if (fancy) data[1] = 111; else data[1] = 222;");
}

// Valid, but for an extension that nobody knows.
inline std::string unknown_extension_text() {
  std::string text = disassemble(two_constant_shader()).value();
  return text.insert(text.find('\n', text.rfind("OpCapability")), "\nOpExtension \"SPV_NOBODY_knows_this\"");
}

class CommandLine : public testing::Test {
 protected:
  [[nodiscard]] ProcessOptions options(Environment extra = {}, std::string input = {}) const {
    extra.merge(lavapipe_environment());
    extra.merge(Environment{
        {"XDG_CACHE_HOME", home_ / "cache"}, {"XDG_STATE_HOME", home_ / "state"}, {"DISABLE_WHITTLE", std::nullopt}});
    return {.environment = extra, .input = std::move(input), .directory = folder_.path()};
  }

  // Not [[nodiscard]]: some callers want only the files that it writes.
  ProcessResult whittle(std::vector<std::string> arguments, Environment extra = {}, std::string input = {}) const {
    arguments.insert(arguments.begin(), kWhittle);
    return run_process(arguments, options(std::move(extra), std::move(input)));
  }

  void expect_error(const std::vector<std::string>& arguments, const std::string& message, int status = 1) const {
    const ProcessResult result = whittle(arguments);
    EXPECT_EQ(result.status, status) << result.err;
    EXPECT_THAT(result.err, HasSubstr(message));
  }

  TempDir folder_;
  TempDir home_;
};

}  // namespace whittle::test
