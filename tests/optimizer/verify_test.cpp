// The verifier runs on every test's output. These show that it can fail.
#include "verify/verify.h"

#include "harness.h"
#include "ir/constants.h"

namespace whittle::test {
namespace {

using namespace optimizer;

TEST(Verifier, FindsAnImageThatIsUsedOutsideItsBlock) {
  const auto fault_in = [](const std::string& body) {
    const Code code =
        assembled({.globals = R"(%image = OpTypeImage %uint Buffer 0 0 0 2 R32ui
                                     %to_image = OpTypePointer UniformConstant %image %texels = OpVariable %to_image UniformConstant)",
                   .body = "%loaded = OpLoad %image %texels " + body + " OpImageWrite %used %u0 %u1 OpReturn"});
    return find_fault_in_output(code).value_or("");
  };
  EXPECT_EQ(fault_in("%used = OpCopyObject %image %loaded"), "");
  EXPECT_THAT(fault_in("OpBranch %next %next = OpLabel %used = OpCopyObject %image %loaded"),
              HasSubstr("outside the block"));
  EXPECT_THAT(fault_in("%used = OpCopyObject %image %loaded OpBranch %next %next = OpLabel"),
              HasSubstr("outside the block"));
}

// `v = a + a; if (c) { x = v * v } merge: phi(x, v); return`, in which each test breaks one thing.
class BrokenGraph : public testing::Test {
 protected:
  BrokenGraph() {
    const Value function = graph.make_global({.op = spv::OpFunction});
    graph.tail = graph.make({.op = kOpNothing}, 0);
    graph.bodies.push_back({.function = function, .head = graph.tail});
    type = uint_type(graph, program);
    const Value one = make_scalar(graph, type, 1);
    sum = graph.append({.op = spv::OpIAdd, .type = type, .operands = operand_list(one, one)});
    branch = graph.append({.op = kOpIf, .operands = operand_list(sum)}, 0);
    product = graph.make({.op = spv::OpIMul, .type = type, .operands = operand_list(sum, sum)}, Node::kHasResult);
    phi = graph.make({.op = spv::OpPhi, .type = type, .operands = operand_list(product, sum)}, Node::kHasResult);
    graph[branch].attach(graph.constructs.add(Construct{.arms = {product, kNone}, .phis = phi}));
    end = graph.append({.op = spv::OpReturnValue, .operands = operand_list(phi)}, Node::kTerminates);
    for (Value value = kNone; value < graph.end(); ++value) graph[value].flags |= Node::kLive;
  }

  [[nodiscard]] std::string fault() const { return find_fault_in_graph(graph).value_or(""); }

  Program program;
  Graph graph{0};
  Value type, sum, branch, product, phi, end;
};

TEST_F(BrokenGraph, IsSoundToStartWith) { EXPECT_EQ(fault(), ""); }

TEST_F(BrokenGraph, AValueMustDominateItsUse) {
  graph.set_operand(end, 0, product);
  EXPECT_THAT(fault(), ContainsRegex("OpReturnValue.*does not dominate"));
}

TEST_F(BrokenGraph, APhisOperandMustDominateItsPath) {
  graph.set_operand(phi, 1, product);
  EXPECT_THAT(fault(), ContainsRegex("OpPhi.*does not dominate"));
}

TEST_F(BrokenGraph, WhatIsUsedMustBeLive) {
  graph[sum].flags &= ~Node::kLive;
  EXPECT_THAT(fault(), HasSubstr("not live"));
}

TEST_F(BrokenGraph, AGuardsArmMustNotReachItsEnd) {
  graph[branch].op = kOpGuard;
  EXPECT_THAT(fault(), HasSubstr("runs off its end"));
}

TEST_F(BrokenGraph, AnExitMustBeInsideItsTarget) {
  graph[end].op = kOpExit;
  graph[end].attach(graph.exits.add(Exit{.node = end, .target = branch}));
  EXPECT_THAT(fault(), HasSubstr("outside its target"));
}

TEST(Printer, ShowsTheInputsRegionsAndTheOutputsConstructs) {
  const Code code = compute(R"(
      layout(constant_id = 0) const bool ON = false;
      void main() { uint sum = 0, unused = data[3] * 5; for (uint i = 0; i < data[1]; ++i) { if (ON) sum -= i; sum += i; } data[0] = sum; })");
  const Result result = optimize(code, {}, {.dump_ir = true}).result;
  const std::size_t output = result.ir.find("; The output");
  EXPECT_THAT(result.ir.substr(0, output),
              ContainsRegex("function %[0-9]+  ; main\n.* = loop\n.*\n +exit r[0-9]+\n.*OpISub"));
  EXPECT_THAT(result.ir.substr(output),
              ContainsRegex("OpIMul[^\n]*; dead\n.* = loop\n    v[0-9]+ = OpPhi.* = guard not v[0-9]+\n      exit v"));
  EXPECT_THAT(result.ir.substr(output), Not(HasSubstr("OpISub")));
  EXPECT_EQ(result.words, optimize(code).result.words);
  EXPECT_EQ(optimize(code).result.ir, "");
}

}  // namespace
}  // namespace whittle::test
