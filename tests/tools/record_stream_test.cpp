// The C++ client's stream of records, from real nodes.
#include <csignal>
#include <depthwall/records.hpp>
#include <list>

#include "tests/support/record_rig.hpp"
#include "tests/support/services.hpp"
#include "tools/bench/service_process.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Condition = std::function<bool(const client::Batch&)>;

client::Batch read_until(client::RecordStream& stream, const Condition& condition) {
  for (const Nanos deadline = steady_now() + kPatience; steady_now() < deadline;) {
    std::optional<client::Batch> batch = stream.next(std::chrono::seconds(1));
    if (batch && condition(*batch)) return std::move(*batch);
  }
  throw std::runtime_error("the batch never came");
}

bool has_position(const client::Batch& batch) { return batch.position.has_value(); }

// A simulated day, which the test sends to a primary and its standby a stretch at a time.
class TwinNodes {
 public:
  TwinNodes(Feed feed, const std::string& backend) {
    EXPECT_EQ(run({"sim", "--feed", std::string(name_of(feed)), "--messages", "12000", "--halt-every", "3000",
                   "--output", file_})
                  .code,
              0);
    const std::string capture = read_text(file_);
    const auto* bytes = reinterpret_cast<const u8*>(capture.data());
    std::map<std::pair<u64, u64>, std::size_t> channels;  // By group and port.
    for (std::size_t at = 24; at < capture.size(); at += 16 + load_little<4>(bytes + at + 8)) {
      const u8* frame = bytes + at + 16;
      const auto channel =
          channels.try_emplace({load_big<4>(frame + 30), load_big<2>(frame + 36)}, channels.size()).first;
      packets_.emplace_back(channel->second, Bytes(frame + 42, frame + load_little<4>(bytes + at + 8)));
    }
    for (std::vector<Address>& lines : lines_) {
      lines = bench::free_udp_addresses(channels.size());
      Words flags{"node",     "--venue",      "X",         "--feed", std::string(name_of(feed)),
                  "--listen", ":0",           "--metrics", ":0",     "--backend",
                  backend,    "--max-orders", "100000"};
      for (const Address& line : lines) flags = flags + Words{"--line-a", line.text()};
      servers.addresses.push_back(nodes.emplace_back(flags).address());
    }
  }

  // Of 24, each small enough for a stopped node's socket to hold. `deaf` loses it.
  void send_stretch(std::optional<std::size_t> deaf = {}) {
    for (const std::size_t end = packets_.size() * ++stretches_ / kStretches; sent_ < end; ++sent_) {
      for (std::size_t node = 0; node < lines_.size(); ++node) {
        const auto& [channel, packet] = packets_[sent_];
        const sockaddr_in to = lines_[node][channel].socket_address();
        if (node != deaf)
          sendto(socket_.get(), packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
      }
    }
  }
  [[nodiscard]] bool has_sent_all() const { return stretches_ == kStretches; }

  [[nodiscard]] const Process& node_at(const std::string& address) const {
    return address == servers.addresses[0] ? nodes.front() : nodes.back();
  }

  // Channels may overtake each other, so each symbol's rows are put together.
  static Words by_symbol(Words lines) {
    std::map<std::string, Words> symbols;
    for (std::string& line : std::exchange(lines, {})) symbols[cells_in(line)[1]].push_back(std::move(line));
    for (auto& [symbol, own] : symbols) std::ranges::move(own, std::back_inserter(lines));
    return lines;
  }

  [[nodiscard]] Words exported(const exports::Settings& settings) const {
    const std::string schema(exports::kSchemaNames[static_cast<u8>(settings.schema)]);
    return by_symbol(columns_of(run({"export", file_, "--backend", "cpu", "--schema", schema, "--prices", "fixed"}).out,
                                shared_columns(settings)));
  }

  std::list<Process> nodes;
  client::Servers servers;

 private:
  static constexpr std::size_t kStretches = 24;

  TempFolder folder_;
  std::string file_ = folder_.path("2026-01-02.pcap");
  std::vector<std::pair<std::size_t, Bytes>> packets_;
  std::array<std::vector<Address>, 2> lines_;
  Descriptor socket_ = bind_socket({}, SOCK_DGRAM);
  std::size_t stretches_ = 0;
  std::size_t sent_ = 0;
};

// Keeps the rows of every batch that it is shown.
struct Transcript {
  bool take(const client::Batch& batch) {
    EXPECT_TRUE(batch.missed.empty());
    EXPECT_TRUE(!batch.snapshot || batch.size() == 0);
    const std::vector<table::Field> fields = settings.fields();
    for (std::size_t at = 0; at < batch.cells.size(); at += fields.size()) {
      std::vector<i64> row(&batch.cells[at], &batch.cells[at] + fields.size());
      EXPECT_TRUE(row[exports::kHeadColumns] > began && row[exports::kHeadColumns] < unix_now());
      // On a line, a simulated feed that stamps only the time of day has no date, or today's while the clock agrees.
      if (std::abs(row[0] - row[exports::kHeadColumns]) <= kHour / 2) row[0] = new_york_time_of_day(row[0]);
      if (!is_dated(row[0])) row[0] = new_york_instant(parse_date("2026-01-02", "date"), row[0]);
      lines.push_back(row_text(fields, row, batch.layout->words));
    }
    return true;
  }

  exports::Settings settings;
  Words lines;
  Nanos began = unix_now();
};

class RecordStreams : public OnBackend {
 protected:
  // Returns once both nodes keep its rows.
  static client::RecordStream open(const TwinNodes& twins, const client::RecordSubscription& subscription,
                                   client::Batch& first) {
    client::RecordStream stream(twins.servers, subscription);
    first = read_until(stream, has_position);
    read_until(stream, [&](const client::Batch&) {
      return std::ranges::all_of(twins.nodes,
                                 [](const Process& node) { return Scrape(node).sum("record_readers") != 0; });
    });
    for (const std::string& address : twins.servers.addresses) {
      client::RecordStream probe({{address}}, subscription);
      read_until(probe, has_position);
    }
    return stream;
  }

  static void expect_whole_day(TwinNodes& twins, client::RecordStream& stream, Transcript& transcript) {
    while (!twins.has_sent_all()) twins.send_stretch();
    const Words expected = twins.exported(transcript.settings);
    if (transcript.lines.size() < expected.size())
      read_until(stream, [&](const client::Batch& batch) {
        return transcript.take(batch) && transcript.lines.size() >= expected.size();
      });
    EXPECT_GT(expected.size(), 100);
    EXPECT_THAT(TwinNodes::by_symbol(transcript.lines), testing::ContainerEq(expected));
  }

  static void fail_over_ten_times(Feed feed, bool shared_memory) {
    TwinNodes twins(feed, GetParam());
    client::Batch batch;
    client::RecordStream stream = open(twins, {.shared_memory = shared_memory}, batch);
    Transcript transcript{{.schema = exports::Schema::kOrders, .has_receive_times = true}};
    for (int move = 0; move < 10; ++move) {
      const std::string left = batch.server;
      twins.send_stretch();
      twins.node_at(left).signal(SIGSTOP);
      twins.send_stretch();
      batch = read_until(stream, [&](const client::Batch& next) {
        return transcript.take(next) && next.server != left && next.size() != 0;
      });
      EXPECT_EQ(batch.layout->is_shared_memory, shared_memory);
      twins.node_at(left).signal(SIGCONT);
    }
    expect_whole_day(twins, stream, transcript);
  }
};

TEST_P(RecordStreams, TenFailoversThroughSharedMemoryLeaveExportsRows) { fail_over_ten_times(Feed::kItch, true); }
TEST_P(RecordStreams, TenFailoversOverTcpLeaveExportsRows) { fail_over_ten_times(Feed::kPitch, false); }

TEST_P(RecordStreams, TenPlannedMovesOnEveryFeedLeaveExportsRows) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    const auto schema = static_cast<exports::Schema>(static_cast<u8>(feed) % 3);
    TwinNodes twins(feed, GetParam());
    client::RecordSubscription subscription{.schema = std::string(exports::kSchemaNames[static_cast<u8>(schema)])};
    client::Batch batch;
    client::RecordStream stream = open(twins, subscription, batch);
    Transcript transcript{{.schema = schema, .has_receive_times = true}};
    for (int move = 1; move <= 10; ++move) {
      twins.send_stretch();
      twins.send_stretch();
      subscription.after = batch.position;
      stream = client::RecordStream({{twins.servers.addresses[move % 2]}}, subscription);
      batch = read_until(stream, [&](const client::Batch& next) {
        return transcript.take(next) && next.layout && next.state != "recovering";
      });
    }
    expect_whole_day(twins, stream, transcript);
  }
}

TEST_P(RecordStreams, WhatOneNodeLostComesFromItsStandby) {
  TwinNodes twins(Feed::kItch, GetParam());
  client::Batch batch;
  client::RecordStream stream = open(twins, {}, batch);
  Transcript transcript{{.schema = exports::Schema::kOrders, .has_receive_times = true}};
  twins.send_stretch();
  // Long enough for the client to hear that the standby is live.
  for (int beats = 0; beats < 5; ++beats)
    batch = read_until(stream, [&](const client::Batch& next) {
      return transcript.take(next) && next.size() == 0 && next.state == "live";
    });
  twins.send_stretch(batch.server == twins.servers.addresses[0] ? 0 : 1);
  expect_whole_day(twins, stream, transcript);
}

DW_TEST_ON(RecordStreams, "cpu", "gpu");

class RecordRequests : public testing::Test {
 protected:
  [[nodiscard]] Process start_node(const Words& flags = {}) const {
    const Itch abc;
    const std::string day = folder.write(
        "2026-01-02.itch", binary_file(Messages{abc.directory(), abc.add(1, 'B', 100, 50000),
                                                abc.add(2, 'S', 300, 60000), abc.add(3, 'B', 200, 50000)}));
    return Process(Words{"node", "--venue", "XNAS", "--file", day, "--speed", "max", "--listen", ":0", "--metrics",
                         ":0", "--backend", "cpu", "--max-orders", "100000"} +
                   flags);
  }

  static client::Batch snapshot_of(client::RecordStream& stream) {
    return read_until(stream, [](const client::Batch& batch) { return batch.snapshot; });
  }

  static void expect_refusal(const client::Servers& servers, const client::RecordSubscription& subscription,
                             const std::string& words) {
    client::RecordStream stream(servers, subscription);
    EXPECT_THAT([&] { read_until(stream, has_position); }, ThrowsMessage<client::Refused>(HasSubstr(words)));
  }

  TempFolder folder;
};

TEST_F(RecordRequests, ASnapshotHasTypedRowsAndNamesUnknownSymbols) {
  const Process node = start_node();
  ASSERT_TRUE(reaches(node, "XNAS closed"));
  client::RecordStream orders({{node.address()}}, {.symbols{"ABC", "NOPE"}});
  Words unknown;
  const client::Batch batch =
      read_until(orders, [&](const client::Batch& next) { return unknown = unknown + next.unknown, next.snapshot; });
  Words lines;
  for (const client::Order order : batch.as<client::Order>())
    lines.push_back(fmt::format("{} {} {} {} {} {} {}", order.symbol(), order.sequence(), order.action(), order.side(),
                                order.order_id(), order.price(), order.shares()));
  EXPECT_THAT(lines, ElementsAre("ABC 4 add B 1 5000000000 100", "ABC 4 add B 3 5000000000 200",
                                 "ABC 4 add S 2 6000000000 300"));
  EXPECT_THAT(unknown, ElementsAre("NOPE"));
  EXPECT_THROW(std::ignore = batch.as<client::Trade>(), client::Error);

  client::RecordStream ticks({{node.address()}}, {.schema = "ticks", .depth = 2});
  const client::Batch top = snapshot_of(ticks);
  const client::Tick tick = *top.as<client::Tick>();
  EXPECT_EQ(std::tuple(tick.bid_shares(), tick.bid_orders(), tick.ask_price(), tick.bid_price(1)),
            std::tuple(300, 2, 6'000'000'000, client::kNone));
}

TEST_F(RecordRequests, EachMistakeIsNamed) {
  const Process node = start_node();
  const client::Servers servers{{node.address()}};
  expect_refusal(servers, {.schema = "quotes"}, "one of orders, trades");
  expect_refusal(servers, {.symbols{""}}, "1 to 32 bytes");
  expect_refusal(servers, {.venue = "XNYS"}, "this node's venues: XNAS");
  expect_refusal(servers, {.depth = 3}, "a depth is for ticks");
  expect_refusal(servers, {.schema = "bars", .interval = std::chrono::nanoseconds(5)}, "from 1 ms to a day");
  control::Position later;
  later.mutable_session()->set_id(7);
  later.mutable_session()->set_date("2026-01-05");
  client::RecordStream stream(servers, {.after = later});
  EXPECT_THAT([&] { snapshot_of(stream); },
              ThrowsMessage<client::Refused>(HasSubstr("earlier trading date than 2026-01-05")));
  later.set_venue("XNYS");
  expect_refusal(servers, {.after = later}, "another venue");
  const Process aggregator({"aggregator", "--from", node.address(), "--listen", ":0"});
  expect_refusal({{aggregator.address()}}, {}, "the venue's node");
}

TEST_F(RecordRequests, SubscriptionsAreLimitedAndAnUnreadOneGivesWay) {
  const Process node = start_node();
  const client::Servers servers{{node.address()}};
  std::list<client::RecordStream> streams;
  while (streams.size() < records::VenueRecords::kSubscriptionsMax)
    read_until(streams.emplace_back(servers, client::RecordSubscription{"trades", {std::to_string(streams.size())}}),
               has_position);
  expect_refusal(servers, {}, "16 different subscriptions");
  streams.clear();
  ASSERT_TRUE(exports(node, "depthwall_record_readers 0"));
  client::RecordStream stream(servers, {});
  EXPECT_TRUE(snapshot_of(stream).snapshot);
}

TEST_F(RecordRequests, SharedMemoryAndTcpAreUnderTheSameKeys) {
  const auto keygen = [&](const char* name) {
    return run({"keygen", "--output", folder.path(name)}).out.substr(0, 64);
  };
  const std::string server = keygen("server");
  keygen("stranger");
  const std::string allow = folder.write("allow", "read " + keygen("reader") + " desk\n");
  const Process node = start_node({"--key", folder.path("server.key"), "--allow", allow});
  expect_refusal({{node.address()}, folder.path("stranger.key"), {server}}, {}, "not in its --allow list");
  std::list<client::RecordStream> streams;
  for (const bool shared_memory : {true, false}) {
    streams.emplace_back(client::Servers{{node.address()}, folder.path("reader.key"), {server}},
                         client::RecordSubscription{.shared_memory = shared_memory});
    EXPECT_EQ(snapshot_of(streams.back()).layout->is_shared_memory, shared_memory);
  }
  std::ignore = folder.write("allow", "# No one.\n");
  for (client::RecordStream& stream : streams)
    EXPECT_THAT([&] { read_until(stream, [](const client::Batch&) { return false; }); },
                ThrowsMessage<client::Refused>(HasSubstr("allow")));
}

}  // namespace
}  // namespace depthwall::test
