// The public range of instructions, on words that cannot be trusted.
#include "whittle/instructions.h"

#include "harness.h"

namespace whittle::test {
namespace {

static_assert(std::ranges::forward_range<InstructionRange>);

std::vector<std::size_t> offsets_in(const Code& code) {
  std::vector<std::size_t> offsets;
  for (const RawInstruction instruction : instructions_of(code)) offsets.push_back(instruction.offset_in(code));
  return offsets;
}

TEST(Instructions, EndAtTheLastWordOrBeforeABadLength) {
  EXPECT_THAT(offsets_in({0, 0, 0, 0, 0, 0x20011, 1, 0x10000}), testing::ElementsAre(5, 7));
  EXPECT_THAT(offsets_in({0, 0, 0, 0, 0, 0x20011, 1, 0x00011, 0x10000}), testing::ElementsAre(5));
  EXPECT_THAT(offsets_in({0, 0, 0, 0, 0, 0x10000, 0x30011, 1}), testing::ElementsAre(5));
  EXPECT_THAT(offsets_in({0x10000, 0x10000}), testing::IsEmpty());
  EXPECT_THAT(offsets_in({}), testing::IsEmpty());
}

TEST(Instructions, ReadZeroPastTheirOwnEnd) {
  const Code code{0x20011, 7, 0x10000};
  const RawInstruction first = *InstructionRange(code).begin();
  EXPECT_EQ(first.opcode(), 0x11U);
  EXPECT_EQ(first.word(1), 7U);
  EXPECT_EQ(first.word(2), 0U);
  EXPECT_TRUE(first.words_from(9).empty());
}

}  // namespace
}  // namespace whittle::test
