// The receive ring: packets land once in pinned memory, and the engine reads them there through sequenced descriptors.
#pragma once

#include <span>
#include <vector>

#include "common/base/calendar.hpp"
#include "common/gpu/buffer.hpp"

namespace depthwall {

enum class Framing : u8 {
  kBare,  // Length-prefixed messages with no header, as a BinaryFILE or MoldUDP64 has them.
  kMoldUdp64,
  kIexTp,
  kBareIexTp,  // A segment's blocks, whose header lies elsewhere.
  kPitch,
  kBarePitch,
  kPillar,
  kBarePillar,
  kReset,  // No bytes. It counts as one message, which empties its channel's books and lifts their suspicions.
};

// Kernels fetch packets in aligned 16-byte blocks.
constexpr std::size_t align_up(std::size_t bytes) { return (bytes + 15) / 16 * 16; }

struct alignas(16) PacketDescriptor {
  PacketDescriptor() = default;

  // GCC 12 cannot fill an enum's bit-field from a braced argument.
  constexpr PacketDescriptor(const u8* at, u64 first, u32 bytes, u32 before, u16 messages, u16 repeats, Framing kind,
                             u8 number = 0)
      : address(at),
        sequence(first),
        length(bytes),
        ordinal(before),
        count(messages),
        skip(repeats),
        framing(kind),
        channel(number),
        day(0) {}

  const u8* address;  // The packet's header. The aligned 16-byte blocks that it touches must be readable.
  u64 sequence;       // Of the packet's first message.
  u32 length;
  u32 ordinal;  // How many messages were queued before this packet, modulo 2^32. The ring fills it in.
  u16 count;
  u16 skip;  // Leading messages that an earlier packet already carried.
  Framing framing : 4;
  u32 channel : 8;
  u32 day : DayAnchor::kBits;  // For a feed that stamps only the time of day.
};
static_assert(sizeof(PacketDescriptor) == 32);

// Packets and messages queued so far, in one word so that a kernel sees both with one read. Each wraps at 2^32.
struct alignas(8) RingPosition {
  u32 packets;
  u32 messages;
};

// The producer's side; one thread. When it is full a file waits, and a socket's own buffer fills and then drops.
class RxRing {
 public:
  static constexpr std::size_t kPacketBytesMax = 65536 + 64;

  // `slots` is a power of two.
  RxRing(const Backend& backend, u32 slots, std::size_t arena_bytes);

  // Room to receive into, or null until the engine has caught up. It lasts until the next reserve() unless kept.
  [[nodiscard]] u8* reserve(std::size_t bytes);

  // Keeps the first `bytes` of the reservation, until the engine has read every packet pushed before the next
  // reserve().
  void keep(std::size_t bytes);

  // Reserves, copies and keeps. Null if there is no room.
  [[nodiscard]] u8* copy_in(std::span<const u8> bytes);

  [[nodiscard]] u32 free_slots() const { return slots_ - (head_.packets - tail_); }
  [[nodiscard]] bool is_drained() const { return head_.packets == tail_; }

  // The share of its slots or of its bytes that is in use, whichever is more.
  [[nodiscard]] double fill() const;

  // Whatever can wait goes in only while this holds, so that there is always room to read the lines.
  [[nodiscard]] bool has_spare_room() const {
    constexpr u32 kMessagesMax = 1U << 17;
    return is_drained() || (free_slots() > slots_ / 2 && head_.messages - packet(tail_).ordinal < kMessagesMax);
  }

  // Needs a free slot. The packet may also lie in pinned or GPU memory that the caller owns, until tail() passes it.
  void push(PacketDescriptor packet, Nanos received_unix) {
    const u32 slot = head_.packets++ & (slots_ - 1);
    packet.ordinal = head_.messages;
    head_.messages += packet.count - packet.skip;
    descriptors_.as<PacketDescriptor>()[slot] = packet;
    __builtin_prefetch(descriptors() + ((slot + 16) & (slots_ - 1)), 1);  // Stores that miss hold up all later ones.
    __builtin_prefetch(&notes_[(slot + 16) & (slots_ - 1)], 1);
    notes_[slot] = {reservation_, received_unix};
  }

  // Before the engine is told of the packet.
  void anchor(u32 number, u32 day) { descriptors_.as<PacketDescriptor>()[number & (slots_ - 1)].day = day; }

  // The engine has finished with every packet before this one.
  void reclaim(u32 tail) { tail_ = tail; }

  [[nodiscard]] Nanos received_at(u32 packet) const { return notes_[packet & (slots_ - 1)].received_unix; }
  [[nodiscard]] const PacketDescriptor& packet(u32 number) const { return descriptors()[number & (slots_ - 1)]; }
  [[nodiscard]] RingPosition head() const { return head_; }
  [[nodiscard]] u32 tail() const { return tail_; }
  [[nodiscard]] const PacketDescriptor* descriptors() const { return descriptors_.as<PacketDescriptor>(); }
  [[nodiscard]] std::size_t arena_bytes() const { return arena_.size(); }
  [[nodiscard]] u32 slots() const { return slots_; }

 private:
  struct Note {
    u64 arena_position;  // Where the reservation that was current at push() began.
    Nanos received_unix;
  };

  u32 slots_;
  Buffer descriptors_;
  Buffer arena_;
  std::vector<Note> notes_;
  RingPosition head_{};
  u32 tail_ = 0;
  u64 reservation_ = 0;  // Arena positions grow for ever, and are taken modulo its size.
  u64 kept_ = 0;
};

}  // namespace depthwall
