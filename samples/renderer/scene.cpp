#include "scene.h"

namespace {

struct Lens {
  float half_width, half_height;  // at a distance of one, if in perspective
  float near, far;
  bool perspective = true;
};

Mat4 view_projection(Vec3 eye, Vec3 target, const Lens& lens) {
  const Vec3 forward = normalize(target - eye);
  const Vec3 right = normalize(cross(forward, {0, 1, 0}));
  const Vec3 down = cross(forward, right);
  const auto measure = [&](Vec3 axis, float scale, float offset = 0) {
    return Vec4{axis * scale, (-dot(axis, eye) - offset) * scale};
  };
  const std::array rows = {measure(right, 1 / lens.half_width), measure(down, 1 / lens.half_height),
                           measure(forward, (lens.perspective ? lens.far : 1) / (lens.far - lens.near), lens.near),
                           lens.perspective ? measure(forward, 1) : Vec4{{}, 1}};
  Mat4 matrix{};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    matrix[0][row] = rows[row].xyz.x;
    matrix[1][row] = rows[row].xyz.y;
    matrix[2][row] = rows[row].xyz.z;
    matrix[3][row] = rows[row].w;
  }
  return matrix;
}

}  // namespace

Scene scene_at(float seconds, VkExtent2D picture) {
  const auto width = static_cast<float>(picture.width);
  const auto height = static_cast<float>(picture.height);
  const float turn = 0.12F * std::sin(seconds);
  const Vec3 eye{10.6F * std::sin(turn), 5.2F, 10.6F * std::cos(turn)};
  const Vec3 sun = normalize({-0.62F, 0.62F, 0.48F});
  const Vec3 spot{6, 6, 4};
  const Vec3 spot_target{1.5F, 0, 0.5F};
  return {.views = {view_projection(eye, {0, 0.75F, 0.5F}, {0.315F * width / height, 0.315F, 3, 200}),
                    view_projection(sun * 12, {}, {8, 6, 2, 22, false}),
                    view_projection(spot, spot_target, {0.7F, 0.7F, 3, 20})},
          .eye_time = {eye, seconds},
          .viewport_exposure = {{width, height, 0.9F}},
          .sun_direction = {sun},
          .sun_colour = {{1.9F, 1.65F, 1.3F}},
          .zenith = {{0.12F, 0.26F, 0.62F}},
          .horizon = {{0.85F, 0.8F, 0.8F}},
          .ground = {{0.2F, 0.18F, 0.17F}},
          .fog = {{0.045F, 0.3F, 12}, 60},
          .grade = {{1.15F, 1.1F, 0.05F}, 0.4F},
          .points = {{{{{-4, 2.5F, 4}, 12}, {{5, 3, 1.5F}}},
                      {{{-1, 2.5F, 6}, 12}, {{1.5F, 3, 6}}},
                      {{{4, 2, -4}, 12}, {{5, 1, 3}}},
                      {{{-4, 2, -4}, 12}, {{1, 5, 2}}}}},
          .spots = {{{{spot, 30}, {{22, 26, 40}}, {normalize(spot_target - spot), 0.83F}},
                     {{{-2, 5, 4}, 20}, {{14, 9, 5}}, {normalize({0.1F, -1, -0.5F}), 0.9F}}}},
          .tube = {{{0, 3, 4}, 12}, {{3, 3, 3.5F}}, {{2, 0, 0}}},
          .panel = {{{4, 2.5F, 5}, 15}, {{9, 8, 7}}, {normalize({-0.5F, -0.4F, -0.8F}), 1}},
          .decals = {{{{{}, 6.6F}, {{0.8F, 0.5F, 0.05F}, 0.9F}}, {{{}, 6.9F}, {{0.7F, 0.7F, 0.7F}, 0.9F}}}}};
}

Vec4 placement(std::size_t material) {
  if (material == kFloorMaterial) return {{}, 7.2F};
  if (material == kSkyMaterial) return {{}, 80};
  constexpr std::size_t kColumns = 7;
  constexpr float kRadius = 0.52F;
  const std::size_t row = (material - kFirstExhibit) / kColumns;
  const std::size_t column = (material - kFirstExhibit) % kColumns;
  const float stagger = row % 2 == 0 ? 0 : 0.35F;
  return {{(static_cast<float>(column) - 3) * 1.35F + stagger, kRadius, 3.1F - static_cast<float>(row) * 1.9F},
          kRadius};
}
