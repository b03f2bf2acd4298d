// Texture slots: each takes any source, through any mapping and filter. Alpha is a height or a mask.

layout(binding = 1) uniform sampler2DArray images;

struct Geometry {
  vec3 position;
  vec3 normal;
  vec3 tangent;
  vec3 bitangent;
  vec3 to_eye;
  vec2 uv;
};

vec4 image_at(vec2 uv, float layer) { return textureLod(images, vec3(uv, layer), 0); }

// A B-spline from four bilinear reads.
vec4 cubic_image(vec2 uv, float layer) {
  vec2 size = vec2(textureSize(images, 0).xy);
  vec2 texel = uv * size - 0.5, f = fract(texel), g = 1 - f;
  vec2 w0 = g * g * g / 6, w3 = f * f * f / 6;
  vec2 w1 = 2.0 / 3 - f * f * (1 - f / 2), w2 = 1 - w0 - w1 - w3;
  vec2 low = (floor(texel) - 0.5 + w1 / (w0 + w1)) / size;
  vec2 high = (floor(texel) + 1.5 + w3 / (w2 + w3)) / size;
  vec2 blend = w2 + w3;
  return lerp(lerp(image_at(low, layer), image_at(vec2(high.x, low.y), layer), blend.x),
             lerp(image_at(vec2(low.x, high.y), layer), image_at(high, layer), blend.x), blend.y);
}

// Hides repetition by blending three shifted copies over a triangular grid.
vec4 untiled_image(vec2 uv, float layer) {
  vec2 skewed = mat2(1, 0, -0.57735, 1.1547) * uv * 2;
  vec2 cell = floor(skewed), f = fract(skewed);
  float upper = step(1, f.x + f.y);
  vec3 weights = abs(vec3(1 - f.x - f.y, lerp(f, 1 - f.yx, upper)));
  weights *= weights * weights;
  vec4 sum = weights.x * image_at(uv + hash(cell + upper).xy, layer);
  sum += weights.y * image_at(uv + hash(cell + vec2(1, 0)).xy, layer);
  sum += weights.z * image_at(uv + hash(cell + vec2(0, 1)).xy, layer);
  return sum / (weights.x + weights.y + weights.z);
}

vec4 filtered_image(uint slot, vec2 uv) {
  float layer = float(slot >> 12);
  switch (slot >> 8 & 15u) {
    case FILTER_NEAREST:
      return texelFetch(images, ivec3(fract(uv) * vec2(textureSize(images, 0).xy - 1), layer), 0);
    case FILTER_CUBIC:
      return cubic_image(uv, layer);
    case FILTER_UNTILED:
      return untiled_image(uv, layer);
    default:
      return image_at(uv, layer);
  }
}

vec4 two_tone(float amount) { return vec4(lerp(object.accent.rgb, vec3(1), amount), amount); }

float hexagons(vec2 uv) {
  const vec2 period = vec2(1, 1.7320508);
  vec2 a = mod(uv, period) - period / 2, b = mod(uv + period / 2, period) - period / 2;
  vec2 offset = abs(dot(a, a) < dot(b, b) ? a : b);
  return smoothstep(0.02, 0.09, 0.5 - max(offset.x, dot(offset, period / 2)));
}

vec4 source(uint slot, vec2 uv) {
  switch (slot & 15u) {
    case SOURCE_IMAGE:
      return filtered_image(slot, uv);
    case SOURCE_CHECKER: {
      vec2 wave = clamp((abs(fract(uv) - 0.5) - 0.25) * 80, -1, 1);
      return two_tone(0.5 + 0.5 * wave.x * wave.y);
    }
    case SOURCE_CLOUDS:
      return two_tone(smoothstep(0.3, 0.7, fractal_noise(uv * 2, 3)));
    case SOURCE_CELLS: {
      vec3 cell = cell_noise(uv * 3);
      return vec4(two_tone(cell.z).rgb, saturate(1 - cell.x * cell.x));
    }
    case SOURCE_MARBLE:
      return two_tone(sqrt(abs(sin(uv.x * PI + 7 * fractal_noise(uv * 1.5, 3)))));
    case SOURCE_WOOD: {
      float rings = fract(uv.y * 5 + 2 * value_noise(uv * vec2(1, 2)));
      return two_tone(rings * (1 - pow(rings, 8)) + 0.3 * value_noise(uv * vec2(4, 90)));
    }
    case SOURCE_STRIPES:
      return two_tone(smoothstep(0.22, 0.28, abs(fract(uv.x + uv.y) - 0.5)));
    case SOURCE_DOTS:
      return two_tone(smoothstep(0.26, 0.32, length(fract(uv + vec2(floor(uv.y) / 2, 0)) - 0.5)));
    case SOURCE_HEXAGONS:
      return two_tone(hexagons(uv * 2));
    case SOURCE_CRACKS: {
      vec3 cell = cell_noise(uv * 2);
      return two_tone(smoothstep(0.01, 0.14, cell.y - cell.x));
    }
    default:
      return vec4(1);
  }
}

vec2 mapped_uv(uint mapping, Geometry geometry) {
  switch (mapping) {
    case MAP_GROUND:
      return geometry.position.xz;
    case MAP_POLAR: {
      vec3 direction = normalize(geometry.position - object.position_scale.xyz);
      return vec2(atan(direction.y, direction.x), acos(direction.z)) / PI;
    }
    case MAP_SCREEN:
      return gl_FragCoord.xy / scene.viewport_exposure.y * 8;
    case MAP_VIEW_NORMAL: {
      vec3 right = normalize(cross(vec3(0, 1, 0), geometry.to_eye));
      return 0.5 + 0.5 * vec2(dot(right, geometry.normal), dot(cross(geometry.to_eye, right), geometry.normal));
    }
    case MAP_SCROLLING:
      return geometry.uv + vec2(0.05, 0.02) * scene.eye_time.w + 0.02 * sin(geometry.uv.yx * 6 * PI);
    default:
      return geometry.uv;
  }
}

vec4 read_slot(uint slot, Geometry geometry, float scale) {
  uint mapping = slot >> 4 & 15u;
  bool triplanar = mapping == MAP_TRIPLANAR;
  vec3 weights = pow(abs(geometry.normal), vec3(8));
  weights /= weights.x + weights.y + weights.z;
  vec4 sum = vec4(0);
  for (int axis = 0; axis < (triplanar ? 3 : 1); ++axis) {
    vec2 uv = triplanar ? vec2(geometry.position[(axis + 1) % 3], geometry.position[(axis + 2) % 3])
                        : mapped_uv(mapping, geometry);
    sum += (triplanar ? weights[axis] : 1) * source(slot, uv * scale * object.tiling);
  }
  return sum;
}
