// `status` and the metrics by channel, from a node that reads a capture with known faults.
#include <nlohmann/json.hpp>

#include "tests/support/capture_files.hpp"
#include "tests/support/order_messages.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using nlohmann::json;

// On unit 1, line B skips message 30, which line A brings late. On unit 3, both lines skip messages 30 and 31.
Bytes faulty_day() {
  TimedPcap day;
  const auto send = [&](u8 unit, u16 line, u32 sequence) {
    const Pitch symbol{unit == 1 ? "ABC" : "XYZ"};
    const Bytes message = sequence == 1 ? Pitch::time(36'000) : symbol.add(100 * unit + sequence, 'B', 1, 50'000);
    day.add(pitch_packet(sequence, Messages{message}, unit), 30'000 + 10 * line + unit);
  };
  for (u32 sequence = 1; sequence <= 40; ++sequence) {
    if (sequence == 30) {
      send(1, 1, 31);
      send(1, 0, 30);
      send(1, 0, 31);
    }
    if (sequence == 30 || sequence == 31) continue;
    for (const u8 unit : {1, 3}) {
      for (const u16 line : {0, 1}) send(unit, line, sequence);
    }
  }
  return day;
}

json channels_of(const Process& service) {
  return json::parse(run({"status", "--from", service.address(), "--format", "json"}).out)["venues"][0]["channels"];
}

TEST(ChannelStatus, EachChannelHasItsOwnStateAndLoss) {
  const TempFolder folder;
  const Process node({"node", "--venue", "BZX", "--file", folder.write("day", faulty_day()), "--speed", "max",
                      "--backend", "cpu", "--max-orders", "1000", "--listen", ":0"});
  const Process aggregator({"aggregator", "--from", node.address(), "--listen", ":0"});
  json expected = json::parse(R"([
      {"channel": 1, "state": "closed", "sequence": 40, "line_a_lost": 0, "line_b_lost": 1,
       "messages_recovered": 1, "messages_lost": 0},
      {"channel": 3, "state": "incomplete", "sequence": 40, "line_a_lost": 2, "line_b_lost": 2,
       "messages_recovered": 0, "messages_lost": 2}])");
  ASSERT_TRUE(eventually([&] { return channels_of(node) == expected; })) << channels_of(node);
  EXPECT_THAT(run({"status", "--from", node.address()}).out,
              testing::ContainsRegex("BZX +3 incomplete +40 +2 +2 +0 +2\n"));

  const Scrape scrape(node);
  EXPECT_EQ(scrape.sum("channel_state", R"(channel="3",state="incomplete")"), 1);
  EXPECT_EQ(scrape.sum("channel_state"), 2);
  EXPECT_EQ(scrape.sum("channel_sequence", R"(channel="1")"), 40);
  EXPECT_EQ(scrape.sum("channel_line_messages_lost_total", R"(line="b")"), 3);
  for (const std::string name : {"line_messages_lost_total", "messages_recovered_total", "messages_lost_total"})
    EXPECT_EQ(scrape.sum("channel_" + name), scrape.sum(name)) << name;

  for (json& channel : expected) {
    for (const char* key : {"line_a_lost", "line_b_lost", "messages_recovered", "messages_lost"})
      channel[key] = nullptr;
  }
  ASSERT_TRUE(reaches(aggregator, "BZX incomplete"));
  EXPECT_TRUE(eventually([&] { return channels_of(aggregator) == expected; })) << channels_of(aggregator);
}

}  // namespace
}  // namespace depthwall::test
