// An output as a grid of values: a picture's pixels, or any other file's bytes in one row.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace whittle::cli {

struct Raster {
  // Reads an 8-bit PNG or a binary PPM as a picture, and anything else as bytes.
  explicit Raster(std::string file);

  [[nodiscard]] bool is_picture() const { return channels > 1; }
  [[nodiscard]] bool has_shape_of(const Raster& other) const;
  [[nodiscard]] std::size_t size() const { return width * height; }
  [[nodiscard]] unsigned value(std::size_t pixel, std::size_t channel) const;
  // The largest difference in any channel. The shapes must agree.
  [[nodiscard]] unsigned distance(const Raster& other, std::size_t pixel) const;
  // A picture's red, green and blue, in 8 bits each.
  [[nodiscard]] std::string rgb() const;

  bool operator==(const Raster&) const = default;

  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t channels = 1;
  unsigned largest = 255;  // above 255, a value takes two bytes, the high one first
  std::string data;
};

std::string encode_png(std::size_t width, std::size_t height, std::string_view rgb);

}  // namespace whittle::cli
