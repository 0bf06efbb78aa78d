// What the wall shows: chooses the symbols and the layout, and writes each frame's state for the stager.
#pragma once

#include "kernels/stage/tracked_state.hpp"
#include "wall/layout/scene_text.hpp"
#include "wall/market/market_view.hpp"

namespace depthwall {

// One thread at a time.
class Board {
 public:
  // What the strip says besides the market.
  struct Remarks {
    bool still = false;  // No measured rates or ages, so that the picture is the same every time.
    bool paused = false;
    std::string pace;
    std::vector<std::string> unreached;
    std::array<std::optional<double>, kMergedVenuesMax> latency_ms;
  };

  MarketView& market() { return market_; }

  // Goes on ranking symbols. True when the next refresh() or compose() will read the venues' images.
  bool prepare(Nanos now);
  void refresh(Nanos now);
  stage::TrackedState& compose(const stage::Sheet& sheet, const Remarks& remarks, Nanos now);

  // The next refresh() ranks the whole market at once, as otherwise takes a second.
  void reconsider() { reconsiders_ = true; }

  // With none, or more than there can be panes, the layout's ranking chooses.
  void show(std::vector<std::string> symbols);

  // Follows another wall's choice; with none, goes on from there by itself.
  void copy_choice(std::vector<std::string> symbols);

  // With none, it takes the preset that suits the symbols and the type.
  void use_layout(std::optional<Layout> layout);
  [[nodiscard]] const std::string& layout_name() const { return layout_name_; }

  // Gives one symbol the whole canvas, until it is called with none.
  void zoom(std::string symbol);
  [[nodiscard]] bool is_zoomed() const { return !zoomed_.empty(); }

  // As of the last compose(): the symbols with a pane, and those that have one without the zoom.
  [[nodiscard]] const std::vector<std::string>& shown() const { return shown_; }
  [[nodiscard]] const std::vector<std::string>& unzoomed() const { return unzoomed_; }

  // Best first, shown or not.
  [[nodiscard]] const std::vector<PaneChoice>& chosen() const { return chosen_; }

  [[nodiscard]] bool knows(const std::string& typed) const { return !market_.table().names_for({typed}).empty(); }
  [[nodiscard]] std::vector<std::string> symbols_starting(const std::string& prefix, std::size_t most) const;

 private:
  [[nodiscard]] bool is_named() const { return !wanted_.empty() && wanted_.size() <= stage::kSymbolsShownMax; }
  [[nodiscard]] Ranking ranking() const { return layout_ ? layout_->focus : Ranking::kActive; }
  [[nodiscard]] const Layout& layout_for(const stage::Sheet& sheet) const;
  void start_over();
  void choose();
  void arrange(stage::Scene& scene, std::span<SymbolTrack* const> tracks);
  void copy_symbol(u32 place, const SymbolTrack& track, const stage::Scene& scene);

  MarketView market_;
  Survey survey_{market_.table()};
  bool has_new_survey_ = false;
  bool reconsiders_ = true;
  std::optional<Layout> layout_;
  std::string layout_name_;
  std::vector<std::string> wanted_;
  std::vector<std::string> copied_;
  std::string zoomed_;
  std::vector<PaneChoice> chosen_;
  std::vector<PaneChoice> zoom_choices_;
  std::vector<std::string> shown_;
  std::vector<std::string> unzoomed_;
  u32 logged_left_out_ = 0;
  MessageRates rates_;
  stage::TrackedState state_;
};

}  // namespace depthwall
