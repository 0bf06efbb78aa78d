// Turns a venue's log into one subscription's rows, as `export` would, and notes in its history where they break off.
#pragma once

#include "node/records/history.hpp"
#include "node/records/log_queue.hpp"
#include "node/records/order_mirror.hpp"
#include "node/rows/log_follower.hpp"

namespace depthwall::records {

class RecordMaker {
 public:
  RecordMaker(History& history, Feed feed);

  void take(const LogItem& item, Nanos now);
  void add_wishes(LogWishes& wishes, Nanos now);

 private:
  void start(const LogItem& item);
  void take_batch(const LogItem& item);
  void take_orders(const LogItem& item, Nanos now);
  void end_session(const LogItem& item);
  void follow_session(const LogItem& item);
  void note_gaps(const Position& after, const ChannelSet& restarted = {});
  void lose_books();
  void publish();
  [[nodiscard]] bool is_publishing() const { return has_books_ && has_begun_; }

  History& history_;
  event_log::LogConfig config_;
  exports::VenueRows rows_;
  std::unique_ptr<exports::SchemaRows> schema_;
  exports::LogFollower follower_{rows_, *schema_};
  Position position_;
  u64 books_name_ = 0;  // New whenever they start again.
  bool is_following_ = false;
  bool has_begun_ = false;       // A message has told the session's time. Until then its rows wait,
  std::vector<Gap> early_gaps_;  // and so do these.
  bool has_had_session_ = false;
  bool has_books_ = !history_.is_of_books();
  ChannelSet restarted_{};  // Since it lost them.
  std::optional<OrderMirror> mirror_;
  std::optional<std::vector<i64>> snapshot_cells_;  // Rows go here while there is one.
  Nanos snapshot_until_ = 0;
};

}  // namespace depthwall::records
