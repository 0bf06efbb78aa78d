// What the wall shows: follows the market, passes the panes' share of it to the stager, and writes each frame's words.
#pragma once

#include <optional>
#include <utility>

#include "common/link/venue_listener.hpp"
#include "kernels/stage/stager.hpp"
#include "wall/pane_choice.hpp"
#include "wall/surface.hpp"

namespace depthwall {

// One thread at a time.
class Board final : public VenueListener {
 public:
  Board(stage::Stager& stager, std::vector<std::string> symbols) : stager_(stager), wanted_(std::move(symbols)) {}

  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override;

  // Brings the stager's panes up to date and describes them. A still picture has no measured rates.
  stage::Scene compose(Size canvas, Nanos now, bool still);

  // The next compose() chooses the panes again, as it otherwise does each second.
  void reconsider() { choose_at_ = 0; }

  // When the node received the oldest packet that has come since the last call.
  std::optional<Nanos> take_oldest_receipt() { return std::exchange(oldest_receipt_, std::nullopt); }

 private:
  struct Rate {
    u64 messages = 0;
    Nanos since = 0;
    std::optional<u64> per_second;
  };

  [[nodiscard]] std::size_t place_of(const VenueImage& image) const;
  void reload_panes();
  std::optional<u64> measure_rate(const VenueImage& venue, Nanos now);

  stage::Stager& stager_;
  std::vector<std::string> wanted_;
  std::vector<const VenueImage*> venues_;  // By name.
  std::map<Name, Rate> rates_;
  std::vector<PaneChoice> panes_;
  std::vector<std::map<u16, u8>> pane_of_symbol_;  // For each venue.
  bool needs_reload_ = false;
  Nanos choose_at_ = 0;
  std::vector<stage::PaneUpdate> updates_;
  std::optional<Nanos> oldest_receipt_;
};

}  // namespace depthwall
