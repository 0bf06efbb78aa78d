// Peers that speak only version 1 of the link, played from bytes that such a build wrote.
#include "common/link/server.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/images.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

// ABC bids 100 shares at $10, and has traded 5 there.
constexpr std::string_view kSnapshotHex =
    "44574c4b010001000000000000000000a879e26888763b6100000000000000000000000000000000584e415300000000"
    "00000000000000000100000000000000000000000000000000000000000000000000000000000000004036e7bd200000"
    "040000000000000001000000010000000000000001000000414243000000000000000000000000000700000000000000"
    "809698000000000064000000000000000100000007000000004036e7bd200000004036e7bd2000008096980000000000"
    "809698000000000080969800000000008096980000000000050000000000000000000000000049400700000000000000";

// It then asks 30 at $12, and trades 9 at $11.
constexpr std::string_view kUpdateHex =
    "44574c4b010000000100000000000000194dbd62e679581000000000000000000000000000000000584e415300000000"
    "00000000000000000100000000000000000000000000000000000000000000000000000000000000004036e7bd200000"
    "040000000000000000000000010000000100000000000000001bb700000000001e000000000000000100000007000100"
    "00000000000000000000000000000000004036e7bd200000c0d8a7000000000009000000000000000700000000000000";

Bytes from_hex(std::string_view hex) {
  Bytes bytes;
  for (; !hex.empty(); hex.remove_prefix(2)) bytes.push_back(std::stoi(std::string(hex.substr(0, 2)), nullptr, 16));
  return bytes;
}

Bytes without_send_time(Bytes frame) {
  store_little<8>(&frame.at(offsetof(FrameHeader, sent_unix)), 0);
  return frame;
}

class LinkVersions : public testing::Test, public Market {
 protected:
  void SetUp() override {
    source.apply(Changes().symbol(7, "ABC").level(7, kBid, 10, 100).trade(7, 10, 5).prior_close(7, 9));
    server.on_snapshot(source, now);
  }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return {&source}; }
  void describe(control::Status& /*status*/) const override {}
  void add_books(const BookQuery& /*query*/, control::Books& /*books*/) const override {}

  control::Reply say_hello(u32 oldest, u32 newest) {
    control::Request request;
    request.mutable_hello()->set_format_version(oldest);
    request.mutable_hello()->set_newest_format_version(newest);
    ControlCall call(server.address(), request);
    std::optional<control::Reply> reply;
    EXPECT_TRUE(eventually([&] {
      server.step(*this, now += kMillisecond);
      reply = call.reply();
      return reply.has_value();
    }));
    return reply.value_or(control::Reply{});
  }

  Nanos now = kHour;
  Metrics metrics;
  VenueImage source = venue_named("XNAS");
  Server server{{}, 0, metrics};
};

TEST_F(LinkVersions, TheServerPicksTheNewestVersionThatBothSpeak) {
  EXPECT_EQ(say_hello(1, 0).hello().format_version(), 1);
  EXPECT_EQ(say_hello(1, 2).hello().format_version(), 2);
  EXPECT_EQ(say_hello(2, 0).hello().format_version(), 2);
  EXPECT_EQ(say_hello(1, 70'000).hello().format_version(), 4);
  EXPECT_THAT(say_hello(5, 6).error(), testing::HasSubstr("version 5"));
  EXPECT_THAT(say_hello(0, 0).error(), testing::HasSubstr("version 0"));
}

TEST_F(LinkVersions, AVersionOneSubscriberGetsItsOwnBytesBesideANewerOne) {
  Follower newer(server.address());
  ASSERT_TRUE(eventually([&] {
    server.step(*this, now += kMillisecond);
    newer.step(now);
    return newer.image != nullptr;
  }));
  const control::Hello hello = say_hello(1, 0).hello();
  const std::unique_ptr<Transport> older = dial_with_ucx({});
  older->send(older->connect({.port = static_cast<u16>(hello.ucx_port())}),
              std::make_shared<const Bytes>(Bytes(Fields().little(8, hello.token()))));

  // The clock now stands still, so that no heartbeat comes between the frames.
  std::vector<Bytes> frames;
  const auto receive = [&](std::size_t count, std::size_t notices) {
    return eventually([&] {
      server.step(*this, now);
      newer.step(now);
      if (const auto event = older->poll()) frames.push_back(without_send_time(event->message));
      return frames.size() == count && newer.notices.size() == notices;
    });
  };
  ASSERT_TRUE(receive(1, 0));
  const Changes changes = Changes().level(7, kAsk, 12, 30).trade(7, 11, 9).imbalance(7, kBid, 40, 900, 11);
  source.apply(changes);
  server.on_update(source, changes, 0, now);
  ASSERT_TRUE(receive(2, 1));

  // Heartbeats before it joined have used up numbers.
  const u64 first = load_little<8>(&frames[0][offsetof(FrameHeader, number)]);
  for (Bytes& frame : frames) {
    u8* number = &frame[offsetof(FrameHeader, number)];
    store_little<8>(number, load_little<8>(number) - first);
  }
  EXPECT_THAT(frames, ElementsAre(from_hex(kSnapshotHex), from_hex(kUpdateHex)));
  EXPECT_EQ(newer.notices, changes.notices);
  EXPECT_EQ(newer.symbol("ABC")->prior_close, 9 * kDollar);
}

TEST(VersionOneServer, IsFollowedWithoutNotices) {
  ControlListener listener(Address{});
  const std::unique_ptr<Transport> transport = listen_with_ucx({});
  const auto answer = [&](const control::Request& request) {
    EXPECT_EQ(request.hello().format_version(), 1) << "such a server refuses any other";
    control::Reply reply;
    reply.mutable_hello()->set_format_version(1);
    reply.mutable_hello()->set_ucx_port(transport->listening_port());
    return reply;
  };
  Follower follower(listener.address());
  ASSERT_TRUE(eventually([&] {
    listener.serve_one(answer);
    if (const auto event = transport->poll(); event && event->kind == TransportEvent::Kind::kMessage) {
      for (const std::string_view hex : {kSnapshotHex, kUpdateHex}) {
        transport->send(event->peer, std::make_shared<const Bytes>(from_hex(hex)));
      }
    }
    follower.step(kHour);
    return follower.symbol("ABC") != nullptr && follower.symbol("ABC")->volume == 14;
  }));
  EXPECT_EQ(follower.image->info.state, State::kLive);
  EXPECT_THAT(follower.symbol("ABC")->ladder(kBid), ElementsAre(level(100'000, 100, 1)));
  EXPECT_THAT(follower.symbol("ABC")->ladder(kAsk), ElementsAre(level(120'000, 30, 1)));
  EXPECT_THAT(follower.notices, testing::IsEmpty());
}

}  // namespace
}  // namespace depthwall::test
