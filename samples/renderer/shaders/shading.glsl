// Shading models. Each gives the light sent to the eye for one unit arriving from one direction, times pi.

struct Angles {
  vec3 to_light;
  vec3 halfway;
  float n_l;  // not clamped
  float n_v;
  float n_h;
  float l_h;
};

Angles angles_between(vec3 normal, vec3 to_eye, vec3 to_light) {
  vec3 halfway = normalize(to_eye + to_light);
  return Angles(to_light, halfway, dot(normal, to_light), max(dot(normal, to_eye), 1e-3),
                saturate(dot(normal, halfway)), saturate(dot(to_light, halfway)));
}

float grazing(float cosine) { return square(square(1 - cosine)) * (1 - cosine); }
vec3 fresnel(vec3 facing, float cosine) { return lerp(facing, vec3(1), grazing(cosine)); }

// The GGX distribution times height-correlated Smith visibility.
float microfacets(Angles a, float roughness) {
  float alpha2 = square(square(roughness)), n_l = saturate(a.n_l);
  float distribution = alpha2 / square(square(a.n_h) * (alpha2 - 1) + 1);
  float masking = n_l * sqrt(lerp(square(a.n_v), 1, alpha2)) + a.n_v * sqrt(lerp(square(n_l), 1, alpha2));
  return distribution * 0.5 / max(masking, 1e-4) * n_l;
}

float diffuse(Angles a, Geometry geometry, float roughness) {
  float n_l = saturate(a.n_l);
  switch (DIFFUSE) {
    case DIFFUSE_ROUGH: {
      float variance = square(roughness);
      float azimuth = dot(a.to_light, geometry.to_eye) - n_l * a.n_v;
      float back_scatter = azimuth > 0 ? azimuth / max(n_l, a.n_v) : 0;
      return n_l * (1 - 0.5 * variance / (variance + 0.33) + 0.45 * variance / (variance + 0.09) * back_scatter);
    }
    case DIFFUSE_RETRO: {
      float edge = 2 * roughness * square(a.l_h) - 0.5;
      return n_l * (1 + edge * grazing(n_l)) * (1 + edge * grazing(a.n_v));
    }
    case DIFFUSE_WRAPPED:
      return saturate((a.n_l + 0.4) / 1.96);
    default:
      return n_l;
  }
}

vec3 shade_standard(Angles a, Geometry geometry, Surface surface) {
  vec3 reflected = fresnel(surface.reflectance, a.l_h);
  return surface.albedo * (1 - reflected) * diffuse(a, geometry, surface.roughness) +
         reflected * microfacets(a, surface.roughness);
}

vec3 shade_phong(Angles a, Surface surface) {
  float shininess = 2 / square(square(surface.roughness));
  return saturate(a.n_l) * (surface.albedo + surface.reflectance * (shininess + 8) / 8 * pow(a.n_h, shininess));
}

vec3 shade_brushed(Angles a, Geometry geometry, Surface surface) {
  vec2 alpha = max(square(surface.roughness) * vec2(1 - object.strength, 1 + object.strength), 0.01);
  mat3 frame = mat3(geometry.tangent, geometry.bitangent, surface.normal);
  vec3 slope = a.halfway * frame / vec3(alpha, 1);
  float distribution = 1 / (alpha.x * alpha.y * square(dot(slope, slope)));
  float n_l = saturate(a.n_l);
  float masking = n_l * length(geometry.to_eye * frame * vec3(alpha, 1)) +
                  a.n_v * length(a.to_light * frame * vec3(alpha, 1));
  return n_l * (surface.albedo + fresnel(surface.reflectance, a.l_h) * distribution * 0.5 / max(masking, 1e-4));
}

// Fibres that stand off the surface catch light at grazing angles.
float fuzz(Angles a, float roughness) {
  float sharpness = 1 / max(square(roughness), 0.05), n_l = saturate(a.n_l);
  float distribution = (2 + sharpness) * pow(max(1 - square(a.n_h), 1e-3), sharpness / 2) / 2;
  return distribution * n_l / (4 * (n_l + a.n_v - n_l * a.n_v));
}

vec3 shade_cloth(Angles a, Surface surface) {
  vec3 scattered = clamp(object.accent.rgb + saturate(a.n_l), 0, 1);
  return surface.albedo * scattered * saturate((a.n_l + 0.5) / 2.25) + object.accent.rgb * fuzz(a, surface.roughness);
}

vec3 shade_skin(Angles a, Geometry geometry, Surface surface) {
  vec3 wrap = object.accent.rgb * object.strength;
  vec3 scattered = clamp((a.n_l + wrap) / (1 + wrap), 0, 1);
  float behind = saturate(dot(geometry.to_eye, -normalize(a.to_light + surface.normal * 0.3)));
  vec3 transmitted = exp(-surface.thickness * 3 / max(object.accent.rgb, 0.02)) * (pow(behind, 4) + 0.3);
  float oil = lerp(microfacets(a, surface.roughness), microfacets(a, surface.roughness / 2), 0.15);
  return surface.albedo * (scattered + transmitted) + fresnel(vec3(0.028), a.l_h) * oil;
}

vec3 shade_toon(Angles a, Surface surface) {
  float level = saturate(a.n_l) * 3;
  float banded = (floor(level) + smoothstep(0, 0.06, fract(level))) / 3;
  float threshold = 1 - square(surface.roughness) * 0.1;
  return surface.albedo * banded + 0.6 * smoothstep(threshold - 0.002, threshold + 0.002, a.n_h);
}

float strand_highlight(vec3 strand, vec3 normal, vec3 halfway, float shift, float sharpness) {
  float along = dot(normalize(strand + normal * shift), halfway);
  return pow(max(1 - along * along, 0), sharpness) * smoothstep(-1, 0, along);
}

vec3 shade_hair(Angles a, Geometry geometry, Surface surface) {
  float jitter = (hash(vec2(floor(geometry.uv.x * 150), 0)).x - 0.5) * 0.25;
  float sharpness = 6 / square(surface.roughness);
  float white = strand_highlight(geometry.bitangent, surface.normal, a.halfway, jitter - 0.1, sharpness);
  float tinted = strand_highlight(geometry.bitangent, surface.normal, a.halfway, jitter + 0.2, sharpness / 4);
  return saturate(a.n_l * 0.75 + 0.25) * (surface.albedo * (1 + jitter) + white * 0.3 + tinted * object.accent.rgb * 0.5);
}

vec3 shade_technical(Angles a, Surface surface) {
  vec3 cool = vec3(0, 0.02, 0.25) + surface.albedo * 0.1, warm = vec3(0.35, 0.25, 0) + surface.albedo * 0.4;
  return lerp(cool, warm, a.n_l * 0.5 + 0.5) + pow(a.n_h, 90);
}

vec3 shade(Geometry geometry, Surface surface, vec3 to_light) {
  Angles a = angles_between(surface.normal, geometry.to_eye, to_light);
  vec3 colour;
  switch (SHADING) {
    case SHADE_PHONG:
      colour = shade_phong(a, surface);
      break;
    case SHADE_BRUSHED:
      colour = shade_brushed(a, geometry, surface);
      break;
    case SHADE_CLOTH:
      colour = shade_cloth(a, surface);
      break;
    case SHADE_SKIN:
      colour = shade_skin(a, geometry, surface);
      break;
    case SHADE_TOON:
      colour = shade_toon(a, surface);
      break;
    case SHADE_HAIR:
      colour = shade_hair(a, geometry, surface);
      break;
    case SHADE_TECHNICAL:
      colour = shade_technical(a, surface);
      break;
    case SHADE_GLASS:
      colour = fresnel(surface.reflectance, a.l_h) * microfacets(a, surface.roughness);
      break;
    case SHADE_MATTE:
      colour = surface.albedo * diffuse(a, geometry, surface.roughness);
      break;
    default:
      colour = shade_standard(a, geometry, surface);
  }
  if (SHEEN) colour = colour * (1 - 0.15 * largest(object.accent.rgb)) + object.accent.rgb * fuzz(a, 0.5);
  if (CLEAR_COAT) {
    Angles coat = angles_between(geometry.normal, geometry.to_eye, to_light);
    float reflected = lerp(0.04, 1, grazing(coat.l_h)) * surface.coat;
    colour = lerp(colour, vec3(microfacets(coat, 0.12)), reflected);
  }
  return colour;
}
