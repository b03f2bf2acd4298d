// The runner of cases must be able to fail.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/process.h"

namespace whittle::test {
namespace {

using ::testing::HasSubstr;

ProcessResult run_case(const std::string& comments) {
  const TempDir folder;
  write_file(folder / "case.comp", comments + R"(
    layout(binding = 0) buffer Buffer { uint data[]; };
    layout(constant_id = 4) const uint ADDED = 0;
    void main() { data[40] = data[2] + ADDED; })");
  return run_process({RUN_CASES, folder.path()});
}

void expect_failure(const ProcessResult& result, const std::string& message) {
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, HasSubstr(message));
}

TEST(RunCases, PassesTheRightWords) { EXPECT_EQ(run_case("// spec: 4=5\r\n// expect: 40=7\r\n").status, 0); }

TEST(RunCases, FailsAWrongWord) { expect_failure(run_case("// expect: 40=7"), "word 40 is 2, not 7"); }

TEST(RunCases, FailsAChangeThatWasNotExpected) { expect_failure(run_case("// expect: 1=1"), "word 40 is 2, not 40"); }

TEST(RunCases, FailsACaseThatExpectsNothing) { expect_failure(run_case(""), "no 'expect:'"); }

TEST(RunCases, FailsAStageThatWasNotOptimized) {
  expect_failure(run_case("// spec: 4=5 4=5\n// expect: 40=7"), "skipped");
}

}  // namespace
}  // namespace whittle::test
