#include "harness.h"

#include <numeric>
#include <sstream>
#include <stdexcept>

#include "debug_lines.h"
#include "support/lavapipe.h"
#include "whittle/validate.h"

namespace whittle::test {

Code compute(const std::string& source, const CompileOptions& options) {
  const std::size_t last_extension = source.rfind("#extension");
  const std::size_t start = last_extension == std::string::npos ? 0 : source.find('\n', last_extension);
  return without_line_zero(compile_glsl(
      source.substr(0, start) + "\nlayout(std430, binding = 0) buffer Data { uint data[]; };\n" + source.substr(start),
      Stage::kCompute, options));
}

Code from_text(const std::string& text) {
  Assembly assembly = assemble(text);
  if (!assembly.fault.empty()) throw std::runtime_error(assembly.fault);
  return std::move(assembly.words);
}

Code assembled(const Parts& parts) {
  return from_text("OpCapability Shader\n" + parts.preamble + R"(
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    )" + parts.annotations +
                   R"(
    OpDecorate %words ArrayStride 4
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %Data Block
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %true = OpConstantTrue %bool
    %false = OpConstantFalse %bool
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %u4 = OpConstant %uint 4
    %words = OpTypeRuntimeArray %uint
    %Data = OpTypeStruct %words
    %to_data = OpTypePointer StorageBuffer %Data
    %to_word = OpTypePointer StorageBuffer %uint
    %data = OpVariable %to_data StorageBuffer
    )" + parts.globals +
                   R"(
    %main = OpFunction %void None %fn
    %entry = OpLabel
    )" + parts.locals +
                   R"(
    %out = OpAccessChain %to_word %data %u0 %u0
    %at_one = OpAccessChain %to_word %data %u0 %u1
    %in = OpLoad %uint %at_one
    )" + parts.body +
                   "\nOpFunctionEnd\n" + parts.functions);
}

int Optimized::count(const std::string& needle) const {
  std::istringstream lines(text);
  int found = 0;
  for (std::string line; std::getline(lines, line);) found += (line + "\n").find(needle) != std::string::npos ? 1 : 0;
  return found;
}

std::string Optimized::id_of(const std::string& needle) const {
  const std::size_t found = text.find(needle);
  if (found == std::string::npos) throw std::runtime_error("no '" + needle + "' in\n" + text);
  const std::size_t start = text.find('%', text.rfind('\n', found));
  return text.substr(start, text.find(' ', start) - start);
}

Optimized optimize(const Code& code, const Values& values, Options options) {
  const Verdict verdict = find_rules(code);
  if (!verdict.rules) throw std::runtime_error("the input is invalid: " + verdict.fault);
  options.values = values;
  options.verify = true;
  Optimized optimized{.result = Module::analyse(code).specialize(options)};
  if (optimized.result.status != Result::Status::kOptimized)
    throw std::runtime_error("left alone: " + optimized.result.reason);
  optimized.text = disassemble(optimized.result.words).value_or("");
  EXPECT_EQ(find_fault(optimized.result.words, *verdict.rules), std::nullopt) << optimized.text;
  return optimized;
}

Optimized optimize_and_run(const Code& code, std::uint32_t expected, const Values& values, const Options& options) {
  Optimized optimized = optimize(code, values, options);
  gpu::Words data(64);
  std::iota(data.begin(), data.end(), 0);
  gpu::Specialization given;
  for (const SpecValue& value : values) given.add({value.id, value.bits});
  const gpu::Words before = gpu::run_compute(lavapipe(), code, data, given);
  EXPECT_EQ(before[0], expected);
  EXPECT_EQ(gpu::run_compute(lavapipe(), optimized.result.words, data), before) << optimized.text;
  return optimized;
}

std::string refusal_of(const Code& code, const Values& values) {
  const Result result = Module::analyse(code).specialize({.values = values});
  EXPECT_EQ(result.status, Result::Status::kRefused);
  EXPECT_TRUE(result.words.empty());
  return result.reason;
}

std::string repeat(const std::string& text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) {
    for (const char character : text) {
      repeated += character == '#'   ? std::to_string(i)
                  : character == '@' ? std::to_string(i + 1)
                                     : std::string(1, character);
    }
  }
  return repeated;
}

}  // namespace whittle::test
