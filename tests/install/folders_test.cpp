// The project's folders form floors, and the script that says so can tell when they do not.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/process.h"

namespace whittle::test {
namespace {

using testing::HasSubstr;

ProcessResult check(const std::filesystem::path& root) {
  return run_process({"python3", SOURCE_DIR "/scripts/check_folders.py", root});
}

TEST(Folders, FormFloors) {
  const ProcessResult result = check(SOURCE_DIR);
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST(Folders, ACircleIsNamed) {
  const TempDir root;
  write_file(root / "optimizer/a/a.h", "#include \"b/b.h\"\n");
  write_file(root / "optimizer/b/b.h", "#include \"../c/c.h\"\n");
  write_file(root / "optimizer/c/c.h", "#include <vector>\n");
  EXPECT_EQ(check(root.path()).status, 0);
  write_file(root / "optimizer/c/c.cpp", "#include \"optimizer/a/a.h\"\n");
  const ProcessResult result = check(root.path());
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("optimizer/b/b.h includes optimizer/c/c.h"));
}

TEST(Folders, TheCommandLineMayNotUseTheLayer) {
  const TempDir root;
  write_file(root / "layer/device/device.h", "");
  write_file(root / "cli/main.cpp", "#include \"device/device.h\"\n");
  EXPECT_THAT(check(root.path()).err, HasSubstr("cli/ may not use layer/"));
}

}  // namespace
}  // namespace whittle::test
