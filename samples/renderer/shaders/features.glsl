// The constants that choose a material. Their ids and values match materials.h.

// A texture slot packs four fields: source | mapping << 4 | filter << 8 | array layer << 12. Zero means unused.
layout(constant_id = 0) const uint COLOUR_SLOT = 0;
layout(constant_id = 1) const uint DETAIL_SLOT = 0;
layout(constant_id = 2) const uint NORMAL_SLOT = 0;
layout(constant_id = 3) const uint BUMP_SLOT = 0;
layout(constant_id = 4) const uint ROUGHNESS_SLOT = 0;
layout(constant_id = 5) const uint METALLIC_SLOT = 0;
layout(constant_id = 6) const uint OCCLUSION_SLOT = 0;
layout(constant_id = 7) const uint EMISSION_SLOT = 0;
layout(constant_id = 8) const uint HEIGHT_SLOT = 0;
layout(constant_id = 9) const uint OPACITY_SLOT = 0;
layout(constant_id = 10) const uint THICKNESS_SLOT = 0;
layout(constant_id = 11) const uint LAYER_MASK_SLOT = 0;
layout(constant_id = 12) const uint SHADING = 0;
layout(constant_id = 13) const uint DIFFUSE = 0;
layout(constant_id = 14) const uint PARALLAX = 0;
layout(constant_id = 15) const uint ALPHA = 0;
layout(constant_id = 16) const uint WEATHER = 0;
layout(constant_id = 17) const bool CLEAR_COAT = false;
layout(constant_id = 18) const bool SHEEN = false;
layout(constant_id = 19) const bool IRIDESCENCE = false;
layout(constant_id = 20) const bool FLAKES = false;
layout(constant_id = 21) const bool RIM = false;
layout(constant_id = 22) const uint DECALS = 0;
layout(constant_id = 23) const bool SUN = true;
layout(constant_id = 24) const uint POINT_LIGHTS = 0;
layout(constant_id = 25) const uint SPOT_LIGHTS = 0;
layout(constant_id = 26) const uint TUBE_LIGHTS = 0;
layout(constant_id = 27) const uint PANEL_LIGHTS = 0;
layout(constant_id = 28) const uint SUN_SHADOW = 0;
layout(constant_id = 29) const uint SPOT_SHADOW = 0;
layout(constant_id = 30) const uint AMBIENT = 0;
layout(constant_id = 31) const uint FOG = 0;
layout(constant_id = 32) const uint TONE_MAP = 0;
layout(constant_id = 33) const bool GRADE = false;
layout(constant_id = 34) const bool DITHER = false;
layout(constant_id = 35) const uint DEBUG_VIEW = 0;

const uint SOURCE_IMAGE = 1, SOURCE_CHECKER = 2, SOURCE_CLOUDS = 3, SOURCE_CELLS = 4, SOURCE_MARBLE = 5,
           SOURCE_WOOD = 6, SOURCE_STRIPES = 7, SOURCE_DOTS = 8, SOURCE_HEXAGONS = 9, SOURCE_CRACKS = 10;
const uint MAP_UV = 0, MAP_GROUND = 1, MAP_TRIPLANAR = 2, MAP_POLAR = 3, MAP_SCREEN = 4, MAP_VIEW_NORMAL = 5,
           MAP_SCROLLING = 6;
const uint FILTER_LINEAR = 0, FILTER_NEAREST = 1, FILTER_CUBIC = 2, FILTER_UNTILED = 3;
const uint SHADE_STANDARD = 0, SHADE_UNLIT = 1, SHADE_PHONG = 2, SHADE_BRUSHED = 3, SHADE_CLOTH = 4, SHADE_SKIN = 5,
           SHADE_TOON = 6, SHADE_HAIR = 7, SHADE_TECHNICAL = 8, SHADE_GLASS = 9, SHADE_MATTE = 10, SHADE_SKY = 11;
const uint DIFFUSE_LAMBERT = 0, DIFFUSE_ROUGH = 1, DIFFUSE_RETRO = 2, DIFFUSE_WRAPPED = 3;
const uint PARALLAX_OFFSET = 1, PARALLAX_STEEP = 2, PARALLAX_OCCLUSION = 3;
const uint ALPHA_CUTOUT = 1, ALPHA_SCREEN_DOOR = 2, ALPHA_DISSOLVE = 3;
const uint WEATHER_RAIN = 1, WEATHER_SNOW = 2, WEATHER_DUST = 3;
const uint SHADOW_HARD = 1, SHADOW_BILINEAR = 2, SHADOW_TENT = 3, SHADOW_DISC = 4, SHADOW_CONTACT_HARDENING = 5;
const uint AMBIENT_FLAT = 0, AMBIENT_HEMISPHERE = 1, AMBIENT_SKY = 2, AMBIENT_CLOUDY_SKY = 3;
const uint FOG_LINEAR = 1, FOG_EXPONENTIAL = 2, FOG_HEIGHT = 3, FOG_VOLUMETRIC = 4;
const uint TONE_REINHARD = 1, TONE_FILMIC = 2, TONE_EXPONENTIAL = 3, TONE_HUE_PRESERVING = 4, TONE_LOGARITHMIC = 5;
const uint VIEW_NORMALS = 1, VIEW_ALBEDO = 2, VIEW_ROUGHNESS = 3, VIEW_UV_GRID = 4, VIEW_LUMINANCE = 5;
