#include "wall/render/shaders.hpp"

#include <fmt/core.h>

#include "kernels/stage/palette.hpp"
#include "wall/render/font_atlas.hpp"

namespace depthwall::shaders {

std::string constants() {
  using namespace stage;
  std::string text;
  for (const auto& [name, value] : {std::pair<const char*, int>{"kLine", kLine},
                                    {"kDot", kDot},
                                    {"kHeatGrid", kHeatGrid},
                                    {"kCellBlock", kCellBlock},
                                    {"kFirstCellByte", FrameShape::kFirstCellByte},
                                    {"kFontColumns", FontAtlas::kColumns},
                                    {"kFontRows", FontAtlas::kRows}}) {
    text += fmt::format("const int {} = {};\n", name, value);
  }
  for (const auto& [name, value] : {std::pair{"kAdvance", kAdvance},
                                    {"kCellLeft", kCellLeft},
                                    {"kCellTop", kCellTop},
                                    {"kCellWidth", kCellWidth},
                                    {"kCellHeight", kCellHeight},
                                    {"kEmPixels", FontAtlas::kEmPixels}}) {
    text += fmt::format("const float {} = float({});\n", name, value);
  }
  for (const auto& [name, colour] : {std::pair{"kGround", kGround},
                                     {"kInk", kInk},
                                     {"kQuietInk", kQuietInk},
                                     {"kRising", kRising},
                                     {"kFalling", kFalling}}) {
    text += fmt::format("const vec3 {} = vec3({}, {}, {}) / 255.0;\n", name, colour >> 24, colour >> 16 & 255,
                        colour >> 8 & 255);
  }
  return text;
}

}  // namespace depthwall::shaders
