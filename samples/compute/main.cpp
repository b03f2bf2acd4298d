// Runs one compute shader as eight image filters, and prints a checksum of each result. An ordinary Vulkan program.
#include <fmt/core.h>
#include <xxhash.h>

#include <CLI/CLI.hpp>
#include <array>
#include <chrono>

#include "gpu/compute.h"

namespace {

constexpr std::uint32_t kSize = 128;
constexpr std::uint32_t kPixels = kSize * kSize;
constexpr std::uint32_t kGroupSize = 64;
// In the order of filter.comp's operations.
constexpr std::array kOperations = {"box", "tent", "sharpen", "sobel", "erode", "dilate", "median", "bilateral"};

// Rings under a little noise, and room for the result.
gpu::Words test_card() {
  gpu::Words levels(std::size_t{2} * kPixels);
  for (std::uint32_t pixel = 0; pixel < kPixels; ++pixel) {
    const std::uint32_t x = pixel % kSize;
    const std::uint32_t y = pixel / kSize;
    levels[pixel] = (x * x + y * y) / 24 % 224 + (pixel * 0x9E3779B1U >> 27U);
  }
  return levels;
}

}  // namespace

int main(int argc, char** argv) try {
  std::string shader = SAMPLE_SHADERS "/filter.comp.spv";
  bool pipelines_only = false;
  CLI::App app("Runs one compute shader as eight image filters.");
  app.add_option("--shader", shader, "The compiled filter.comp")->check(CLI::ExistingFile);
  app.add_flag("--pipelines-only", pipelines_only, "Create the pipelines and stop, for drivers that cannot execute");
  CLI11_PARSE(app, argc, argv);

  const gpu::Device device;
  const gpu::Bindings bindings(device, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  const auto module = gpu::create_module(device, gpu::read_spirv(shader));
  const gpu::Words source = test_card();
  std::chrono::duration<double, std::milli> creation{};
  for (std::uint32_t operation = 0; operation < kOperations.size(); ++operation) {
    const std::uint32_t radius = 1 + operation % 2;
    const std::uint32_t edges = operation % 4;
    const auto start = std::chrono::steady_clock::now();
    const auto pipeline =
        gpu::create_compute_pipeline(device, bindings.layout(), module.get(),
                                     {{0, kGroupSize}, {1, kSize}, {2, operation}, {3, radius}, {4, edges}});
    creation += std::chrono::steady_clock::now() - start;
    if (pipelines_only) continue;
    const gpu::Words result = gpu::dispatch(device, bindings, pipeline.get(), source, kPixels / kGroupSize);
    fmt::print("{:<10} {:016x}\n", kOperations.at(operation),
               XXH3_64bits(result.data(), std::span(result).size_bytes()));
  }
  fmt::print(stderr, "pipeline creation: {:.1f} ms\n", creation.count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sample-compute: %s\n", error.what());
  return 1;
}
