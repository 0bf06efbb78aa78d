// The client library against nodes and aggregators on loopback.
#include <sys/socket.h>

#include <csignal>

#include "common/base/descriptor.hpp"
#include "tests/client/rig.hpp"

namespace depthwall::test {
namespace {

using client::Event;
using client::Stream;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A node and its aggregator, with a line on which the test plays the exchange.
struct Site {
  // Sent again while the test waits, as heartbeats would be.
  void list_symbol() const { send(1, {Itch().directory()}); }

  void trade(u64 first, u64 last) const {
    Messages trades;
    for (u64 sequence = first; sequence <= last; ++sequence) trades.push_back(Itch().hidden(10, 50000, sequence));
    send(first, trades);
  }

  void send(u64 sequence, const Messages& messages) const {
    const Descriptor socket(::socket(AF_INET, SOCK_DGRAM, 0));
    const sockaddr_in to = line.socket_address();
    const Bytes packet = mold_packet(sequence, messages);
    sendto(socket.get(), packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
  }

  Address line = free_udp_address();
  Process node = start_node({"--feed", "itch", "--line-a", line.text()});
  Process aggregator{{"aggregator", "--from", node.address(), "--listen", ":0"}};
};

void await_live(Stream& stream, const Site& site) {
  read_until(stream, [&](const Event& event) {
    site.list_symbol();
    return event.server == site.aggregator.address() && has_quote("live")(event);
  });
}

std::vector<u64> trades_through(Stream& stream, u64 last) {
  std::vector<u64> sequences;
  read_until(stream, [&](const Event& event) {
    for (const control::Trade& trade : event.update.trades()) sequences.push_back(trade.sequence());
    return !sequences.empty() && sequences.back() == last;
  });
  return sequences;
}

TEST(ClientStream, ALateJoinerGetsASnapshotAndThenNumberedUpdates) {
  const TempFolder folder;
  const Process node = start_node(small_day(folder));
  ASSERT_TRUE(reaches(node, "XNAS closed"));
  Stream stream({{node.address()}}, {.symbols = {"ABC", "NONE"}, .depth = 5, .trades = true});
  const control::Update first = read_until(stream, is_snapshot).update;
  EXPECT_EQ(first.number(), 1);
  EXPECT_THAT(first.unknown(), ElementsAre("NONE"));
  EXPECT_EQ(first.trades_size(), 0);
  ASSERT_EQ(first.quotes_size(), 1);
  EXPECT_EQ(first.quotes(0).ask().shares(), 300);
  ASSERT_EQ(first.books_size(), 1);
  EXPECT_THAT(first.books(0).bids().prices(), ElementsAre(5'000'000, 4'000'000));
  EXPECT_EQ(first.books(0).volume(), 7);

  const Event beat = read_until(stream, [](const Event& event) { return event.update.number() == 3; });
  EXPECT_EQ(beat.missed, 0);
  EXPECT_EQ(beat.update.quotes_size(), 0);
  EXPECT_EQ(beat.update.status().venues().at(0).state(), "closed");
}

TEST(ClientStream, AQuoteSaysAsOfWhichMessageItStandsAtANodeAndAtAnAggregator) {
  const TempFolder folder;
  const Nanos began = unix_now();
  const Process node = start_node(small_day(folder) + Words{"--date", "2026-01-02"});
  const Process aggregator({"aggregator", "--from", node.address(), "--listen", ":0"});
  for (const std::string& address : {node.address(), aggregator.address()}) {
    Stream stream({{address}}, {{"ABC"}});
    const control::AsOf as_of = read_until(stream, has_quote("closed")).update.quotes(0).as_of().at(0);
    EXPECT_EQ(std::pair(as_of.sequence(), as_of.time_ns()), std::pair(u64{5}, Itch().time));
    EXPECT_EQ(as_of.time_unix_ns(), 1'767'330'000 * kSecond + Itch().time);
    EXPECT_TRUE(as_of.received_unix_ns() > began && as_of.received_unix_ns() < unix_now());
  }
}

TEST(ClientStream, ALateJoinersSnapshotAndTradesAddUpToTheVolume) {
  const TempFolder folder;
  Itch abc;
  Messages day{abc.directory(), abc.add(1, 'B', 1, 40000)};  // The first order starts a replay's clock.
  for (u64 id = 1; id <= 100'000; ++id, abc.time += kMillisecond / 2) day.push_back(abc.hidden(1, 50000, id));
  const Process node = start_node({"--file", folder.write("day", binary_file(day)), "--speed", "1"});
  const client::Subscription tape{.symbols = {"ABC"}, .depth = 1, .trades = true};
  Stream earlier({{node.address()}}, tape);  // So that trades are waiting to be sent when the next one joins.
  for (int joins = 0; joins < 20; ++joins) {
    read_until(earlier, [](const Event& event) { return event.update.trades_size() != 0; });
    Stream late({{node.address()}}, tape);
    u64 volume = 0;
    const Event next = read_until(late, [&](const Event& event) {
      if (event.update.snapshot()) volume = event.update.books().at(0).volume();
      return !event.update.snapshot() && event.update.trades_size() != 0;
    });
    EXPECT_EQ(next.update.books().at(0).volume(), volume + next.update.trades_size());
  }
}

TEST(ClientStream, AStalledReaderIsToldWhatItMissedAndHoldsNoOneUp) {
  constexpr int kSymbols = 200;
  const TempFolder folder;
  ASSERT_EQ(run({"sim", "--messages", "1000000", "--rate", "15000", "--output", folder.path("day")}).code, 0);
  const Process node = start_node({"--file", folder.path("day"), "--speed", "1"});
  const client::Servers servers{{node.address()}};
  ASSERT_TRUE(eventually([&] { return client::books(servers).books_size() >= kSymbols; }));
  const control::Books listed = client::books(servers);
  client::Subscription all{.depth = 32, .trades = true};
  for (int at = 0; at < kSymbols; ++at) all.symbols.push_back(listed.books(at).symbol());
  Stream stalled(servers, all);
  u64 number = read_until(stalled, is_snapshot).update.number();
  ASSERT_TRUE(exports(node, "depthwall_stream_stalls_total 1"));

  // Ten heartbeats also make the backlog a second old.
  Stream other(servers, {});
  const u64 messages = client::status(servers).venues(0).messages();
  read_until(other, [](const Event& event) { return event.update.number() > 10; });
  EXPECT_GT(client::status(servers).venues(0).messages(), messages);

  EXPECT_THAT(stalled.next().stale, HasSubstr("fallen behind"));
  ++number;
  const Event gap = read_until(stalled, [&](const Event& event) { return event.update.number() != ++number; });
  EXPECT_TRUE(gap.update.snapshot()) << gap.stale;
  EXPECT_GT(gap.missed, 0);
  EXPECT_EQ(gap.update.number(), number + gap.missed);
  EXPECT_EQ(gap.update.books_size(), kSymbols);
  EXPECT_GE(read_until(stalled, std::not_fn(is_stale)).update.number(), gap.update.number());
}

TEST(ClientStream, AFailoverToALaggingAggregatorRepeatsNoTrade) {
  const Site first;
  const Site second;
  Stream stream({{first.aggregator.address(), second.aggregator.address()}}, {.symbols = {"ABC"}, .trades = true});
  await_live(stream, first);
  first.trade(2, 4);
  EXPECT_THAT(trades_through(stream, 4), ElementsAre(2, 3, 4));

  first.aggregator.signal(SIGSTOP);
  EXPECT_EQ(read_until(stream, is_stale).stale, first.aggregator.address() + ": it fell silent");
  await_live(stream, second);
  second.trade(2, 6);
  EXPECT_THAT(trades_through(stream, 6), ElementsAre(5, 6));
}

TEST(ClientStream, ItSubscribesAgainAfterARestart) {
  const TempFolder folder;
  Process node = start_node(small_day(folder));
  const std::string address = node.address();
  Stream stream({{address}}, {{"ABC"}});
  read_until(stream, has_quote("closed"));
  node.stop();
  read_until(stream, [&](const Event& event) { return event.stale == address + ": it hung up"; });

  const Process again = start_node(small_day(folder), address);
  EXPECT_EQ(read_until(stream, is_snapshot).update.number(), 1);
}

TEST(ClientStream, ANodesLossMakesItsAggregatorsQuotesStale) {
  const TempFolder folder;
  Process node = start_node(small_day(folder));
  const Process aggregator({"aggregator", "--from", node.address(), "--listen", ":0"});
  Stream stream({{aggregator.address()}}, {{"ABC"}});
  read_until(stream, has_quote("closed"));
  node.stop();
  const control::Quote quote = read_until(stream, has_quote("stale")).update.quotes(0);
  EXPECT_EQ(quote.bid().shares(), 0);
  EXPECT_THAT(quote.left_out(), ElementsAre("XNAS"));
}

TEST(ClientStream, ItLeavesAnAggregatorThatHasLostEveryNode) {
  const TempFolder folder;
  Process lost = start_node(small_day(folder));
  const Process aggregator({"aggregator", "--from", lost.address(), "--listen", ":0"});
  ASSERT_TRUE(reaches(aggregator, "XNAS closed"));
  const Process other = start_node(small_day(folder));
  Stream stream({{aggregator.address(), other.address()}}, {{"ABC"}});
  read_until(stream, has_quote("closed"));
  lost.stop();
  read_until(stream, [&](const Event& event) { return event.server == other.address() && has_quote("closed")(event); });
}

TEST(ClientStream, ItDoesNotFailOverToYesterday) {
  const TempFolder folder;
  const Words day = small_day(folder);
  const Process today = start_node(day + Words{"--date", "2026-12-15"});
  const Process yesterday = start_node(day + Words{"--date", "2026-12-14"});
  ASSERT_TRUE(reaches(today, "XNAS closed") && reaches(yesterday, "XNAS closed"));
  Stream stream({.addresses{today.address(), yesterday.address()}}, {.symbols{"ABC"}});
  read_until(stream, [&](const Event& event) { return event.server == today.address() && is_snapshot(event); });
  today.signal(SIGKILL);
  const Event refused = read_until(stream, [&](const Event& event) {
    return event.server == yesterday.address() && event.stale.find("no answer") == std::string::npos;
  });
  EXPECT_THAT(refused.stale, HasSubstr("earlier trading date than 2026-12-15"));
  EXPECT_EQ(refused.update.quotes_size(), 0);
}

TEST(ClientRequests, PassOverASilentServerAndNameAMistake) {
  const TempFolder folder;
  const Process frozen = start_node(small_day(folder));
  ASSERT_TRUE(reaches(frozen, "XNAS closed"));
  frozen.signal(SIGSTOP);
  const Process node = start_node(small_day(folder));
  ASSERT_TRUE(reaches(node, "XNAS closed"));
  EXPECT_EQ(client::status({{frozen.address(), node.address()}}).role(), "node");

  const client::Servers servers{{node.address()}};
  control::BooksRequest request;
  request.set_depth(1);
  EXPECT_THAT(client::books(servers, request).books().at(0).bids().prices(), ElementsAre(5'000'000));
  request.add_symbols("NONE");
  EXPECT_THAT([&] { client::books(servers, request); }, ThrowsMessage<client::Refused>(HasSubstr("unknown symbol")));
  request.add_symbols(std::string(3 << 20, 'A'));
  EXPECT_THAT([&] { client::books(servers, request); }, ThrowsMessage<client::Error>(HasSubstr("limit of 2 MiB")));
  const auto subscribe = [&] { const Stream vast(servers, {{request.symbols(1)}}); };
  EXPECT_THAT(subscribe, ThrowsMessage<client::Error>(HasSubstr("limit of 2 MiB")));
  Stream stream(servers, {{std::string(33, 'A')}});
  EXPECT_THAT([&] { read_until(stream, is_snapshot); }, ThrowsMessage<client::Refused>(HasSubstr("bytes each")));
  for (const std::string address : {"127.0.0.1", ":0", ":70000", "tcp://127.0.0.1:1"}) {
    EXPECT_THAT([&] { client::status({{address}}); }, ThrowsMessage<client::Error>(HasSubstr("HOST:PORT")));
  }
}

}  // namespace
}  // namespace depthwall::test
