#include "wall/overview/treemap.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace depthwall {
namespace {

double sum_of(std::span<const double> weights) { return std::accumulate(weights.begin(), weights.end(), 0.0); }

// Labels are wide, so tiles are best a little wide too.
constexpr double kBestAspect = 1.3;

}  // namespace

std::vector<TreemapStrip> plan_strips(std::span<const double> weights, const stage::Box& box) {
  std::vector<TreemapStrip> strips;
  double width = box.width() / kBestAspect;
  double height = box.height();
  while (!weights.empty()) {
    const bool is_upright = width >= height;
    const double length = is_upright ? height : width;
    double& room = is_upright ? width : height;
    const double rest = sum_of(weights);
    double sum = 0;
    double least = rest;
    double most = 0;
    double worst = INFINITY;
    u32 count = 0;
    for (const double weight : weights) {
      if (weight > 0) {
        least = std::min(least, weight);
        most = std::max(most, weight);
        const double thickness = room * (sum + weight) / rest;
        const double scale = length / (sum + weight);
        const double aspect = std::max(most * scale / thickness, thickness / (least * scale));
        if (aspect > worst) break;
        worst = aspect;
      }
      sum += weight;
      ++count;
    }
    if (rest > 0) room -= room * sum / rest;
    strips.push_back({count, is_upright});
    weights = weights.subspan(count);
  }
  return strips;
}

std::vector<stage::Box> place_strips(std::span<const TreemapStrip> strips, std::span<const double> weights,
                                     const stage::Box& box) {
  const auto edge = [](double from, double to, double part, double whole) {
    return whole > 0 ? from + (to - from) * std::min(part / whole, 1.0) : from;
  };
  const auto pixel = [](double place) { return static_cast<int>(std::lround(place)); };
  std::vector<stage::Box> boxes;
  double left = box.left;
  double top = box.top;
  for (const auto& [count, is_upright] : strips) {
    const double sum = sum_of(weights.first(count));
    double& near = is_upright ? left : top;
    const double far = edge(near, is_upright ? box.right : box.bottom, sum, sum_of(weights));
    const auto along = [&, upright = is_upright](double part) {
      return pixel(upright ? edge(top, box.bottom, part, sum) : edge(left, box.right, part, sum));
    };
    double before = 0;
    for (const double weight : weights.first(count)) {
      const int from = along(before);
      const int to = along(before += weight);
      boxes.push_back(is_upright ? stage::Box{pixel(near), from, pixel(far), to}
                                 : stage::Box{from, pixel(near), to, pixel(far)});
    }
    near = far;
    weights = weights.subspan(count);
  }
  return boxes;
}

}  // namespace depthwall
