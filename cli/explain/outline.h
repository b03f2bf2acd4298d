// Where a module's instructions come from: their functions, and their lines of source.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace whittle::cli {

// An instruction that does work, unlike a label, a declaration, a plain branch or debug information.
struct Step {
  std::uint32_t offset = 0;    // in words, as in Result::reached
  std::uint32_t function = 0;  // an index into Outline::functions
  std::uint32_t file = 0;      // a key of Outline::files
  std::uint32_t line = 0;      // 0 if it has none
};

struct SourceFile {
  std::string name;
  std::string text;  // empty unless the module embeds it
};

struct Outline {
  std::vector<std::string> functions;
  std::map<std::uint32_t, SourceFile> files;  // by the id of the OpString that names each
  std::vector<Step> steps;                    // by offset
};

// Of a valid module. Lines come from OpLine or NonSemantic.Shader.DebugInfo.
Outline outline_of(std::span<const std::uint32_t> words);

}  // namespace whittle::cli
