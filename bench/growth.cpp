// How time and memory grow when a module grows tenfold, in each of the ways that it can.
#include <algorithm>
#include <limits>

#include "bench/heap.h"
#include "bench/workload.h"
#include "cli/support/messages.h"
#include "cli/support/modules.h"
#include "support/compiler.h"

namespace whittle::bench {
namespace {

constexpr double kMillisecondsPerFigure = 200;

// The text `count` times over, with {0} as its index.
std::string repeat(std::size_t count, std::string_view text) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i);
  return all;
}

std::string shader(const std::string& declarations, const std::string& body) {
  return "layout(local_size_x = 1) in;\nlayout(binding = 0) buffer Data { uint data[]; };\n" + declarations +
         "void main() {\nuint x = data[0], y = data[1];\n" + body + "data[0] = x + y;\n}\n";
}

std::string steps(std::size_t count) {
  return repeat(count, "x = x * 3u + data[{0}]; if (x > y) y ^= x >> 3; else data[{0}] = y;\n");
}

std::string functions(std::size_t count) {
  return repeat(count, "uint f{0}(uint a) {{ if (a > data[{0}]) return a; return a * 5u + {0}u; }}\n");
}

std::string calls(std::size_t count) { return repeat(count, "x = f{0}(x);\n"); }

struct Shape {
  const char* name;
  std::size_t size;
  std::string (*source)(std::size_t size);
};

constexpr std::array<Shape, 8> kShapes = {{
    {"long", 300, [](std::size_t size) { return shader("", steps(size)); }},
    {"many-variables", 300,
     [](std::size_t size) {
       return shader("",
                     repeat(size, "uint v{0} = data[{0}]; if (x > v{0}) v{0} += y;\n") + repeat(size, "x ^= v{0};\n"));
     }},
    // SPIR-V nests to 1023 levels at most.
    {"deep-ifs", 100,
     [](std::size_t size) {
       return shader("", repeat(size, "if (x > data[{0}]) {{ x += y;\n") + repeat(size, "y ^= x; }}\n"));
     }},
    {"deep-loops", 50,
     [](std::size_t size) {
       return shader("", repeat(size, "while (x > data[{0}]) {{ x -= y;\n") + repeat(size, "y ^= x; }}\n"));
     }},
    {"deep-calls", 100,
     [](std::size_t size) {
       std::string chain = "uint f0(uint a) { return a; }\n";
       for (std::size_t i = 1; i <= size; ++i) {
         chain += fmt::format("uint f{0}(uint a) {{ return f{1}(a * 3u) + data[{0}]; }}\n", i, i - 1);
       }
       return shader(chain, fmt::format("x = f{}(x);\n", size));
     }},
    {"many-functions", 300, [](std::size_t size) { return shader(functions(size), calls(size)); }},
    // glslang numbers constants up to 2046.
    {"many-constants", 200,
     [](std::size_t size) {
       return shader(repeat(size, "layout(constant_id = {0}) const uint c{0} = 0u;\n"),
                     repeat(size, "if (c{0} % 2u == 1u) x = x * c{0} + y;\n"));
     }},
    {"dead-code", 300,
     [](std::size_t size) {
       return shader("layout(constant_id = 0) const bool live = true;\n" + functions(size),
                     steps(100) + "if (live) {\n" + steps(size) + calls(size) + "}\n");
     }},
}};

template <class Job>
double fastest_us(const Job& job) {
  double fastest = std::numeric_limits<double>::infinity();
  for (const double first = now_ms(true); now_ms(true) - first < kMillisecondsPerFigure;) {
    const double start = now_ms(false);
    job();
    fastest = std::min(fastest, now_ms(false) - start);
  }
  return 1e3 * fastest;
}

constexpr std::array kColumns = {"module KB", "analyse us", "specialize us", "peak heap KB"};

std::array<double, kColumns.size()> measure(const std::vector<std::uint32_t>& words) {
  const Module module = Module::analyse(words);
  std::vector<SpecValue> values;  // each constant gets its id, which makes `live` false
  for (const SpecConstant& constant : module.constants()) values.push_back({constant.id, constant.id});
  const Options options{.entry_point = 0, .values = values, .strip_debug = true};
  if (const Result result = module.specialize(options); result.words.empty()) cli::fail("{}", result.reason);
  return {
      static_cast<double>(std::span(words).size_bytes()) / 1e3, fastest_us([&] { Module::analyse(words); }),
      fastest_us([&] { std::ignore = module.specialize(options); }),
      static_cast<double>(peak_heap_bytes([&] { std::ignore = Module::analyse(words).specialize(options); })) / 1e3};
}

class Growth : public cli::Subcommand {
 public:
  std::vector<cli::Argument> arguments() override {
    cli::Argument only{"--only", &only_, "Measure only this shape", "SHAPE"};
    for (const Shape& shape : kShapes) only.choices.emplace_back(shape.name);
    return {only, {"--save", &folder_, "Also write the modules to this folder, for a profiler", "FOLDER"}};
  }

  int run() override {
    fmt::print("{:<15}", "1x, 10x, ratio");
    for (const char* column : kColumns) fmt::print("{:>24}", column);
    int status = 0;
    for (const Shape& shape : kShapes) {
      if (!only_.empty() && std::ranges::count(only_, shape.name) == 0) continue;
      fmt::print("\n{:<15}", shape.name);
      try {
        const auto small = measure(build(shape, 1));
        const auto large = measure(build(shape, 10));
        for (std::size_t i = 0; i < small.size(); ++i) {
          fmt::print("{:>10.0f}{:>7.0f}{:>6.1f}x", small.at(i), large.at(i), large.at(i) / small.at(i));
        }
      } catch (const cli::Error& error) {
        fmt::print("not measured: {}", error.what());
        status = 1;
      }
    }
    fmt::print("\n");
    return status;
  }

 private:
  [[nodiscard]] std::vector<std::uint32_t> build(const Shape& shape, std::size_t scale) const {
    std::vector<std::uint32_t> words = test::compile_glsl(shape.source(shape.size * scale));
    if (!folder_.empty()) {
      std::filesystem::create_directories(folder_);
      cli::write_module(fmt::format("{}/{}-{}x.spv", folder_, shape.name, scale), words);
    }
    return words;
  }

  std::vector<std::string> only_;
  std::string folder_;
};

const cli::Registration<Growth> registration("growth", "Compare modules with ones ten times their size");

}  // namespace
}  // namespace whittle::bench
