// Types and constants in a graph. Equal constants are one node.
#pragma once

#include <optional>

#include "ir/graph.h"

namespace whittle::optimizer {

// Types that SPIR-V allows only once are merged, also where specialization is what makes them equal.
Value make_type(Graph& graph, const Program& program, const Instruction& type);
Value bool_type(Graph& graph, const Program& program);
Value uint_type(Graph& graph, const Program& program);
Value pointer_type(Graph& graph, const Program& program, spv::StorageClass storage_class, Value pointee);

// Ignores the bits above the type's width.
Value make_scalar(Graph& graph, Value type, std::uint64_t bits, Id source = kNone);
// A scalar, or a vector of equal components.
Value make_splat(Graph& graph, Value type, std::uint64_t bits);
Value make_null(Graph& graph, Value type);
Value make_undef(Graph& graph, Value type);
Value make_composite_constant(Graph& graph, Value type, Operands members, Id source = kNone);

inline bool is_scalar_constant(const Graph& graph, Value value) {
  const std::uint16_t op = graph[value].op;
  return op == spv::OpConstant || op == spv::OpConstantTrue || op == spv::OpConstantFalse;
}

// Of a scalar constant, zero-extended.
inline std::uint64_t bits_of(const Graph& graph, Value value) {
  if (graph[value].op != spv::OpConstant) return graph[value].op == spv::OpConstantTrue ? 1 : 0;
  return number_of(graph.operands(value)) & low_bits(graph.info_of(value).bits);
}

// The bits of a scalar constant, or of a constant vector whose components are all equal.
std::optional<std::uint64_t> splat_bits(const Graph& graph, Value value);

// A member of a composite constant, or of an undefined composite; kNone if it has none that is known.
Value member_of_constant(Graph& graph, Value value, std::uint64_t index);

}  // namespace whittle::optimizer
