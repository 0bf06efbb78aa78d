// Notices from a node's feed, through an aggregator's server, to subscribers.
#include "aggregator/aggregator_service.hpp"
#include "node/node.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scripted_lines.hpp"

namespace depthwall::test {
namespace {

class NoticeRelay : public testing::Test {
 protected:
  void SetUp() override {
    node.add_venue("XNAS", std::make_unique<ScriptedLines>(script), small_engine());
    aggregator.market().subscribe(connect_uplink(node.address()));
    script.emplace_back(kLineA, mold_packet(1, Messages{abc.directory()}));
    ASSERT_TRUE(follow(early, [&] { return early.symbol("ABC") != nullptr; }));
    script.emplace_back(kLineA, mold_packet(2, Messages{abc.imbalance('C', 900, 40, 'S', 5000)}));
    ASSERT_TRUE(follow(early, [&] { return !early.notices.empty(); }));
  }

  bool follow(Follower& follower, const std::function<bool()>& condition) {
    return eventually([&] {
      const Nanos now = steady_now();
      node.step(now);
      aggregator.step(now);
      follower.step(now);
      return condition();
    });
  }

  Itch abc;
  const Imbalance imbalance{2, abc.time, 500'000'000, 900, 40, kAsk, Auction::kClosing, 1};
  Script script;
  Metrics node_metrics;
  Metrics metrics;
  Node node{{}, {}, 0, node_metrics};
  AggregatorService aggregator{{}, {}, 0, metrics};
  Follower early{aggregator.address()};
};

TEST_F(NoticeRelay, AListenerHearsANoticeAndALateSubscriberFindsItInTheSnapshot) {
  EXPECT_THAT(early.notices, testing::ElementsAre(testing::Field(&Notices::imbalance, imbalance)));
  Follower late(aggregator.address());
  ASSERT_TRUE(follow(late, [&] { return late.symbol("ABC") != nullptr; }));
  EXPECT_EQ(late.symbol("ABC")->notices().imbalance, imbalance);
}

TEST_F(NoticeRelay, ANewSessionClearsThem) {
  EXPECT_EQ(early.symbol("ABC")->notices().imbalance, imbalance);
  const u64 epoch = early.image->info.epoch;
  script.emplace_back(kLineA, mold_packet(3, Messages{abc.start('S').letter('C')}));
  script.emplace_back(kLineA, mold_packet(1, Messages{abc.directory()}, "DAY2"));
  ASSERT_TRUE(follow(early, [&] { return early.image->info.epoch != epoch && early.symbol("ABC") != nullptr; }));
  EXPECT_EQ(early.symbol("ABC")->notices().imbalance, Imbalance{});
}

}  // namespace
}  // namespace depthwall::test
