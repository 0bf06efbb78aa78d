// A file's books, which go forward to whatever instant they are told. They never go back.
#pragma once

#include <stop_token>

#include "node/capture/gate/time_gate.hpp"
#include "node/index/shortcut.hpp"
#include "node/venue.hpp"
#include "tools/replay/replay_file.hpp"

namespace depthwall::replay {

// One thread at a time. Its instants are the file's own.
class GatedVenue {
 public:
  // The source must have been opened flat out.
  GatedVenue(const ReplayFile& file, std::unique_ptr<PacketSource> source, const Backend& backend);

  // Books that can go on to this instant, and are as near it as an index can bring them. They are `present`, which may
  // be null, unless that is past it or there is a later checkpoint.
  static std::unique_ptr<GatedVenue> before(Nanos instant, std::unique_ptr<GatedVenue> present, const ReplayFile& file,
                                            const Backend& backend, archive::Shortcut::Past past);

  // With `skips_opening`, it also plays whatever comes before a session's first order.
  void aim_at(Nanos instant, bool skips_opening = false);
  int step(Nanos now);
  // Aims and steps. False if it was stopped on the way.
  bool play_to(Nanos instant, const std::stop_token& stop);

  [[nodiscard]] Nanos aim() const { return aim_; }
  [[nodiscard]] bool has_arrived() const { return has_arrived_; }
  // The last aim at which it arrived before the file's end.
  [[nodiscard]] Nanos reached() const { return reached_; }
  [[nodiscard]] bool is_in_hole() const { return is_in_hole_; }
  [[nodiscard]] bool finished() const { return venue_.ingest().finished(); }

  // Once it has arrived: when more is due, or kNever, and the trading day of that.
  [[nodiscard]] Nanos next() const { return gate_.next(); }
  [[nodiscard]] Date day() const;

  [[nodiscard]] const TimeGate& gate() const { return gate_; }
  [[nodiscard]] const Ingest& ingest() const { return venue_.ingest(); }
  TableSource& table() { return venue_; }

 private:
  bool is_pipe_;
  Metrics metrics_;                         // Not served: a wall's aggregator exports the same venues.
  Publisher publisher_{nullptr, metrics_};  // It has no subscriber, since one must outlast a seek.
  TimeGate gate_;
  Venue venue_;
  Nanos aim_ = 0;
  Nanos reached_ = 0;
  bool skips_opening_ = false;
  bool has_arrived_ = false;
  bool is_in_hole_ = false;
};

}  // namespace depthwall::replay
