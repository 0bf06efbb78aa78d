// Turns a venue's log into one subscription's rows, as `export` would, and notes in its history where they break off.
#pragma once

#include "node/records/log_queue.hpp"
#include "node/records/snapshot_maker.hpp"
#include "node/rows/log_follower.hpp"

namespace depthwall::records {

class RecordMaker {
 public:
  RecordMaker(History& history, Feed feed);

  void take(const LogItem& item);
  void add_wishes(LogWishes& wishes) const;

  // Publishes one that is ready or wanted, and lets an old one go. Returns whether one was being made.
  bool keep_snapshot(Nanos now, Nanos wait);

 private:
  void start(const LogItem& item);
  void take_batch(const LogItem& item);
  void restart(const event_log::LoggedPacket& reset);
  void take_orders(const LogItem& item);
  void end_session(const LogItem& item);
  void follow_session(const LogItem& item);
  void note_gaps(const Position& after, const ChannelSet& restarted = {});
  void lose_books();
  void drop_snapshot();
  void publish();
  [[nodiscard]] bool needs_orders() const;
  [[nodiscard]] bool can_make_snapshot() const;
  [[nodiscard]] bool is_of_ticks() const { return history_.settings.schema == exports::Schema::kTicks; }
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
  bool awaits_states_ = false;
  bool has_had_session_ = false;
  bool has_books_ = !history_.is_of_books();
  ChannelSet restarted_{};  // Since it lost them.
  std::optional<OrderMirror> mirror_;
  std::optional<SnapshotMaker> snapshot_;
  bool is_adding_snapshot_ = false;   // Rows go there.
  bool is_snapshot_current_ = false;  // The books have not started again since it was begun.
  Nanos snapshot_until_ = 0;
};

}  // namespace depthwall::records
