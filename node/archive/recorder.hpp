// Hands pcap records to a thread that writes them, so that a slow or full disk costs only the recording's packets.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "node/archive/part_writer.hpp"

namespace depthwall::archive {

// One thread uses it, and never waits for the disk.
class Recorder {
 public:
  static constexpr std::size_t kBacklogBytesMax = std::size_t{256} << 20;
  static constexpr std::size_t kBulkBytesMax = std::size_t{2} << 30;

  // As PartWriter's.
  explicit Recorder(RecorderConfig config, const Header& header = {}, std::string recording = {});

  // Whether records that have gathered so far should now be handed over.
  [[nodiscard]] bool is_due(const Bytes& records, Nanos now) const {
    return records.size() >= kHandOverBytes || (!records.empty() && now - handed_at_ >= kHandOverWait);
  }

  // Takes them, and leaves an empty buffer. Bulk, such as a snapshot, has a backlog of its own.
  void hand_over(Bytes& records, Nanos now, bool is_bulk = false);

  // These two follow the records that have been handed over.
  void begin_session();
  void set_date(Date date);

  // Writes what is waiting, and closes the recording.
  void finish() { writer_ = {}; }

  [[nodiscard]] u64 saved() const { return saved_; }
  [[nodiscard]] u64 left_out() const { return left_out_ + refused_; }
  [[nodiscard]] double backlog() const { return static_cast<double>(waiting_bytes_[0]) / kBacklogBytesMax; }
  [[nodiscard]] u64 stored_bytes() const { return stored_bytes_; }
  [[nodiscard]] u64 free_bytes() const { return free_bytes_; }

 private:
  static constexpr std::size_t kHandOverBytes = std::size_t{1} << 20;
  static constexpr Nanos kHandOverWait = 20 * kMillisecond;

  // In this order.
  struct Job {
    Bytes records;
    bool is_bulk = false;
    std::optional<u64> refused;  // Packets.
    bool begins_session = false;
    Date date = kNoDate;
  };

  Job& last_job();
  void carry_out(Job& job);
  void keep_house();
  void write_until_stopped(const std::stop_token& stop);

  RecorderConfig config_;
  std::string venue_;
  PartWriter parts_;
  Nanos handed_at_ = 0;
  u64 noted_refusals_ = 0;
  std::atomic<u64> saved_ = 0;
  std::atomic<u64> left_out_ = 0;  // By the disk.
  std::atomic<u64> refused_ = 0;   // For the backlog.
  std::atomic<u64> stored_bytes_ = 0;
  std::atomic<u64> free_bytes_ = 0;
  std::array<std::atomic<std::size_t>, 2> waiting_bytes_{};  // The second is bulk.

  std::mutex mutex_;
  std::condition_variable_any nap_;
  std::deque<Job> jobs_;
  std::vector<Bytes> spare_;
  std::jthread writer_;
};

}  // namespace depthwall::archive
