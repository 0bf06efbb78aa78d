// A venue's ITCH feed without end: an opening that fills the books, and then one lap again and again.
#pragma once

#include "common/market/venue_image.hpp"
#include "tools/sim/encode/encoder.hpp"
#include "tools/sim/profile.hpp"

namespace depthwall::bench {

struct CyclicDayConfig {
  sim::Profile profile;
  u64 venue;
  u64 events_out;  // From the start of a lap to its turn.
  u32 depth;
  bool has_one_message_packets = false;  // In its laps. The rest are full.
};

// What a subscriber holds, in few enough bytes to come from another process.
struct Holdings {
  u64 quotes;
  u64 ladders;
  u64 messages;
  u32 incomplete_symbols;

  static Holdings of(const VenueImage& image);
};

class CyclicDay {
 public:
  explicit CyclicDay(const CyclicDayConfig& config);

  // Packets are numbered from zero.
  [[nodiscard]] bool is_opening(std::size_t packet) const { return packet < lap_start_; }
  [[nodiscard]] bool is_turn(std::size_t packet) const { return packet == turn_; }
  [[nodiscard]] std::size_t after(std::size_t packet) const {
    return packet + 1 < packets_.size() ? packet + 1 : lap_start_;
  }
  [[nodiscard]] u16 messages_in(std::size_t packet) const { return packets_[packet].count; }

  [[nodiscard]] std::size_t lap_start() const { return lap_start_; }
  [[nodiscard]] std::size_t lap_packets() const { return packets_.size() - lap_start_; }

  [[nodiscard]] std::size_t lap_packet_bytes_max() const;

  // Writes it as MoldUDP64, and returns its length. A lap's messages all have the time of the opening's end.
  std::size_t write_packet(std::size_t packet, u64 sequence, u8* out) const;

  // For a lap's packet that has been written. Gives it a new sequence, and a new time to the messages whose time is
  // read: its first, its last and its trades.
  void restamp(std::size_t packet, u64 sequence, Nanos since_opening, u8* written) const;
  void prefetch_stamps(std::size_t packet, const u8* written) const;

  [[nodiscard]] const CyclicDayConfig& config() const { return config_; }
  [[nodiscard]] std::string venue_name() const;
  [[nodiscard]] u64 opening_messages() const { return packets_[lap_start_].first_message; }

  // Whether the image has had every message up to a lap's turn, and holds the reference book's ladders there. At the
  // end of a lap, books that had ignored it would pass too.
  [[nodiscard]] bool agrees_at_turn(const VenueImage& image) const;
  // `deep` has the locates whose ladders it keeps.
  [[nodiscard]] bool agrees_at_turn(const Holdings& holdings, std::span<const u32> deep) const;

 private:
  struct Packet {
    std::size_t first_byte;
    std::size_t first_message;
    u16 bytes;
    u16 count;
    u32 first_stamp;
    u32 stamps;
  };

  void append(sim::Encoder& encoder, const sim::Event& event);
  void add_stamp();
  void begin_packet(std::size_t first_byte);
  void sum_reference();

  CyclicDayConfig config_;
  Bytes blocks_;
  std::vector<u16> offsets_;  // Of each message among its packet's blocks, so that stamping need not walk them.
  std::vector<Packet> packets_;
  std::size_t lap_start_ = 0;
  std::size_t turn_ = 0;
  Nanos opened_at_ = 0;
  std::vector<u16> stamp_offsets_;    // Within a written packet.
  std::vector<u64> ladders_at_turn_;  // By locate.
  u64 quotes_at_turn_ = 0;
};

}  // namespace depthwall::bench
