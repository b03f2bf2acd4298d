// From the light that leaves a surface to the pixel: fog, tone mapping, grading and the debug views.

vec3 apply_fog(vec3 colour, Geometry geometry) {
  vec3 eye = scene.eye_time.xyz;
  float range = distance(eye, geometry.position);
  float through = max(range - scene.fog.z, 0);
  vec3 haze = scene.horizon.rgb;
  float clear = 1;
  switch (FOG) {
    case FOG_LINEAR:
      clear = saturate(1 - through / (scene.fog.w - scene.fog.z));
      break;
    case FOG_EXPONENTIAL:
      clear = exp(-square(scene.fog.x * through));
      break;
    case FOG_HEIGHT: {
      float climb = scene.fog.y * (geometry.position.y - eye.y);
      float mean = abs(climb) > 1e-3 ? (1 - exp(-climb)) / climb : 1;
      clear = exp(-scene.fog.x * through * exp(-scene.fog.y * eye.y) * mean);
      break;
    }
    case FOG_VOLUMETRIC: {
      const int steps = 8;
      const float forward = 0.5;
      float towards_sun = dot(-geometry.to_eye, scene.sun_direction.xyz);
      float phase = (1 - square(forward)) / pow(1 + square(forward) - 2 * forward * towards_sun, 1.5) / 4;
      float jitter = ordered_dither(gl_FragCoord.xy), lit = 0;
      for (int i = 0; i < steps; ++i) {
        vec3 point = geometry.position + geometry.to_eye * through * (float(i) + jitter) / steps;
        float density = scene.fog.x * exp(-scene.fog.y * point.y) * 2 * value_noise(point.xz);
        clear *= exp(-density * through / steps);
        lit += shadow(SHADOW_HARD, sun_shadow, scene.views[1], point) / steps;
      }
      haze += scene.sun_colour.rgb * phase * lit;
      break;
    }
  }
  return lerp(haze, colour, clear);
}

vec3 tone_map(vec3 colour) {
  switch (TONE_MAP) {
    case TONE_REINHARD: {
      float level = luminance(colour);
      return colour * (1 + level / 16) / (1 + level);
    }
    case TONE_FILMIC: {
      vec3 contrasted = pow(colour, vec3(1.35));
      return contrasted / (contrasted + 0.42);
    }
    case TONE_EXPONENTIAL:
      return 1 - exp(-colour * 1.2);
    case TONE_HUE_PRESERVING: {
      const float knee = 0.6;
      float peak = largest(colour);
      if (peak <= knee) return colour;
      float compressed = 1 - square(1 - knee) / (peak + 1 - 2 * knee);
      return lerp(colour * compressed / peak, vec3(compressed), (peak - compressed) / (peak - compressed + 6));
    }
    case TONE_LOGARITHMIC: {
      vec3 desaturated = lerp(colour, vec3(luminance(colour)), 0.1);
      vec3 stops = clamp((log2(max(desaturated, 1e-5)) + 9) / 12, 0, 1);
      return pow(stops * stops * (3 - 2 * stops), vec3(3.2));
    }
    default:
      return colour;
  }
}

vec3 grade(vec3 colour) {
  colour *= 1 + scene.grade.z * vec3(1, 0.1, -1);
  colour = max(lerp(vec3(luminance(colour)), colour, scene.grade.x), 1e-6);
  colour = 0.18 * pow(colour / 0.18, vec3(scene.grade.y));
  vec2 from_centre = gl_FragCoord.xy / scene.viewport_exposure.xy - 0.5;
  return colour * (1 - scene.grade.w * dot(from_centre, from_centre));
}

vec3 encode_srgb(vec3 colour) {
  colour = clamp(colour, 0, 1);
  return mix(1.055 * pow(colour, vec3(1 / 2.4)) - 0.055, colour * 12.92, lessThan(colour, vec3(0.0031308)));
}

vec3 debug_view(vec3 colour, Geometry geometry, Surface surface) {
  switch (DEBUG_VIEW) {
    case VIEW_NORMALS:
      return surface.normal * 0.5 + 0.5;
    case VIEW_ALBEDO:
      return encode_srgb(surface.albedo);
    case VIEW_ROUGHNESS:
      return vec3(surface.occlusion, surface.roughness, surface.metallic);
    case VIEW_UV_GRID: {
      vec2 cells = geometry.uv * 8;
      vec2 line = abs(fract(cells + 0.5) - 0.5) / max(fwidth(cells), 1e-5);
      return lerp(vec3(1), vec3(fract(geometry.uv), 0.4), saturate(min(line.x, line.y)));
    }
    default: {
      float stops = saturate(log2(max(luminance(colour), 1e-4)) / 8 + 0.7);
      return clamp(1.5 - abs(stops * 4 - vec3(3, 2, 1)), 0, 1);
    }
  }
}
