// What a node says to NYSE's request server, byte for byte, and what it makes of retransmissions and refreshes.
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

Fields from_us(Fields fields) { return fields.text("DESK").little(6, 0); }

struct NyseServers {
  ScriptedServer server;
  ScriptedServer repair_line;
  ScriptedServer refresh_line;

  RecoveryConfig config(bool refreshes) {
    return {.window = {.wait = kMillisecond},
            .rerequest = server.dial(),
            .repair_lines = {repair_line.dial()},
            .channel_snapshot_servers = std::vector(refreshes ? 1 : 0, refresh_line.dial()),
            .ids = {"DESK", 157, {9}}};
  }

  // The last packet's number and message.
  [[nodiscard]] std::pair<u64, Bytes> last_said() const {
    const Bytes& packet = server.heard.back();
    EXPECT_EQ(std::tuple(load_little<2>(packet.data()), packet[2], packet[3]), std::tuple(packet.size(), 11, 1));
    return {load_little<4>(&packet[4]), {packet.begin() + 16, packet.end()}};
  }

  void respond(char status) {
    const Fields start = from_us(Fields().little(2, 11).little(4, last_said().first).little(8, 0));
    server.replies = {
        pillar_packet(1, Messages{Pillar::sized(Fields(start).little(1, 157).little(1, 9).letter(status))})};
  }
};

class Retransmissions : public testing::Test, public NyseServers, public LinesRig {
 protected:
  Retransmissions() : LinesRig(config(false), Feed::kPillar) { send(1, 3); }

  static Bytes request(u32 first, u32 last) {
    return Pillar::sized(from_us(Fields().little(2, 10).little(4, first).little(4, last)).little(1, 157).little(1, 9));
  }
};

TEST_F(Retransmissions, FillAGap) {
  send(6, 6);
  tick_for(5 * kMillisecond);
  EXPECT_EQ(last_said(), std::pair(1UL, request(4, 5)));
  repair_line.replies = {pillar_packet(4, Messages{message(4), message(5)}, 13)};
  tick_for(2 * kMillisecond);
  EXPECT_EQ(std::pair(state(), shares()), std::pair(State::kLive, 6UL));
}

TEST_F(Retransmissions, NameAThousandMessagesAtMostAndHeartbeatsAreAnswered) {
  send(5000, 5000);
  tick_for(5 * kMillisecond);
  EXPECT_EQ(last_said(), std::pair(1UL, request(4, 1003)));
  server.replies = {pillar_packet(1, {})};
  tick_for(2 * kMillisecond);
  EXPECT_EQ(last_said(), std::pair(2UL, Pillar::sized(from_us(Fields().little(2, 12)))));
}

TEST_F(Retransmissions, AFloodOfHeartbeatsIsAnsweredOnce) {
  Fields flood;
  for (int beat = 0; beat < 1000; ++beat) flood.raw(pillar_packet(1, {}));
  tick_for(2 * kMillisecond);
  server.replies.push_back(flood);
  tick_for(2 * kMillisecond);
  EXPECT_EQ(server.heard.size(), 1);
}

TEST_F(Retransmissions, RefusalsStayFarBelowTheHundredThatLockAMemberOut) {
  for (u64 second = 0, answered = 0; second < 3600; ++second) {
    send(10 + 2 * second, 10 + 2 * second);
    for (int turn = 0; turn < 4; ++turn) {
      if (std::exchange(answered, server.heard.size()) != server.heard.size()) respond('6');
      wait(kSecond / 4);
    }
  }
  const auto requests = std::ranges::count(server.heard, 16 + request(1, 1).size(), &Bytes::size);
  EXPECT_THAT(requests, testing::AllOf(testing::Gt(5), testing::Lt(40)));
  EXPECT_EQ(state(), State::kIncomplete);
}

TEST_F(Retransmissions, ManyGapsWaitForOneAcceptanceAndNeverPassTheDaysQuota) {
  const auto requests = [&] { return std::ranges::count(server.heard, 16 + request(1, 1).size(), &Bytes::size); };
  for (u64 gap = 1; gap <= 130; ++gap) send(2000 * gap, 2000 * gap);
  tick_for(500 * kMillisecond);
  EXPECT_EQ(requests(), 1);
  for (u64 turn = 0; turn < 12'000; ++turn) {
    respond('0');
    deliver(packet(300'000 + 2000 * turn, 300'000 + 2000 * turn));
    wait(50 * kMillisecond);
  }
  EXPECT_EQ(requests(), 9000);
}

TEST(MessageUnavailable, IsNotMalformedNorAskedForAgainAndLeadsToARefresh) {
  NyseServers nyse;
  LinesRig rig(nyse.config(true), Feed::kPillar);
  for (const u64 id : {1, 6, 7}) rig.send(id, id);
  rig.tick_for(5 * kMillisecond);
  nyse.respond('0');
  const Bytes message = Pillar::sized(Fields().little(2, 31).little(4, 2).little(4, 5).little(1, 157).little(1, 9));
  nyse.repair_line.replies = {pillar_packet(2, {&message, 1}, 21)};
  rig.tick_for(300 * kMillisecond);
  std::vector<u64> types(nyse.server.heard.size());
  std::ranges::transform(nyse.server.heard, types.begin(),
                         [](const Bytes& request) { return load_little<2>(&request[18]); });
  EXPECT_THAT(types, ElementsAre(10, 15));
  EXPECT_EQ(std::pair(rig.counters().malformed, rig.state()), std::pair(0UL, State::kRecovering));
}

class Refreshes : public testing::Test, public NyseServers, public LinesRig {
 protected:
  Refreshes() : LinesRig(config(true), Feed::kPillar) {
    live(200'000,
         {abc.add(2, 'B', 2, 5000), xyz.add(2, 'B', 2, 5000), abc.add(3, 'B', 4, 5000), xyz.execute(2, 1, 5000, 1)});
    tick_for(110 * kMillisecond);
  }

  void live(u64 sequence, const Messages& messages) { deliver(pillar_packet(sequence, messages)); }

  // The first part of a symbol has the sequence.
  Bytes part(u8 delivery, u16 number, u16 of, u32 sequence, Messages messages) {
    Fields header = Fields().little(2, 35).little(2, number).little(2, of);
    if (number == 1) header.little(4, sequence).little(4, 0);
    messages.insert(messages.begin(), Pillar::sized(header));
    return pillar_packet(std::exchange(refresh_sequence, refresh_sequence + messages.size()), messages, delivery);
  }

  // ABC as of the first live message, and XYZ as of the last.
  Messages refresh() {
    return {part(18, 1, 2, 200'000, {abc.mapping(), abc.add_on_refresh(1, 'B', 100, 5000)}),
            part(18, 2, 2, 0, {abc.add_on_refresh(2, 'B', 2, 5000)}),
            part(19, 1, 1, 200'001, {Pillar{9, "IDLE"}.mapping()}),
            part(20, 1, 1, 200'003, {xyz.mapping(), xyz.add_on_refresh(2, 'B', 1, 5000)})};
  }

  void publish(const Messages& packets) {
    respond('0');
    refresh_line.replies.assign(packets.begin(), packets.end());
    tick_for(5 * kMillisecond);
  }

  std::vector<std::pair<std::string, u64>> sizes() {
    std::vector<std::pair<std::string, u64>> all;
    for (const FullBook& book : ingest.engine().books()) {
      if (!book.sides[kBid].empty()) all.emplace_back(book.name, book.sides[kBid][0].shares);
    }
    std::ranges::sort(all);
    return all;
  }

  void expect_failure() {
    tick_for(5 * kMillisecond);
    EXPECT_EQ(std::pair(state(), ingest.recovery_counters().snapshots_failed), std::pair(State::kIncomplete, 1UL));
  }

  Pillar abc;
  Pillar xyz{8, "XYZ"};
  u64 refresh_sequence = 40;
};

TEST_F(Refreshes, EachSymbolTakesOnlyTheLiveMessagesAfterItsOwnSequence) {
  EXPECT_EQ(last_said().second,
            Pillar::sized(from_us(Fields().little(2, 15).little(4, 0)).little(1, 157).little(1, 9)));
  live(200'004, {xyz.add(3, 'B', 8, 5000)});
  publish(refresh());
  EXPECT_THAT(sizes(), ElementsAre(std::pair("ABC", 106), std::pair("XYZ", 9)));
  EXPECT_EQ(ingest.totals().anomalies, AnomalyCounts{});
  EXPECT_EQ(ingest.totals().event_time, Pillar::kTenOClock * kSecond + 500);
  wait(3 * kSecond);
  live(200'005, {});
  EXPECT_EQ(state(), State::kLive);
}

TEST_F(Refreshes, LiveMessagesKeepTheirOwnSecondHoweverLateItIsSent) {
  const auto sent_at = [](Bytes packet, u32 second, u32 offset) {
    store_little<4>(&packet[8], Pillar::kTenOClock + second);
    store_little<4>(&packet[12], offset);
    return packet;
  };
  const Pillar idle{9, "IDLE", 2, kSecond - 1000};  // Its message is sent just into the next second.
  deliver(sent_at(pillar_packet(200'004, Messages{idle.add(5, 'B', 1, 5000)}), 1, 2000));
  publish({sent_at(part(18, 1, 1, 200'003, {abc.mapping()}), 7, 0),
           sent_at(part(19, 1, 1, 200'003, {idle.mapping()}), 7, 0),
           sent_at(part(20, 1, 1, 200'003, {xyz.mapping()}), 7, 0)});
  EXPECT_THAT(sizes(), ElementsAre(std::pair("IDLE", 1)));
  EXPECT_EQ(ingest.totals().event_time, Pillar::kTenOClock * kSecond + idle.offset);
}

TEST_F(Refreshes, TheEndOfAnotherMembersIsNotTakenForAWholeOne) {
  const Messages other = refresh();
  publish({other[2], other[3]});
  EXPECT_THAT(sizes(), testing::IsEmpty());
  publish(refresh());
  EXPECT_EQ(sizes().size(), 2);
}

TEST_F(Refreshes, OneOfASingleSymbolIsBelievedOnlyIfNoWholeOneFollows) {
  const Bytes tail = refresh().back();
  publish({tail});
  tick_for(kSecond);
  EXPECT_THAT(sizes(), testing::IsEmpty());
  publish(refresh());
  EXPECT_EQ(sizes().size(), 2);
}

TEST_F(Refreshes, OneThatLostAWholeSymbolIsNotUsed) {
  Messages packets = refresh();
  packets.erase(packets.begin() + 2);
  publish(packets);
  expect_failure();
}

TEST_F(Refreshes, AnotherChannelsIsNotUsed) {
  live(200'004, {Pillar{50}.add(1, 'B', 1, 5000)});
  publish(refresh());
  expect_failure();
}

TEST_F(Refreshes, ARefusalIsNotRepeatedSoon) {
  respond('5');
  expect_failure();
  for (int second = 0; second < 25; ++second) wait(kSecond);
  EXPECT_EQ(ingest.recovery_counters().snapshots, 1);
}

}  // namespace
}  // namespace depthwall::test
