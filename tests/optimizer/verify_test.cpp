// The verifier runs on every test's output. These show that it can fail.
#include "verify/verify.h"

#include "harness.h"

namespace whittle::test {
namespace {

template <class Check>
std::string fault_found_by(Check check) {
  try {
    check();
  } catch (const Refusal& refusal) {
    EXPECT_EQ(refusal.cause, Cause::kUnsound);
    return refusal.reason;
  }
  return "";
}

TEST(Verifier, FindsAnImageThatIsUsedOutsideItsBlock) {
  const auto fault_in = [](const std::string& body) {
    const Code code =
        assembled({.globals = R"(%image = OpTypeImage %uint Buffer 0 0 0 2 R32ui
                                     %to_image = OpTypePointer UniformConstant %image %texels = OpVariable %to_image UniformConstant)",
                   .body = "%loaded = OpLoad %image %texels " + body + " OpImageWrite %used %u0 %u1 OpReturn"});
    return fault_found_by([&] { verify_output(code); });
  };
  EXPECT_EQ(fault_in("%used = OpCopyObject %image %loaded"), "");
  EXPECT_THAT(fault_in("OpBranch %next %next = OpLabel %used = OpCopyObject %image %loaded"),
              HasSubstr("outside the block"));
  EXPECT_THAT(fault_in("%used = OpCopyObject %image %loaded OpBranch %next %next = OpLabel"),
              HasSubstr("outside the block"));
}

}  // namespace
}  // namespace whittle::test
