// An engine that loads an image and goes on is the engine that played everything.
#include "kernels/book/engine_image.hpp"

#include "tests/support/hard_flows.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/table_figures.hpp"
#include "tests/support/tangled_flow.hpp"

namespace depthwall::test {
namespace {

void play(EngineRig& rig, std::span<const Bytes> messages) {
  for (std::size_t at = 0; at < messages.size(); at += 7) {
    rig.send(messages.subspan(at, std::min<std::size_t>(7, messages.size() - at)));
    if (at % 700 == 0) rig.drain();
  }
  rig.drain();
}

// Each symbol's, in the order of their places.
auto queues_of(EngineRig& rig) {
  std::vector<event_log::RestingOrder> orders;
  for (u32 from = 0; (from = rig.engine.list_orders(from, orders)) != 0;) {
  }
  std::ranges::sort(orders, {}, [](const auto& order) { return std::pair(order.place, order.id); });
  std::map<Name, std::vector<u64>> ids;
  for (const event_log::RestingOrder& order : orders) ids[rig.image().find(order.symbol)->name].push_back(order.id);
  return ids;
}

class EngineImages : public OnBackend {
 protected:
  // By way of their bytes. It stops at the first end of an event from `count` messages on.
  static EngineImage image_after(Feed feed, const Messages& day, std::size_t& count, PastTrades& trades) {
    EngineConfig config = small_engine(feed);
    config.depth = 1;
    config.keeps_levels = false;
    EngineRig rig("threads", config);
    for (std::size_t at = 0; at < count || rig.totals.open_events != 0; count = std::max(count, at)) {
      const std::size_t messages = at + 50 < count ? 50 : 1;
      rig.send(std::span(day).subspan(std::exchange(at, at + messages), messages));
      const std::optional<BatchResult> batch = rig.engine.poll();
      if (batch) rig.totals = batch->report.totals;
      rig.engine.append_trades(trades);
      rig.engine.release();
    }
    trades = trades_in_bytes(bytes_of_trades(trades)).value_or(PastTrades());
    ImageWriter writer;
    rig.engine.image().write(writer);
    ImageReader reader(writer.bytes);
    EngineImage image;
    EXPECT_TRUE(image.read(reader) && reader.is_whole());
    return image;
  }

  static void expect_same(EngineRig& loaded, EngineRig& whole) {
    ASSERT_EQ(loaded.image().by_name().size(), whole.image().by_name().size());
    for (const auto& [name, symbol] : loaded.image().by_name()) {
      EXPECT_EQ(summary_of(*symbol), summary_of(whole.published(name))) << name;
      EXPECT_EQ(bars_of(*symbol), bars_of(whole.published(name))) << name;
      EXPECT_EQ(book_of(*symbol), book_of(whole.published(name))) << name;
    }
    EXPECT_EQ(tape_of(loaded), tape_of(whole));
    EXPECT_TRUE(books_of(loaded.engine) == books_of(whole.engine));
    EXPECT_EQ(queues_of(loaded), queues_of(whole));
  }

  static void check(Feed feed, const Messages& day, std::size_t count) {
    SCOPED_TRACE(test_name(feed));
    std::array<PastTrades, 1> trades;
    const EngineImage image = image_after(feed, day, count, trades[0]);
    EngineRig loaded(GetParam(), small_engine(feed));
    loaded.engine.load(image, trades);
    loaded.next_sequence = count + 1;
    loaded.drain();
    EngineRig whole("cpu", small_engine(feed));
    play(whole, std::span(day).first(count));
    for (EngineRig* rig : {&loaded, &whole}) std::ranges::sort(rig->tape, {}, &Trade::sequence);
    expect_same(loaded, whole);

    for (EngineRig* rig : {&loaded, &whole}) {
      play(*rig, std::span(day).subspan(count));
      std::ranges::sort(rig->tape, {}, &Trade::sequence);
    }
    expect_same(loaded, whole);
    EXPECT_EQ(loaded.totals.anomalies, whole.totals.anomalies);
    EXPECT_EQ(loaded.use.orders, whole.use.orders);
    EXPECT_EQ(loaded.engine.log().missed_a_break, whole.engine.log().missed_a_break);
  }
};

TEST_P(EngineImages, GiveEveryFeedsBooksQueuesAndBars) {
  for (const Feed feed : kFeeds) {
    sim::Profile profile = sim::profile_named("2025").fitted_to(4000);
    profile.messages_per_second = 10;
    check(feed, simulated_day(feed, {.profile = profile, .seed = 3, .halt_every = 700}, 4000), 3000);
  }
}

TEST_P(EngineImages, KeepTheMarksOfBadInputAndForgetClearedOrders) {
  sim::Random random(5, 0);
  check(Feed::kItch, hostile_orders(random, 1500, 200), 1000);
  for (const Feed feed : kModifyingFeeds) {
    const Messages day = TangledFlow(feed, 6).messages;
    check(feed, day, day.size() / 2);
  }
}

TEST_P(EngineImages, LetABreakFindATradeFromBeforeThem) {
  const Itch abc;
  check(Feed::kItch,
        {abc.directory(), abc.hidden(100, 5000, 1), abc.hidden(200, 9000, 2), abc.hidden(300, 4000, 3), abc.broken(3),
         abc.imbalance('C', 10, 20, 'B', 5000), abc.hidden(400, 5100, 4), abc.broken(2)},
        6);
}

DW_TEST_ON(EngineImages, "cpu", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
