// A Pillar message gives only its nanoseconds, and a refresh lacks the time references that give the seconds. This
// works them out from the live packets around the refresh's end. Each partition of the symbols has a clock of its own.
#pragma once

#include <map>
#include <utility>

#include "feeds/pillar/decoder.hpp"
#include "feeds/repair/snapshot.hpp"

namespace depthwall {

class RefreshClocks {
 public:
  // `latest` is the last sequence that the refresh includes.
  RefreshClocks(u64 latest, u64 sent_second) : latest_(latest), sent_second_(sent_second), second_(sent_second) {}

  // The bytes begin with a whole symbol mapping.
  void define(ByteView mapping) {
    Message decoded;
    pillar::decode_mapping(mapping.data(), decoded);
    clock_of_[decoded.symbol_index] = decoded.clock;
  }

  // The live messages, in order. A retransmission's send time says nothing of its messages'.
  void observe(u64 sequence, ByteView packet, ByteView message) {
    if (std::exchange(next_, sequence + 1) != sequence) {
      has_ended_ |= sequence > latest_ + 1;
      if (!has_ended_) forget();
    }
    if (has_ended_) return;
    const bool is_original = packet[2] == pillar::kOriginal;
    const Nanos sent = pillar::time_at(&packet[8]);
    if (is_original && sequence <= latest_ + 1) second_ = sent / kSecond;
    const Message decoded = pillar::decode(message.data(), message.size());
    if (decoded.action == Action::kSetClock) {
      seconds_.try_emplace(decoded.clock, second_);
      if (sequence <= latest_) seconds_[decoded.clock] = decoded.time / kSecond;
    }
    const auto clock = clock_of_.find(decoded.symbol_index);
    if (is_original && decoded.time_is_offset && sent > decoded.time && clock != clock_of_.end())
      seconds_.try_emplace(clock->second, (sent + kSkewMax - decoded.time) / kSecond);
  }

  // A clock that has had no message since is still on the second of the refresh's end, or will get a reference.
  void add_references(Snapshot& snapshot) {
    for (const auto& [symbol, clock] : clock_of_) seconds_.try_emplace(clock, second_);
    for (const auto& [clock, second] : seconds_) {
      std::array<u8, 16> reference{16, 0, pillar::kTimeReference, 0, clock};
      store_little<4>(&reference[12], second);
      snapshot.add(reference);
    }
  }

 private:
  static constexpr Nanos kSkewMax = 100 * kMillisecond;  // Of the sender's clock behind the matching engine's.

  // A gap may have held later references.
  void forget() {
    seconds_.clear();
    second_ = sent_second_;
  }

  u64 latest_;
  u64 sent_second_;
  u64 second_;  // At the refresh's end.
  u64 next_ = 0;
  bool has_ended_ = false;  // At a gap after the refresh.
  std::map<u32, u8> clock_of_;
  std::map<u8, u64> seconds_;
};

}  // namespace depthwall
