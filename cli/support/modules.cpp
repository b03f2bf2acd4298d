#include "cli/support/modules.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/support/files.h"
#include "cli/support/messages.h"
#include "core/shaders/module_file.h"
#include "core/text/names.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& path, std::string_view extension) {
  return lower_case(path.extension().string()) == extension;
}

}  // namespace

std::vector<std::uint32_t> read_module(const fs::path& path) {
  std::string bytes = read_file(path, has_extension(path, ".spv") ? kMaxModuleBytes : kMaxModuleFileBytes);
  try {
    return parse_module(std::move(bytes));
  } catch (const std::runtime_error& error) {
    fail("{} {}", path.string(), error.what());
  }
}

ValidModule read_valid_module(const fs::path& path) {
  std::vector<std::uint32_t> words = read_module(path);
  const Verdict verdict = find_rules(words);
  if (verdict.validity == Validity::kInvalid) fail("{} is not valid SPIR-V: {}", path.string(), verdict.fault);
  if (verdict.validity == Validity::kNotChecked) return {std::move(words), {}, "it is not checked: " + verdict.fault};
  return {std::move(words), *verdict.rules, {}};
}

void write_module(const fs::path& path, std::span<const std::uint32_t> words, bool as_text) {
  if (!as_text && !has_extension(path, ".spvasm")) {
    return write_file(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  }
  const std::optional<std::string> text = disassemble(words);
  if (!text) fail("cannot write {}: the module cannot be disassembled", path.string());
  write_file(path, *text);
}

std::vector<fs::path> find_modules(std::span<const std::string> paths) {
  std::vector<fs::path> found;
  for (const std::string& path : paths) {
    if (!fs::exists(path)) fail("{} does not exist", path);
    if (!fs::is_directory(path)) {
      found.emplace_back(path);
      continue;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file() && (has_extension(entry, ".spv") || has_extension(entry, ".spvasm"))) {
        found.push_back(entry);
      }
    }
  }
  if (found.empty()) fail("there is no .spv or .spvasm file in {}", fmt::join(paths, ", "));
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::size_t choose_entry_point(const Module& module, std::string_view text) {
  std::vector<std::string> all;
  std::vector<std::size_t> matches;
  for (const EntryPoint& entry : module.entry_points()) {
    all.push_back(fmt::format("{}:{}", entry.name, stage_name(entry.execution_model)));
    if (text == entry.name || text == all.back()) matches.push_back(all.size() - 1);
  }
  if (matches.size() == 1) return matches.front();
  if (all.empty()) fail("the module has no entry point");
  fail("the module has {} named '{}'; choose from: {}", matches.empty() ? "no entry point" : "several entry points",
       text, fmt::join(all, ", "));
}

}  // namespace whittle::cli
