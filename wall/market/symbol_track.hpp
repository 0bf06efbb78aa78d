// One symbol that the wall follows closely: its own copy of each venue's book, and its candles, tape and heat.
#pragma once

#include "wall/market/heat_recorder.hpp"
#include "wall/market/pane_choice.hpp"
#include "wall/market/tape_recorder.hpp"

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
    Nanos shift = 0;                     // The venue's.
    u32 number = 0;
    u32 changed_at = 0;  // The image's, when it was last read.
    bool has_depth = false;
    State own_state = State::kLive;
    bool has_twin = false;  // A damaged directory gave its name to another symbol too.
    std::array<std::vector<Level>, 2> ladders;
    HeatRecorder::Ladders deepest;  // The wide ladders, if there are any.
    std::vector<Bar> bars;          // Shifted.

    [[nodiscard]] State state_on(const VenueInfo& venue) const;
  };

  // Reads every image. It keeps its past.
  void load(PaneChoice choice, std::span<const VenueImage* const> images, VenueInfos infos);

  // Drops its past if that is of another trading date, or is later than books which have started over. For when a
  // snapshot has come or the venues have been placed anew, since a clock alone never tells of a new day.
  void follow_day(VenueInfos infos);

  // Reads this venue's image alone. False when it must be loaded again.
  [[nodiscard]] bool update(std::size_t place, u32 depth, const VenueChanges& changes, std::span<const Trade> unseen);

  // To the tape and the heat. `number` is the symbol's on that venue.
  void add_trades(std::size_t place, u32 number, std::span<const Trade> trades);

  // Brings the heat up to date. With `lazily`, only for a new column or state.
  void record(VenueInfos infos, bool was_watching, bool lazily = false);

  // The tape holds still for a second at a time.
  void publish_tape(Nanos now, bool at_once);

  void set_span(Nanos span);
  void adopt(const Past& past);
  void backfill(const stage::HeatHistory& earlier) { heat_.backfill(earlier); }

  // Whether every venue that vouches for its books has sent the depth.
  [[nodiscard]] bool has_depth(VenueInfos infos) const;

  [[nodiscard]] const PaneChoice& choice() const { return choice_; }
  [[nodiscard]] const Part& part(std::size_t place) const { return parts_[place]; }
  [[nodiscard]] const BarSeries& bars() const { return bars_; }
  [[nodiscard]] const stage::Tape& tape() const { return shown_tape_; }
  [[nodiscard]] const stage::HeatHistory& heat() const { return heat_.history(); }

 private:
  void read(Part& part, u32 depth);
  void merge_bars_from(Nanos time);

  PaneChoice choice_{};
  std::array<Part, kMergedVenuesMax> parts_;
  BarSeries bars_{};
  Date date_ = kNoDate;  // This and the next are of its past.
  bool is_dated_ = false;
  TapeRecorder tape_;
  stage::Tape shown_tape_{};
  Nanos tape_due_at_ = 0;
  HeatRecorder heat_;
  std::vector<Trade> unrecorded_;
  bool has_changed_ = true;
  u64 recorded_states_ = 0;
};

}  // namespace depthwall
