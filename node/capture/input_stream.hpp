// The bytes of a file or pipe, decompressed, in bounded memory. Threads read ahead, so the consumer never blocks.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "common/base/bytes.hpp"
#include "common/base/descriptor.hpp"
#include "node/capture/compression/parallel_reader.hpp"
#include "node/capture/plain_reader.hpp"

namespace depthwall {

class InputStream final : private ChunkSink {
 public:
  static constexpr std::size_t kPeekMax = Chunk::kStart;  // Above the largest packet that tcpdump saves.
  static constexpr u64 kFillerBytesMax = u64{256} << 20;

  // "-" is standard input.
  explicit InputStream(const std::string& path, Parallelism parallelism = Parallelism::of_this_host());

  // A recording's later parts. Each is read once next_part() has been called, which is false after the last.
  void continue_with(std::vector<std::string> parts);
  bool next_part();
  [[nodiscard]] bool has_next_part() const { return !parts_.empty(); }

  // Its last part was, when it was opened.
  [[nodiscard]] bool is_being_written() const { return is_being_written_; }

  // At least `bytes` of what comes next, unless fewer have arrived. Valid until the next peek.
  ByteView peek(std::size_t bytes);

  // Waits for `bytes` or the end. Throws Stopped if the process is asked to stop first.
  ByteView peek_waiting(std::size_t bytes);

  // May pass what has arrived.
  void consume(std::size_t bytes);

  // Of the next byte. A plain file skips at once, and a compressed one as fast as it can be read.
  [[nodiscard]] u32 part() const { return part_; }
  [[nodiscard]] u64 offset() const { return position_ + owed_; }
  void skip_to(u64 offset);

  // The size of a large uncompressed file in one part, which may also be read out of order; otherwise zero.
  [[nodiscard]] u64 seekable_bytes() const { return is_seekable_ && all_bytes_ == 0 ? file_bytes_ : 0; }

  // Whether so many bytes in a row that hold nothing are reason to stop reading. A plain file has an end in sight.
  [[nodiscard]] bool seems_endless(u64 filler_bytes) const { return !is_seekable_ && filler_bytes > kFillerBytesMax; }

  // These need a seekable file. Any thread may read, and false means that `into` was not filled.
  [[nodiscard]] bool read_at(u64 position, std::span<u8> into) const;
  void seek(u64 position);

  // From here on, what is peeked lies where the backend's engine can read it. The result is valid until a seek.
  PlainReader& share_with(const Backend& backend);
  [[nodiscard]] bool is_shared() const { return is_shared_; }

  // The last peek returned all that there will ever be.
  [[nodiscard]] bool ended() const { return ended_; }

  // Once ended: what went wrong with reading or decompressing, or nothing.
  [[nodiscard]] const std::string& damage() const { return damage_; }

  // Once ended: consume() went past the end.
  [[nodiscard]] bool overran() const { return owed_ != 0; }

  // "byte N" for the next byte, saying so when that counts decompressed data.
  [[nodiscard]] std::string where() const;
  [[nodiscard]] std::optional<double> progress() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  Chunk empty_chunk() override;
  bool append(Chunk chunk, const std::stop_token& stop) override;

  void open_file(const std::string& path);
  void read_in_order(const std::stop_token& stop);
  void read_plain(u64 position, const Backend& backend);
  void continue_in(std::span<u8> bytes);
  bool take_plain_chunk();
  bool take_chunk();

  Parallelism parallelism_;
  std::deque<std::string> parts_;  // Those still to come.
  u32 part_ = 0;
  u64 all_bytes_ = 0;  // These two are zero for a single file.
  u64 earlier_bytes_ = 0;
  bool is_being_written_ = false;

  std::string name_;
  Descriptor file_;
  u64 file_bytes_ = 0;
  bool is_seekable_ = false;
  bool is_shared_ = false;
  std::unique_ptr<PlainReader> plain_;  // Of a seekable file, which needs no queue.

  Chunk current_;
  ByteView unread_;
  u64 position_ = 0;
  std::size_t owed_ = 0;
  bool ended_ = false;
  std::string damage_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Chunk> full_;
  std::vector<Bytes> spare_;
  bool queued_last_ = false;
  std::unique_ptr<ParallelReader> parallel_;
  std::vector<std::jthread> threads_;
};

}  // namespace depthwall
