// An image filter whose operation, size and edge handling are specialization constants, as in media libraries.
// The buffer holds the source image and then the result, one grey level a word.
#version 450

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int SIZE = 64;
layout(constant_id = 2) const uint OPERATION = 0;
layout(constant_id = 3) const int RADIUS = 1;
layout(constant_id = 4) const uint EDGES = 0;

const uint BOX = 0, TENT = 1, SHARPEN = 2, SOBEL = 3, ERODE = 4, DILATE = 5, MEDIAN = 6, BILATERAL = 7;
const uint CLAMP = 0, WRAP = 1, MIRROR = 2, BLACK = 3;
const int SIDE = 2 * RADIUS + 1;
const int TAPS = SIDE * SIDE;

layout(std430, binding = 0) buffer Images { int levels[]; };

int level_at(ivec2 p) {
  switch (EDGES) {
    case WRAP:
      p = (p + SIZE) % SIZE;
      break;
    case MIRROR:
      p = SIZE - 1 - abs(SIZE - 1 - abs(p));
      break;
    case BLACK:
      if (min(p.x, p.y) < 0 || max(p.x, p.y) >= SIZE) return 0;
      break;
    default:
      p = clamp(p, 0, SIZE - 1);
  }
  return levels[p.y * SIZE + p.x];
}

ivec2 offset_of(int tap) { return ivec2(tap % SIDE, tap / SIDE) - RADIUS; }

int blur(ivec2 centre, uint kind) {
  int sum = 0, weights = 0;
  for (int tap = 0; tap < TAPS; ++tap) {
    ivec2 nearness = RADIUS + 1 - abs(offset_of(tap));
    int level = level_at(centre + offset_of(tap));
    int weight = kind == BOX ? 1 : nearness.x * nearness.y;
    if (kind == BILATERAL) weight *= max(32 - abs(level - level_at(centre)), 0);
    sum += weight * level;
    weights += weight;
  }
  return sum / weights;
}

int slope(ivec2 centre, ivec2 along) {
  int sum = 0;
  for (int side = -1; side <= 1; ++side) {
    ivec2 p = centre + along.yx * side;
    sum += (2 - abs(side)) * (level_at(p + along * RADIUS) - level_at(p - along * RADIUS));
  }
  return abs(sum);
}

int extreme(ivec2 centre, bool brightest) {
  int best = level_at(centre);
  for (int tap = 0; tap < TAPS; ++tap) {
    int level = level_at(centre + offset_of(tap));
    best = brightest ? max(best, level) : min(best, level);
  }
  return best;
}

int median(ivec2 centre) {
  int sorted[TAPS];
  for (int tap = 0; tap < TAPS; ++tap) {
    int level = level_at(centre + offset_of(tap));
    int place = tap;
    for (; place > 0 && sorted[place - 1] > level; --place) sorted[place] = sorted[place - 1];
    sorted[place] = level;
  }
  return sorted[TAPS / 2];
}

int filtered(ivec2 p) {
  switch (OPERATION) {
    case SHARPEN:
      return 2 * level_at(p) - blur(p, TENT);
    case SOBEL:
      return (slope(p, ivec2(1, 0)) + slope(p, ivec2(0, 1))) / 4;
    case ERODE:
    case DILATE:
      return extreme(p, OPERATION == DILATE);
    case MEDIAN:
      return median(p);
    default:
      return blur(p, OPERATION);
  }
}

void main() {
  int pixel = int(gl_GlobalInvocationID.x);
  levels[SIZE * SIZE + pixel] = clamp(filtered(ivec2(pixel % SIZE, pixel / SIZE)), 0, 255);
}
