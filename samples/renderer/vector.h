// The little linear algebra that the scene needs.
#pragma once

#include <array>
#include <cmath>

struct Vec3 {
  float x = 0, y = 0, z = 0;
};

struct Vec4 {
  Vec3 xyz;
  float w = 0;
};

using Mat4 = std::array<std::array<float, 4>, 4>;  // by columns

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline Vec3 normalize(Vec3 a) { return a * (1 / std::sqrt(dot(a, a))); }
inline Vec3 mix(Vec3 a, Vec3 b, float amount) { return a + (b - a) * amount; }
