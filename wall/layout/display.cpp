#include "wall/layout/display.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/stage/primitive.hpp"

namespace depthwall {
namespace {

constexpr int kAdvanceMin = 5;
constexpr double kDistancePerHeight = 150;
constexpr double kMetresPerInch = 0.0254;

}  // namespace

Size Display::panel_size(Size canvas) const {
  return {(canvas.width + bezel) / panels.width - bezel, (canvas.height + bezel) / panels.height - bezel};
}

stage::Sheet Display::sheet_for(Size canvas) const {
  const Size panel = panel_size(canvas);
  double scale = std::min(canvas.width / 1920.0, canvas.height / 1080.0);
  if (scale > 1 && is_at_desk && panels == Size{1, 1}) scale = std::sqrt(scale);
  stage::Type type{std::max(static_cast<int>(13 * scale), kAdvanceMin)};
  if (distance_m > 0) {
    const double pixels_per_m = std::hypot(panel.width, panel.height) / (panel_inches * kMetresPerInch);
    const double capitals = distance_m / kDistancePerHeight * pixels_per_m;
    type.advance = std::max(static_cast<int>(std::ceil(capitals * stage::kAdvance / stage::kCapHeight)), kAdvanceMin);
  }
  return {canvas.width,
          canvas.height,
          {panels.width > 1 ? panel.width + bezel : 0, bezel},
          {panels.height > 1 ? panel.height + bezel : 0, bezel},
          type};
}

}  // namespace depthwall
