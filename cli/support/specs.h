// Specialization values as people write them: KEY=VALUE, where KEY is a constant's id or name. Failures throw Error.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "whittle/optimizer.h"

namespace whittle::cli {

struct Assignment {
  std::string key;
  std::string value;
  std::string origin;  // for messages: "--spec", or "FILE:LINE"
};

using Assignments = std::vector<Assignment>;

// Any number of assignments, separated by spaces, commas or semicolons, up to a comment (# or //).
Assignments parse_assignments(std::string_view text, const std::string& origin);

// One element per line that has any assignment.
std::vector<Assignments> read_spec_file(const std::filesystem::path& path);

// A file whose lines set the same constant again has one pipeline a line; any other describes a single pipeline.
std::vector<Assignments> read_pipelines(const std::filesystem::path& path);

struct Resolved {
  std::vector<SpecValue> values;
  Assignments unused;  // to ids that the module lacks, which Vulkan ignores. An unknown name is an error.
};

// Reads each value in the type that the module declares.
Resolved resolve(std::span<const Assignment> assignments, const Module& module);

// The values of each pipeline in NAME.specs beside NAME.spv; without that file, one pipeline with the defaults.
std::vector<std::vector<SpecValue>> pipelines_beside(const std::filesystem::path& module_path, const Module& module);

// "bool", "int32", "uint8", "float16", ...
std::string type_name(const SpecConstant& constant);

// Text that resolve() reads back as the same bits.
std::string format_value(const SpecConstant& constant, std::uint64_t bits);

}  // namespace whittle::cli
