// What a subscriber sees when an aggregator switches to a venue's standby.
#include "aggregator/aggregator.hpp"
#include "tests/support/link_rig.hpp"

namespace depthwall::test {
namespace {

// The standby numbers its symbols otherwise, and the subscriber may be behind when it takes over.
class Failover : public NamedInterest, public testing::WithParamInterface<bool> {
 protected:
  void trade(TestVenue& node, u32 symbol, u64 sequence) {
    node.session = 5;
    node.channels = {{node.info.sequence = sequence}};
    Changes changes = Changes().trade(symbol, 10, sequence);
    changes.trades[0].sequence = sequence;
    market.on_update(node, node.apply(changes), 0, now);
    publisher.step(now);
  }

  TestVenue standby = venue_named("XNAS");
  Aggregator market{relay, metrics};
};

TEST_P(Failover, NoTradeIsLostBetweenTheFailureAndTheSwitch) {
  standby.info.epoch = 2;
  standby.session = source.session = 5;
  standby.apply(Changes().symbol(1, "ABC"));
  market.on_snapshot(source, now);
  market.on_snapshot(standby, now);
  for (u64 sequence = 1; sequence <= 100; ++sequence) {
    if (sequence <= 60) trade(source, 7, sequence);
    trade(standby, 1, sequence);
    if (!GetParam()) step();
  }
  source.info.state = State::kStale;
  market.on_update(source, {}, 0, now);
  trade(standby, 1, 101);
  settle();
  settle();
  EXPECT_EQ(copy->info.epoch, 2);
  EXPECT_EQ(tape, one_to(101));
}

INSTANTIATE_TEST_SUITE_P(WithASubscriberThatIs, Failover, testing::Bool(),
                         [](const auto& test) { return test.param ? "Behind" : "Current"; });

}  // namespace
}  // namespace depthwall::test
