// Pictures as one word a pixel, with red in the low byte. Failures are thrown.
#pragma once

#include <png.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

inline void write_png(const std::string& path, std::uint32_t width, std::uint32_t height,
                      const std::vector<std::uint32_t>& pixels) {
  png_image image{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + image.message);
  }
}

inline std::vector<std::uint32_t> read_png(const std::string& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&image, path.c_str()) != 0) {
    image.format = PNG_FORMAT_RGBA;
    std::vector<std::uint32_t> pixels(std::size_t{image.width} * image.height);
    if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) != 0) return pixels;
  }
  throw std::runtime_error("cannot read " + path + ": " + image.message);
}
