// The materials: each is a choice of the ubershader's constants, with a shape and factors to show it off.
#pragma once

#include <cstdint>
#include <vector>

#include "assets.h"
#include "gpu/shader.h"

// The constant ids and values of shaders/features.glsl.
// clang-format off
enum Feature : std::uint32_t {
  kColourSlot, kDetailSlot, kNormalSlot, kBumpSlot, kRoughnessSlot, kMetallicSlot, kOcclusionSlot, kEmissionSlot,
  kHeightSlot, kOpacitySlot, kThicknessSlot, kLayerMaskSlot, kShading, kDiffuse, kParallax, kAlpha, kWeather,
  kClearCoat, kSheen, kIridescence, kFlakes, kRim, kDecals, kSun, kPointLights, kSpotLights, kTubeLights, kPanelLights,
  kSunShadow, kSpotShadow, kAmbient, kFog, kToneMap, kGrade, kDither, kDebugView, kFeatureCount
};
enum Source : std::uint32_t {
  kImage = 1, kChecker, kClouds, kCells, kMarble, kWood, kStripes, kDots, kHexagons, kCracks
};
enum Mapping : std::uint32_t { kUv, kGround, kTriplanar, kPolar, kScreen, kViewNormal, kScrolling };
enum Filter : std::uint32_t { kLinear, kNearest, kCubic, kUntiled };
enum Shading : std::uint32_t {
  kStandard, kUnlit, kPhong, kBrushed, kCloth, kSkin, kToon, kHair, kTechnical, kGlass, kMatte, kSky
};
enum Diffuse : std::uint32_t { kLambert, kRough, kRetro, kWrapped };
enum Parallax : std::uint32_t { kOffset = 1, kSteep, kOcclusion };
enum Alpha : std::uint32_t { kCutout = 1, kScreenDoor, kDissolve };
enum Weather : std::uint32_t { kRain = 1, kSnow, kDust };
enum Shadow : std::uint32_t { kHard = 1, kBilinear, kTent, kDisc, kContactHardening };
enum Ambient : std::uint32_t { kFlat, kHemisphere, kClearSky, kCloudySky };
enum Fog : std::uint32_t { kLinearFog = 1, kExponentialFog, kHeightFog, kVolumetricFog };
enum ToneMap : std::uint32_t { kReinhard = 1, kFilmic, kExponential, kHuePreserving, kLogarithmic };
enum DebugView : std::uint32_t { kNormals = 1, kAlbedo, kRoughness, kUvGrid, kLuminance };
// clang-format on

struct Factors {
  Vec4 colour{{1, 1, 1}, 1};
  Vec4 accent;
  float roughness = 0.5;
  float metallic = 0;
  float tiling = 2;
  float strength = 1;
};

struct Material {
  Shape shape;
  Factors factors;
  std::vector<gpu::Constant> features;  // where it departs from the scene's usual choices

  // A value for every constant.
  [[nodiscard]] gpu::Specialization specialization() const;
};

// The floor, the sky, and then the exhibits.
std::vector<Material> all_materials();
inline constexpr std::size_t kFloorMaterial = 0, kSkyMaterial = 1, kFirstExhibit = 2;
