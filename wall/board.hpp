// What the wall shows: chooses the symbols and the layout, and composes each frame for the kernel.
#pragma once

#include "kernels/stage/stager.hpp"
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
    bool is_last = false;  // The tapes do not wait for their second to end.
  };

  explicit Board(stage::Stager& stager) : stager_(stager), market_(stager), survey_(market_.table(), stager) {}

  MarketView& market() { return market_; }

  // Takes in snapshots, as compose() also does, and now and then ranks the symbols again. Best called just after a
  // frame.
  void refresh(Nanos now);
  const stage::Scene& compose(const stage::Sheet& sheet, const Remarks& remarks, stage::FrameMemory frame, Nanos now);

  // Waits for the frame that was composed, while other threads may use the board. Empty if the kernel has refused rows
  // that its scene vouches for, so that it must be composed again.
  std::optional<stage::FrameShape> stage();

  // The next refresh() ranks the market, as is otherwise done once a second.
  void reconsider() { reconsiders_ = true; }
  // The same, with no favour to the symbols that are shown, so that the choice depends on the moment alone.
  void choose_afresh() {
    chosen_.clear();
    reconsider();
  }

  // How far back its heatmaps reach.
  [[nodiscard]] Nanos history() const { return layout_ ? layout_->history : Layout().history; }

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
  void catch_up(Nanos now);
  void survey(Nanos now);
  void start_over();
  void choose();
  void arrange(stage::Scene& scene, std::span<SymbolTrack* const> tracks);

  stage::Stager& stager_;
  MarketView market_;
  Survey survey_;
  Nanos surveyed_at_ = 0;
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
  std::unique_ptr<stage::Compose> composed_ = std::make_unique<stage::Compose>();
};

}  // namespace depthwall
