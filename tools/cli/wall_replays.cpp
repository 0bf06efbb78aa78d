#include "tools/cli/wall_replays.hpp"

#include "node/capture/open_capture.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/cli/wall_flags.hpp"

namespace depthwall::cli {
namespace {

// Moves the venue that is furthest behind on by a slice of its time, and has the wall look only between slices.
class SlicedReplay {
 public:
  SlicedReplay(std::list<Venue>& venues, Wall& wall) : wall_(wall) {
    for (Venue& venue : venues) players_.push_back({&venue});
    wall.board().market().sample_only_on_request();
  }

  int step() {
    if (playing_ == nullptr) begin_slice();
    const Ingest& ingest = playing_->venue->ingest();
    const int work = playing_->venue->step(wall_.market(), playing_->clock);
    if (!ingest.finished() && (work > 0 || ingest.source().due_at() <= playing_->clock)) return work;
    end_slice();
    return 1;
  }

 private:
  static constexpr Nanos kSlice = 250 * kMillisecond;

  struct Player {
    Venue* venue;
    Nanos clock = 0;
  };

  void begin_slice() {
    playing_ = &*std::ranges::min_element(players_, {}, [](const Player& player) {
      return player.venue->ingest().finished() ? kNever : player.venue->image().info.time;
    });
    playing_->clock = std::max(playing_->clock + kSlice, playing_->venue->ingest().source().due_at());
  }

  void end_slice() {
    playing_ = nullptr;
    u64 messages = 0;
    for (const Player& player : players_) messages += player.venue->image().info.messages;
    Board& board = wall_.board();
    if (messages >= reconsider_at_) {
      board.reconsider();
      reconsider_at_ = messages + messages / 32 + 1;
    }
    board.refresh(0);
    board.market().record();
  }

  Wall& wall_;
  std::vector<Player> players_;
  Player* playing_ = nullptr;
  u64 reconsider_at_ = 0;
};

}  // namespace

Replays::Replays(const std::vector<std::string>& files, std::optional<Feed> feed, double speed, EngineConfig engine,
                 const Backend& backend) {
  std::set<std::string> names;
  for (const std::string& file : files) {
    std::unique_ptr<PacketSource> source = open_capture(file, feed, speed);
    const std::string name = name_replayed_venue(source->feed(), names);
    share_gpu(engine, backend, files.size());
    venues_.emplace_back(name, std::move(source), backend, engine, metrics_);
  }
}

int Replays::step(Aggregator& market, Nanos now) {
  int work = 0;
  for (Venue& venue : venues_) work += venue.step(market, now);
  return work;
}

bool Replays::finished() const {
  return !venues_.empty() && std::ranges::all_of(venues_, [](const Venue& venue) { return venue.ingest().finished(); });
}

void Replays::read_for_still(Wall& wall) {
  SlicedReplay replay(venues_, wall);
  for (const Venue& venue : venues_) read_to_end(venue.ingest(), [&](Nanos /*now*/) { return replay.step(); });
}

}  // namespace depthwall::cli
