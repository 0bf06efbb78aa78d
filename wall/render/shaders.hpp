// The wall's GLSL. Every pixel is worked out from its place on the canvas, never from values interpolated across a
// viewport, so that tiles join exactly.
#pragma once

#include <string>

namespace depthwall::shaders {

// Those of kernels/stage, in GLSL. A shader is a dialect, these, and then its own text.
std::string constants();

inline constexpr const char* kDesktopDialect = R"(#version 450 core
layout(binding = 0) uniform sampler2D font;
layout(binding = 1) uniform usamplerBuffer primitives;
layout(binding = 2) uniform usamplerBuffer cells;
layout(location = 0) uniform vec4 viewport;
layout(location = 1) uniform int first;
const vec2 pixel_size = vec2(1);

uvec4 primitive_at(int index) { return texelFetch(primitives, index); }
uint cell_at(int index) { return texelFetch(cells, index).r; }
)";

// WebGL2 has no buffer textures, so a frame lies in the rows of an ordinary one. The page may draw a large canvas
// small.
inline constexpr const char* kWebDialect = R"(#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D font;
uniform highp usampler2D primitives;
uniform vec4 viewport;
uniform int first;
uniform vec2 pixel_size;

uvec4 primitive_at(int index) { return texelFetch(primitives, ivec2(index & 1023, index >> 10), 0); }
uint cell_at(int index) { return primitive_at(index >> 4)[index >> 2 & 3] >> 8 * (index & 3) & 255u; }
)";

// The rest serves both, so it keeps to GLSL ES 3.00, which converts no number by itself.
inline constexpr const char* kVertex = R"(
flat out vec4 points;
flat out vec4 paint;
flat out ivec4 about;

// Vertices fetch their own primitive: Mesa's software renderer takes several times as long over instances.
void main() {
  uvec4 primitive = primitive_at(first + gl_VertexID / 6);
  int corner = gl_VertexID % 6;
  int shape = int(primitive.w & 0xFFFFu);
  points = vec4(primitive.x & 0xFFFFu, primitive.x >> 16, primitive.y & 0xFFFFu, primitive.y >> 16);
  paint = vec4(uvec4(primitive.z) >> uvec4(24, 16, 8, 0) & 255u) / 255.0;
  about = ivec4(shape, primitive.w >> 16, primitive.z >> 16, primitive.z & 0xFFFFu);
  vec4 box = points;
  if (shape == kHeatGrid) {
    paint = vec4(0.0, 0.0, vec2(about.zw) / (box.zw - box.xy));  // Cells to a pixel.
    about.y = kFirstCellByte + about.y * kCellBlock;
  }
  if (shape == kLine) box = vec4(min(box.xy, box.zw) - float(about.y), max(box.xy, box.zw) + float(about.y));
  if (shape > 32) {
    float size = (points.z - points.x) / kAdvance;
    points = vec4(points.x - kCellLeft * size, points.w - kCellTop * size, 1.0 / (vec2(kCellWidth, kCellHeight) * size));
#ifdef SOFTWARE
    // There every pixel counts, and figures and capitals but Q fill little more than their primitive.
    bool is_plain = (shape >= 48 && shape <= 58) || (shape >= 65 && shape <= 90 && shape != 81) || shape == 46;
    if (is_plain) box += vec4(0, -ceil(size / 30.0), 0, ceil(size / 30.0));
    else
#endif
    box = vec4(box.x - 1.0, floor(box.w - 0.9 * size), box.z + 1.0, ceil(box.w + 0.25 * size));
    about.y = floatBitsToInt(size / kEmPixels);
  }
  vec2 position = vec2((corner & 1) == 0 ? box.x : box.z, corner < 2 || corner == 3 ? box.y : box.w);
  vec2 share = clamp((position - viewport.xy) / viewport.zw, 0.0, 1.0);
  gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
})";

inline constexpr const char* kFragmentPrelude = R"(
flat in vec4 points;
flat in vec4 paint;
flat in ivec4 about;
out vec4 pixel;

vec2 place() { return viewport.xy + vec2(0, viewport.w) + vec2(1, -1) * pixel_size * gl_FragCoord.xy; }
)";

inline constexpr const char* kShapes = R"(
void main() {
  pixel = paint;
  if (about.x == kLine) {
    vec2 from = place() - points.xy;
    vec2 along = points.zw - points.xy;
    float away = length(from - along * clamp(dot(from, along) / dot(along, along), 0.0, 1.0));
    pixel.a *= clamp(0.5 * float(about.y) + 0.5 - away, 0.0, 1.0);
  } else if (about.x == kDot) {
    float radius = 0.5 * (points.z - points.x);
    float depth = radius - distance(place(), 0.5 * (points.xy + points.zw));
    // A dark rim parts it from a level of its own hue.
    pixel = vec4(mix(kGround, paint.rgb, clamp(depth - max(1.0, radius / 10.0), 0.0, 1.0)), 0.9 * clamp(depth, 0.0, 1.0));
  }
})";

inline constexpr const char* kGlyphs = R"(
void main() {
  float scale = intBitsToFloat(about.y) / pixel_size.x;
  vec2 within = clamp((place() - points.xy) * points.zw, 0.0, 1.0);
  vec2 cell = vec2((about.x - 32) % kFontColumns, (about.x - 32) / kFontColumns);
  // The bias keeps small type sharp, and the steeper edge does so for type larger than the atlas's.
  float coverage = textureLod(font, (cell + within) / vec2(kFontColumns, kFontRows), -log2(scale) - 0.6).r;
  pixel = vec4(paint.rgb, paint.a * clamp((coverage - 0.5) * max(scale, 1.0) + 0.5, 0.0, 1.0));
})";

inline constexpr const char* kGrids = R"(
void main() {
  vec2 at = place() - points.xy;
  ivec2 cell = ivec2(at * paint.zw);
  uint code = cell_at(about.y + cell.x * about.w + cell.y);
  uint hue = code >> 6;
  float level = float(code & 63u) / 63.0;
  if (hue == 3u) level = 0.6 * level + (fract((at.x + at.y) / 14.0) < 0.15 ? 0.16 : 0.0);
  vec3 colour = mix(kGround, hue == 0u ? kRising : hue == 1u ? kFalling : kQuietInk, min(level / 0.85, 1.0));
  pixel = vec4(mix(colour, kInk, 3.0 * clamp(level - 0.85, 0.0, 0.15)), 1);
})";

}  // namespace depthwall::shaders
