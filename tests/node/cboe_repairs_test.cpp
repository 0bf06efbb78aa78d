// What a node says to Cboe's gap request proxy and spin servers, byte for byte, and what it makes of their answers.
#include "node/local_venue.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::Contains;

Bytes said(const Bytes& rest) { return pitch_packet(0, Messages{Pitch::sized(rest)}, 0); }
Bytes login() { return said(Fields().letter(1).text("0001").text("FIRM").text("", 2).text("SECRET", 10)); }
Bytes login_response(char status) { return said(Fields().letter(2).letter(status)); }
Bytes naming(u8 type, u32 sequence) { return said(Fields().little(1, type).little(4, sequence)); }
Bytes gap_request(u32 first, u16 count) {
  return said(Fields().letter(3).little(1, 1).little(4, first).little(2, count));
}

struct CboeServers {
  ScriptedServer proxy;
  ScriptedServer gap_group;
  ScriptedServer spin;
  Credentials credentials{"FIRM", "SECRET", "0001"};
};

class GapRequests : public testing::Test, public CboeServers, public LinesRig {
 protected:
  GapRequests()
      : LinesRig({.window = {.wait = kMillisecond},
                  .rerequest = proxy.dial(),
                  .requests = request_limits_of(Feed::kPitch),
                  .repair_lines = {gap_group.dial()},
                  .request_credentials = credentials},
                 Feed::kPitch) {
    proxy.replies = {login_response('A')};
    send(1, 3);
  }

  [[nodiscard]] auto requests() const {
    return std::ranges::count(proxy.heard, gap_request(1, 1).size(), &Bytes::size);
  }
};

TEST_F(GapRequests, AskForAHundredMessagesAtATimeAndWaitForTheRestOfAnAnswer) {
  send(150, 150);
  tick_for(5 * kMillisecond);
  EXPECT_THAT(proxy.heard, testing::ElementsAre(login(), gap_request(4, 100)));
  for (const auto& [first, last] : {std::pair(4, 40), {41, 80}, {81, 103}}) {
    EXPECT_EQ(requests(), 1);
    gap_group.replies = {pitch_packet(0, {}), packet(first, last)};
    tick_for(2 * kMillisecond);
  }
  EXPECT_EQ(proxy.heard.back(), gap_request(104, 46));
  gap_group.replies = {packet(104, 140), packet(141, 149)};
  tick_for(2 * kMillisecond);
  EXPECT_EQ(std::pair(state(), shares()), std::pair(State::kLive, 150UL));
}

TEST_F(GapRequests, AnotherMembersRepairsProveNothingAboutTheLines) {
  gap_group.replies = {packet(2, 3), packet(900, 901)};
  tick_for(100 * kMillisecond);
  EXPECT_EQ(std::tuple(state(), shares(), requests()), std::tuple(State::kLive, 3, 0));
}

TEST_F(GapRequests, StayWithinCboesAllowanceAndTheSessionKeepsItsHeartbeat) {
  for (u64 second = 0; second < 60; ++second) {
    proxy.replies = {pitch_packet(0, {}, 0)};
    for (u64 gap = 0; gap < 400; ++gap)
      deliver(packet(1000 + (400 * second + gap) * 200, 1000 + (400 * second + gap) * 200));
    const auto before = requests();
    for (int turn = 0; turn < 50; ++turn) wait(20 * kMillisecond);
    EXPECT_LE(requests() - before, 320);
  }
  EXPECT_THAT(requests(), testing::AllOf(testing::Gt(1000), testing::Le(1500)));
  EXPECT_GE(std::ranges::count(proxy.heard, pitch_packet(0, {}, 0)), 59);
  EXPECT_EQ(proxy.dials, 1);
}

TEST_F(GapRequests, ARefusedLoginIsTriedEverLessOftenAndTheGapIsGivenUp) {
  send(9, 9);
  for (int second = 0; second < 600; ++second) {
    proxy.replies = {login_response('N')};
    wait(kSecond);
  }
  EXPECT_EQ(state(), State::kIncomplete);
  EXPECT_THAT(proxy.dials, testing::AllOf(testing::Gt(5), testing::Lt(12)));
}

class Spins : public testing::Test, public CboeServers, public LinesRig {
 protected:
  Spins()
      : LinesRig(
            {.window = {.wait = kMillisecond}, .credentials = credentials, .channel_snapshot_servers = {spin.dial()}},
            Feed::kPitch) {
    send(500, 502);
    tick_for(5 * kMillisecond);
  }

  void answer(const Messages& packets) {
    spin.replies.assign(packets.begin(), packets.end());
    tick_for(5 * kMillisecond);
  }

  void serve(u32 sequence, u32 orders_promised) {
    answer({login_response('A'), naming(0x80, sequence)});
    answer({said(Fields().little(1, 0x82).little(4, sequence).little(4, orders_promised).letter('A')),
            pitch_packet(0, Messages{Pitch::time(36'000), Pitch().add(1, 'B', 1000, 5000)}), naming(0x83, sequence)});
  }
};

TEST_F(Spins, OneIncludesItsSequenceAndAnOfferFromBeforeTheLinesIsPassedOver) {
  answer({login_response('A'), naming(0x80, 498)});
  EXPECT_THAT(spin.heard, testing::ElementsAre(login()));
  serve(501, 1);
  EXPECT_THAT(spin.heard, Contains(naming(0x81, 501)));
  EXPECT_EQ(std::pair(state(), shares()), std::pair(State::kRecovering, 1001UL));
  for (u64 id = 503; id < 620; id += 10) send(id, id + 9);
  EXPECT_EQ(state(), State::kLive);
}

TEST_F(Spins, OneThatLacksOrdersOrLiesBeyondTheLinesIsNotUsed) {
  serve(501, 2);
  tick_for(1100 * kMillisecond);
  EXPECT_EQ(spin.dials, 2);
  serve(9000, 1);
  tick_for(3100 * kMillisecond);
  EXPECT_EQ(std::tuple(state(), shares(), ingest.recovery_counters().snapshots_failed),
            std::tuple(State::kIncomplete, 3, 2));
}

TEST_F(Spins, AnotherUnitsIsFoundOutByTheLinesAndFetchedAgain) {
  serve(502, 1);
  deliver(pitch_packet(503, Messages{Pitch().remove(77)}));
  EXPECT_EQ(state(), State::kIncomplete);
  tick_for(1100 * kMillisecond);
  EXPECT_EQ(spin.dials, 2);
}

TEST(SpinOfStatuses, HaltsASymbolThatWasSuspendedDuringTheGap) {
  struct Deaf final : VenueListener {
    void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
    void on_update(const VenueImage& /*image*/, const VenueChanges& /*records*/, Nanos /*received*/,
                   Nanos /*now*/) override {}
  } listener;
  CboeServers cboe;
  Script script;
  Metrics metrics;
  LocalVenue venue("X", std::make_unique<ScriptedLines>(script, Feed::kPitch), {}, small_engine(), metrics,
                   {.window = {.wait = kMillisecond},
                    .credentials = cboe.credentials,
                    .channel_snapshot_servers = {cboe.spin.dial()}});
  Nanos now = kHour;
  const auto halted = [&] {
    for (const Nanos end = now + 10 * kMillisecond; now < end; now += kMillisecond) {
      while (venue.step(listener, now) > 0) {
      }
    }
    std::string names;
    for (const auto& [name, symbol] : venue.image().by_name()) names += symbol->halted ? name : "";
    return names;
  };
  const Pitch abc;
  const Pitch xyz{"XYZ"};
  script.emplace_back(kLineA, pitch_packet(1, Messages{Pitch::time(36'000), abc.status('T'), xyz.status('T')}));
  EXPECT_EQ(halted(), "");
  for (const u64 sequence : {9, 10}) script.emplace_back(kLineA, pitch_packet(sequence, Messages{Pitch::time(36'001)}));
  cboe.spin.replies = {login_response('A'), naming(0x80, 10),
                       said(Fields().little(1, 0x82).little(4, 10).little(4, 0).letter('A')),
                       pitch_packet(0, Messages{Pitch::time(36'001), abc.status('T')}), naming(0x83, 10)};
  EXPECT_EQ(halted(), "XYZ");
  script.emplace_back(kLineA, pitch_packet(11, Messages{xyz.status('T')}));
  EXPECT_EQ(halted(), "");
}

TEST_F(Spins, AServerOfAnotherProtocolIsAFailure) {
  answer({Fields().little(2, 12).text("HTTP/1.1 400")});
  EXPECT_EQ(std::pair(state(), ingest.recovery_counters().snapshots_failed), std::pair(State::kIncomplete, 1UL));
}

}  // namespace
}  // namespace depthwall::test
