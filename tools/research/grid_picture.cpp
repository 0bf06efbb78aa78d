#include "tools/research/grid_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/market/market_text.hpp"
#include "kernels/stage/palette.hpp"
#include "tools/research/canvas.hpp"
#include "tools/research/sweep_report.hpp"

namespace depthwall::research {
namespace {

using stage::kInk;
using stage::kQuietInk;

constexpr Size kSize{1600, 900};
constexpr int kEm = 20;
constexpr int kPanelWidth = 640;
constexpr int kTop = 190;
constexpr int kBottom = 690;
constexpr std::array kPanelLefts{130, 910};

// Brightness follows the square root, so that small sums still show.
stage::Colour shade(double share) {
  const double brightness = std::sqrt(std::min(std::abs(share), 1.0));
  return stage::with_alpha(share < 0 ? stage::kFalling : stage::kRising, std::lround(255 * brightness));
}

// The axis's values spread evenly over `length` pixels.
struct Scale {
  const Axis& axis;
  int length;

  [[nodiscard]] int edge(std::size_t place) const { return static_cast<int>(place * length / axis.values.size()); }
  [[nodiscard]] int middle(std::size_t place) const { return (edge(place) + edge(place + 1)) / 2; }

  // Every first, second, fifth, tenth and so on, as will give each label `room`.
  [[nodiscard]] std::vector<std::size_t> labelled(int room) const {
    std::size_t stride = 1;
    for (int turn = 0; stride < axis.values.size() && edge(stride) < room; ++turn) {
      stride = turn % 3 == 1 ? stride * 5 / 2 : stride * 2;
    }
    std::vector<std::size_t> places;
    for (std::size_t place = axis.values.front() == 0 ? 0 : stride - 1; place < axis.values.size(); place += stride) {
      places.push_back(place);
    }
    return places;
  }
};

class GridPicture {
 public:
  GridPicture(const Grid& grid, const sweep::Outcome& outcome) : grid_(grid), outcome_(outcome) {
    std::ranges::sort(axes_, {}, [&](Grid::AxisNumber axis) {
      return std::pair(-std::ssize(grid.axes[axis].values), std::ranges::find(Grid::kShownOrder, axis));
    });
    if (const std::vector<std::size_t> best = best_first(outcome); !best.empty()) best_ = best.front();
    brightest_ = brightest_sum();
  }

  Screenshot draw(Nanos end, const TimeNamer& name_time) {
    canvas_.write(fmt::format("{}: profit in dollars, after fees", grid_.strategy), 40, 50, Canvas::kLeft, 32, kInk);
    canvas_.write(fmt::format("{}, {}, fee ${} a share", best_setting(axes_[2]), best_setting(axes_[3]),
                              format_millionths(grid_.fee)),
                  40, 92, Canvas::kLeft, kEm, kQuietInk);
    const Nanos split = std::clamp(outcome_.split, outcome_.first_tick, end);
    draw_panel(true, fmt::format("In sample, {} to {}", name_time(outcome_.first_tick), name_time(split)));
    draw_panel(false, fmt::format("Out of sample, {} to {}", name_time(split), name_time(end)));
    draw_legend();
    return canvas_.picture();
  }

 private:
  [[nodiscard]] Scale across() const { return {grid_.axes[axes_[0]], kPanelWidth}; }
  [[nodiscard]] Scale up() const { return {grid_.axes[axes_[1]], kBottom - kTop}; }
  [[nodiscard]] Grid::Places best_places() const { return grid_.places_of(best_.value_or(0)); }

  [[nodiscard]] const sweep::Result& result_at(std::size_t x, std::size_t y) const {
    Grid::Places places = best_places();
    places[axes_[0]] = x;
    places[axes_[1]] = y;
    return outcome_.results[grid_.configuration_at(places)];
  }

  // The largest tenth of the sums share the full colour: one ruinous setting would black out the rest.
  [[nodiscard]] Millionths brightest_sum() const {
    std::vector<Millionths> sums;
    for (std::size_t x = 0; x < across().axis.values.size(); ++x) {
      for (std::size_t y = 0; y < up().axis.values.size(); ++y) {
        const sweep::Result& result = result_at(x, y);
        sums.insert(sums.end(), {std::abs(result.in_sample_pnl), std::abs(result.out_of_sample_pnl())});
      }
    }
    std::erase(sums, 0);
    std::ranges::sort(sums);
    return sums.empty() ? kMillionthsInDollar : std::max(kMillionthsInDollar, sums[sums.size() * 9 / 10]);
  }

  [[nodiscard]] std::string title_of(Grid::AxisNumber axis) const {
    if (axis == Grid::kThreshold) return fmt::format("threshold, {}", grid_.threshold_unit);
    return axis == Grid::kLookback ? "lookback, ticks" : std::string(grid_.axes[axis].name);
  }

  [[nodiscard]] std::string best_setting(Grid::AxisNumber axis) const {
    return fmt::format("{} {}", grid_.axes[axis].name, grid_.axes[axis].text_at(best_places()[axis]));
  }

  void draw_panel(bool in_sample, const std::string& title) {
    const int left = kPanelLefts[in_sample ? 0 : 1];
    const auto profit_of = [&](const sweep::Result& result) {
      return in_sample ? result.in_sample_pnl : result.out_of_sample_pnl();
    };
    canvas_.write(title, left + kPanelWidth, kTop - 24, Canvas::kRight, 22, kInk);
    canvas_.fill(left, kTop, left + kPanelWidth, kBottom, stage::kHeaderGround);
    for (std::size_t y = 0; y < up().axis.values.size(); ++y) {
      for (std::size_t x = 0; x < across().axis.values.size(); ++x) {
        canvas_.fill(left + across().edge(x), kBottom - up().edge(y + 1), left + across().edge(x + 1),
                     kBottom - up().edge(y),
                     shade(static_cast<double>(profit_of(result_at(x, y))) / static_cast<double>(brightest_)));
      }
    }
    draw_axes(left);
    if (!best_) return;
    const std::size_t x = best_places()[axes_[0]];
    const std::size_t y = best_places()[axes_[1]];
    canvas_.outline(left + across().edge(x), kBottom - up().edge(y + 1), left + across().edge(x + 1),
                    kBottom - up().edge(y), kInk);
    const std::string profit = dollars_text(profit_of(outcome_.results[*best_]), true);
    canvas_.write(in_sample ? fmt::format("Best: {} at {}, {}", profit, best_setting(axes_[0]), best_setting(axes_[1]))
                            : "The same settings: " + profit,
                  left + kPanelWidth / 2, kBottom + 92, Canvas::kCentre, kEm, kInk);
  }

  void draw_axes(int left) {
    int widest = 0;
    for (std::size_t x = 0; x < across().axis.values.size(); ++x) {
      widest = std::max(widest, canvas_.width_of(across().axis.text_at(x), kEm));
    }
    for (const std::size_t x : across().labelled(widest + kEm)) {
      canvas_.fill(left + across().middle(x), kBottom, left + across().middle(x) + 1, kBottom + 6, kQuietInk);
      canvas_.write(across().axis.text_at(x), left + across().middle(x), kBottom + 22, Canvas::kCentre, kEm, kQuietInk);
    }
    for (const std::size_t y : up().labelled(2 * kEm)) {
      canvas_.write(up().axis.text_at(y), left - 10, kBottom - up().middle(y), Canvas::kRight, kEm, kQuietInk);
    }
    canvas_.write(title_of(axes_[0]), left + kPanelWidth / 2, kBottom + 52, Canvas::kCentre, kEm, kQuietInk);
    canvas_.write(title_of(axes_[1]), left - 90, kTop - 24, Canvas::kLeft, kEm, kQuietInk);
  }

  void draw_legend() {
    constexpr int kHalf = 440;
    constexpr int kMiddle = (kPanelLefts[0] + kPanelLefts[1] + kPanelWidth) / 2;
    constexpr int kBarTop = 822;
    const auto share_at = [](int offset) { return static_cast<double>(offset * std::abs(offset)) / (kHalf * kHalf); };
    canvas_.fill(kMiddle - kHalf, kBarTop, kMiddle + kHalf + 1, kBarTop + 20, stage::kHeaderGround);
    for (int offset = -kHalf; offset <= kHalf; ++offset) {
      canvas_.fill(kMiddle + offset, kBarTop, kMiddle + offset + 1, kBarTop + 20, shade(share_at(offset)));
      if (offset % (kHalf / 2) != 0) continue;
      const auto money = static_cast<Millionths>(share_at(offset) * static_cast<double>(brightest_ - 1));
      const char* beyond = offset == -kHalf ? " or worse" : offset == kHalf ? " or better" : "";
      canvas_.write(dollars_text(money, brightest_ < 100 * kMillionthsInDollar) + beyond, kMiddle + offset,
                    kBarTop + 40, Canvas::kCentre, kEm, kQuietInk);
    }
  }

  const Grid& grid_;
  const sweep::Outcome& outcome_;
  std::array<Grid::AxisNumber, 4> axes_ = Grid::kShownOrder;  // Longest first.
  std::optional<std::size_t> best_;
  Millionths brightest_ = kMillionthsInDollar;
  Canvas canvas_{kSize, stage::kGround};
};

}  // namespace

Screenshot draw_grid(const Grid& grid, const sweep::Outcome& outcome, Nanos end, const TimeNamer& name_time) {
  return GridPicture(grid, outcome).draw(end, name_time);
}

}  // namespace depthwall::research
