// Checks what a subscriber held at given points of a simulated ITCH day, by replaying it into the reference book on
// threads of its own.
#pragma once

#include <deque>
#include <mutex>

#include "common/service/run_loop.hpp"
#include "tools/reference/reference_book.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::bench {

class LadderAudit {
 public:
  struct Claim {
    u32 session;  // From 1.
    u64 sequence;
    u64 checksum;
  };

  LadderAudit(sim::LiveConfig exchange, u32 depth) : exchange_(std::move(exchange)), depth_(depth) {}

  // In the order of the day.
  void add(const Claim& claim);

  // Waits for every claim to be checked, and says how many were. Throws if one was wrong.
  u64 finish();

 private:
  int step();
  void replay(u64 until);
  [[nodiscard]] u64 checksum() const;

  sim::LiveConfig exchange_;
  u32 depth_;
  u32 session_ = 0;
  std::unique_ptr<sim::SimFeed> feed_;
  std::vector<ReferenceBook> references_;  // By locate.
  Bytes packets_;
  std::mutex mutex_;
  std::deque<Claim> claims_;
  u64 added_ = 0;
  std::atomic<u64> checked_{0};
  BackgroundLoop loop_{[this](Nanos /*now*/) { return step(); }};
};

}  // namespace depthwall::bench
