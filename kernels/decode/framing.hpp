// Packet headers and message blocks of MoldUDP64 and IEX-TP.
#pragma once

#include "common/core/bytes.hpp"
#include "common/core/records.hpp"
#include "common/core/rx_ring.hpp"

namespace depthwall {

inline constexpr u32 kMoldHeaderBytes = 20;
inline constexpr u32 kMoldEndOfSession = 0xFFFF;
inline constexpr u32 kIexHeaderBytes = 40;
inline constexpr u32 kIexTopsProtocol = 0x8003;
inline constexpr u32 kIexDeepProtocol = 0x8004;
inline constexpr u32 kIexDeepPlusProtocol = 0x8005;

DW_HD constexpr Framing network_framing(Feed feed) {
  return feed == Feed::kItch ? Framing::kMoldUdp64 : Framing::kIexTp;
}

DW_HD constexpr Framing bare_framing(Feed feed) { return feed == Feed::kItch ? Framing::kBare : Framing::kBareIexTp; }
DW_HD constexpr bool is_bare(Framing framing) { return framing == Framing::kBare || framing == Framing::kBareIexTp; }

DW_HD constexpr u32 header_bytes(Framing framing) {
  if (is_bare(framing)) return 0;
  return framing == Framing::kMoldUdp64 ? u32{kMoldHeaderBytes} : u32{kIexHeaderBytes};
}

// Not for bare framing.
DW_HD u64 header_sequence(Framing framing, const u8* packet) {
  return framing == Framing::kMoldUdp64 ? load_big<8>(packet + 10) : load_little<8>(packet + 24);
}

// Steps through a packet's length-prefixed messages without reading past its end.
class BlockWalk {
 public:
  DW_HD BlockWalk(Framing framing, const u8* packet, u32 length)
      : packet_(packet),
        length_(length),
        next_(header_bytes(framing)),
        little_endian_(framing == Framing::kIexTp || framing == Framing::kBareIexTp) {}

  // Null, from then on, once a block would overrun the packet.
  DW_HD const u8* next(u32& bytes) {
    if (next_ + 2 > length_) return nullptr;
    const u8* block = packet_ + next_;
    bytes = static_cast<u32>(little_endian_ ? load_little<2>(block) : load_big<2>(block));
    next_ += 2 + bytes;
    return next_ <= length_ ? block + 2 : nullptr;
  }

  [[nodiscard]] DW_HD bool at_end() const { return next_ == length_; }

 private:
  const u8* packet_;
  u32 length_;
  u32 next_;
  bool little_endian_;
};

}  // namespace depthwall
