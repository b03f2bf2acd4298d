// Runs folders of self-checking compute shaders through the layer, with rewrite=always. docs/testing.md has the format.
#include <fmt/core.h>
#include <whittle/validate.h>

#include <numeric>
#include <set>
#include <sstream>

#include "gpu/compute.h"
#include "support/compiler.h"
#include "support/layer.h"

namespace whittle::test {
namespace {

constexpr std::size_t kBufferWords = 64;

// The KEY=VALUE pairs of every comment line that begins with the label.
std::vector<gpu::Constant> pairs_after(const std::string& label, const std::string& text) {
  std::vector<gpu::Constant> pairs;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string comment;
    std::string word;
    if (!(words >> comment >> word) || (comment != "//" && comment != ";") || word != label) continue;
    while (words >> word) {
      std::istringstream fields(word);
      gpu::Constant pair;
      if (!(fields >> pair.id) || fields.get() != '=' || !(fields >> pair.bits) || !fields.eof()) {
        throw std::runtime_error(fmt::format("'{}' after '{}' is not NUMBER=NUMBER", word, label));
      }
      pairs.push_back(pair);
    }
  }
  return pairs;
}

gpu::Words build(const std::filesystem::path& path, const std::string& text) {
  if (path.extension() == ".comp") return compile_glsl(text);
  const Assembly assembly = assemble(text);
  if (!assembly.fault.empty()) throw std::runtime_error(assembly.fault);
  return assembly.words;
}

// Throws what is wrong.
void check_case(const gpu::Device& device, const LayerRun& layer, const std::filesystem::path& path) {
  const std::string text = read_file(path);
  gpu::Words data(kBufferWords);
  std::iota(data.begin(), data.end(), 0);
  gpu::Words expected = data;
  const std::vector<gpu::Constant> changes = pairs_after("expect:", text);
  if (changes.empty()) throw std::runtime_error("it has no 'expect:' comment");
  for (const gpu::Constant& word : changes) expected.at(word.id) = static_cast<std::uint32_t>(word.bits);
  gpu::Specialization constants;
  for (const gpu::Constant& constant : pairs_after("spec:", text)) constants.add(constant);

  const std::size_t records_before = layer.report().size();
  const gpu::Words actual = gpu::run_compute(device, build(path, text), data, constants);
  const std::vector<StageRecord> records = layer.report();
  if (records.size() != records_before + 1) throw std::runtime_error("the layer did not report it");
  if (records.back().outcome != "optimized") {
    throw std::runtime_error(fmt::format("{}: {}", records.back().outcome, records.back().reason));
  }
  for (std::size_t word = 0; word < kBufferWords; ++word) {
    if (actual[word] != expected[word]) {
      throw std::runtime_error(fmt::format("word {} is {}, not {}", word, actual[word], expected[word]));
    }
  }
}

int run(std::span<char*> folders) {
  std::set<std::filesystem::path> cases;
  for (const char* folder : folders) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::filesystem::path& path = entry.path();
      if (path.extension() == ".comp" || path.extension() == ".spvasm") cases.insert(path);
    }
  }
  if (cases.empty()) throw std::runtime_error("give a folder with .comp or .spvasm files");

  const LayerRun layer;
  const ScopedEnvironment environment(layer.environment({{"VK_WHITTLE_REWRITE", "always"}}));
  const gpu::Device device;
  std::size_t failed = 0;
  for (const std::filesystem::path& path : cases) {
    try {
      check_case(device, layer, path);
    } catch (const std::exception& error) {
      fmt::print("FAILED {}: {}\n", path.filename().string(), error.what());
      ++failed;
    }
  }
  fmt::print("{} cases, {} failed\n", cases.size(), failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace whittle::test

int main(int argc, char** argv) try {
  return whittle::test::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "run-cases: %s\n", error.what());
  return 2;
}
