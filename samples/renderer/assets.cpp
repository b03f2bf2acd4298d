#include "assets.h"

#include <algorithm>
#include <numbers>

namespace {

constexpr float kPi = std::numbers::pi_v<float>;

Vec3 turned(Vec3 p, float pitch, float yaw) {
  p = {p.x, p.y * std::cos(pitch) - p.z * std::sin(pitch), p.y * std::sin(pitch) + p.z * std::cos(pitch)};
  return {p.x * std::cos(yaw) + p.z * std::sin(yaw), p.y, p.z * std::cos(yaw) - p.x * std::sin(yaw)};
}

Vertex turned(Vertex vertex, float pitch, float yaw) {
  for (Vec3* part : {&vertex.position, &vertex.normal, &vertex.tangent}) *part = turned(*part, pitch, yaw);
  return vertex;
}

// The seam, at u = 0, faces away from the camera.
Vertex vertex_of(Shape shape, float u, float v) {
  const Vec3 outward{-std::sin(2 * kPi * u), 0, -std::cos(2 * kPi * u)};
  const Vec3 tangent{outward.z, 0, -outward.x};
  const auto raised = [&](float angle) { return outward * std::cos(angle) + Vec3{0, std::sin(angle), 0}; };
  const Vec3 on_sphere = raised(kPi * (v - 0.5F));
  switch (shape) {
    case Shape::kSphere:
      return {on_sphere, on_sphere, tangent, 2 * u, v};
    case Shape::kTorus: {
      const Vec3 normal = raised(2 * kPi * v);
      return turned({outward * 0.75F + normal * 0.35F, normal, tangent, 2 * u, v}, 1.0F, 0.3F);
    }
    case Shape::kCube: {
      // The surface on which the sixth powers of the coordinates add up to a constant.
      const Vec3 fifth{std::pow(on_sphere.x, 5.0F), std::pow(on_sphere.y, 5.0F), std::pow(on_sphere.z, 5.0F)};
      const Vec3 position = on_sphere * (0.8F / std::pow(dot(fifth, on_sphere), 1.0F / 6));
      const Vec3 normal = normalize(fifth);
      const Vec3 along = normalize(tangent - normal * dot(tangent, normal));
      return turned({position - Vec3{0, 0.2F, 0}, normal, along, 2 * u, v}, 0, 0.6F);
    }
    default:
      return {{2 * u - 1, 0, 1 - 2 * v}, {0, 1, 0}, {1, 0, 0}, u, v};
  }
}

float random_at(std::uint32_t x, std::uint32_t y) {
  std::uint32_t hash = x * 0x9E3779B1U ^ y * 0x85EBCA77U;
  hash = (hash ^ hash >> 15U) * 0x2C1B3C6DU;
  return static_cast<float>(hash >> 16U) / 65535;
}

// Rises from 0 at the edge of a tile to 1, within `bevel` texels.
float tile_height(std::uint32_t x, std::uint32_t y, std::uint32_t width, std::uint32_t height, float bevel) {
  const std::uint32_t edge = std::min({x % width, width - 1 - x % width, y % height, height - 1 - y % height});
  return std::min(static_cast<float>(edge) / bevel, 1.0F);
}

Vec4 brick(std::uint32_t x, std::uint32_t y) {
  y %= kTextureSize;
  x = (x + y / 16 * 16) % kTextureSize;
  const float height = tile_height(x, y, 32, 16, 2);
  const Vec3 clay = mix({0.3F, 0.06F, 0.03F}, {0.6F, 0.2F, 0.08F}, random_at(x / 32, y / 16));
  return {mix({0.5F, 0.47F, 0.42F}, clay, height) * (0.85F + 0.15F * random_at(x, y)), height};
}

Vec4 texel(Texture texture, std::uint32_t x, std::uint32_t y) {
  switch (texture) {
    case Texture::kBricks:
      return brick(x, y);
    case Texture::kBrickNormals: {
      const Vec3 tilt{brick(x - 1, y).w - brick(x + 1, y).w, brick(x, y - 1).w - brick(x, y + 1).w, 1.2F};
      return {normalize(tilt) * 0.5F + Vec3{0.5F, 0.5F, 0.5F}, 1};
    }
    case Texture::kWeave: {
      const std::uint32_t across = (x / 16 + y / 16) % 2 == 0 ? x : y;
      const float height = std::sin(kPi * (static_cast<float>(across % 16) + 0.5F) / 16);
      return {Vec3{1, 1, 1} * (0.25F + 0.75F * height), height};
    }
    case Texture::kGranite: {
      const float grain = (random_at(x / 8, y / 8) + random_at(x / 4, y / 4) + random_at(x / 2, y / 2)) / 3;
      return {mix({0.02F, 0.02F, 0.03F}, {0.45F, 0.38F, 0.36F}, grain), grain};
    }
    default: {
      const float height = tile_height(x, y, 8, 8, 1);
      const Vec3 glaze = mix({0.01F, 0.08F, 0.45F}, {0.1F, 0.7F, 0.65F}, random_at(x / 8, y / 8));
      return {mix({0.7F, 0.7F, 0.65F}, glaze, height), height};
    }
  }
}

}  // namespace

std::vector<Vertex> shape_vertices() {
  std::vector<Vertex> vertices;
  for (std::uint32_t shape = 0; shape < kShapeCount; ++shape) {
    for (std::uint32_t row = 0; row <= kGridRows; ++row) {
      for (std::uint32_t column = 0; column <= kGridColumns; ++column) {
        vertices.push_back(vertex_of(static_cast<Shape>(shape), static_cast<float>(column) / kGridColumns,
                                     static_cast<float>(row) / kGridRows));
      }
    }
  }
  return vertices;
}

std::vector<std::uint32_t> shape_indices() {
  std::vector<std::uint32_t> indices;
  for (std::uint32_t quad = 0; quad < kGridColumns * kGridRows; ++quad) {
    const std::uint32_t below = quad + quad / kGridColumns;
    const std::uint32_t above = below + kGridColumns + 1;
    indices.insert(indices.end(), {below, below + 1, above, above, below + 1, above + 1});
  }
  return indices;
}

std::vector<std::uint32_t> texture_pixels() {
  const auto byte = [](float level) { return static_cast<std::uint32_t>(std::lround(level * 255)); };
  std::vector<std::uint32_t> pixels;
  for (std::uint32_t texture = 0; texture < kTextureCount; ++texture) {
    for (std::uint32_t i = 0; i < kTextureSize * kTextureSize; ++i) {
      const auto [colour, height] = texel(static_cast<Texture>(texture), i % kTextureSize, i / kTextureSize);
      pixels.push_back(byte(colour.x) | byte(colour.y) << 8U | byte(colour.z) << 16U | byte(height) << 24U);
    }
  }
  return pixels;
}
