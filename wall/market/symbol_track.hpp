// One symbol that the wall follows closely. It keeps the tape, and tells the kernel when to record heat, and of what.
#pragma once

#include "wall/market/mirrors.hpp"
#include "wall/market/pane_choice.hpp"
#include "wall/market/tape_recorder.hpp"
#include "wall/past/archived_heat.hpp"
#include "wall/past/heat_day.hpp"

namespace depthwall {

class SymbolTrack {
 public:
  // What cannot be had again from a snapshot.
  struct Past {
    stage::HeatHistory heat;
    stage::Tape tape;
  };

  struct Part {
    const SymbolImage* image = nullptr;  // Null when the venue has no such symbol.
    stage::Source source{};
    u32 number = 0;
    bool has_twin = false;  // A damaged directory gave its name to another symbol too.

    [[nodiscard]] State state_on(const VenueInfo& venue) const;
  };

  // `number` is that of the kernel's track, which it has to itself.
  SymbolTrack(stage::Stager& stager, const Mirrors& mirrors, u32 number, Nanos span);

  // It keeps its past.
  void load(PaneChoice choice, std::span<const VenueImage* const> images, const stage::Sources& sources);

  // Drops its past if that is of another trading date, or is later than books which have started over. For when a
  // snapshot has come or the venues have been placed anew, since a clock alone never tells of a new day.
  void follow_day(VenueInfos infos);
  // Its venues have yet to show which it is, as when a node has restarted. Call follow_day() at each update meanwhile.
  [[nodiscard]] bool awaits_day() const { return awaits_day_; }

  void forget_past();
  void skip_unrecorded_trades() { unrecorded_.clear(); }

  // False when it must be loaded again.
  [[nodiscard]] bool update(std::size_t place, std::span<const Listing> changed, std::span<const Trade> unseen);
  // To the tape and the heat. `number` is the symbol's on that venue.
  void add_trades(std::size_t place, u32 number, std::span<const Trade> trades);

  // Brings the heat up to date. With `lazily`, only for a new column or state.
  void record(VenueInfos infos, bool was_watching, bool lazily = false);

  // The tape holds still for a second at a time.
  void publish_tape(Nanos now, bool at_once);

  // A new span starts the heat over.
  void set_span(Nanos span);
  // Takes what is sound of another wall's, if it is of the same span.
  void adopt(const Past& past);
  void backfill(const stage::HeatHistory& earlier);
  // It waits for the kernel.
  [[nodiscard]] Past past() const;

  // The column in which it began to be followed, until files have been asked for those before.
  [[nodiscard]] std::optional<i64> unfilled_before() const {
    return is_filled_ || newest_ == 0 ? std::nullopt : std::optional(first_);
  }
  [[nodiscard]] HeatQuestion question_of(Nanos interval, i64 newest) const {
    return {choice_.symbol, interval, newest, venue_names_};
  }
  void fill_from_files(const stage::HeatHistory& earlier);

  // With every column before that one. It may wait for the kernel.
  const HeatDay& day_until(i64 column);
  [[nodiscard]] Nanos interval() const { return interval_; }
  [[nodiscard]] i64 newest() const { return newest_; }
  [[nodiscard]] i64 oldest() { return day_until(newest_).oldest().value_or(newest_); }
  // No other track has the same, nor this one once it has started over.
  [[nodiscard]] u64 era() const { return era_; }

  // Whether every venue that vouches for its books has sent the depth.
  [[nodiscard]] bool has_depth(VenueInfos infos) const;

  [[nodiscard]] const PaneChoice& choice() const { return choice_; }
  [[nodiscard]] const Part& part(std::size_t place) const { return parts_[place]; }
  [[nodiscard]] u32 number() const { return number_; }
  [[nodiscard]] stage::ShownSymbol shown(const stage::Instrument& instrument, VenueInfos infos, bool has_heatmap) const;
  // Gives it those that are not in doubt.
  void name_books(VenueInfos infos, stage::Probe& probe) const;

 private:
  void forget_heat();
  void send(stage::RecordHeat& command);
  void keep_day();

  stage::Stager& stager_;
  const Mirrors& mirrors_;
  u32 number_;
  PaneChoice choice_{};
  std::vector<std::string> venue_names_;
  std::array<Part, kMergedVenuesMax> parts_;
  Date date_ = kNoDate;  // This and the next are of its past.
  bool is_dated_ = false;
  bool awaits_day_ = false;
  TapeRecorder tape_;
  stage::Tape shown_tape_{};
  Nanos tape_due_at_ = 0;
  Nanos interval_ = 0;  // These two are as in the kernel's history.
  i64 newest_ = 0;
  i64 first_ = 0;
  bool is_filled_ = false;
  u64 era_ = 0;
  HeatDay day_;
  i64 kept_until_ = 0;  // The day has the columns before this, as they were at the time.
  std::vector<Trade> unrecorded_;
  u64 sampled_at_ = 0;  // The mirrors' last frame at that time. Zero calls for a sample whether or not one has come.
  u64 recorded_states_ = 0;
};

}  // namespace depthwall
