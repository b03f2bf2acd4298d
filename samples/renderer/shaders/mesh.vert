#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec3 world_tangent;
layout(location = 3) out vec2 mesh_uv;

void main() {
  world_position = position * object.position_scale.w + object.position_scale.xyz;
  world_normal = normal;
  world_tangent = tangent;
  mesh_uv = uv;
  gl_Position = scene.views[object.view] * vec4(world_position, 1);
}
