#include "cli/outputs/raster.h"

#include <png.h>

#include <algorithm>
#include <cstdint>
#include <sstream>

#include "cli/support/messages.h"

namespace whittle::cli {
namespace {

constexpr std::size_t kMostPixels = std::size_t{1} << 28U;
constexpr unsigned kLargestByte = 255;
constexpr std::size_t kColours = 3;

bool read_png(const std::string& file, Raster& raster) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&image, file.data(), file.size()) == 0) return false;
  // libpng would round 16 bits, and so hide a difference.
  if ((image.format & PNG_FORMAT_FLAG_LINEAR) != 0 || std::size_t{image.width} * image.height > kMostPixels) {
    png_image_free(&image);
    return false;
  }
  image.format = PNG_FORMAT_RGBA;
  std::string pixels(PNG_IMAGE_SIZE(image), '\0');
  if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0) return false;
  raster.width = image.width;
  raster.height = image.height;
  raster.channels = PNG_IMAGE_PIXEL_CHANNELS(PNG_FORMAT_RGBA);
  raster.data = std::move(pixels);
  return true;
}

bool read_ppm(const std::string& file, Raster& raster) {
  constexpr std::size_t kLongestHeader = 64;
  std::istringstream header(file.substr(0, kLongestHeader));
  std::string magic;
  std::uint16_t width = 0;
  std::uint16_t height = 0;
  std::uint16_t largest = 0;
  if (!(header >> magic >> width >> height >> largest).ignore().good() || magic != "P6" || largest == 0) return false;
  const auto start = static_cast<std::size_t>(header.tellg());
  const std::size_t bytes = kColours * width * height * (largest > kLargestByte ? 2 : 1);
  if (bytes == 0 || file.size() - start != bytes) return false;
  raster.width = width;
  raster.height = height;
  raster.channels = kColours;
  raster.largest = largest;
  raster.data = file.substr(start);
  return true;
}

}  // namespace

Raster::Raster(std::string file) {
  if (read_png(file, *this) || read_ppm(file, *this)) return;
  width = file.size();
  data = std::move(file);
}

bool Raster::has_shape_of(const Raster& other) const {
  return width == other.width && height == other.height && channels == other.channels && largest == other.largest;
}

unsigned Raster::value(std::size_t pixel, std::size_t channel) const {
  const auto byte = [&](std::size_t at) { return unsigned{static_cast<unsigned char>(data[at])}; };
  const std::size_t index = pixel * channels + channel;
  return largest > kLargestByte ? byte(2 * index) << 8U | byte(2 * index + 1) : byte(index);
}

unsigned Raster::distance(const Raster& other, std::size_t pixel) const {
  unsigned most = 0;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const unsigned ours = value(pixel, channel);
    const unsigned theirs = other.value(pixel, channel);
    most = std::max(most, ours > theirs ? ours - theirs : theirs - ours);
  }
  return most;
}

std::string Raster::rgb() const {
  std::string bytes(size() * kColours, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    bytes[at] = static_cast<char>(value(at / kColours, at % kColours) * kLargestByte / largest);
  }
  return bytes;
}

std::string encode_png(std::size_t width, std::size_t height, std::string_view rgb) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
    fail("cannot encode a picture: {}", static_cast<const char*>(image.message));
  }
  file.resize(size);
  return file;
}

}  // namespace whittle::cli
