// What the wall shows: follows the market, passes the panes' share of it to the stager, and writes each frame's words.
#pragma once

#include <optional>
#include <utility>

#include "common/link/venue_listener.hpp"
#include "kernels/stage/stager.hpp"
#include "wall/frame_meters.hpp"
#include "wall/pane_choice.hpp"
#include "wall/state_ages.hpp"
#include "wall/surface.hpp"

namespace depthwall {

// One thread at a time.
class Board final : public VenueListener {
 public:
  explicit Board(stage::Stager& stager) : stager_(stager) {}

  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override;

  // Brings the stager's panes up to date and describes them. A still picture has no measured rates.
  stage::Scene compose(Size canvas, Nanos now, bool still);

  // The next compose() chooses the panes again, as it otherwise does each second.
  void reconsider() { choose_at_ = 0; }

  // With none, or more than there can be panes, the most traded are shown.
  void show(std::vector<std::string> symbols);

  // Gives one symbol the whole canvas, until it is called with none.
  void zoom(std::string symbol);
  [[nodiscard]] bool is_zoomed() const { return !zoomed_.empty(); }
  [[nodiscard]] const std::vector<PaneChoice>& unzoomed() const { return unzoomed_; }

  // As of the last compose(), one for each pane.
  [[nodiscard]] std::vector<std::string> shown() const;

  [[nodiscard]] bool knows(const std::string& symbol) const { return is_quoted(venues_, symbol); }
  [[nodiscard]] std::vector<std::string> symbols_starting(const std::string& prefix, std::size_t most) const;

  // What has come since the last call.
  std::vector<Receipt> take_receipts() { return std::exchange(receipts_, {}); }

 private:
  struct Rate {
    u64 messages = 0;
    Nanos since = 0;
    std::optional<u64> per_second;
  };

  [[nodiscard]] std::size_t place_of(const VenueImage& image) const;
  void note_receipt(const VenueImage& image, Nanos received_unix);
  void choose(const stage::Scene& scene, Nanos now);
  void reload_panes();
  std::optional<u64> measure_rate(const VenueImage& venue, Nanos now);

  stage::Stager& stager_;
  std::vector<std::string> wanted_;
  std::string zoomed_;
  std::vector<const VenueImage*> venues_;  // By name.
  std::map<Name, Rate> rates_;
  std::vector<PaneChoice> unzoomed_;
  std::vector<PaneChoice> panes_;
  std::vector<std::map<u16, u8>> pane_of_symbol_;  // For each venue.
  bool needs_reload_ = false;
  Nanos choose_at_ = 0;
  std::vector<stage::PaneUpdate> updates_;
  StateAges ages_;
  std::map<Name, u64> messages_seen_;
  std::vector<Receipt> receipts_;
};

}  // namespace depthwall
