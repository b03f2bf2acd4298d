// Direct light from each kind of lamp, and the light of the sky.

float fall_off(vec3 offset, float range) {
  float distance2 = dot(offset, offset);
  return square(saturate(1 - square(distance2 / square(range)))) / (distance2 + 0.05);
}

vec3 point_light(Light light, Geometry geometry, Surface surface) {
  vec3 offset = light.position_range.xyz - geometry.position;
  return light.colour.rgb * fall_off(offset, light.position_range.w) * shade(geometry, surface, normalize(offset));
}

vec3 spot_light(Light light, Geometry geometry, Surface surface) {
  float along = dot(normalize(geometry.position - light.position_range.xyz), light.direction_cone.xyz);
  float cone = smoothstep(light.direction_cone.w, lerp(light.direction_cone.w, 1, 0.4), along);
  if (cone <= 0) return vec3(0);
  return cone * point_light(light, geometry, surface);
}

// An extended lamp acts as its one point that is nearest to the reflected ray.
vec3 tube_light(Light light, Geometry geometry, Surface surface) {
  vec3 ray = reflect(-geometry.to_eye, surface.normal);
  vec3 centre = light.position_range.xyz - geometry.position, half_tube = light.direction_cone.xyz;
  float ray_along = dot(ray, half_tube);
  float along = (dot(ray, centre) * ray_along - dot(centre, half_tube)) /
                max(dot(half_tube, half_tube) - square(ray_along), 1e-4);
  light.position_range.xyz += half_tube * clamp(along, -1, 1);
  surface.roughness = saturate(surface.roughness + 0.1 / length(centre));
  return point_light(light, geometry, surface);
}

vec3 panel_light(Light light, Geometry geometry, Surface surface) {
  vec3 facing = light.direction_cone.xyz, centre = light.position_range.xyz - geometry.position;
  float height = -dot(centre, facing);
  if (height <= 0) return vec3(0);
  vec3 right = normalize(cross(facing, vec3(0, 1, 0))), up = cross(right, facing);
  vec3 ray = reflect(-geometry.to_eye, surface.normal);
  vec3 hit = ray * height / max(-dot(ray, facing), 0.05) - centre;
  vec2 nearest = clamp(vec2(dot(hit, right), dot(hit, up)), -light.direction_cone.w, light.direction_cone.w);
  light.position_range.xyz += right * nearest.x + up * nearest.y;
  surface.roughness = max(surface.roughness, 0.3);
  return point_light(light, geometry, surface) * height / length(centre);
}

vec3 direct_light(Geometry geometry, Surface surface) {
  vec3 sum = vec3(0);
  vec3 lifted = geometry.position + geometry.normal * 0.03;
  if (SUN) {
    sum += scene.sun_colour.rgb * shade(geometry, surface, scene.sun_direction.xyz) *
           shadow(SUN_SHADOW, sun_shadow, scene.views[1], lifted);
  }
  for (uint i = 0; i < POINT_LIGHTS; ++i) sum += point_light(scene.points[i], geometry, surface);
  for (uint i = 0; i < SPOT_LIGHTS; ++i) {
    vec3 light = spot_light(scene.spots[i], geometry, surface);
    if (i == 0) light *= shadow(SPOT_SHADOW, spot_shadow, scene.views[2], lifted);
    sum += light;
  }
  for (uint i = 0; i < TUBE_LIGHTS; ++i) sum += tube_light(scene.tubes[i], geometry, surface);
  for (uint i = 0; i < PANEL_LIGHTS; ++i) sum += panel_light(scene.panels[i], geometry, surface);
  return sum;
}

vec3 sky(vec3 direction, float blur) {
  float up = direction.y;
  vec3 colour = lerp(scene.horizon.rgb, scene.zenith.rgb, sqrt(saturate(up * (1.6 - blur) + blur * 0.3)));
  float to_sun = saturate(dot(direction, scene.sun_direction.xyz));
  colour += scene.sun_colour.rgb * 0.2 * square(square(square(to_sun)));
  if (AMBIENT == AMBIENT_CLOUDY_SKY) {
    float cloud = fractal_noise(direction.xz / (abs(up) + 0.15) * 1.5 + scene.eye_time.w * 0.05, 4);
    vec3 lit = lerp(scene.horizon.rgb * 1.3, scene.sun_colour.rgb * 0.6, to_sun);
    colour = lerp(colour, lit, smoothstep(0.5, 0.75, cloud) * saturate(up * 8) * (1 - blur));
  }
  return lerp(scene.ground.rgb, colour, smoothstep(-0.12 - blur, blur, up));
}

// A fit to the integral of the microfacet model over the sky.
vec3 ambient_reflectance(vec3 facing, float roughness, float n_v) {
  float smoothness = 1 - roughness;
  return lerp(facing * (1 - 0.45 * square(roughness)), vec3(1), grazing(n_v) * square(smoothness));
}

// Each primary bends by its own amount, and the glass absorbs along the chord.
vec3 refracted_sky(Geometry geometry, Surface surface, float n_v) {
  vec3 colour;
  for (int channel = 0; channel < 3; ++channel) {
    vec3 inside = refract(-geometry.to_eye, surface.normal, 1 / (1.5 + float(channel) * object.strength * 0.05));
    colour[channel] = sky(reflect(geometry.to_eye, inside), surface.roughness)[channel];
  }
  return colour * pow(max(surface.albedo, 1e-3), vec3(2 * surface.thickness * n_v));
}

vec3 ambient_light(Geometry geometry, Surface surface) {
  float n_v = saturate(dot(surface.normal, geometry.to_eye));
  vec3 above = lerp(scene.horizon.rgb, scene.zenith.rgb, 0.7);
  if (AMBIENT == AMBIENT_FLAT) return (surface.albedo + surface.reflectance) * above * 0.5 * surface.occlusion;

  vec3 colour = surface.albedo * lerp(scene.ground.rgb, above, surface.normal.y * 0.5 + 0.5);
  if (SHADING == SHADE_GLASS) colour = refracted_sky(geometry, surface, n_v);
  if (AMBIENT != AMBIENT_HEMISPHERE) {
    vec3 normal = surface.normal;
    if (SHADING == SHADE_BRUSHED) {
      vec3 bent = cross(cross(geometry.bitangent, geometry.to_eye), geometry.bitangent);
      normal = normalize(lerp(normal, bent, object.strength * 0.6));
    }
    vec3 ray = reflect(-geometry.to_eye, normal);
    float unblocked = square(saturate(1 + dot(ray, geometry.normal)));
    vec3 reflected = ambient_reflectance(surface.reflectance, surface.roughness, n_v);
    colour += (sky(ray, surface.roughness) * unblocked - colour) * reflected;
  }
  if (SHEEN) colour += object.accent.rgb * above * square(square(1 - n_v));
  if (CLEAR_COAT) {
    float reflected = lerp(0.05, 1, grazing(saturate(dot(geometry.normal, geometry.to_eye)))) * surface.coat;
    colour = lerp(colour, sky(reflect(-geometry.to_eye, geometry.normal), 0.02), reflected);
  }
  return colour * surface.occlusion;
}
