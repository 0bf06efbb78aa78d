// The running engine's log and its list of orders are the same on every executor, wherever batches are cut.
#include "tests/support/engine_rig.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tangled_flow.hpp"

namespace depthwall::test {
namespace {

// Symbols' numbers are left out, since each engine draws its own.
struct Logged {
  std::vector<std::tuple<u64, event_log::EventKind, u64, Millionths, u64, Side, bool>> events;
  std::vector<std::tuple<u64, u64, Millionths, u32, Side>> orders;
};

Logged log_of(const std::string& executor, Feed feed, const Messages& messages, std::size_t batch_messages) {
  EngineRig rig(executor, small_engine(feed));
  rig.engine.start_log({true, true, true, true, true});
  Logged logged;
  event_log::BatchLog log;
  for (std::size_t sent = 0; sent < messages.size(); sent += 10) {
    rig.send(std::span(messages).subspan(sent, std::min<std::size_t>(10, messages.size() - sent)));
    while ((sent % batch_messages == 0 || sent + 10 >= messages.size()) && !rig.engine.ring().is_drained()) {
      if (!rig.engine.poll()) continue;
      rig.engine.read_log(log);
      for (const event_log::Event& event : log.events()) {
        const u64 id =
            event.kind == event_log::EventKind::kStatus ? 0 : event.id;  // Its place among the batch's bytes.
        logged.events.emplace_back(log.packets()[0].sequence + event.message, event.kind, id, event.price, event.shares,
                                   event.side, event.holds);
      }
      rig.engine.release();
    }
  }
  std::vector<event_log::RestingOrder> orders;
  for (u32 from = 0; (from = rig.engine.list_orders(from, orders)) != 0;) {
  }
  for (const event_log::RestingOrder& order : orders)
    logged.orders.emplace_back(order.place, order.id, order.price, order.shares, order.side);
  std::ranges::sort(logged.orders);
  return logged;
}

using LiveLog = OnBackend;

TEST_P(LiveLog, IsTheSerialEngines) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    const bool can_modify = std::ranges::count(kModifyingFeeds, feed) != 0;
    const Messages messages = can_modify ? TangledFlow(feed, 1).messages : simulated_day(feed, "hot", 1, 3000);
    const Logged expected = log_of("cpu", feed, messages, 10);
    EXPECT_GT(expected.events.size(), messages.size());
    EXPECT_FALSE(expected.orders.empty());
    for (const std::size_t batch_messages : {30, 700}) {
      const Logged logged = log_of(GetParam(), feed, messages, batch_messages);
      EXPECT_TRUE(logged.events == expected.events);
      EXPECT_TRUE(logged.orders == expected.orders);
    }
  }
}

DW_TEST_ON(LiveLog, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
