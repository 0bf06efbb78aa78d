// Packet headers and message blocks of MoldUDP64, IEX-TP, Cboe's units and NYSE's packets.
#pragma once

#include "common/base/bytes.hpp"
#include "common/market/records.hpp"
#include "common/market/rx_ring.hpp"

namespace depthwall {

inline constexpr u32 kMoldHeaderBytes = 20;
inline constexpr u32 kMoldEndOfSession = 0xFFFF;
inline constexpr u32 kIexHeaderBytes = 40;
inline constexpr u32 kIexTopsProtocol = 0x8003;
inline constexpr u32 kIexDeepProtocol = 0x8004;
inline constexpr u32 kIexDeepPlusProtocol = 0x8005;
inline constexpr u32 kPitchHeaderBytes = 8;
inline constexpr u32 kPillarHeaderBytes = 16;

DW_HD constexpr Framing network_framing(Feed feed) {
  switch (feed) {
    case Feed::kItch: return Framing::kMoldUdp64;
    case Feed::kPitch: return Framing::kPitch;
    case Feed::kPillar: return Framing::kPillar;
    default: return Framing::kIexTp;
  }
}

DW_HD constexpr Framing bare_framing(Feed feed) {
  switch (feed) {
    case Feed::kItch: return Framing::kBare;
    case Feed::kPitch: return Framing::kBarePitch;
    case Feed::kPillar: return Framing::kBarePillar;
    default: return Framing::kBareIexTp;
  }
}

DW_HD constexpr u32 iex_protocol(Feed feed) {
  return feed == Feed::kIexDeep ? u32{kIexDeepProtocol} : u32{kIexDeepPlusProtocol};
}

DW_HD constexpr u32 header_bytes(Framing framing) {
  switch (framing) {
    case Framing::kMoldUdp64: return kMoldHeaderBytes;
    case Framing::kIexTp: return kIexHeaderBytes;
    case Framing::kPitch: return kPitchHeaderBytes;
    case Framing::kPillar: return kPillarHeaderBytes;
    default: return 0;
  }
}

DW_HD constexpr bool is_bare(Framing framing) { return header_bytes(framing) == 0; }

// Not for bare framing.
DW_HD u64 header_sequence(Framing framing, const u8* packet) {
  if (framing == Framing::kMoldUdp64) return load_big<8>(packet + 10);
  return framing == Framing::kIexTp ? load_little<8>(packet + 24) : load_little<4>(packet + 4);
}

// Cboe's sequence goes on from 1 after this, while ours goes on counting.
inline constexpr u64 kPitchSequenceMax = UINT32_MAX;

DW_HD constexpr u64 as_sent(Framing framing, u64 sequence) {
  return framing == Framing::kPitch && sequence > kPitchSequenceMax ? (sequence - 1) % kPitchSequenceMax + 1 : sequence;
}

// Steps through a packet's messages without reading past its end.
class BlockWalk {
 public:
  DW_HD BlockWalk(Framing framing, const u8* packet, u32 length)
      : packet_(packet),
        length_(length),
        next_(header_bytes(framing)),
        little_endian_(framing == Framing::kIexTp || framing == Framing::kBareIexTp),
        own_length_bytes_(framing == Framing::kPitch || framing == Framing::kBarePitch     ? 1
                          : framing == Framing::kPillar || framing == Framing::kBarePillar ? 2
                                                                                           : 0) {}

  // Null, from then on, once a message would overrun the packet.
  DW_HD const u8* next(u32& bytes) {
    return own_length_bytes_ == 0 ? next_after_length(bytes) : next_with_length(bytes);
  }

  // The same, where the framing is known to put a length before each message.
  DW_HD const u8* next_after_length(u32& bytes) {
    if (next_ + 2 > length_) return nullptr;
    const u8* block = packet_ + next_;
    bytes = static_cast<u32>(little_endian_ ? load_little<2>(block) : load_big<2>(block));
    next_ += 2 + bytes;
    return next_ <= length_ ? block + 2 : nullptr;
  }

  [[nodiscard]] DW_HD bool at_end() const { return next_ == length_; }

 private:
  // The length is the message's first field, and its type is as wide.
  DW_HD const u8* next_with_length(u32& bytes) {
    if (next_ + 2 > length_) return nullptr;
    const u8* message = packet_ + next_;
    bytes = static_cast<u32>(own_length_bytes_ == 1 ? message[0] : load_little<2>(message));
    next_ = bytes < 2 * own_length_bytes_ ? length_ + 1 : next_ + bytes;
    return next_ <= length_ ? message : nullptr;
  }

  const u8* packet_;
  u32 length_;
  u32 next_;
  bool little_endian_;
  u32 own_length_bytes_;
};

}  // namespace depthwall
