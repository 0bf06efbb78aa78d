// Checksums of what a channel has applied, to tell a repeat from another message under the same sequence number.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "feeds/packet_header.hpp"
#include "feeds/repair/held_packets.hpp"

namespace depthwall {

enum class Likeness : u8 { kUnknown, kSame, kDifferent };

class Fingerprints {
 public:
  explicit Fingerprints(Feed feed);

  // With one line, only the last packets' first messages are kept, and samples of the session's start. With two, whole
  // packets are kept for as long as one line may lag, and the sampling goes on.
  void expect_second_line();

  // Each must end later than the last.
  void record(ByteView packet, MessageRange messages) {
    if (is_sampled(messages)) [[unlikely]]
      record_samples(packet, messages);
    if (varies(messages.sequence)) return;
    const bool needs_all = has_two_lines() && messages.count > 1;
    packets_[recorded_++ & mask_] = {messages.sequence, checksum_of_first(packet),
                                     needs_all ? checksum_of_all(packet) : 0, messages.count};
  }
  void clear();

  Likeness compare(ByteView packet, MessageRange messages);

  // With every held packet that has some of the same messages.
  [[nodiscard]] Likeness compare(ByteView packet, MessageRange messages, const HeldPackets& held) const;

  // Whether even one line's packet has a message that is sampled.
  [[nodiscard]] bool has_early_sample(u64 first, u64 end) const {
    return first < kEarlyMessages && has_sample(first, end);
  }

 private:
  static constexpr u64 kOpeningMessages = 4096;  // Each of these is a sample.
  static constexpr u64 kEarlyMessages = 1 << 20;
  static constexpr u64 kLaterSamples = 1 << 14;  // The latest.
  static constexpr u64 kPacketsOfOneLine = 16;
  static constexpr u64 kPacketsOfTwoLines = 1 << 16;

  struct Packet {
    u64 sequence;
    u32 first_message;
    u32 messages;  // Zero when it was not taken.
    u16 count;
  };

  struct Sample {
    u64 sequence;
    u32 checksum;
  };

  [[nodiscard]] bool has_sample(u64 first, u64 end) const {
    return first < kOpeningMessages || (first - 1) >> sample_shift_ != (end - 1) >> sample_shift_;
  }
  [[nodiscard]] bool has_two_lines() const { return mask_ == kPacketsOfTwoLines - 1; }
  [[nodiscard]] bool varies(u64 sequence) const { return sequence == 1 && traits_of(feed_).primes_sessions; }
  [[nodiscard]] bool is_sampled(MessageRange messages) const {
    return (messages.sequence < kEarlyMessages || has_two_lines()) &&
           has_sample(messages.sequence, messages.sequence + messages.count);
  }

  // Every packet pays for this one, so it makes no call.
  [[nodiscard]] u32 checksum_of_first(ByteView packet) const {
    constexpr u64 kOdd = 0x9E3779B97F4A7C15;
    u32 length = 0;
    const u8* message = BlockWalk(framing_, packet.data(), static_cast<u32>(packet.size())).next(length);
    if (message == nullptr) return 0;
    u64 sum = length;
    for (u32 at = 0; at + 8 < length; at += 8) sum = std::rotl(sum, 29) + load_little<8>(message + at) * kOdd;
    // The last eight bytes of a short one begin in the header.
    const u64 tail = load_little<8>(message + length - 8);
    sum = std::rotl(sum, 29) + (length >= 8 ? tail : tail >> 1 >> (63 - 8 * length)) * kOdd;
    return static_cast<u32>((sum ^ sum >> 32) * kOdd >> 32);
  }

  void record_samples(ByteView packet, MessageRange messages);
  [[nodiscard]] u64 oldest() const { return std::max(cleared_, recorded_ - std::min(recorded_, mask_ + 1)); }
  [[nodiscard]] u32 checksum_of_all(ByteView packet) const;
  const Packet* find(u64 sequence);

  template <class Visit>
  void for_each_sample(ByteView packet, MessageRange messages, const Visit& visit);

  Feed feed_;
  Framing framing_;
  u32 sample_shift_;
  std::vector<Packet> packets_;  // A ring.
  u64 mask_ = kPacketsOfOneLine - 1;
  u64 recorded_ = 0;
  u64 cleared_ = 0;      // Of those recorded.
  u64 likely_next_ = 0;  // The second line asks for them in order.
  std::vector<Sample> samples_;
};

}  // namespace depthwall
