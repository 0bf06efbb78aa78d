#include "tools/bench/engine/ladder_audit.hpp"

#include <sys/resource.h>

#include <utility>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "tools/bench/level_checksum.hpp"

namespace depthwall::bench {

void LadderAudit::add(const Claim& claim) {
  const std::scoped_lock lock(mutex_);
  claims_.push_back(claim);
  ++added_;
}

u64 LadderAudit::finish() {
  while (checked_ < added_ && !stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  loop_.finish();
  if (checked_ < added_) throw Stopped();
  return checked_;
}

void LadderAudit::replay(u64 until) {
  packets_.resize(std::size_t{64} << 20);
  std::vector<std::vector<ByteView>> by_locate(references_.size());
  for (std::size_t at = 0; feed_->sent() < until && at + sim::SimFeed::kPacketBytesMax <= packets_.size();) {
    const sim::Packet packet =
        feed_->write_packet(Framing::kMoldUdp64, &packets_[at], {.messages = until - feed_->sent()});
    BlockWalk walk(Framing::kMoldUdp64, &packets_[at], packet.bytes);
    u32 length = 0;
    while (const u8* message = walk.next(length)) by_locate.at(load_big<2>(message + 1)).emplace_back(message, length);
    at += packet.bytes;
  }
  for_each_in_parallel(by_locate.size(), std::max(usable_cores() / 2, 1U), [&](std::size_t locate) {
    for (const ByteView message : by_locate[locate]) references_[locate].apply(Feed::kItch, message);
    references_[locate].tape.clear();
  });
}

u64 LadderAudit::checksum() const {
  u64 sum = 0;
  for (const ReferenceBook& reference : references_) {
    for (const auto& [locate, book] : reference.books()) {
      for (const Side side : {kBid, kAsk}) {
        sum += checksum_of(locate, side, book.levels(side, depth_));
      }
    }
  }
  return sum;
}

int LadderAudit::step() {
  std::unique_lock lock(mutex_);
  if (claims_.empty()) return 0;
  const Claim claim = claims_.front();
  lock.unlock();
  if (std::exchange(session_, claim.session) != claim.session) {
    setpriority(PRIO_PROCESS, gettid(), 19);  // It can wait, and the processes under test cannot.
    sim::ExchangeConfig day = exchange_.exchange;
    day.seed += session_ - 1;
    feed_ = std::make_unique<sim::SimFeed>(Feed::kItch, day, exchange_.messages);
    references_ = std::vector<ReferenceBook>(day.profile.symbols + 1);
  }
  replay(claim.sequence);
  if (feed_->sent() < claim.sequence) return 1;
  if (checksum() != claim.checksum)
    throw Failure("live books differ from the reference's at sequence {} of session {}", claim.sequence, session_);
  lock.lock();
  claims_.pop_front();
  ++checked_;
  return 1;
}

}  // namespace depthwall::bench
