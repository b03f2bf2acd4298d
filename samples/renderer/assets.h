// Meshes and textures, computed rather than loaded.
#pragma once

#include <cstdint>
#include <vector>

#include "vector.h"

enum class Shape : std::uint8_t { kSphere, kTorus, kCube, kPlane };
inline constexpr std::uint32_t kShapeCount = 4;

struct Vertex {
  Vec3 position, normal, tangent;
  float u = 0, v = 0;
};

// Every shape is a grid of the same size, which fits in the unit sphere or nearly, so that all share their indices.
inline constexpr std::uint32_t kGridColumns = 48, kGridRows = 24;
inline constexpr std::uint32_t kShapeVertices = (kGridColumns + 1) * (kGridRows + 1);
inline constexpr std::uint32_t kShapeIndices = kGridColumns * kGridRows * 6;

std::vector<Vertex> shape_vertices();
std::vector<std::uint32_t> shape_indices();

enum class Texture : std::uint8_t { kBricks, kBrickNormals, kWeave, kGranite, kMosaic };
inline constexpr std::uint32_t kTextureCount = 5;
inline constexpr std::uint32_t kTextureSize = 128;

// The layers of one array image. Each repeats seamlessly, and holds a height in its alpha.
std::vector<std::uint32_t> texture_pixels();
