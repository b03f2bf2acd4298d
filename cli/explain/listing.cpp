#include "cli/explain/listing.h"

#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <set>

#include "cli/support/files.h"
#include "cli/support/messages.h"
#include "core/system/os.h"
#include "whittle/optimizer.h"

namespace whittle::cli {
namespace {

namespace fs = std::filesystem;

struct LineState {
  bool live = false;
  bool dead = false;
  bool listed = false;
};

// By file name, then by line number.
using LineStates = std::map<std::string, std::map<std::uint32_t, LineState>>;

struct Position {
  std::string file;
  std::uint32_t line = 1;
};

// Applies `#line N` or `#line N "FILE"`, as preprocessed sources have, and says whether the text was one.
bool follow_directive(std::string_view text, Position& position) {
  text = trimmed(text);
  if (!text.starts_with('#')) return false;
  text = trimmed(text.substr(1));
  if (!text.starts_with("line")) return false;
  text = trimmed(text.substr(4));
  if (std::from_chars(text.data(), text.data() + text.size(), position.line).ec != std::errc()) return false;
  if (const std::vector<std::string_view> parts = split(text, '"'); parts.size() == 3) position.file = parts[1];
  return true;
}

std::string printable_source(std::string_view line) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(line, '\t')) parts.push_back(printable(part));
  return fmt::format("{}", fmt::join(parts, "\t"));
}

void print_source(const std::string& name, std::string_view text, LineStates& states) {
  const bool colour = isatty(STDOUT_FILENO) != 0 && os::environment("NO_COLOR").empty();
  const std::vector<std::string_view> lines = split_lines(text);
  // For SPIR-V 1.0, glslang puts these comments and `#line 1` before the source.
  auto first =
      std::ranges::find_if(lines, [](std::string_view line) { return !line.starts_with("// OpModuleProcessed"); });
  first = first != lines.end() && *first == "#line 1" ? first + 1 : lines.begin();

  fmt::print("\n{}\n", name.empty() ? "(unnamed source)" : printable(name));
  Position position{name};
  for (const std::string_view line : std::span(first, lines.end())) {
    if (follow_directive(line, position)) {
      fmt::print("        {}\n", printable_source(line));
      continue;
    }
    LineState& state = states[position.file][position.line];
    state.listed = true;
    const bool faint = colour && state.dead && !state.live;
    const char mark = !state.dead ? ' ' : state.live ? '~' : '-';
    fmt::print("{}{} {:>5} {}{}\n", faint ? "\x1b[2;31m" : "", mark, position.line++, printable_source(line),
               faint ? "\x1b[0m" : "");
  }
}

// "3-5, 9": runs of dead lines that no live line interrupts.
std::string dead_ranges(const std::map<std::uint32_t, LineState>& lines) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> runs;
  bool open = false;
  for (const auto& [number, state] : lines) {
    const bool dead = state.dead && !state.live && !state.listed;
    if (dead && !open) runs.emplace_back(number, number);
    if (dead) runs.back().second = number;
    open = dead;
  }
  std::string text;
  for (const auto& [first, last] : runs) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", first, first == last ? "" : fmt::format("-{}", last));
  }
  return text;
}

// The name comes from the shader, so it may not lead out of the folder. Its longest tail that exists there is taken.
std::string read_source(const fs::path& folder, const std::string& name) {
  const fs::path normal = fs::path(name).lexically_normal().relative_path();
  for (auto first = normal.begin(); !folder.empty() && first != normal.end(); ++first) {
    if (*first == "..") continue;
    fs::path candidate = folder;
    for (auto part = first; part != normal.end(); ++part) candidate /= *part;
    if (std::error_code ignored; fs::is_regular_file(candidate, ignored)) return read_file(candidate, kMaxModuleBytes);
  }
  return {};
}

}  // namespace

void print_listing(const Outline& outline, const std::vector<bool>& live, const fs::path& source_folder) {
  LineStates states;
  for (std::size_t i = 0; i < outline.steps.size(); ++i) {
    const Step& step = outline.steps[i];
    if (step.line == 0) continue;
    LineState& state = states[outline.files.at(step.file).name][step.line];
    (live[i] ? state.live : state.dead) = true;
  }
  if (states.empty()) {
    return fmt::print("\nThe module has no line information; compile it with -g to see its source here.\n");
  }

  fmt::print("\nSource (- removed, ~ removed in part)\n");
  std::set<std::string> printed;
  for (const auto& [id, file] : outline.files) {
    const std::string text = file.text.empty() ? read_source(source_folder, file.name) : file.text;
    if (!text.empty() && printed.insert(file.name).second) print_source(file.name, text, states);
  }
  for (const auto& [name, lines] : states) {
    if (const std::string ranges = dead_ranges(lines); !ranges.empty()) {
      fmt::print("\n{} is not embedded (see --source-dir). Lines removed: {}\n", printable(name), ranges);
    }
  }
}

}  // namespace whittle::cli
