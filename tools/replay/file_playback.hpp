// Files that a wall plays by one clock, which can be paused, sped up and moved.
#pragma once

#include "aggregator/aggregator.hpp"
#include "tools/replay/file_sessions.hpp"
#include "tools/replay/leap.hpp"
#include "tools/replay/linked_venue.hpp"
#include "wall/board.hpp"
#include "wall/input/playback.hpp"

namespace depthwall::replay {

// The files go forward in rounds: all are played to one instant, and the market has heard of it before the next round.
// The clock is that of the latest trading date. A file of another keeps a fixed distance from it.
class FilePlayback final : public Playback {
 public:
  // The sources must have been opened flat out. Throws UsageError if `start` could mean several instants.
  FilePlayback(std::vector<OpenedFile> files, const Backend& backend, double speed,
               const std::optional<TypedTime>& start = {});
  ~FilePlayback() override { stop_.request_stop(); }

  [[nodiscard]] Position position() const override;
  void set_paused(bool is_paused) override;
  void set_speed(double speed) override;
  void seek(Nanos instant) override;

  // During a turn at the board, whose market this must be. Throws if a file cannot be read again.
  int step(Board& board, Aggregator& market, Nanos now);

  // Every file has been played to its end.
  [[nodiscard]] bool finished() const;

  [[nodiscard]] const std::vector<ReplayFile>& files() const { return files_; }
  // Null during a long seek.
  [[nodiscard]] const Ingest* ingest_of(std::size_t file) const;
  // Empty unless the file does not cover `start`.
  [[nodiscard]] std::string suspicion_of_start(std::size_t file) const;

 private:
  // Where the clock stood at some time of the steady clock's.
  struct Anchor {
    Nanos instant;
    Nanos now;
  };

  void align_days();
  void go_to_start(const TypedTime& start);
  void take_sessions();

  void begin_leap(Leap::Books books, const Board& board);
  void leave(Board& board, Aggregator& market, Nanos now);
  void land(Board& board, Aggregator& market, Nanos now);
  void show_afresh(Board& board, Aggregator& market, Nanos now);

  bool begin_round(Board& board, Aggregator& market, Nanos now);
  bool seek_on(Board& board, Aggregator& market, Nanos now);
  bool play_on(Nanos half_column, Nanos now);
  void pass_opening();
  void aim_at(Nanos instant, bool skips_opening = false);
  [[nodiscard]] Nanos next_due() const;
  [[nodiscard]] Nanos last() const;
  [[nodiscard]] bool has_read_all() const;

  Backend backend_;
  std::vector<ReplayFile> files_;
  std::vector<std::unique_ptr<LinkedVenue>> venues_;
  std::optional<TypedTime> start_;

  std::stop_source stop_;
  std::vector<Sessions> sessions_;  // Empty until they are known.
  std::future<std::vector<Sessions>> scan_;
  Nanos first_ = 0;

  double speed_;
  bool is_paused_ = false;
  std::optional<Anchor> anchor_;

  Nanos instant_ = 0;  // Of the round in progress, or the last.
  Nanos caught_up_at_ = 0;
  Nanos round_span_max_ = kSecond;
  u64 messages_ = 0;      // Before that round.
  bool was_thin_ = true;  // The last round.
  i64 shown_half_ = 0;    // Of a column: the last that the wall was made to see.
  bool has_skipped_opening_ = false;

  std::optional<Nanos> target_;  // Of a seek.
  bool is_target_new_ = false;
  bool had_symbols_ = true;  // The wall, when it was last shown the books afresh.
  Nanos awaits_depth_until_ = 0;
  std::unique_ptr<Leap> leap_;  // It has the venues' books. Last, so that they go before their links.
};

}  // namespace depthwall::replay
