// From slots and factors to the properties of the surface at one pixel.

struct Surface {
  vec3 albedo;
  vec3 normal;
  vec3 emission;
  vec3 reflectance;  // facing the eye
  float roughness;
  float metallic;
  float occlusion;
  float thickness;
  float coat;
};

float depth_at(vec2 uv) { return 1 - source(HEIGHT_SLOT, uv * object.tiling).a; }

vec2 parallax_uv(Geometry geometry) {
  vec3 eye = geometry.to_eye * mat3(geometry.tangent, geometry.bitangent, geometry.normal);
  vec2 reach = eye.xy / (abs(eye.z) + 0.4) * 0.06 / object.tiling;
  if (PARALLAX == PARALLAX_OFFSET) return geometry.uv - reach * depth_at(geometry.uv);

  float stride = 1 / lerp(16, 6, abs(eye.z));
  float ray = 0, gap = 0, previous_gap = 0;
  for (; ray <= 1; ray += stride) {
    previous_gap = gap;
    gap = depth_at(geometry.uv - reach * ray) - ray;
    if (gap <= 0) break;
  }
  if (PARALLAX == PARALLAX_OCCLUSION && ray > 0) ray += stride * gap / max(previous_gap - gap, 1e-4);
  return geometry.uv - reach * ray;
}

// Tilts a normal by the slope of a height, measured between neighbouring pixels.
vec3 bumped(vec3 normal, vec3 position, float height) {
  vec3 dx = dFdx(position), dy = dFdy(position);
  vec3 across_x = cross(dy, normal), across_y = cross(normal, dx);
  float area = dot(dx, across_x);
  return normalize(abs(area) * normal - sign(area) * (dFdx(height) * across_x + dFdy(height) * across_y));
}

void apply_alpha(Geometry geometry, inout Surface surface) {
  float opacity = object.colour.a;
  if (OPACITY_SLOT != 0) opacity *= read_slot(OPACITY_SLOT, geometry, 1).a;
  if (ALPHA == ALPHA_CUTOUT && opacity < 0.5) discard;
  if (ALPHA == ALPHA_SCREEN_DOOR && opacity < ordered_dither(gl_FragCoord.xy)) discard;
  if (ALPHA == ALPHA_DISSOLVE) {
    float left = opacity - 0.2 - 0.1 * sin(scene.eye_time.w);
    if (left < 0) discard;
    float edge = 1 - smoothstep(0, 0.25, left);
    surface.albedo *= 1 - edge;
    surface.emission += object.accent.rgb * edge * edge * 8;
  }
}

void apply_decals(Geometry geometry, inout Surface surface) {
  for (uint i = 0; i < DECALS; ++i) {
    Decal decal = scene.decals[i];
    vec3 local = (geometry.position - decal.centre_radius.xyz) / decal.centre_radius.w;
    float ring = 1 - smoothstep(0.008, 0.011, abs(length(local.xz) - 1));
    float cover = ring * decal.colour.a * saturate(geometry.normal.y * 4) * step(abs(local.y), 0.1);
    surface.albedo = lerp(surface.albedo, decal.colour.rgb, cover);
    surface.roughness = lerp(surface.roughness, 0.7, cover);
    surface.metallic *= 1 - cover;
  }
}

void apply_weather(Geometry geometry, inout Surface surface) {
  float patches = value_noise(geometry.position.xz * 9 + geometry.position.y * 5);
  if (WEATHER == WEATHER_RAIN) {
    vec3 drop = cell_noise(geometry.position.xz * 8);
    float age = fract(scene.eye_time.w + drop.z);
    float ripple = sin((drop.x - age) * 30) * (1 - age) * saturate(1 - abs(drop.x - age) * 5);
    float wet = smoothstep(0.2, 0.6, patches + geometry.normal.y * 0.3);
    surface.albedo *= lerp(1, 0.4, wet * (1 - surface.metallic));
    surface.roughness = lerp(surface.roughness, 0.08, wet);
    surface.normal = normalize(lerp(surface.normal, geometry.normal, wet * 0.7) + geometry.tangent * ripple * 0.2);
    return;
  }
  bool snow = WEATHER == WEATHER_SNOW;
  float facing = surface.normal.y + (patches - 0.5) * 0.3;
  float cover = snow ? smoothstep(0.62, 0.7, facing) : 0.8 * smoothstep(0.1, 1, facing);
  surface.albedo = lerp(surface.albedo, snow ? vec3(0.9, 0.93, 1) : vec3(0.55, 0.42, 0.28), cover);
  surface.normal = normalize(lerp(surface.normal, geometry.normal, cover * 0.8));
  surface.roughness = lerp(surface.roughness, 0.9, cover);
  surface.metallic *= 1 - cover;
  surface.coat *= 1 - cover;
}

// The colours of interference in a film whose thickness is given in nanometres.
vec3 thin_film(float cos_view, float thickness) {
  const float film_index = 1.35;
  float cos_inside = sqrt(1 - (1 - cos_view * cos_view) / square(film_index));
  vec3 phase = 4 * PI * film_index * thickness * cos_inside / vec3(650, 540, 450);
  return 0.5 + 0.42 * cos(phase + PI) + 0.08 * cos(2 * phase);
}

Surface build_surface(inout Geometry geometry) {
  if (PARALLAX != 0) geometry.uv = parallax_uv(geometry);

  Surface surface = Surface(object.colour.rgb, geometry.normal, vec3(0), vec3(0), object.roughness, object.metallic, 1,
                            0.5, CLEAR_COAT ? 1 : 0);
  if (COLOUR_SLOT != 0) surface.albedo *= read_slot(COLOUR_SLOT, geometry, 1).rgb;
  if (DETAIL_SLOT != 0) surface.albedo *= 0.6 + 0.6 * read_slot(DETAIL_SLOT, geometry, 4).a;
  if (NORMAL_SLOT != 0) {
    vec3 tilt = read_slot(NORMAL_SLOT, geometry, 1).xyz * 2 - 1;
    surface.normal = normalize(mat3(geometry.tangent, geometry.bitangent, geometry.normal) * tilt);
  }
  if (BUMP_SLOT != 0) {
    surface.normal = bumped(surface.normal, geometry.position, read_slot(BUMP_SLOT, geometry, 1).a * 0.012);
  }
  if (ROUGHNESS_SLOT != 0) surface.roughness = lerp(0.9, surface.roughness, read_slot(ROUGHNESS_SLOT, geometry, 1).a);
  if (METALLIC_SLOT != 0) surface.metallic *= read_slot(METALLIC_SLOT, geometry, 1).a;
  if (OCCLUSION_SLOT != 0) surface.occlusion = lerp(0.3, 1, read_slot(OCCLUSION_SLOT, geometry, 1).a);
  if (THICKNESS_SLOT != 0) surface.thickness = read_slot(THICKNESS_SLOT, geometry, 1).a;
  if (EMISSION_SLOT != 0) {
    surface.emission = object.accent.rgb * object.strength * (1 - read_slot(EMISSION_SLOT, geometry, 1).a);
  }
  if (LAYER_MASK_SLOT != 0) {
    float cover = smoothstep(0.45, 0.6, read_slot(LAYER_MASK_SLOT, geometry, 1).a);
    surface.albedo = lerp(surface.albedo, object.accent.rgb, cover);
    surface.roughness = lerp(surface.roughness, 0.85, cover);
    surface.metallic *= 1 - cover;
    surface.coat *= 1 - cover;
  }
  if (FLAKES) surface.normal = normalize(surface.normal + (hash(floor(geometry.uv * 160)) - 0.5) * 0.35);
  apply_decals(geometry, surface);
  if (WEATHER != 0) apply_weather(geometry, surface);
  if (ALPHA != 0) apply_alpha(geometry, surface);

  surface.roughness = clamp(surface.roughness, 0.06, 1);
  surface.reflectance = lerp(vec3(0.04), surface.albedo, surface.metallic);
  if (IRIDESCENCE) {
    vec3 film = thin_film(saturate(dot(surface.normal, geometry.to_eye)), lerp(280, 620, surface.thickness));
    surface.reflectance = lerp(surface.reflectance, film, object.strength);
  }
  surface.albedo *= 1 - surface.metallic;
  return surface;
}
