#include "layer/stages/quick_check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <memory>
#include <thread>

#include "layer/stages/arena.h"
#include "layer/stages/empty_shader.h"
#include "layer/stages/parse_memo.h"
#include "support/compiler.h"

namespace whittle::test {
namespace {

using Words = std::vector<std::uint32_t>;

Words looping_shader() {
  return compile_glsl(R"(
      layout(binding = 0) buffer Data { float data[]; };
      void main() { for (uint i = 0; i < gl_GlobalInvocationID.x; ++i) data[i] = i > 3 ? sqrt(data[0]) : 1.0; })",
                      Stage::kCompute, {.spirv_minor = 0});
}

TEST(QuickCheck, AgreesWithThePlainValidatorWhicheverWordIsChanged) {
  const Words code = looping_shader();
  std::size_t valid = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    Words changed = code;
    ++changed[at];
    const bool expected = is_valid(changed, {});
    EXPECT_EQ(passes_validator(changed, {}), expected) << "word " << at;
    valid += expected ? 1 : 0;
  }
  EXPECT_GT(valid, 0U);
  EXPECT_LT(valid, code.size() / 2);
}

TEST(QuickCheck, TheEmptyShaderIsValid) { EXPECT_EQ(find_fault(empty_shader({"w123456"}), {}), std::nullopt); }

TEST(ParseMemo, TheValidatorLeavesNothingToParseAgain) {
  const Words code = looping_shader();
  ParseMemo memo(code);
  ASSERT_TRUE(is_valid(code, {}));
  Words heard(code.begin(), code.begin() + 5);
  const auto listen = [](void* words, const spv_parsed_instruction_t* instruction) {
    for (const spv_parsed_operand_t& operand : std::span(instruction->operands, instruction->num_operands)) {
      EXPECT_LE(operand.offset + operand.num_words, instruction->num_words);
    }
    std::copy_n(instruction->words, instruction->num_words, std::back_inserter(*static_cast<Words*>(words)));
    return SPV_SUCCESS;
  };
  const auto no_parser = [](auto...) { return SPV_ERROR_INTERNAL; };
  EXPECT_EQ(memo.parse(no_parser, nullptr, {.data = &heard, .instruction = listen}, nullptr), SPV_SUCCESS);
  EXPECT_EQ(heard, code);
}

#ifndef WHITTLE_SANITIZED

std::uintptr_t first_address() {
  const ArenaScope scope;
  void* const block = ::operator new(24);
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  ::operator delete(block);
  return address;
}

TEST(Arena, ValidationGivesAllOfItBack) {
  const Words code = looping_shader();
  // The first time, the validator may fill static tables.
  EXPECT_TRUE(passes_validator(code, {}));
  const std::uintptr_t before = first_address();
  EXPECT_TRUE(passes_validator(code, {}));
  EXPECT_EQ(first_address(), before);
}

TEST(Arena, WhatOutlivesItsScopeStaysIntactAndMayBeFreedInAnother) {
  EXPECT_TRUE(passes_validator(looping_shader(), {}));
  auto survivor = [] {
    const ArenaScope scope;
    return std::make_unique<int>(7);
  }();
  const std::uintptr_t after = first_address();
  EXPECT_GT(after, reinterpret_cast<std::uintptr_t>(survivor.get()));
  EXPECT_TRUE(passes_validator(looping_shader(), {}));
  EXPECT_EQ(*survivor, 7);
  {
    const ArenaScope scope;
    survivor.reset();
  }
  EXPECT_EQ(first_address(), after);
}

TEST(Arena, OneThatSurvivorsHaveMostlyTakenIsPassedOver) {
  std::vector<std::unique_ptr<std::array<char, 1000>>> survivors(1500);
  const std::uintptr_t first = first_address();
  {
    const ArenaScope scope;
    for (auto& survivor : survivors) survivor = std::make_unique<std::array<char, 1000>>();
  }
  EXPECT_GE(first_address() - first, std::uintptr_t{2} << 20U);
}

#endif

TEST(Arena, MoreThreadsAndMoreBlocksThanThereIsRoomFor) {
  constexpr std::uint32_t kThreads = 12;
  constexpr std::uint32_t kBlocks = 10'000;
  std::latch all_full(kThreads);
  const auto work = [&](std::uint32_t thread) {
    const ArenaScope scope;
    std::vector<Words> blocks;
    for (std::uint32_t i = 0; i < kBlocks; ++i) {
      blocks.emplace_back(i % 300, thread * kBlocks + i);
      if (i % 3 == 0) blocks[i / 2] = Words();
    }
    all_full.arrive_and_wait();
    for (std::uint32_t i = 0; i < kBlocks; ++i) {
      ASSERT_EQ(std::ranges::count(blocks[i], thread * kBlocks + i), std::ssize(blocks[i]));
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (std::uint32_t thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
}

}  // namespace
}  // namespace whittle::test
