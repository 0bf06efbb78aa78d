#include "tests/support/tick_rig.hpp"

#include <random>

#include "common/market/market_text.hpp"
#include "feeds/framing.hpp"
#include "kernels/research/bulk/column.hpp"

namespace depthwall {

void PrintTo(const ReferenceTick& tick, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << tick.symbol << " at " << tick.time << (tick.halted ? " halted" : "") << (tick.moved ? "" : " unmoved")
       << " bids " << testing::PrintToString(tick.bids) << " asks " << testing::PrintToString(tick.asks);
}

}  // namespace depthwall

namespace depthwall::test {

void TickRun::feed_to(const Messages& messages, const ticks::TickDriver::Sink& sink) const {
  EngineConfig engine_config = small_engine(feed);
  engine_config.depth = 0;
  Engine engine(backend, engine_config, std::make_unique<ticks::TickDriver>(backend, config, sink));
  RxRing& ring = engine.ring();
  std::mt19937_64 random(messages.size());
  for (std::size_t sent = 0; sent < messages.size();) {
    for (const std::size_t end = std::min(sent + 1 + random() % batch_max, messages.size()); sent < end;) {
      const std::span part = std::span(messages).subspan(sent, std::min<std::size_t>(30, end - sent));
      const Bytes packet = packet_of(feed, sent + 1, part);
      u8* room = ring.reserve(packet.size());
      std::ranges::copy(packet, room);
      ring.keep(packet.size());
      ring.push(
          {room, sent + 1, static_cast<u32>(packet.size()), 0, static_cast<u16>(part.size()), 0, network_framing(feed)},
          0);
      sent += part.size();
    }
    while (!ring.is_drained()) {
      if (engine.poll()) engine.release();
    }
  }
  engine.park();
}

Ticks TickRun::ticks_of(const Messages& messages) const {
  Ticks all;
  feed_to(messages, [&](const ticks::TickBatch& batch) {
    std::vector<ticks::TickHead> heads(batch.rows.count);
    std::vector<ticks::Rung> rungs(heads.size() * 2 * config.depth);
    bulk::copy(backend, heads.data(), batch.rows.heads, heads.size());
    bulk::copy(backend, rungs.data(), batch.rows.rungs, rungs.size());
    std::map<std::pair<u32, std::string>, ReferenceTick> by_message;
    const ticks::Rung* rung = rungs.data();
    for (const ticks::TickHead& head : heads) {
      ReferenceTick tick{text_of(batch.names[head.symbol]), head.time, head.halted, head.moved};
      for (u32 i = 0; i < 2 * config.depth; ++i, ++rung) {
        if (*rung != ticks::Rung{}) (i < config.depth ? tick.bids : tick.asks).emplace_back(rung->price, rung->shares);
      }
      EXPECT_TRUE(by_message.emplace(std::pair(head.message, tick.symbol), tick).second)
          << "two ticks of a symbol from one message";
    }
    for (auto& [message, tick] : by_message) all.push_back(std::move(tick));
  });
  return all;
}

Ticks reference_ticks(Feed feed, const Messages& messages, std::size_t depth) {
  ReferenceTicks reference(feed, depth);
  Ticks ticks;
  for (const Bytes& message : messages) {
    if (auto tick = reference.apply(message)) ticks.push_back(std::move(*tick));
  }
  return ticks;
}

void expect_same_ticks(const Ticks& ticks, const Ticks& expected) {
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(ticks.size(), expected.size());
  for (std::size_t i = 0; i < std::min(ticks.size(), expected.size()); ++i)
    ASSERT_EQ(ticks[i], expected[i]) << "tick " << i;
}

}  // namespace depthwall::test
