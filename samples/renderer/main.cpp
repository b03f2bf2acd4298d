// A headless renderer with one ubershader for all of its materials. It is an ordinary Vulkan program.
#include <fmt/core.h>
#include <fmt/os.h>

#include <CLI/CLI.hpp>
#include <chrono>

#include "png_file.h"
#include "renderer.h"

namespace {

void print_difference(const std::vector<std::uint32_t>& pixels, const std::vector<std::uint32_t>& reference) {
  if (pixels.size() != reference.size()) throw std::runtime_error("the picture to compare with has another size");
  std::size_t differing = 0;
  int largest = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    differing += pixels[i] != reference[i] ? 1 : 0;
    for (const unsigned shift : {0, 8, 16, 24}) {
      const auto level = [shift](std::uint32_t pixel) { return static_cast<int>(pixel >> shift & 255U); };
      largest = std::max(largest, std::abs(level(pixels[i]) - level(reference[i])));
    }
  }
  fmt::print("difference: {} of {} pixels, by at most {} of 255\n", differing, pixels.size(), largest);
}

}  // namespace

int main(int argc, char** argv) try {
  std::string output = "scene.png";
  std::string reference;
  std::string specs;
  std::string shaders = SAMPLE_SHADERS;
  VkExtent2D size{1600, 900};
  std::uint32_t frames = 1;
  std::size_t limit = all_materials().size();
  bool pipelines_only = false;

  CLI::App app("Draws a scene whose materials all come from one ubershader.");
  app.option_defaults()->always_capture_default();
  app.add_option("-o,--output", output, "Where to save the last frame, as PNG");
  app.add_option("--compare", reference, "Say how the last frame differs from this PNG")->check(CLI::ExistingFile);
  app.add_option("--width", size.width)->check(CLI::Range(1, 4096));
  app.add_option("--height", size.height)->check(CLI::Range(1, 4096));
  app.add_option("--frames", frames, "How many frames to draw")->check(CLI::Range(1, 1'000'000));
  app.add_option("--materials", limit, "Use only the first N materials")->check(CLI::Range(kFirstExhibit, limit));
  app.add_option("--shaders", shaders, "The folder of compiled shaders")->check(CLI::ExistingDirectory);
  app.add_flag("--pipelines-only", pipelines_only, "Create the pipelines and stop, for drivers that cannot execute");
  app.add_option("--write-specs", specs, "Write each material's constants as a line of ID=VALUE, and stop");
  CLI11_PARSE(app, argc, argv);

  std::vector<Material> materials = all_materials();
  materials.resize(limit);
  if (!specs.empty()) {
    auto file = fmt::output_file(specs);
    for (const Material& material : materials) file.print("{}\n", material.specialization().text());
    file.close();
    return 0;
  }

  const gpu::Device device;
  const Pipelines pipelines(device, shaders, materials);
  fmt::print("device: {}\n", device.properties().deviceName);
  fmt::print("ubershader: {} bytes, {} materials\n", pipelines.ubershader_bytes, materials.size());
  // Times go to standard error, so that standard output is the same on every run.
  fmt::print(stderr, "pipeline creation: {:.1f} ms\n", pipelines.milliseconds);
  if (pipelines_only) return 0;

  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::uint32_t> pixels = render(device, pipelines, materials, size, frames);
  const std::chrono::duration<double, std::milli> drawing = std::chrono::steady_clock::now() - start;
  fmt::print(stderr, "drawing: {:.1f} ms\n", drawing.count());
  write_png(output, size.width, size.height, pixels);
  if (!reference.empty()) print_difference(pixels, read_png(reference));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sample-renderer: %s\n", error.what());
  return 1;
}
