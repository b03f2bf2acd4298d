// Small helpers, and the hashes and noise of the procedural patterns.

// A driver may expand mix() in several ways, and chooses by which operands it knows to be constant. That moves the last
// bit of a result, so a picture that is to be compared byte for byte spells it out.
#define DEFINE_LERP(T) T lerp(T a, T b, float amount) { return a + (b - a) * amount; }
DEFINE_LERP(float)
DEFINE_LERP(vec2)
DEFINE_LERP(vec3)
DEFINE_LERP(vec4)

float square(float x) { return x * x; }
float saturate(float x) { return clamp(x, 0, 1); }
float luminance(vec3 colour) { return dot(colour, vec3(0.2126, 0.7152, 0.0722)); }
float largest(vec3 v) { return max(v.x, max(v.y, v.z)); }

vec2 rotate(vec2 p, float angle) {
  float c = cos(angle), s = sin(angle);
  return vec2(c * p.x - s * p.y, s * p.x + c * p.y);
}

vec3 hash(vec2 cell) {
  uvec2 q = uvec2(ivec2(cell));
  uint h = q.x * 0x9E3779B1u ^ q.y * 0x85EBCA77u;
  h = (h ^ h >> 15) * 0x2C1B3C6Du;
  h ^= h >> 13;
  return vec3(uvec3(h, h >> 10, h >> 20) & 1023u) / 1023;
}

float value_noise(vec2 p) {
  vec2 cell = floor(p), f = fract(p);
  f = f * f * (3 - 2 * f);
  float below = lerp(hash(cell).x, hash(cell + vec2(1, 0)).x, f.x);
  float above = lerp(hash(cell + vec2(0, 1)).x, hash(cell + vec2(1, 1)).x, f.x);
  return lerp(below, above, f.y);
}

float fractal_noise(vec2 p, int octaves) {
  float sum = 0, weight = 0.5;
  for (int i = 0; i < octaves; ++i) {
    sum += weight * value_noise(p);
    p = mat2(1.6, 1.2, -1.2, 1.6) * p + 7;
    weight *= 0.5;
  }
  return sum / (1 - 2 * weight);
}

// The distances to the nearest two of a set of scattered points, and a number that identifies the nearest.
vec3 cell_noise(vec2 p) {
  vec3 nearest = vec3(8, 8, 0);
  for (int i = 0; i < 9; ++i) {
    vec2 cell = floor(p) + vec2(i % 3 - 1, i / 3 - 1);
    vec3 random = hash(cell);
    float gap = distance(cell + random.xy, p);
    if (gap < nearest.x) {
      nearest = vec3(gap, nearest.x, random.z);
    } else {
      nearest.y = min(nearest.y, gap);
    }
  }
  return nearest;
}

// An ordered threshold between 0 and 1 that repeats every four pixels.
float ordered_dither(vec2 pixel) {
  uvec2 p = uvec2(pixel);
  uint mixed = p.x ^ p.y;
  return (float((mixed & 1u) << 3 | (p.y & 1u) << 2 | (mixed & 2u) | (p.y & 2u) >> 1) + 0.5) / 16;
}

// Point `index` of `count`, spread evenly over the unit disc.
vec2 disc_point(int index, int count, float turn) {
  return rotate(vec2(sqrt((float(index) + 0.5) / float(count)), 0), float(index) * 2.39996323 + turn);
}
