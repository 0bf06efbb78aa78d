// A publisher and a subscriber joined in memory, on a fake clock.
#include <gmock/gmock.h>

#include <deque>
#include <limits>

#include "common/link/publisher.hpp"
#include "common/link/subscriber.hpp"
#include "tests/support/images.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

struct Wire final : Transport {
  PeerId connect(const Address& /*address*/) override { return 0; }
  void send(PeerId /*peer*/, std::shared_ptr<const Bytes> message) override { frames.push_back(*message); }
  void close(PeerId /*peer*/) override { ++closes; }
  [[nodiscard]] std::size_t backlog(PeerId /*peer*/) const override { return unsent; }
  [[nodiscard]] u16 listening_port() const override { return 0; }
  std::optional<TransportEvent> poll() override {
    if (events.empty()) return {};
    TransportEvent event = events.front();
    events.pop_front();
    return event;
  }

  void dial(PeerId peer, u64 token) {
    Bytes message(8);
    store_little<8>(message.data(), token);
    events.insert(events.end(),
                  {{TransportEvent::Kind::kAccepted, peer}, {TransportEvent::Kind::kMessage, peer, message}});
  }

  std::deque<TransportEvent> events;
  std::deque<Bytes> frames;
  std::size_t unsent = 0;
  int closes = 0;
};

struct WireEnd final : Uplink {
  explicit WireEnd(Wire& from) : wire(from) {}
  std::optional<TransportEvent> receive(Nanos /*now*/) override {
    if (wire.frames.empty() || !fault.empty()) return {};
    Bytes frame = wire.frames.front();
    wire.frames.pop_front();
    return TransportEvent{TransportEvent::Kind::kMessage, 0, frame};
  }
  void reconnect(const std::string& why, Nanos /*now*/) override { fault = why; }
  [[nodiscard]] const std::string& problem() const override { return fault; }
  [[nodiscard]] std::string name() const override { return "wire"; }

  Wire& wire;
  std::string fault;
};

class Link : public testing::Test, public VenueListener {
 protected:
  void SetUp() override {
    source.apply(Changes().symbol(7, "ABC").level(7, kBid, 10, 100).trade(7, 10, 5));
    publisher.on_snapshot(source, now);
    wire.dial(1, token);
    step();
  }

  void on_snapshot(const VenueImage& image, Nanos /*now*/) override {
    copy = &image;
    ++snapshots;
  }
  void on_update(const VenueImage& /*image*/, const FrameRecords& /*records*/, Nanos /*received*/,
                 Nanos /*now*/) override {}

  void publish(const Changes& changes) {
    source.apply(changes);
    publisher.on_update(source, changes, 0, now);
  }

  void step(Nanos passed = 0) {
    now += passed;
    publisher.step(now);
    subscriber.step(*this, now);
  }

  void expect_equal_copy() const {
    EXPECT_EQ(copy->snapshot({}), source.snapshot({}));
    EXPECT_EQ(copy->info.state, State::kLive);
  }

  void expect_fault(const std::string& cause) {
    step();
    EXPECT_THAT(subscriber.uplink().problem(), HasSubstr(cause));
    EXPECT_EQ(copy->info.state, State::kStale);
    const Labels labels{{"source", "wire"}};
    EXPECT_EQ(metrics.gauge("link_up", "", labels).value(), 0);
    EXPECT_EQ(metrics.counter("link_checksum_mismatches_total", "", labels).value(), cause == "checksum" ? 1 : 0);
  }

  Nanos now = kHour;
  Metrics metrics;
  Wire wire;
  VenueImage source = venue_named("XNAS");
  Publisher publisher{wire, metrics};
  u64 token = publisher.issue_token(now);
  Subscriber subscriber{std::make_unique<WireEnd>(wire), metrics};
  const VenueImage* copy = nullptr;
  int snapshots = 0;
};

TEST_F(Link, ASubscriberGetsASnapshotAndThenDeltas) {
  expect_equal_copy();
  publish(Changes().level(7, kBid, 10, 0).level(7, kAsk, 12, 30).trade(7, 11, 9, 11 * kHour));
  step();
  expect_equal_copy();
  EXPECT_EQ(copy->by_name().find("ABC")->second->volume, 14);
  EXPECT_EQ(snapshots, 1);
}

TEST_F(Link, AnEarlierDateIsStaleUnlessItsBooksAreNewer) {
  const auto state_after = [&](Date date, u64 epoch) {
    source.info.date = date;
    source.info.epoch = epoch;
    publisher.on_snapshot(source, now);
    step(kSecond / 2);
    EXPECT_EQ(copy->info.date, date);
    return copy->info.state;
  };
  EXPECT_EQ(state_after(20'802, 200), State::kLive);
  EXPECT_EQ(state_after(20'801, 100), State::kStale);
  EXPECT_EQ(state_after(20'801, 300), State::kLive) << "a replay";
}

TEST_F(Link, ASlowSubscriberIsSentNothingAndThenASnapshotWithExactTotals) {
  wire.unsent = 2 * Publisher::kBacklogBytesMax;
  for (u64 i = 1; i <= 500; ++i)
    publish(Changes().level(7, kBid, 10, i).trade(7, 10, 1, 10 * kHour + static_cast<Nanos>(i) * kSecond));
  publisher.step(now);
  EXPECT_TRUE(wire.frames.empty());
  wire.unsent = 0;
  step();
  expect_equal_copy();
  EXPECT_EQ(snapshots, 2);
}

TEST_F(Link, TheLatestNoticeOfEachKindSurvivesASnapshot) {
  const Changes changes =
      Changes().prior_close(7, 8).imbalance(7, kBid, 1, 2, 10).prior_close(7, 9).imbalance(7, kAsk, 3, 4, 11);
  publish(changes);
  for (const int snapshots_so_far : {1, 2}) {
    step();
    EXPECT_EQ(snapshots, snapshots_so_far);
    EXPECT_EQ(copy->by_name().find("ABC")->second->prior_close, 9 * kDollar);
    EXPECT_EQ(copy->by_name().find("ABC")->second->imbalance, changes.notices.back());
    publisher.on_snapshot(source, now);
  }
}

TEST(Frames, ANoticeWithAFieldOutOfRangeIsRefused) {
  const Bytes sound = encode_frame({.info = venue_named("XNAS").info}, Changes().imbalance(7, kBid, 1, 2, 10));
  Frame frame{};
  EXPECT_EQ(decode_frame(sound, frame), "");
  for (const std::size_t at : {offsetof(Notice, side), offsetof(Notice, kind), offsetof(Notice, auction),
                               offsetof(Notice, price) + 7, offsetof(Notice, time) + 7}) {
    Bytes damaged = sound;
    damaged[sizeof(FrameHeader) + at] = at == offsetof(Notice, time) + 7 ? 0x3A : 3;  // The year 2102.
    EXPECT_THAT(decode_frame(damaged, frame), HasSubstr("out of range")) << "at byte " << at;
  }
}

TEST(Frames, AVenueNameWithBytesAfterItsEndIsRefused) {
  VenueInfo info = venue_named("XNAS").info;
  info.venue.back() = 'x';
  Frame frame{};
  EXPECT_THAT(decode_frame(encode_frame({.info = info}, {}), frame), HasSubstr("out of range"));
}

TEST(Frames, ABarWhoseTurnoverIsNoNumberIsRefused) {
  const auto fault_with = [](double turnover) {
    const std::array bars{SymbolBar{.bar = {.turnover = turnover}}};
    Frame frame{};
    return decode_frame(encode_frame({.info = venue_named("XNAS").info}, {.bars = bars}), frame);
  };
  EXPECT_EQ(fault_with(-0.001), "") << "a break may leave a little less than nothing";
  EXPECT_THAT(fault_with(std::numeric_limits<double>::quiet_NaN()), HasSubstr("out of range"));
  EXPECT_THAT(fault_with(std::numeric_limits<double>::infinity()), HasSubstr("out of range"));
}

TEST_F(Link, HeartbeatsKeepAQuietVenueLiveAndSilenceTurnsItStaleWithinASecond) {
  for (int i = 0; i < 50; ++i) step(100 * kMillisecond);
  EXPECT_EQ(copy->info.state, State::kLive);
  subscriber.step(*this, now += 900 * kMillisecond);
  EXPECT_EQ(copy->info.state, State::kStale);
  step();
  expect_equal_copy();
}

TEST_F(Link, ANewEpochReplacesTheBooks) {
  source.clear();
  ++source.info.epoch;
  publisher.on_snapshot(source, now);
  publish(Changes().symbol(7, "NEW"));
  step();
  expect_equal_copy();
  EXPECT_FALSE(copy->by_name().contains("ABC"));
}

TEST_F(Link, AMissedFrameIsNoticed) {
  publish(Changes().trade(7, 10, 1));
  publish(Changes().trade(7, 10, 1));
  wire.frames.pop_front();
  expect_fault("missed");
}

TEST_F(Link, ACorruptDeltaFailsTheChecksum) {
  publish(Changes().level(7, kBid, 10, 50));
  wire.frames[0][sizeof(FrameHeader) + offsetof(LevelDelta, shares)] ^= 1;
  expect_fault("checksum");
}

TEST_F(Link, ALargeUpdateIsPassedOnFirstAndCheckedAfter) {
  for (const bool is_corrupted : {false, true}) {
    Changes large;
    for (u32 i = 0; i < 1'100'000; ++i) large.level(i % 5000, kAsk, 20, 1 + i + (is_corrupted ? 1 : 0));
    source.apply_soon(large);
    publisher.on_update(source, large, 0, now);
    if (is_corrupted) wire.frames.back()[wire.frames.back().size() - sizeof(LevelDelta) + 8] ^= 2;
    source.ladders().settled();
    step();
    step(Publisher::kCheckAfter);
    copy->ladders().settled();
    if (is_corrupted) expect_fault("checksum");
    if (!is_corrupted) expect_equal_copy();
  }
}

TEST_F(Link, AnotherFormatVersionIsRefusedByName) {
  publish({});
  wire.frames[0][offsetof(FrameHeader, version)] = 9;
  expect_fault("version 9");
}

TEST_F(Link, AFieldThatIndexesIsCheckedFirst) {
  publish(Changes().level(7, kBid, 10, 50));
  wire.frames[0][sizeof(FrameHeader) + offsetof(LevelDelta, side)] = 2;
  expect_fault("out of range");
}

TEST_F(Link, ACutFrameIsRefused) {
  publish(Changes().level(7, kBid, 10, 50));
  wire.frames[0].pop_back();
  expect_fault("length");
}

TEST_F(Link, ASubscriberLearnsThatTheMarketIsPartial) {
  EXPECT_FALSE(subscriber.lacks_sources());
  publisher.set_lacks_sources(true);
  step(Publisher::kHeartbeat);
  EXPECT_TRUE(subscriber.lacks_sources());
}

TEST_F(Link, ATokenWorksOnce) {
  wire.dial(2, token);
  step();
  EXPECT_EQ(publisher.subscribers(), 1);
  EXPECT_EQ(wire.closes, 1);
}

}  // namespace
}  // namespace depthwall::test
