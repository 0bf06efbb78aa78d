#include "tools/replay/file_heat.hpp"

#include <list>

#include "common/service/quiet_log.hpp"
#include "common/service/run_loop.hpp"
#include "tools/replay/linked_venue.hpp"
#include "wall/market/market_view.hpp"

namespace depthwall::replay {
namespace {

// Passes one venue on to the market, with its trades at the question's instants.
class ShiftedTrades final : public VenueListener {
 public:
  ShiftedTrades(MarketView& market, Nanos shift) : market_(market), shift_(shift) {}

  RowStore* row_store() override { return market_.row_store(); }
  void on_snapshot(const VenueImage& image, Nanos now) override { market_.on_snapshot(image, now); }

  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos /*received_unix*/, Nanos now) override {
    trades_.assign(changes.trades.begin(), changes.trades.end());
    for (Trade& trade : trades_) trade.time -= shift_;
    market_.on_update(image, {changes.symbols, trades_, changes.rows}, 0, now);
  }

 private:
  MarketView& market_;
  Nanos shift_;
  std::vector<Trade> trades_;
};

class HeatReplay {
 public:
  HeatReplay(const HeatQuestion& question, std::stop_token stop) : question_(question), stop_(std::move(stop)) {
    market_.play_in_step();
  }

  void add(const ReplayFile& file, const std::shared_ptr<const Spelling>& spelling, Nanos instant) {
    if (is_stopped()) return;
    const Nanos own = instant + file.shift;
    auto books = GatedVenue::before(own, nullptr, file, Backend{.threads = 1}, archive::Shortcut::Past::kBooks);
    if (books->play_to(own, stop_)) players_.emplace_back(std::move(books), file.shift, spelling, market_);
  }

  // Plays every file to that instant, and samples the heat there. False if there is no more to play.
  bool sample_at(Nanos instant) {
    for (Player& player : players_) {
      player.venue.books().aim_at(instant + player.shift);
      run_until_idle(player);
    }
    catch_up();
    if (follow_symbol()) catch_up();
    market_.record();
    const auto is_playing = [](const Player& player) { return !player.venue.books().finished(); };
    return std::ranges::any_of(players_, is_playing) && !is_stopped();
  }

  [[nodiscard]] Nanos next_due() const {
    Nanos next = kNever;
    for (const Player& player : players_) {
      if (const Nanos own = player.venue.books().next(); own != kNever) next = std::min(next, own - player.shift);
    }
    return next;
  }

  void copy_columns(stage::HeatHistory& history) const {
    if (market_.tracks().empty() || is_stopped()) return;
    const auto past = std::make_unique<SymbolTrack::Past>(market_.tracks()[0]->past());
    for (i64 column = history.oldest(); column <= history.newest; ++column) {
      if (past->heat.holds(column)) history.at(column) = past->heat.at(column);
    }
  }

 private:
  static constexpr Nanos kLinkPause = kMillisecond;

  struct Player {
    Player(std::unique_ptr<GatedVenue> books, Nanos files_shift, const std::shared_ptr<const Spelling>& spelling,
           MarketView& market)
        : shift(files_shift), venue(std::move(books), shift, spelling), listener(market, shift) {}

    Nanos shift;
    LinkedVenue venue;
    ShiftedTrades listener;
  };

  [[nodiscard]] bool is_stopped() const { return stop_.stop_requested() || stop_requested(); }

  void run_until_idle(Player& player) {
    for (Idler idler; !is_stopped();) {
      const int work = player.venue.step(player.listener, link_clock_);
      if (work == 0 && player.venue.books().has_arrived()) return;
      idler.after(work, steady_now());
    }
  }

  // The link's clock moves only here, so that frames are not cut between samples.
  void catch_up() {
    Interest interest = market_.interest();
    interest.pause = kLinkPause;
    interest.bars = false;
    link_clock_ += kLinkPause;
    for (Player& player : players_) {
      player.venue.ask_for(interest);
      run_until_idle(player);
    }
  }

  // True if its venues have changed, as when one lists it.
  bool follow_symbol() {
    market_.read_table();
    std::vector<PaneChoice> choices = choose_named(market_.table(), market_.infos(), {question_.symbol});
    if (choices.empty()) choices = market_.choices();
    choices.resize(std::min<std::size_t>(choices.size(), 1));
    const bool is_new = choices != market_.choices();
    market_.follow(std::move(choices), question_.interval * stage::kHeatColumns);
    market_.read_tracks();
    return is_new;
  }

  const HeatQuestion& question_;
  std::stop_token stop_;
  std::unique_ptr<stage::Stager> stager_ = stage::make_cpu_stager();
  MarketView market_{*stager_};
  std::list<Player> players_;
  Nanos link_clock_ = 0;
};

}  // namespace

std::unique_ptr<stage::HeatHistory> heat_in(const std::vector<ReplayFile>& files,
                                            const std::shared_ptr<const Spelling>& spelling,
                                            const HeatQuestion& question, const std::stop_token& stop) {
  const Nanos interval = question.interval;
  auto history = std::make_unique<stage::HeatHistory>();
  history->interval = interval;
  history->newest = question.newest;
  const Nanos end = end_of(question);
  const Nanos begin = std::max<Nanos>(history->oldest() * interval - 1, 0);

  const QuietLog quiet;
  HeatReplay replay(question, stop);
  for (const ReplayFile& file : files) replay.add(file, spelling, begin);
  // A cell has the largest size that was seen in it. The last sample of a column is at its very end.
  const Nanos samples = std::clamp<Nanos>(interval / (kSecond / 4), 2, 16);
  for (Nanos instant = begin; replay.sample_at(instant) && instant < end;) {
    const Nanos from = std::min(std::max(instant + 1, replay.next_due()), end);
    const Nanos part = from % interval * samples / interval;
    instant = from - from % interval + ((part + 1) * interval + samples - 1) / samples - 1;
  }
  replay.copy_columns(*history);
  return history;
}

}  // namespace depthwall::replay
