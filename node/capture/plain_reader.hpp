// Reads a plain file ahead on several threads, into a ring of chunks. An engine may read packets where they lie in it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "common/gpu/buffer.hpp"
#include "node/capture/compression/chunk.hpp"

namespace depthwall {

// For one consumer. When every chunk is unread or kept, the threads wait.
class PlainReader {
 public:
  struct Filled {
    std::span<u8> bytes;    // Chunk::kStart bytes before them are the consumer's too.
    u64 file_position = 0;  // Of their end.
    bool last = false;
    std::string damage;
  };

  // The file must outlive it. Only the backend's engine can read the chunks.
  PlainReader(int file, u64 file_bytes, u64 start, const Backend& backend);

  // The next chunk, or null until it has been read.
  [[nodiscard]] const Filled* next() const;
  void wait_for_next(std::chrono::milliseconds patience);

  // Makes the next chunk the current one. The one before may be overwritten from now on, unless it is kept.
  void advance();

  // The same bytes, writable, if they lie in the current chunk; otherwise null.
  [[nodiscard]] u8* find(ByteView bytes) const;

  // Keeps the current chunk until reclaim() is given this head of the RX ring, or a later one.
  void keep_until(u32 head) { current_->kept_until = head; }
  void reclaim(u32 tail);

 private:
  static constexpr std::size_t kSlotBytes = Chunk::kStart + Chunk::kBytesMax;

  struct alignas(64) Slot {
    std::atomic<u64> number{UINT64_MAX};  // Of the chunk that it has been filled with.
    Filled filled;
    std::optional<u32> kept_until;  // The consumer's.
  };

  void work(const std::stop_token& stop);
  [[nodiscard]] Filled read_chunk(u64 number) const;

  int file_;
  u64 file_bytes_;
  u64 start_;
  std::vector<Slot> slots_;
  Buffer memory_;

  Slot* current_ = nullptr;
  u64 taken_ = 0;  // Chunks, as are the other counts.
  u64 freed_ = 0;
  u32 tail_ = 0;

  std::mutex mutex_;
  std::condition_variable_any has_room_;
  std::condition_variable has_filled_;
  u64 claimed_ = 0;
  u64 handed_back_ = 0;  // Those freed that the threads know of. Only the consumer writes it.
  std::vector<std::jthread> threads_;
};

}  // namespace depthwall
