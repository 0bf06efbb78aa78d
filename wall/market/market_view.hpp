// The host's side of the wall's market: the venues' directories and states, and what the kernel is to make of their
// rows.
#pragma once

#include <utility>

#include "common/link/interest.hpp"
#include "common/market/trade_watermark.hpp"
#include "common/market/venue_listener.hpp"
#include "wall/market/state_ages.hpp"
#include "wall/market/symbol_track.hpp"
#include "wall/render/frame_meters.hpp"

namespace depthwall {

// One thread at a time.
class MarketView final : public VenueListener {
 public:
  // An update of more messages than this has lost their peaks already, so not every one is sampled. If it passes over
  // columns it is a replay's, and when its books changed is not known.
  static constexpr u64 kPromptMessagesMax = 256;

  explicit MarketView(stage::Stager& stager) : stager_(stager), mirrors_(stager) {}

  RowStore* row_store() override { return &mirrors_; }
  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;

  // The symbols to follow. Those that it followed before keep their past.
  void follow(std::vector<PaneChoice> choices, Nanos heat_span);
  [[nodiscard]] const std::vector<PaneChoice>& choices() const { return choices_; }

  // Their heat is sampled at every update, and the others' once a column.
  void watch_closely(std::vector<std::string> symbols);

  // Those whose bars it needs, though it does not follow them.
  void want_bars(std::vector<std::string> symbols);

  // For files that the caller plays side by side, so that a quiet one is not behind however old its time. Heat is then
  // sampled only by record(), and does not depend on where batches were cut. Call it before any snapshot.
  void play_in_step() { is_in_step_ = true; }
  void record(bool was_watching = true);
  // Before a picture, in case the last frames came too thick to be sampled.
  void take_skipped_samples(Nanos now);

  // A replay has leapt. The heat and the tapes start over, and trades that come again are news.
  void forget_past();
  // Trades from before a leap are for the tape alone. Without their books, their dots would have the wrong side.
  void skip_unrecorded_trades();

  // Another wall's, kept until the symbol is followed.
  void adopt(const std::string& symbol, const SymbolTrack::Past& past);

  // Fills the columns that it did not see, if it still follows the symbol.
  void backfill(const PaneChoice& choice, const stage::HeatHistory& earlier);
  [[nodiscard]] Nanos heat_span() const { return heat_span_; }

  // What its sources should send, and whether the symbols that it follows have it.
  [[nodiscard]] Interest interest() const;
  [[nodiscard]] bool has_depth() const;

  // After a snapshot, call both.
  void read_table();
  void read_tracks();
  [[nodiscard]] bool is_read() const { return !needs_images(); }

  // Marks a venue stale if the kernel has refused its rows. Its subscriber does the same only at its next frame.
  void note_refusals(Nanos now);
  [[nodiscard]] bool has_new_refusals() const { return handoff::acquire(stager_.replies().refusals) != refusals_; }

  void set_prior_closes(const PriorCloses& closes) { table_.set_prior_closes(closes); }

  [[nodiscard]] VenueInfos infos() const { return infos_; }
  [[nodiscard]] const stage::Sources& sources() const { return sources_; }
  Mirrors& mirrors() { return mirrors_; }
  [[nodiscard]] const MarketTable& table() const { return table_; }
  [[nodiscard]] const StateAges& ages() const { return ages_; }
  [[nodiscard]] const std::vector<std::unique_ptr<SymbolTrack>>& tracks() const { return tracks_; }

  // Whether a snapshot has come, or the venues have been placed anew, since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

  // What has come since the last call.
  std::vector<Receipt> take_receipts() { return std::exchange(receipts_, {}); }

 private:
  [[nodiscard]] std::size_t place_of(const VenueImage& image) const;
  [[nodiscard]] bool needs_images() const { return needs_table_ || needs_tracks_; }
  void hear(std::size_t place);
  void note_receipt(std::size_t place, u64 messages, Nanos received_unix);

  stage::Stager& stager_;
  Mirrors mirrors_;
  stage::Sources sources_{};
  u32 refusals_ = 0;
  std::vector<const VenueImage*> images_;
  std::vector<VenueInfo> heard_;
  std::vector<ShownVenue> infos_;
  std::map<Name, TradeWatermark> seen_trades_;
  MarketTable table_;
  StateAges ages_;
  std::vector<PaneChoice> choices_;
  std::vector<std::unique_ptr<SymbolTrack>> tracks_;  // One for each choice, unless images are needed.
  std::map<std::string, SymbolTrack::Past> adopted_;
  std::vector<std::string> close_watch_;
  std::vector<std::string> with_bars_;
  Nanos watch_at_ = 0;
  bool has_skipped_samples_ = false;
  Nanos heat_span_ = 0;
  bool has_heatmap_ = true;  // Until a frame shows otherwise.
  bool is_in_step_ = false;
  bool needs_table_ = false;
  bool needs_tracks_ = false;
  bool has_new_places_ = false;
  bool is_placed_anew_ = false;  // The tracks may hold venues that can no longer be merged.
  u32 replaced_ = 0;             // Venues with a snapshot that the tracks have not read.
  bool has_news_ = false;
  std::vector<Receipt> receipts_;
};

}  // namespace depthwall
