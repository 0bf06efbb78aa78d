// Decides which of a channel's overdue gaps to ask for, and when to ask again.
#pragma once

#include "feeds/repair/repair_protocol.hpp"
#include "node/sequence/channel.hpp"

namespace depthwall {

// All of a venue's channels take turns within one rate.
class RequestPace {
 public:
  explicit RequestPace(const RequestLimits& limits)
      : turn_(kSecond / limits.per_second), burst_(limits.at_once == 0 ? kSecond / 10 : limits.at_once * turn_) {}

  [[nodiscard]] bool allows(Nanos now) const { return used_until_ <= now; }

  void take_turn(Nanos now) {
    used_until_ = std::max(used_until_, now - burst_) + turn_;
    ++requests_;
  }

  [[nodiscard]] u64 requests() const { return requests_; }

 private:
  Nanos turn_;
  Nanos burst_;
  Nanos used_until_ = 0;
  u64 requests_ = 0;
};

class Rerequester {
 public:
  static constexpr std::size_t kGapsAtOnce = 256;
  static constexpr u64 kUnpartedMax = 2048;  // Messages. Shorter parts would waste requests on their ends.
  static constexpr Nanos kFirstRetry = 20 * kMillisecond;  // Doubling, up to the next.
  static constexpr Nanos kSlowestRetry = 250 * kMillisecond;

  Rerequester(RepairProtocol& protocol, RequestPace& pace, const RequestLimits& limits)
      : protocol_(protocol), pace_(pace), terms_(protocol.terms()), limits_(limits) {}

  // Leaves alone the gaps that begin before `from`, and says how many requests it sent.
  int ask(const Channel& channel, u64 from, Nanos now);

  // Why more requests for the gap at the head of the sequence are pointless. Empty while they are not.
  [[nodiscard]] std::string_view failure(const Channel& channel, Nanos now) const;

 private:
  struct Asked {
    Nanos first_at;
    Nanos again_at;
    u32 times;
    u64 answer_end;  // Of what is sure to be sent.
  };

  void forget_filled(const Channel& channel, Nanos now);
  bool note_asking(u64 first, Nanos now);
  void request(const Channel& channel, u64 first, u64 end, Nanos now);

  RepairProtocol& protocol_;
  RequestPace& pace_;
  RepairProtocol::Terms terms_;
  RequestLimits limits_;
  std::map<u64, Asked> asked_;  // By a gap's first message, so that the rest of a partly filled gap is a new one.
};

}  // namespace depthwall
