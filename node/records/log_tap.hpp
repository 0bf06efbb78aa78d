// On the ingest thread: has the engine keep a log while someone wants it, and queues that with all that breaks it.
#pragma once

#include "node/ingest.hpp"
#include "node/records/log_queue.hpp"

namespace depthwall::records {

class LogTap {
 public:
  // Both must outlive it.
  LogTap(Ingest& ingest, const VenueHead& head) : ingest_(ingest), head_(head) {}

  [[nodiscard]] const std::shared_ptr<LogQueue>& queue() const { return queue_; }

  // For the ingest's handlers of the same names.
  void before_batches(Nanos now);
  void on_batch(const BatchReport& report);
  void on_new_session();
  void on_snapshot() { rebuilding_.add(0); }

 private:
  // It is true once the engine's packets up to there have been taken.
  struct Waiting {
    u32 packets;
    std::unique_ptr<LogItem> item;
  };

  void stop();
  void watch_rebuilding();
  void watch_states(Nanos now);
  void start(const event_log::LogConfig& config, Nanos now);
  void list_orders(Nanos now);
  void wait_for_batches(std::unique_ptr<LogItem> item);
  void release_waiting(u32 packets_taken);
  void note_sequences();
  void push(std::unique_ptr<LogItem> item);
  [[nodiscard]] ChannelSet doubted() const;

  Ingest& ingest_;
  const VenueHead& head_;
  std::shared_ptr<LogQueue> queue_ = std::make_shared<LogQueue>();
  std::optional<event_log::LogConfig> config_;  // While the engine keeps a log.
  bool is_queueing_ = false;                    // A kStart has gone, and no batch has been dropped since.
  std::deque<Waiting> waiting_;
  Nanos next_start_at_ = 0;
  Nanos next_listing_at_ = 0;
  std::optional<u32> listing_from_;

  bool is_rebuilt_ = false;  // This and the next two are for the next kStart.
  bool has_new_states_ = false;
  ChannelSet restarted_{};
  ChannelSet rebuilding_{};
  ChannelSet restarting_{};   // Those of them that the exchange has begun again, with empty books.
  ChannelSet incomplete_{};   // Since their books last started over,
  ChannelSet unexplained_{};  // and those of them with no gap, which the log itself would show.
  State state_ = State::kRecovering;
  std::vector<u64> sequences_;
  u64 sessions_ = 0;
};

}  // namespace depthwall::records
