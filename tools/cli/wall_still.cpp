#include "tools/cli/wall_still.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "node/index/shortcut.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/replay/heat_files.hpp"

namespace depthwall::cli {
namespace {

// A still's link has a clock that moves only here, and a pause that keeps frames from being cut while it stands.
template <class Venues>
void catch_up(Venues& venues, Aggregator& market, Nanos& link_clock, bool takes_wide = true) {
  Interest interest = market.interest();
  interest.pause = kSecond;  // Longer than any that the link takes by itself, as it does after large summaries.
  interest.figures_pause = 0;
  if (!takes_wide) interest.wide.clear();
  link_clock += interest.pause;
  for (LocalVenue& venue : venues) {
    venue.ask_for(interest);
    while (venue.step_link(market, link_clock) > 0 && !stop_requested()) {
    }
  }
}

// Moves the venue whose next packet comes first on by a slice of its time, and has the wall look only between slices.
class SlicedReplay {
 public:
  SlicedReplay(std::list<LocalVenue>& venues, Wall& wall, Nanos& link_clock) : wall_(wall), link_clock_(link_clock) {
    for (LocalVenue& venue : venues) players_.push_back({&venue});
    wall.board().market().play_in_step();
    catch_up(venues, wall_.market(), link_clock_);
  }

  int step() {
    if (playing_ == nullptr) begin_slice();
    const Ingest& ingest = playing_->venue->ingest();
    const int work = playing_->venue->play(playing_->clock, link_clock_);
    if (!ingest.finished() && (work > 0 || ingest.source().due_at() <= playing_->clock)) return work;
    end_slice();
    return 1;
  }

  // The wall takes in what has been played, chooses its symbols, and samples their heat once it has their depth.
  void look(bool was_watching) {
    auto shown = players_ | std::views::filter([](const Player& player) { return !player.is_held; }) |
                 std::views::transform([](const Player& player) -> LocalVenue& { return *player.venue; });
    catch_up(shown, wall_.market(), link_clock_, takes_wide_);
    const Interest before = wall_.market().interest();
    wall_.refresh(0);
    if (wall_.market().interest() != before) catch_up(shown, wall_.market(), link_clock_, takes_wide_);
    wall_.board().market().record(was_watching);
  }

  void finish() {
    takes_wide_ = true;
    wall_.board().choose_afresh();
    look(true);
  }

 private:
  static constexpr Nanos kSlice = 250 * kMillisecond;
  static constexpr Nanos kLeapMax = 30 * kSecond;

  struct Player {
    LocalVenue* venue;
    bool is_held = false;  // The wall is not shown it yet.
    Nanos clock = 0;
    Nanos stamped = 0;  // The venue's time when it last moved,
    Nanos ahead = 0;    // and how far that was ahead of the clock.

    [[nodiscard]] Nanos next_clock() const { return std::max(clock + kSlice, venue->ingest().source().due_at()); }

    // With the time that it would have after its next slice, were no message passed over.
    [[nodiscard]] VenueInfo next() const {
      VenueInfo info = venue->head().info;
      if (info.time != 0) info.time = std::min(next_clock() + ahead, kLastInstant);
      return info;
    }

    [[nodiscard]] bool goes_before(const Player& other) const {
      if (venue->ingest().finished() || other.venue->ingest().finished()) return !venue->ingest().finished();
      const VenueInfo own = next();
      const VenueInfo others = other.next();
      return own.time == 0 || others.time == 0 ? own.time < others.time : lead_of(others, own) > 0;
    }
  };

  // Showing it would carry the wall's clock on, and the others' books with it, past times that they have yet to play.
  [[nodiscard]] bool is_ahead(const LocalVenue& venue) const {
    const VenueInfo& info = venue.head().info;
    return info.time != 0 && std::ranges::any_of(players_, [&](const Player& other) {
             if (other.venue == &venue || other.venue->ingest().finished()) return false;
             const VenueInfo next = other.next();
             return next.time == 0 || lead_of(info, next) > 0;
           });
  }

  void begin_slice() {
    playing_ = &*std::ranges::min_element(players_, &Player::goes_before);
    // The rest of the file is read only to see what it covers.
    const Nanos reached = playing_->stamped == 0 ? 0 : playing_->clock + playing_->ahead;
    const std::optional<AskedTime>& asked = playing_->venue->ingest().asked_time();
    const bool is_past = asked && reached - kMinute > asked->until();
    // No heat is shown from before the last minutes, so up to there the slices may be long.
    const Nanos shown_from = asked ? asked->until() - wall_.board().market().heat_span() - 2 * kSecond : 0;
    const Nanos leap = reached == 0 ? 0 : std::clamp<Nanos>(shown_from - reached, 0, kLeapMax);
    playing_->clock = playing_->next_clock() + (is_past ? kHour : leap);
    takes_wide_ = leap != kLeapMax;
    has_leapt_ = leap != 0;
  }

  void end_slice() {
    const Nanos time = playing_->venue->head().info.time;
    if (std::exchange(playing_->stamped, time) != time) playing_->ahead = time - playing_->clock;
    playing_->is_held = is_ahead(*playing_->venue);
    playing_ = nullptr;
    u64 messages = 0;
    for (const Player& player : players_) messages += player.venue->head().info.messages;
    if (messages >= reconsider_at_) {
      wall_.board().choose_afresh();
      reconsider_at_ = messages + messages / 32 + 1;
    }
    const bool was_watching = !has_leapt_ || messages - messages_ <= MarketView::kPromptMessagesMax;
    look(was_watching);
    for (Player& player : players_) {
      if (!player.is_held || is_ahead(*player.venue)) continue;
      player.is_held = false;
      look(was_watching);
    }
    messages_ = messages;
  }

  Wall& wall_;
  Nanos& link_clock_;
  bool takes_wide_ = false;
  bool has_leapt_ = false;
  std::vector<Player> players_;
  Player* playing_ = nullptr;
  u64 messages_ = 0;
  u64 reconsider_at_ = 0;
};

}  // namespace

Still::Still(const std::vector<ListedCapture>& captures, const ReplayFlags& flags, const Backend& backend)
    : at_(parse_time(flags.at, "--at")) {
  // The files' own pace is how SlicedReplay moves them on.
  for (auto& [file, source] : open_replayed_files(captures, flags, 1)) {
    EngineConfig engine = file.capture.engine;
    engine.until = kNever;
    venues_.emplace_back(file.venue, std::move(source), backend, engine, metrics_).stop_at(at_);
    files_.push_back(std::move(file));
  }
}

std::vector<std::string> Still::review() const {
  std::vector<std::string> suspicions;
  auto file = files_.begin();
  for (const LocalVenue& venue : venues_) review_replayed_file(*file++, venue.ingest(), suspicions);
  return suspicions;
}

bool Still::precedes_books() const {
  return std::ranges::any_of(venues_, [](const LocalVenue& venue) {
    return venue.ingest().asked_time() && venue.ingest().asked_time()->precedes_books();
  });
}

void Still::read(Wall& wall) {
  auto file = files_.begin();
  for (LocalVenue& venue : venues_) {
    // The wall has a while to choose its symbols before their heat is shown.
    const auto shortcut = archive::Shortcut::to_books(file++->capture, at_, archive::Shortcut::Past::kTrades,
                                                      wall.board().history() + kMinute);
    if (shortcut) venue.take_shortcut(*shortcut);
  }
  SlicedReplay replay(venues_, wall, link_clock_);
  for (const LocalVenue& venue : venues_) read_to_end(venue.ingest(), [&](Nanos /*now*/) { return replay.step(); });
  replay.finish();
  fill_heat_at_end(wall.board());
}

// Nothing told that the files would end before --at, so their last minutes went by in leaps.
void Still::fill_heat_at_end(Board& board) const {
  Nanos end = 0;
  for (const LocalVenue& venue : venues_) {
    const std::optional<AskedTime>& asked = venue.ingest().asked_time();
    if (!asked || asked->precedes_books() || asked->until() <= venue.ingest().span().last) return;
    const VenueInfos infos = board.market().infos();
    const auto shown = std::ranges::find(infos, venue.head().info.venue, &VenueInfo::venue);
    if (shown != infos.end()) end = std::max(end, venue.ingest().span().last + shown->shift);
  }
  const ArchivedHeat heat_of = replay::heat_of_replay(files_);
  for (const auto& track : board.market().tracks()) {
    auto heat = std::make_unique<stage::HeatHistory>(track->past().heat);
    stage::HeatColumn closing = heat->at(heat->newest);
    closing.flows = {};
    const i64 last = end / heat->interval;
    // It takes another reading, so it is for the first pane's symbol alone.
    if (heat_of && track == board.market().tracks().front() && last >= heat->oldest())
      heat = heat_of({track->choice().symbol, heat->interval, heat->newest}, {});
    for (i64 column = std::max(last + 1, heat->oldest()); column <= heat->newest; ++column) heat->at(column) = closing;
    board.market().backfill(track->choice(), *heat);
  }
}

int Still::serve(Wall& wall) {
  catch_up(venues_, wall.market(), link_clock_);
  return 0;
}

}  // namespace depthwall::cli
