// Input that is broken, hostile or enormous, and use from several threads.
#include <pthread.h>

#include <cfenv>
#include <functional>
#include <random>
#include <spirv/unified1/spirv.hpp>
#include <thread>

#include "fuzz/fuzz_optimizer.h"
#include "harness.h"
#include "whittle/validate.h"

namespace whittle::test {
namespace {

Code busy_shader(DebugInfo debug = DebugInfo::kNames) {
  return compute(R"(
      layout(constant_id = 0) const int N = 3;
      struct S { vec3 v; uint a[8]; };
      uint f(inout S s, uint k) { switch (k) { case 1: s.v.x = 0.5; case 2: return 1; } s.a[k] += 2; return uint(s.v.y); }
      void main() { S s; s.v = vec3(1.5); for (int i = 0; i < N; ++i) s.a[i] = i;
                    while (data[1] > 0) { if (f(s, data[2]) == 1) continue; data[0] = s.a[1] + uint(s.v.x * 2.5 - 0.1); break; } })",
                 {.debug = debug});
}

void feed(const Code& code) {
  LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(code.data()), code.size() * sizeof(code[0]));
}

TEST(BadInput, GetsAReasonThatNamesTheCause) {
  const Code good = busy_shader();
  const auto with = [&](std::size_t index, std::uint32_t word) {
    Code code = good;
    code[index] = word;
    return refusal_of(code);
  };
  EXPECT_THAT(refusal_of({}), HasSubstr("too short"));
  EXPECT_THAT(with(0, 0x12345678), HasSubstr("magic number"));
  EXPECT_THAT(with(1, 0x10700), HasSubstr("version"));
  EXPECT_THAT(with(3, 0x400000), HasSubstr("id bound"));
  EXPECT_THAT(with(3, 4), HasSubstr("outside the module's bound"));
  EXPECT_THAT(with(5, 0x2fff0), HasSubstr("opcode 65520 at word 5 is unknown"));
  EXPECT_THAT(with(6, 987654), HasSubstr("unknown Capability 987654"));
  EXPECT_THAT(refusal_of(assembled({.preamble = R"(OpExtension "SPV_ACME_magic")"})), HasSubstr("SPV_ACME_magic"));
  EXPECT_THAT(refusal_of(assembled({.preamble = R"(%cl = OpExtInstImport "OpenCL.std")"})), HasSubstr("OpenCL.std"));
  EXPECT_THAT(refusal_of(assembled({.body = "OpReturn OpBranch %entry"})), HasSubstr("OpBranch at word"));
  EXPECT_THAT(refusal_of(assembled({.body = "OpBranch %entry"})), HasSubstr("not structured"));
  EXPECT_THAT(refusal_of(assembled({.body = "%c = OpFunctionCall %void %main OpReturn"})), HasSubstr("recursive"));
  EXPECT_THAT(refusal_of(assembled({.body = "OpStore %out %late %late = OpIAdd %uint %in %in OpReturn"})),
              HasSubstr("no value"));
}

TEST(BadInput, TheCauseTellsMalformedFromMerelyNewOrLarge) {
  const auto cause_of = [](const Code& code, const Options& options = {}) {
    return Module::analyse(code).specialize(options).cause;
  };
  Code newer = busy_shader();
  newer[6] = 987654;
  EXPECT_EQ(Module::analyse(newer).refusal_cause(), Cause::kNotUnderstood);
  EXPECT_EQ(cause_of(assembled({.preamble = R"(OpExtension "SPV_ACME_magic")"})), Cause::kNotUnderstood);
  EXPECT_EQ(cause_of(assembled({.body = "OpBranch %entry"})), Cause::kMalformed);
  EXPECT_EQ(cause_of(Code(kMaxModuleBytes / 4 + 1)), Cause::kOverLimit);
  EXPECT_EQ(cause_of(busy_shader(), {.entry_point = 1}), Cause::kBadOptions);
  EXPECT_EQ(cause_of(compute("layout(constant_id = 0) const int N = 1; shared uint a[N]; void main() { a[0] = 1; }"),
                     {.values = Values{{0, 0}}}),
            Cause::kBadValues);
  EXPECT_EQ(cause_of(busy_shader(), {.only_if_gain = true}), Cause::kLittleGain);
  EXPECT_EQ(cause_of(busy_shader()), Cause::kNone);
}

TEST(BadInput, AGlobalMayNameOnlyEarlierOnesAndForwardPointers) {
  for (const char* globals :
       {"%a = OpTypeStruct %b %b = OpTypeStruct %uint", "%a = OpTypeStruct %a",
        "OpTypeForwardPointer %a PhysicalStorageBuffer %a = OpTypeStruct %a", "%a = OpConstantComposite %uint %in",
        "OpTypeForwardPointer %p Workgroup %a = OpUndef %p %p = OpTypePointer Workgroup %uint"}) {
    EXPECT_THAT(refusal_of(assembled({.globals = globals})), HasSubstr("used before its definition")) << globals;
  }
  EXPECT_THAT(refusal_of(assembled({.body = "%a = OpUndef %a OpStore %out %a OpReturn"})), HasSubstr("no value"));
}

TEST(BadInput, ALiteralInAConstantOperationIsNotTakenForAnId) {
  constexpr std::uint32_t kLiteral = 0x7654321;
  Code code = assembled({.globals = "%c = OpSpecConstantOp %uint Not %u1", .body = "OpStore %out %c OpReturn"});
  const auto operation = std::ranges::find(code, 5U << spv::WordCountShift | spv::OpSpecConstantOp);
  ASSERT_NE(operation, code.end());
  operation[3] = spv::OpConstant;
  operation[4] = kLiteral;
  EXPECT_THAT(Module::analyse(code).specialize({}).words, testing::Contains(kLiteral));
}

TEST(BadInput, EveryTruncationIsRefused) {
  const Code good = busy_shader();
  for (std::size_t size = 0; size < good.size(); ++size) {
    const Code cut(good.begin(), good.begin() + static_cast<std::ptrdiff_t>(size));
    EXPECT_NE(Module::analyse(cut).specialize({.entry_point = 0}).reason, "") << size;
  }
}

TEST(BadInput, CorruptionNeverCrashes) {
  std::mt19937 random(1);
  int refused = 0;
  for (const DebugInfo debug : {DebugInfo::kNames, DebugInfo::kNonSemantic}) {
    const Code good = busy_shader(debug);
    for (int trial = 0; trial < 5000; ++trial) {
      Code code = good;
      code[2] = static_cast<std::uint32_t>(random());
      // Another word of the module is usually another id, which gets furthest.
      for (int i = 0; i <= trial % 3; ++i) code[random() % code.size()] = good[random() % good.size()];
      feed(code);
      refused += Module::analyse(code).refusal().empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 9000);
}

TEST(BadInput, TheOtherByteOrderGivesTheSameResult) {
  Code swapped = busy_shader();
  for (std::uint32_t& word : swapped) word = __builtin_bswap32(word);
  EXPECT_EQ(Module::analyse(swapped).specialize({}).words, optimize(busy_shader()).result.words);
}

TEST(Limits, AModuleAboveTheLimitIsRefusedUnread) {
  EXPECT_THAT(refusal_of(Code(kMaxModuleBytes / 4 + 1)), HasSubstr("64 MiB"));
}

TEST(Limits, AHugeIdBoundCostsNoMemory) {
  Code code = busy_shader(DebugInfo::kNonSemantic);
  const Code expected = optimize(code).result.words;
  code[3] = 0x3fffff;
  EXPECT_LT(Module::analyse(code).memory_bytes(), 4 * code.size() * sizeof(code[0]));
  EXPECT_EQ(optimize(code).result.words, expected);
}

TEST(Limits, ABillionTripsAreNotUnrolled) {
  const Optimized out = optimize(compute(
      "void main() { uint s = 0; " + repeat("for (uint i# = 0; i# < 1000000000; ++i#) ", 6) + "++s; data[0] = s; }"));
  EXPECT_EQ(out.count("OpLoopMerge"), 6);
}

TEST(Limits, ACallTreeThatDoublesStaysSmall) {
  const Optimized out = optimize(compute("void f0(uint k) { data[k] += 1; }" +
                                         repeat("void f@(uint k) { f#(k); f#(1); }", 60) + "void main() { f60(0); }"));
  EXPECT_LT(out.result.words.size(), 500'000U);
}

Result on_small_stack(const Code& code) {
  Result result;
  std::function<void()> work = [&] { result = Module::analyse(code).specialize({}); };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 10U);
  pthread_t thread{};
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  EXPECT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return result;
}

// `open` enters level # and branches to %in@; `close` starts at %end@, where level @ has ended, and branches to %end#.
Code nested(const std::string& open, const std::string& close, int depth) {
  const std::string last = std::to_string(depth);
  return assembled({.body = "%c = OpIEqual %bool %in %u1 OpBranch %in0 " + repeat("%in# = OpLabel " + open, depth) +
                            "%in" + last + " = OpLabel OpStore %out %u2 OpBranch %end" + last + " " +
                            repeat(close, depth) + " %end0 = OpLabel OpReturn"});
}

int count_in(const Result& result, const std::string& needle) {
  return Optimized{.text = disassemble(result.words).value_or(result.reason)}.count(needle);
}

const char* const kOpenIf = "OpSelectionMerge %m# None OpBranchConditional %c %in@ %m# ";
const char* const kCloseIf = "%end@ = OpLabel OpBranch %m# %m# = OpLabel OpBranch %end# ";

TEST(Limits, TheDeepestNestingRunsOnASmallStack) {
  EXPECT_EQ(count_in(on_small_stack(nested(kOpenIf, kCloseIf, 1023)), "OpSelectionMerge"), 1023);
  const Code loops = nested("OpLoopMerge %m# %end@ None OpBranchConditional %c %in@ %m# ",
                            "%end@ = OpLabel OpBranch %in# %m# = OpLabel OpBranch %end# ", 1023);
  EXPECT_EQ(count_in(on_small_stack(loops), "OpLoopMerge"), 1023);
  const Code counted =
      compute("void main() { " + repeat("for (uint i# = 0; i# < data[1]; ++i#) ", 400) + "data[0] += 1; }");
  EXPECT_EQ(count_in(on_small_stack(counted), "OpLoopMerge"), 400);
}

TEST(Limits, DeeperNestingIsRefused) {
  for (const int depth : {1024, 20'000})
    EXPECT_THAT(on_small_stack(nested(kOpenIf, kCloseIf, depth)).reason, HasSubstr("1,023"));
}

TEST(Limits, LongChainsOfCallsConstantsAndTypesRunOnASmallStack) {
  const Code calls = assembled(
      {.body = "%call = OpFunctionCall %void %f0 OpReturn",
       .functions =
           repeat(
               "%f# = OpFunction %void None %fn %l# = OpLabel %c# = OpFunctionCall %void %f@ OpReturn OpFunctionEnd ",
               20'000) +
           "%f20000 = OpFunction %void None %fn %last = OpLabel OpMemoryBarrier %u1 %u0 OpReturn OpFunctionEnd"});
  EXPECT_EQ(count_in(on_small_stack(calls), "OpMemoryBarrier"), 1);
  const Code constants = assembled(
      {.globals = "%k0 = OpSpecConstant %uint 0 " + repeat("%k@ = OpSpecConstantOp %uint IAdd %k# %u1 ", 20'000),
       .body = "OpStore %out %k20000 OpReturn"});
  EXPECT_EQ(count_in(on_small_stack(constants), "OpConstant %uint 20000"), 1);
  const Code types =
      assembled({.globals = "%t0 = OpTypeArray %uint %u1 " + repeat("%t@ = OpTypeArray %t# %u1 ", 20'000) +
                            "%p = OpTypePointer Private %t20000 %v = OpVariable %p Private",
                 .body = "%x = OpLoad %t20000 %v Volatile OpReturn"});
  EXPECT_EQ(on_small_stack(types).reason, "");
}

TEST(Determinism, ThreadsSharingAModuleGetTheSameWordsInAnyRoundingMode) {
  const Module module = Module::analyse(busy_shader());
  const auto words_for = [&](std::uint64_t n) {
    const Values values{{0, n}};
    return module.specialize({.values = values}).words;
  };
  const std::array expected{words_for(2), words_for(5)};
  ASSERT_NE(expected[0], expected[1]);
  std::vector<std::jthread> threads;
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    threads.emplace_back([&, mode] {
      std::fesetround(mode);
      for (std::size_t i = 0; i < 200; ++i) EXPECT_EQ(words_for(i % 2 == 0 ? 2 : 5), expected.at(i % 2));
    });
  }
}

}  // namespace
}  // namespace whittle::test
