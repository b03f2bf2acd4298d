// What the program passes in. The layouts match scene.h.

struct Light {
  vec4 position_range;
  vec4 colour;
  vec4 direction_cone;  // a spot's axis and the cosine of its angle; half a tube; a panel's normal and half its side
};

struct Decal {
  vec4 centre_radius;
  vec4 colour;
};

layout(std140, binding = 0) uniform Scene {
  mat4 views[3];  // the camera, the sun, the first spot light
  vec4 eye_time;
  vec4 viewport_exposure;
  vec4 sun_direction;
  vec4 sun_colour;
  vec4 zenith;
  vec4 horizon;
  vec4 ground;
  vec4 fog;  // density, fall-off with height, start, end
  vec4 grade;  // saturation, contrast, warmth, vignette
  Light points[4];
  Light spots[2];
  Light tubes[1];
  Light panels[1];
  Decal decals[2];
} scene;

layout(push_constant) uniform Object {
  vec4 position_scale;
  vec4 colour;
  vec4 accent;  // the second colour of whatever has one: sheen, emission, a top layer
  float roughness;
  float metallic;
  float tiling;
  float strength;  // of the material's special effect
  uint view;
} object;

const float PI = 3.14159265;
