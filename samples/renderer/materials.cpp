#include "materials.h"

#include <array>

namespace {

constexpr std::uint32_t slot(Source source, Mapping mapping = kUv) { return source | mapping << 4U; }

constexpr std::uint32_t image(Texture texture, Filter filter = kLinear, Mapping mapping = kUv) {
  return slot(kImage, mapping) | filter << 8U | static_cast<std::uint32_t>(texture) << 12U;
}

constexpr Vec4 rgb(std::uint32_t hex, float alpha = 1) {
  // Squaring is near enough to undo sRGB's curve.
  const auto channel = [hex](unsigned shift) {
    const float level = static_cast<float>(hex >> shift & 255U) / 255;
    return level * level;
  };
  return {{channel(16), channel(8), channel(0)}, alpha};
}

}  // namespace

gpu::Specialization Material::specialization() const {
  std::array<std::uint64_t, kFeatureCount> values{};
  values[kSun] = 1;
  values[kSunShadow] = kHard;
  values[kAmbient] = kHemisphere;
  values[kToneMap] = kFilmic;
  for (const gpu::Constant& feature : features) values.at(feature.id) = feature.bits;
  gpu::Specialization all;
  for (std::uint32_t id = 0; id < kFeatureCount; ++id) all.add({id, values.at(id)});
  return all;
}

std::vector<Material> all_materials() {
  using enum Shape;
  using enum Texture;
  constexpr Vec4 kWhite = rgb(0xffffff);
  constexpr gpu::Constant kReflects{kAmbient, kClearSky};
  // clang-format off
  return {
      {kPlane, {rgb(0x8c8a8a), rgb(0xc4c4cc), 0.55F, 0, 0.35F},
       {{kColourSlot, slot(kChecker, kGround)}, {kSunShadow, kContactHardening}, {kSpotLights, 1}, {kSpotShadow, kBilinear},
        {kDecals, 2}, {kFog, kExponentialFog}, {kDither, 1}}},
      {kSphere, {}, {{kShading, kSky}, {kAmbient, kCloudySky}, {kDither, 1}}},

      // Metals
      {kSphere, {rgb(0xffd98c), {}, 0.25F, 1}, {kReflects}},
      {kTorus, {rgb(0xf0f0f5), {}, 0.1F, 1}, {{kAmbient, kCloudySky}, {kPointLights, 2}}},
      {kSphere, {rgb(0xf5b094), {}, 0.3F, 1, 3}, {kReflects, {kBumpSlot, slot(kCells)}}},
      {kCube, {rgb(0xd0d4dc), {}, 0.45F, 1, 2, 0.8F}, {kReflects, {kShading, kBrushed}}},
      {kSphere, {rgb(0xb4b4bc), rgb(0x9c4c24), 0.3F, 1}, {kReflects, {kLayerMaskSlot, slot(kClouds)}}},
      {kTorus, {rgb(0xa0a0a0), {}, 0.25F, 1}, {kReflects, {kIridescence, 1}}},
      {kSphere, {rgb(0xe8c878), rgb(0x303030), 0.3F, 1},
       {kReflects, {kColourSlot, slot(kHexagons)}, {kMetallicSlot, slot(kHexagons)}}},

      // Paints and plastics
      {kCube, {rgb(0xe02828), {}, 0.3F}, {{kShading, kPhong}, {kPointLights, 1}}},
      {kSphere, {rgb(0x2858e0), {}, 0.45F, 0.6F}, {kReflects, {kClearCoat, 1}, {kFlakes, 1}}},
      {kTorus, {rgb(0xffd020), rgb(0x202020), 0.5F, 0, 4}, {{kColourSlot, slot(kStripes)}, {kSpotLights, 2}}},
      {kSphere, {rgb(0xf0f0f0), rgb(0xe03060), 0.2F, 0, 5}, {{kColourSlot, slot(kDots)}, {kTubeLights, 1}}},
      {kCube, {rgb(0x20b090), {}, 0.35F}, {{kPanelLights, 1}, {kWeather, kDust}}},
      {kSphere, {rgb(0x70707c), {}, 0.3F, 0, 2},
       {{kColourSlot, image(kWeave)}, {kClearCoat, 1}, {kToneMap, kHuePreserving}}},
      {kTorus, {rgb(0xff7820), {}, 0.8F}, {{kShading, kMatte}, {kDiffuse, kRetro}, {kSunShadow, kDisc}}},

      // Stone and wood
      {kSphere, {rgb(0xf4f0ea), rgb(0x505868), 0.15F}, {kReflects, {kColourSlot, slot(kMarble)}}},
      {kCube, {kWhite, {}, 0.85F, 0, 1},
       {{kColourSlot, image(kBricks)}, {kNormalSlot, image(kBrickNormals)}, {kOcclusionSlot, image(kBricks)},
        {kHeightSlot, image(kBricks)}, {kParallax, kOcclusion}}},
      {kSphere, {rgb(0xd09858), rgb(0x886048), 0.4F, 0, 1}, {{kColourSlot, slot(kWood)}, {kClearCoat, 1}}},
      {kCube, {kWhite, {}, 0.9F, 0, 0.8F},
       {{kShading, kMatte}, {kColourSlot, image(kGranite, kLinear, kTriplanar)}, {kWeather, kSnow}}},
      {kSphere, {kWhite, {}, 0.15F, 0, 1}, {{kColourSlot, image(kMosaic, kCubic)}, {kRoughnessSlot, image(kMosaic)}}},
      {kTorus, {rgb(0xc87850), {}, 0.9F, 0, 1},
       {{kShading, kMatte}, {kDiffuse, kRough}, {kDetailSlot, image(kGranite, kUntiled)}}},
      {kSphere, {kWhite, {}, 0.7F, 0, 1}, {{kColourSlot, image(kBricks)}, {kWeather, kRain}, {kFog, kHeightFog}}},

      // Soft and translucent
      {kTorus, {rgb(0x801838), rgb(0xff80a8), 0.6F}, {{kShading, kCloth}}},
      {kSphere, {rgb(0x50c080), rgb(0x60ff90), 0.3F, 0, 2, 0.7F}, {{kShading, kSkin}, {kSunShadow, 0}}},
      {kCube, {rgb(0x5078c8), rgb(0xa0b8e0), 0.9F},
       {{kShading, kMatte}, {kColourSlot, image(kWeave)}, {kSheen, 1}, {kDiffuse, kWrapped}}},
      {kSphere, {rgb(0x704020), rgb(0xe09050), 0.35F}, {{kShading, kHair}, {kSunShadow, kBilinear}}},
      {kSphere, {rgb(0xb0f0ff), {}, 0.08F}, {kReflects, {kShading, kGlass}}},
      {kSphere, {rgb(0xf0e8e0), {}, 0.25F, 0, 1, 0.35F},
       {kReflects, {kIridescence, 1}, {kThicknessSlot, slot(kClouds, kPolar)}}},
      {kSphere, {rgb(0x90c040), {}, 0.6F}, {{kAlpha, kCutout}, {kOpacitySlot, slot(kDots)}, {kSunShadow, 0}}},

      // Effects
      {kSphere, {rgb(0x383030), rgb(0xff7018), 0.8F, 0, 2, 6}, {{kEmissionSlot, slot(kCracks)}}},
      {kTorus, {rgb(0x50b0ff), {}, 0.4F}, {{kShading, kToon}, {kAmbient, kFlat}}},
      {kCube, {rgb(0x182030), rgb(0x30e0ff), 0.4F, 0, 1, 3},
       {{kShading, kUnlit}, {kEmissionSlot, slot(kHexagons, kScrolling)}, {kRim, 1}}},
      {kSphere, {rgb(0xa070e0), rgb(0xff50c0), 0.5F}, {{kAlpha, kDissolve}, {kOpacitySlot, slot(kClouds)}}},
      {kTorus, {rgb(0xc0c0c0)}, {{kShading, kTechnical}, {kAmbient, kFlat}, {kSunShadow, 0}, {kGrade, 1}}},
      {kSphere, {rgb(0x40ffb0, 0.5F), rgb(0x80ffe0), 0.5F, 0, 2, 3},
       {{kShading, kUnlit}, {kAlpha, kScreenDoor}, {kRim, 1}, {kToneMap, kReinhard}}},
      {kCube, {}, {{kNormalSlot, image(kBrickNormals)}, {kDebugView, kNormals}}},
  };
  // clang-format on
}
