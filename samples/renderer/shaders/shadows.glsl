// Shadow filters. Each gives the part of a light that reaches a point, given in the shadow map's coordinates.

layout(binding = 2) uniform sampler2D sun_shadow;
layout(binding = 3) uniform sampler2D spot_shadow;

float lit_at(sampler2D map, vec2 uv, float depth) { return step(depth, textureLod(map, uv, 0).r); }

float bilinear_shadow(sampler2D map, vec3 point) {
  vec2 size = vec2(textureSize(map, 0));
  vec2 texel = point.xy * size - 0.5, f = fract(texel);
  vec4 lit = step(point.z, textureGather(map, (floor(texel) + 1) / size));
  return lerp(lerp(lit.w, lit.z, f.x), lerp(lit.x, lit.y, f.x), f.y);
}

float tent_shadow(sampler2D map, vec3 point) {
  vec2 texel = 1 / vec2(textureSize(map, 0));
  float sum = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      sum += float((2 - abs(x)) * (2 - abs(y))) * bilinear_shadow(map, point + vec3(vec2(x, y) * texel, 0));
    }
  }
  return sum / 16;
}

float disc_shadow(sampler2D map, vec3 point, float radius, int taps) {
  float turn = ordered_dither(gl_FragCoord.xy) * 2 * PI, sum = 0;
  for (int i = 0; i < taps; ++i) sum += lit_at(map, point.xy + disc_point(i, taps, turn) * radius, point.z - radius);
  return sum / float(taps);
}

// The penumbra widens with the distance to whatever casts it.
float contact_hardening_shadow(sampler2D map, vec3 point) {
  const float widest = 0.004;
  float blockers = 0, depth_sum = 0;
  for (int i = 0; i < 12; ++i) {
    float depth = textureLod(map, point.xy + disc_point(i, 12, 0) * widest, 0).r;
    if (depth < point.z - widest) {
      blockers += 1;
      depth_sum += depth;
    }
  }
  if (blockers == 0) return 1;
  return disc_shadow(map, point, clamp((point.z - depth_sum / blockers) * 0.08, 0.0006, widest), 24);
}

float shadow(uint quality, sampler2D map, mat4 view, vec3 position) {
  if (quality == 0) return 1;
  vec4 clip = view * vec4(position, 1);
  vec3 point = clip.xyz / clip.w;
  if (clip.w <= 0 || any(greaterThan(abs(point), vec3(1)))) return 1;
  point = vec3(point.xy * 0.5 + 0.5, point.z - 0.0008);
  switch (quality) {
    case SHADOW_BILINEAR:
      return bilinear_shadow(map, point);
    case SHADOW_TENT:
      return tent_shadow(map, point);
    case SHADOW_DISC:
      return disc_shadow(map, point, 0.0015, 8);
    case SHADOW_CONTACT_HARDENING:
      return contact_hardening_shadow(map, point);
    default:
      return lit_at(map, point.xy, point.z);
  }
}
