// The ubershader: one module for every material, each of which uses a small part of it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"
#include "features.glsl"
#include "noise.glsl"
#include "slots.glsl"
#include "surface.glsl"
#include "shading.glsl"
#include "shadows.glsl"
#include "lights.glsl"
#include "finish.glsl"

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec3 world_tangent;
layout(location = 3) in vec2 mesh_uv;

layout(location = 0) out vec4 pixel;

void main() {
  Geometry geometry;
  geometry.position = world_position;
  geometry.to_eye = normalize(scene.eye_time.xyz - world_position);
  geometry.normal = normalize(world_normal);
  // Holes in a surface show its inside.
  if (ALPHA != 0) geometry.normal = faceforward(geometry.normal, -geometry.to_eye, geometry.normal);
  geometry.tangent = normalize(world_tangent);
  geometry.bitangent = cross(geometry.normal, geometry.tangent);
  geometry.uv = mesh_uv;
  Surface surface = build_surface(geometry);

  vec3 colour = surface.emission;
  if (SHADING == SHADE_SKY) {
    colour += sky(normalize(vec3(-geometry.to_eye.x, abs(geometry.to_eye.y), -geometry.to_eye.z)), 0);
  } else if (SHADING == SHADE_UNLIT) {
    colour += surface.albedo;
  } else {
    colour += direct_light(geometry, surface) + ambient_light(geometry, surface);
  }
  float edge = 1 - saturate(dot(surface.normal, geometry.to_eye));
  if (RIM) colour += object.accent.rgb * object.strength * edge * edge * edge;
  if (SHADING == SHADE_TOON) colour *= 1 - smoothstep(0.66, 0.72, edge);
  if (FOG != 0) colour = apply_fog(colour, geometry);

  vec3 shown = colour * scene.viewport_exposure.z;
  if (GRADE) shown = grade(shown);
  shown = encode_srgb(tone_map(shown));
  if (DITHER) shown += (ordered_dither(gl_FragCoord.xy) - 0.5) / 255;
  if (DEBUG_VIEW != 0) shown = debug_view(colour, geometry, surface);
  pixel = vec4(shown, 1);
}
