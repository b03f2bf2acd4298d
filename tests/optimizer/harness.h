// Makes modules, optimizes them, and looks at or executes the result. Input and output are always validated.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "support/compiler.h"
#include "whittle/optimizer.h"

namespace whittle::test {

using Code = std::vector<std::uint32_t>;
using Values = std::vector<SpecValue>;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// A compute shader over `uint data[]`, at set 0 and binding 0.
Code compute(const std::string& source, const CompileOptions& options = {});

// The parts of a compute module in assembly. %void, %fn, %bool, %true, %false, %uint, %int, %float, %u0 to %u4 and
// %main exist; in `body`, so do %in, which is data[1], and %out, which points to data[0].
struct Parts {
  std::string preamble;

  std::string annotations;
  std::string globals;
  std::string locals;
  std::string body = "OpReturn";
  std::string functions;
};
Code assembled(const Parts& parts);
Code from_text(const std::string& text);

struct Optimized {
  // How many lines of `text` hold `needle`.
  [[nodiscard]] int count(const std::string& needle) const;
  // The result id, as "%name", of the first line that holds `needle`.
  [[nodiscard]] std::string id_of(const std::string& needle) const;

  Result result;
  std::string text;
};

// Fails the test unless the result is a valid module.
Optimized optimize(const Code& code, const Values& values = {}, Options options = {});

// Also executes both versions over data[i] = i, and fails the test unless both leave `expected` in data[0].
Optimized optimize_and_run(const Code& code, std::uint32_t expected, const Values& values = {},
                           const Options& options = {});

std::string refusal_of(const Code& code, const Values& values = {});
// In copy i, '#' stands for i and '@' for i + 1.
std::string repeat(const std::string& text, int times);

}  // namespace whittle::test
