// DEEP+ on several channels, each with its own sequence, state and gap fill.
#include "feeds/iex/packets.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

Bytes segment(u8 channel, u64 first, u64 last, u32 session = 77) {
  const DeepPlus iex{{.stock = "S" + std::to_string(channel)}};
  Messages messages;
  for (u64 id = first; id <= last; ++id) messages.push_back(iex.add(id, 'B', 1, 5000));
  return iex_packet(first, messages, kIexDeepPlusProtocol, session, channel + 1);
}

std::vector<u64> shares_of_each(LinesRig& rig) {
  std::vector<FullBook> books = rig.ingest.engine().books();
  std::ranges::sort(books, {}, &FullBook::channel);
  std::vector<u64> shares;
  shares.reserve(books.size());
  for (const FullBook& book : books) shares.push_back(book.sides[kBid].empty() ? 0 : book.sides[kBid][0].shares);
  return shares;
}

TEST(DeepPlusChannels, AllSixteenAreTakenOnOneAddressOrOnMany) {
  for (const u8 addresses : {1, 16}) {
    LinesRig rig({}, Feed::kIexDeepPlus, addresses);
    for (const u64 first : {1, 3}) {
      for (u8 channel = 0; channel < 16; ++channel)
        rig.deliver(segment(channel, first, first + 1), kLineA, channel % addresses);
    }
    EXPECT_EQ(shares_of_each(rig), std::vector<u64>(16, 4));
    EXPECT_EQ(std::tuple(rig.state(), rig.ingest.totals().sequence, rig.counters().sessions),
              std::tuple(State::kLive, 64, 1));
  }
}

TEST(DeepPlusChannels, ASeventeenthIsForeign) {
  LinesRig rig({}, Feed::kIexDeepPlus);
  for (const u8 channel : {0, 16}) rig.deliver(segment(channel, 1, 2));
  EXPECT_THAT(shares_of_each(rig), ElementsAre(2));
  EXPECT_EQ(std::pair(rig.state(), rig.ingest.sequencer().strays().of_foreign_channels()),
            std::pair(State::kLive, 1UL));
}

TEST(DeepPlusChannels, AGapMarksItsOwnAndIsAskedForAtItsOwnServer) {
  std::array<ScriptedServer, 2> servers;
  LinesRig rig({.channel_requests = {servers[0].dial(), servers[1].dial()}}, Feed::kIexDeepPlus);
  for (const u8 channel : {0, 1}) rig.deliver(segment(channel, 1, 2));
  rig.deliver(segment(1, 5, 5));
  rig.tick_for(60 * kMillisecond);
  EXPECT_THAT(rig.ingest.channels(rig.now),
              ElementsAre(ChannelStatus{0, State::kLive}, ChannelStatus{1, State::kRecovering}));
  EXPECT_THAT(servers[1].heard, ElementsAre(iex::gap_request(rig.feed, {2, 0, 0, 0, 77}, 3, 5)));
  servers[1].replies.push_back(segment(1, 3, 4));
  rig.tick_for(2 * kMillisecond);
  EXPECT_EQ(std::tuple(rig.state(), shares_of_each(rig), servers[0].dials),
            std::tuple(State::kLive, std::vector<u64>{2, 5}, 0));
}

TEST(DeepPlusChannels, AReplayOfOneLeavesTheOthersBooks) {
  ScriptedServer server;
  server.is_up = false;
  LinesRig rig({.snapshot_server = server.dial()}, Feed::kIexDeepPlus);
  for (const u8 channel : {0, 1}) rig.deliver(segment(channel, 1, 2));
  rig.deliver(segment(1, 5, 5));
  rig.tick_for(kHeartbeatOverdue + 100 * kMillisecond);
  EXPECT_EQ(rig.state(), State::kIncomplete);
  server.is_up = true;
  server.replies.push_back(segment(1, 1, 5));
  rig.tick_for(1500 * kMillisecond);
  EXPECT_EQ(std::tuple(rig.state(), shares_of_each(rig), rig.counters().sessions),
            std::tuple(State::kLive, std::vector<u64>{2, 5}, 1));
}

TEST(DeepPlusChannels, OneInReserveDoesNotKeepTheVenueFromClosing) {
  LinesRig rig({}, Feed::kIexDeepPlus);
  rig.deliver(segment(0, 1, 2));
  for (int beat = 0; beat < 3; ++beat) rig.deliver(segment(9, 1, 0));
  const Bytes last = Fields().text("SC").little(8, Deep().unix_time);
  rig.deliver(packet_of(rig.feed, 3, {&last, 1}));
  rig.wait(kMinute);
  EXPECT_EQ(rig.state(), State::kClosed);
}

TEST(DeepPlusChannels, ANewDayBeginsOnceThoughAChannelLags) {
  LinesRig rig({}, Feed::kIexDeepPlus);
  for (const u8 channel : {0, 1}) rig.deliver(segment(channel, 1, 5));
  rig.wait(kHour);
  rig.deliver(segment(0, 1, 2, 78));
  rig.deliver(segment(0, 3, 3, 78));
  rig.wait(2 * kSecond);
  rig.deliver(segment(1, 6, 5));
  rig.deliver(segment(1, 1, 1, 78));
  EXPECT_EQ(std::tuple(rig.state(), shares_of_each(rig), rig.counters().sessions),
            std::tuple(State::kLive, std::vector<u64>{3, 1}, 2));
}

}  // namespace
}  // namespace depthwall::test
