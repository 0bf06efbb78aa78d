// Frames from pcap and pcapng. libpcap is not used: it blocks on a pipe, and refuses interfaces of mixed link types.
#pragma once

#include <utility>

#include "common/base/clock.hpp"
#include "node/capture/input_stream.hpp"

namespace depthwall {

struct SourcePlace;

bool is_packet_capture(ByteView start);

struct CapturedFrame {
  u32 link_type;
  Nanos time;
  ByteView bytes;
  bool is_cut = false;  // By the snapshot length.
};

class PcapReader {
 public:
  explicit PcapReader(InputStream& stream) : stream_(stream) {}

  // The next frame, again and again until pop(). Empty while none has arrived, after a long stretch without one, and
  // once finished.
  std::optional<CapturedFrame> front();
  void pop();

  [[nodiscard]] bool finished() const { return finished_ && !stream_.has_next_part(); }

  // The first since it was last taken. It ends the part that it is in, and the next is read.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  std::string take_damage() { return std::exchange(damage_, {}); }

  // Where the stream has another.
  void skip_part();

  // Of the front frame, or of the one after it.
  [[nodiscard]] std::optional<SourcePlace> place(bool is_after_front) const;
  bool resume_at(const SourcePlace& place);

 private:
  enum class Format : u8 { kUnread, kPcap, kPcapng };

  struct Interface {
    u32 link_type;
    u64 ticks_per_second;
    u64 offset_seconds = 0;
  };

  // Null until that many bytes have arrived.
  const u8* need(std::size_t bytes);

  // Passes over bytes that hold no frame. False when the caller should have its turn, since they may never end.
  bool skip(std::size_t bytes);
  void fetch_ahead();
  [[nodiscard]] u64 layout() const;
  void finish(const std::string& damage);
  bool read_file_header();
  std::optional<CapturedFrame> next_record();
  std::optional<CapturedFrame> next_block();
  void add_interface(ByteView block);
  std::optional<CapturedFrame> packet_in(u32 type, ByteView block);
  [[nodiscard]] u32 half(const u8* at) const;
  [[nodiscard]] u32 word(const u8* at) const;

  InputStream& stream_;
  Format format_ = Format::kUnread;
  bool big_endian_ = false;
  std::vector<Interface> interfaces_;
  std::size_t front_bytes_ = 0;
  std::size_t last_bytes_ = 0;  // Of the record before.
  u64 filler_bytes_ = 0;        // Since the last frame.
  Nanos last_time_ = 0;
  bool finished_ = false;
  std::string damage_;
};

}  // namespace depthwall
