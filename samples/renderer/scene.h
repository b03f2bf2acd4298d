// The camera, the lights and where each object stands. The layouts match shaders/scene.glsl.
#pragma once

#include "materials.h"

enum View : std::uint32_t { kCameraView, kSunView, kSpotView };

struct Light {
  Vec4 position_range, colour, direction_cone;
};

struct Decal {
  Vec4 centre_radius, colour;
};

struct Scene {
  std::array<Mat4, 3> views;  // by View
  Vec4 eye_time, viewport_exposure, sun_direction, sun_colour, zenith, horizon, ground, fog, grade;
  std::array<Light, 4> points;
  std::array<Light, 2> spots;
  Light tube, panel;
  std::array<Decal, 2> decals;
};

struct Object {
  Vec4 position_scale;
  Factors factors;
  View view = kCameraView;
};

// The camera circles slowly as time passes.
Scene scene_at(float seconds, VkExtent2D picture);

// Where the object that shows this one of all_materials() stands, and its size.
Vec4 placement(std::size_t material);
