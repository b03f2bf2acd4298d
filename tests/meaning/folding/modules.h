// Compute modules that apply one operation to the records of a storage buffer.
// A record is five 64-bit slots: up to four operands, and the result. A boolean is stored as a 32-bit 0 or 1.
#pragma once

#include <optional>

#include "gpu/shader.h"
#include "operations.h"

namespace whittle::test {

enum class Form : std::uint8_t { kConstants, kVectors, kSpecConstants };

// Holds each case's operands.
gpu::Words records_of(const Instance& instance);
std::uint64_t result_in(const gpu::Words& records, std::size_t index);

// Each workgroup loads one record's operands, so that the driver computes the result at run time.
gpu::Words runtime_module(const Instance& instance);

// The same, but one operand is the constant given, or, without one, the first operand again.
gpu::Words half_known_module(const Instance& instance, std::size_t operand, std::optional<Value> constant);

// Stores each case's result in turn, from operands that are constants.
// Vectors hold the operands of case `companion` in their other component.
gpu::Words constant_module(const Instance& instance, Form form, std::size_t companion);

// For each store in turn, its value if that is a constant.
std::vector<std::optional<std::uint64_t>> stored_constants(const gpu::Words& module);

}  // namespace whittle::test
