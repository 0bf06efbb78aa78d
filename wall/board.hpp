// What the wall shows: chooses the symbols and the layout, and composes each frame for the kernel.
#pragma once

#include "kernels/stage/stager.hpp"
#include "wall/layout/arrangement.hpp"
#include "wall/layout/scene_text.hpp"
#include "wall/overview/overview.hpp"
#include "wall/past/heat_lens.hpp"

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
    bool is_last = false;   // The tapes do not wait for their second to end.
    bool has_foot = false;  // A line is left free under the panes.
  };

  // What the kernel finds under the pointer, and the venues that it is from.
  struct Readout {
    stage::Reading reading;
    u32 venues;
    u32 suspect;
  };

  explicit Board(stage::Stager& stager, ArchivedHeat archive = {})
      : stager_(stager), lens_(stager, std::move(archive)) {}

  MarketView& market() { return market_; }
  Overview& overview() { return overview_; }
  HeatLens& lens() { return lens_; }

  // Before the first frame, for a layout that depends on it.
  void expect(const stage::Sheet& sheet) { composed_->scene.sheet = sheet; }
  // From now on alerts are logged, if the layout has any, and files are read for heat that it lacks.
  void go_live() { is_live_ = true; }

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
  [[nodiscard]] Nanos history() const { return layout().history; }

  // With none, or more than there can be panes, the layout's ranking chooses.
  void show(std::vector<std::string> symbols);

  // Follows another wall's choice; with none, goes on from there by itself.
  void copy_choice(std::vector<std::string> symbols);

  // With none, it takes the preset that suits the symbols and the type.
  void use_layout(std::optional<Layout> layout);
  // Without any zoom.
  [[nodiscard]] const Layout& layout() const;
  [[nodiscard]] const std::string& layout_name() const { return layout_name_; }

  // Gives one symbol the whole canvas, until it is called with none.
  void zoom(std::string symbol);
  [[nodiscard]] bool is_zoomed() const { return !zoomed_.empty(); }

  // As of the last compose(): the symbols with a pane, and those that have one without the zoom.
  [[nodiscard]] const std::vector<std::string>& shown() const { return shown_; }
  [[nodiscard]] const std::vector<std::string>& unzoomed() const { return unzoomed_; }

  // These four are of the last compose(). A probe waits for the kernel.
  [[nodiscard]] const stage::Scene& scene() const { return composed_->scene; }
  [[nodiscard]] const stage::Box& foot() const { return foot_; }
  [[nodiscard]] const std::string& symbol_in(const stage::Pane& pane) const { return placed_[pane.symbol].symbol; }
  Readout probe(u32 pane, int x, int y);

  // Zooms or scrolls a symbol's heatmaps, if it is followed.
  void look(const HeatLens::View& view);

  // Best first, shown or not.
  [[nodiscard]] const std::vector<PaneChoice>& chosen() const { return chosen_; }

  [[nodiscard]] bool knows(const std::string& typed) const { return !market_.table().names_for({typed}).empty(); }
  [[nodiscard]] std::vector<std::string> symbols_starting(const std::string& prefix, std::size_t most) const;

 private:
  [[nodiscard]] bool is_named() const { return !wanted_.empty() && wanted_.size() <= stage::kSymbolsShownMax; }
  [[nodiscard]] SymbolTrack* track_of(const PaneChoice& choice) const;
  void catch_up(Nanos now);
  void survey(Nanos now);
  void start_over();
  void choose();
  Occasion place_symbols();
  void arrange(stage::Scene& scene, const Occasion& occasion);
  void caption_strip(stage::Scene& scene, const Remarks& remarks, const Moment& moment);

  stage::Stager& stager_;
  MarketView market_{stager_};
  Overview overview_{market_, stager_};
  HeatLens lens_;
  bool is_live_ = false;
  Nanos surveyed_at_ = 0;
  bool reconsiders_ = true;
  std::optional<Layout> layout_;
  std::string layout_name_;
  std::vector<std::string> wanted_;
  std::vector<std::string> copied_;
  std::string zoomed_;
  std::vector<PaneChoice> chosen_;
  std::vector<PaneChoice> zoom_choices_;
  std::vector<std::optional<PaneChoice>> pinned_;  // For each of the layout's.
  std::vector<PaneChoice> placed_;                 // As in the scene.
  std::vector<PaneChoice> heated_;
  stage::Box foot_{};
  std::vector<std::string> shown_;
  std::vector<std::string> unzoomed_;
  u32 logged_left_out_ = 0;
  MessageRates rates_;
  std::unique_ptr<stage::Compose> composed_ = std::make_unique<stage::Compose>();
};

}  // namespace depthwall
