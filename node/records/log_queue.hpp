// Takes a venue's log from the ingest thread to the one that makes records, and that one's wishes back.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "kernels/book/engine.hpp"
#include "node/records/position.hpp"

namespace depthwall::records {

struct LogItem {
  enum class Kind : u8 {
    kBatch,
    kStart,  // The log can be taken up from here.
    kOrders,
    kSessionEnd,
    kState,
  };

  Kind kind = Kind::kBatch;
  Session session;
  Nanos session_start = 0;  // Zero until a message has told the time.
  Nanos time = 0;
  State state = State::kRecovering;
  ChannelSet suspect{};
  ChannelSet restarted{};  // Whose sequences begin again: at their resets in a kBatch, or else since the last batch.

  event_log::BatchLog log;        // This and the next two are a kBatch's.
  std::vector<u64> fingerprints;  // For each packet.
  u64 messages_before = 0;

  std::vector<u64> sequences;   // For kStart and kSessionEnd. The next four are for kStart.
  event_log::LogConfig config;  // Of the batches that follow.
  std::vector<SymbolState> symbols;
  bool is_rebuilt = false;  // The books do not follow from the batches before.
  ChannelSet rebuilding{};  // Another kStart follows for these.

  std::vector<event_log::RestingOrder> orders;  // The rest are for kOrders, which come a stretch at a time.
  bool is_first = false;
  bool is_last = false;

  [[nodiscard]] std::size_t bytes() const {
    return sizeof *this + log.events().size_bytes() + log.packets().size_bytes() + orders.size() * sizeof(orders[0]);
  }
};

struct alignas(8) LogWishes {
  event_log::LogConfig config;  // The default is no log at all.
  bool needs_start = false;
  bool needs_orders = false;
  u8 reserved = 0;
};

class LogQueue {
 public:
  // An item whose vectors have their pages already, if there is one.
  std::unique_ptr<LogItem> spare_batch() {
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) return std::make_unique<LogItem>();
    std::unique_ptr<LogItem> item = std::move(spares_.back());
    spares_.pop_back();
    return item;
  }

  void push(std::unique_ptr<LogItem> item) {
    const std::scoped_lock lock(mutex_);
    bytes_.fetch_add(item->bytes(), std::memory_order_relaxed);
    items_.push_back(std::move(item));
  }

  // The oldest, or null. It stays until pop().
  const LogItem* front() {
    if (bytes() == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    return items_.front().get();
  }

  void pop() {
    constexpr std::size_t kSparesMax = 64;
    std::unique_ptr<LogItem> item;  // Freed outside the lock.
    const std::scoped_lock lock(mutex_);
    item = std::move(items_.front());
    items_.pop_front();
    bytes_.fetch_sub(item->bytes(), std::memory_order_relaxed);
    if (item->kind == LogItem::Kind::kBatch && spares_.size() < kSparesMax) spares_.push_back(std::move(item));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

  // Past this the log is dropped, and readers are told what they missed. Ingest never waits.
  std::size_t bytes_max = std::size_t{512} << 20;
  alignas(64) std::atomic<LogWishes> wishes;
  alignas(64) std::atomic<Nanos> ingest_stepped_at{0};

 private:
  alignas(64) std::atomic<std::size_t> bytes_{0};
  std::mutex mutex_;
  std::deque<std::unique_ptr<LogItem>> items_;
  std::vector<std::unique_ptr<LogItem>> spares_;
};

}  // namespace depthwall::records
