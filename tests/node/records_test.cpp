// A running node's records against `export`'s rows of the same packets.
#include <list>

#include "node/capture/open_capture.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/record_rig.hpp"
#include "tests/support/scripted_lines.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tangled_flow.hpp"

namespace depthwall::test {
namespace {

using exports::Schema;
using testing::ElementsAre;
using testing::IsEmpty;

class Records : public ExportTest {
 protected:
  [[nodiscard]] std::string simulated(Feed feed) const {
    std::string file = folder.path(test_name(feed) + ".pcap");
    EXPECT_EQ(run({"sim", "--feed", std::string(name_of(feed)), "--messages", "20000", "--halt-every", "3000",
                   "--output", file})
                  .code,
              0);
    return file;
  }

  static Messages tangled(Feed feed, u64 seed) {
    Messages messages = TangledFlow(feed, seed).messages;
    if (feed != Feed::kIexDeepPlus)
      messages.insert(messages.begin(), feed == Feed::kPitch ? Pitch::time(36000) : Pillar().time());
    return messages;
  }

  // The last for each time and symbol, without its sequence, which a break moves on.
  static Words final_bars(const Words& lines) {
    std::map<std::string, std::string> bars;
    for (const std::string& line : lines) {
      Words cells = cells_in(line);
      cells[2] = cells[3] = "";
      bars[cells[0] + cells[1]] = fmt::format("{}", fmt::join(cells, ","));
      if (cells.back() == "0") bars.erase(cells[0] + cells[1]);
    }
    Words last;
    for (const auto& [key, line] : bars) last.push_back(line);
    return last;
  }

  // Every schema at once, so that each is made beside events that it does not want. Returns the count of rows.
  static std::size_t expect_rows_of_export(const std::string& file, const Words& symbols = {}) {
    RecordNode node(open_capture(file, {}, kFlatOut, {}), backend(), small_engine());
    std::list<std::pair<RecordReader, Words>> readers;
    for (std::size_t schema = 0; schema < exports::kSchemaNames.size(); ++schema)
      readers.emplace_back(RecordReader(node.subscribe(static_cast<Schema>(schema), {symbols.begin(), symbols.end()}),
                                        records::Position(), 0),
                           Words());
    for (int work = 1; work != 0 || !node.venue.ingest().finished();) {
      work = node.step(kHour);
      for (auto& [reader, lines] : readers) {
        for (std::optional<RecordBatch> batch; (batch = reader.next(kHour));) {
          EXPECT_THAT(batch->missed, IsEmpty());
          std::ranges::move(reader.lines(*batch), std::back_inserter(lines));
        }
      }
    }
    std::size_t rows = 0;
    for (const auto& [reader, lines] : readers) {
      const exports::Settings& settings = reader.history->settings;
      const std::string schema(exports::kSchemaNames[static_cast<u8>(settings.schema)]);
      Words flags{"export", file, "--backend", "cpu", "--schema", schema, "--prices", "fixed"};
      for (const std::string& symbol : symbols) flags = flags + Words{"--symbol", symbol};
      const Words exported = columns_of(run(flags).out, shared_columns(settings));
      const bool is_bars = settings.schema == Schema::kBars;
      expect_same(is_bars ? final_bars(lines) : lines, is_bars ? final_bars(exported) : exported, schema);
      rows += lines.size();
    }
    return rows;
  }

  static void expect_same(const Words& got, const Words& expected, const std::string& what) {
    const auto [own, theirs] = std::ranges::mismatch(got, expected);
    EXPECT_EQ(own == got.end() ? "" : *own, theirs == expected.end() ? "" : *theirs)
        << what << ", row " << own - got.begin();
  }
};

TEST_P(Records, EverySchemaOfEveryFeedIsExports) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    EXPECT_GT(expect_rows_of_export(simulated(feed)), 20'000);
  }
}

TEST_P(Records, ModifiesClearsAndNamedSymbolsAreExports) {
  for (const Feed feed : kModifyingFeeds) {
    SCOPED_TRACE(test_name(feed));
    const Messages messages = tangled(feed, 1);
    TimedPcap capture;
    for (std::size_t sent = 0; sent < messages.size(); sent += 20)
      capture.add(packet_of(feed, sent + 1,
                            std::span(messages).subspan(sent, std::min<std::size_t>(20, messages.size() - sent))));
    EXPECT_GT(expect_rows_of_export(folder.write("tangled.pcap", capture), {"A", "C"}), 3000);
  }
}

TEST_P(Records, RealCapturesAreExports) {
  DW_NEEDS_CAPTURES();
  for (const char* name :
       {"itch/aapl-2012-06-21.itch.gz", "iex/deep-2026-07-13.pcap.zst", "dbn/esh4-glbx-mdp3-20231225.mbo.dbn.zst"}) {
    SCOPED_TRACE(name);
    EXPECT_GT(expect_rows_of_export(capture(name)), 10'000);
  }
}

// Orders in the order of their queues, from rows alone.
class Queues {
 public:
  void play(const std::string& line) {
    const Words cells = cells_in(line);
    const std::string& symbol = cells[1];
    const std::string& action = cells[4];
    if (action == "clear")
      return void(std::erase_if(orders_, [&](const Order& order) { return order.symbol == symbol; }));
    const Order said{symbol, cells[5], std::stoll(cells[7]), cells[6], std::stoll(cells[8])};
    if (action == "add") return orders_.push_back(said);
    const auto order =
        std::ranges::find_if(orders_, [&](const Order& one) { return one.id == said.id && one.symbol == symbol; });
    if (order == orders_.end()) throw std::logic_error("no such order: " + line);
    if (action == "modify" && (said.price != order->price || said.shares > order->shares))
      orders_.splice(orders_.end(), orders_, order);
    if (action == "modify") *order = said;
    if (action != "modify") order->shares -= said.shares;
    if (order->shares == 0) orders_.erase(order);
  }

  // Returns whether it was a snapshot with orders in it.
  bool play(const RecordReader& reader, const RecordBatch& batch) {
    if (batch.is_snapshot) orders_.clear();
    for (const std::string& line : reader.lines(batch)) play(line);
    return batch.is_snapshot && !batch.rows.empty();
  }

  [[nodiscard]] Words listed() const {
    std::list<Order> sorted = orders_;
    sorted.sort([](const Order& one, const Order& other) { return one.level() < other.level(); });
    Words lines;
    for (const Order& order : sorted)
      lines.push_back(fmt::format("{} {} {} {} {}", order.symbol, order.side, order.price, order.id, order.shares));
    return lines;
  }

 private:
  struct Order {
    std::string symbol;
    std::string side;
    i64 price;
    std::string id;
    i64 shares;

    [[nodiscard]] std::tuple<std::string, std::string, i64> level() const { return {symbol, side, price}; }
  };

  std::list<Order> orders_;
};

// Packets keep coming while the order table is listed, a stretch between each two.
TEST_P(Records, ASnapshotInMidSessionHasEveryOrderInItsPlace) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(test_name(feed));
    const bool can_modify = std::ranges::count(kModifyingFeeds, feed) != 0;
    const Messages day = can_modify ? tangled(feed, 1) : simulated_day(feed, "hot", 1, 6000);
    Script script;
    EngineConfig config = small_engine();
    config.orders_max = backend().is_gpu() ? 4'000'000 : 250'000;
    RecordNode node(std::make_unique<ScriptedLines>(script, feed), backend(), config);
    RecordReader from_start(node.subscribe(Schema::kOrders), {}, 0);
    std::optional<RecordReader> late;
    Queues all;
    Queues resumed;
    int snapshots = 0;
    Nanos now = kHour;
    node.settle(now);
    for (std::size_t sent = 0; sent + 10 < day.size(); sent += 10) {
      script.emplace_back(kLineA, packet_of(feed, sent + 1, std::span(day).subspan(sent, 10)));
      node.settle(now += 5 * kMillisecond);
      if (sent % 1500 == 1000) late.emplace(node.subscribe(Schema::kOrders, {}, 1 + sent / 1500), std::nullopt, now);
      for (std::optional<RecordBatch> batch; (batch = from_start.next(now));) all.play(from_start, *batch);
      for (std::optional<RecordBatch> batch; late && (batch = late->next(now));) {
        snapshots += static_cast<int>(resumed.play(*late, *batch));
        if (batch->position && batch->position->of(0) == sent + 10 && (batch->is_snapshot || sent % 100 == 0))
          expect_same(resumed.listed(), all.listed(), std::to_string(sent));
      }
    }
    EXPECT_EQ(snapshots, 4);
  }
}

DW_TEST_ON(Records, "cpu", "gpu");

// One ITCH symbol, whose message n is an add or a trade of n shares.
class RecordBreaks : public testing::Test {
 protected:
  void send(u64 first, u64 last, const std::string& session = "DAY1") {
    for (; first <= last; first += 30) {
      Messages messages;
      for (u64 id = first; id <= std::min(last, first + 29); ++id)
        messages.push_back(id % 2 == 1 ? Itch().add(id, 'B', id, 5000) : Itch().hidden(id, 5000, id));
      script.emplace_back(kLineA, mold_packet(first, messages, session));
    }
    wait();
  }

  void wait(Nanos span = 200 * kMillisecond) {
    for (const Nanos end = now + span; now < end;) node.settle(now += 2 * kMillisecond);
  }

  // Such as "snapshot of 2", "missed 5-8" and "rows 2-4".
  Words story(RecordReader& reader) {
    Words told;
    std::optional<std::pair<i64, i64>> rows;
    const auto end_rows = [&] {
      if (rows) told.push_back(fmt::format("rows {}-{}", rows->first, rows->second));
      rows.reset();
    };
    for (int round = 0; round < 6; ++round, wait()) {
      for (std::optional<RecordBatch> batch; (batch = reader.next(now));) {
        if (!batch->missed.empty() || batch->is_snapshot) end_rows();
        for (const records::Gap& gap : batch->missed) told.push_back(fmt::format("missed {}-{}", gap.first, gap.last));
        if (batch->is_snapshot) told.push_back(fmt::format("snapshot of {}", batch->rows.size()));
        if (!batch->is_snapshot && !batch->rows.empty())
          rows = {rows ? rows->first : batch->rows.front()[exports::kSequenceColumn],
                  batch->rows.back()[exports::kSequenceColumn]};
        position = batch->position;
      }
    }
    end_rows();
    return told;
  }

  RecordReader reader(Schema schema, const std::optional<records::Position>& after = {}) {
    return {node.subscribe(schema), after, now};
  }

  Script script;
  Nanos now = kHour;
  RecordNode node{std::make_unique<ScriptedLines>(script), {}, small_engine(), {}, 2 * records::kBlockBytes};
  std::optional<records::Position> position;
};

TEST_F(RecordBreaks, AGapIsToldExactlyAndLaterRowsAreMarked) {
  RecordReader trades = reader(Schema::kTrades);
  EXPECT_THAT(story(trades), IsEmpty());
  send(1, 4);
  send(9, 12);
  wait(2 * kSecond);
  EXPECT_THAT(story(trades), ElementsAre("rows 2-4", "missed 5-8", "rows 10-12"));
  send(13, 14);
  const RecordBatch batch = required(trades.next(now));
  EXPECT_EQ(std::pair(cells_in(trades.lines(batch).at(0))[3], batch.state),
            std::pair(std::string("incomplete"), State::kIncomplete));
}

TEST_F(RecordBreaks, AReaderGoesOnFromAnyMessageThatIsKept) {
  RecordReader trades = reader(Schema::kTrades);
  story(trades);
  send(1, 100);
  story(trades);
  records::Position after = required(position);
  after.set(0, 41);
  RecordReader again = reader(Schema::kTrades, after);
  EXPECT_THAT(story(again), ElementsAre("rows 42-100"));
  after.set(0, 150);  // From a node that is ahead.
  RecordReader ahead = reader(Schema::kTrades, after);
  send(101, 200);
  EXPECT_THAT(story(ahead), ElementsAre("rows 152-200"));
}

TEST_F(RecordBreaks, AReaderThatStopsHoldsUpNoOneAndIsToldWhatItMissed) {
  RecordReader trades = reader(Schema::kTrades);
  RecordReader orders = reader(Schema::kOrders);
  story(trades);
  send(1, 10);
  EXPECT_THAT(story(trades), ElementsAre("rows 2-10"));
  EXPECT_THAT(story(orders), ElementsAre("snapshot of 5"));
  send(11, 100'000);
  EXPECT_EQ(node.venue.head().info.sequence, 100'000);
  EXPECT_THAT(story(trades), ElementsAre("missed 11-100000"));
  EXPECT_THAT(story(orders), ElementsAre("missed 11-100000", "snapshot of 50000"));
  send(100'001, 100'004);
  EXPECT_THAT(story(orders), ElementsAre("rows 100001-100003"));
}

TEST_F(RecordBreaks, WhenRowsCannotBeMadeInTimeTheFeedGoesOnAndReadersAreTold) {
  RecordReader trades = reader(Schema::kTrades);
  RecordReader orders = reader(Schema::kOrders);
  story(trades);
  story(orders);
  node.venue.log_queue()->bytes_max = 1;  // Only the first batch finds the queue empty.
  node.is_making_records = false;
  send(1, 300);
  EXPECT_EQ(node.venue.head().info.sequence, 300);
  node.is_making_records = true;
  node.venue.log_queue()->bytes_max = 1 << 20;
  EXPECT_THAT(story(trades), ElementsAre("rows 2-30", "missed 31-300"));
  EXPECT_THAT(story(orders), ElementsAre("rows 1-29", "missed 31-300", "snapshot of 150"));
  send(301, 304);
  EXPECT_THAT(story(trades), ElementsAre("rows 302-304"));
}

TEST_F(RecordBreaks, ANewSessionBeginsWithClearsAndAnUnknownOneIsMissedToItsEnd) {
  RecordReader orders = reader(Schema::kOrders);
  EXPECT_THAT(story(orders), ElementsAre("snapshot of 0"));
  send(1, 10);
  story(orders);
  records::Position elsewhere = required(position);
  send(1, 200, "DAY2");
  wait(5 * kSecond);
  EXPECT_THAT(story(orders), ElementsAre("rows 0-199"));
  elsewhere.session.id += 2;
  RecordReader stranger = reader(Schema::kOrders, elsewhere);
  wait(records::Cursor::kWaitForSession);
  EXPECT_THAT(story(stranger), ElementsAre("missed 11-0", "missed 1-200", "snapshot of 100"));
}

TEST_F(RecordBreaks, TheLogStopsSomeMinutesAfterItsLastReader) {
  const auto is_logged = [&] { return node.venue.log_queue()->wishes.load().config.trades; };
  std::optional<RecordReader> trades = reader(Schema::kTrades);
  story(*trades);
  send(1, 10);
  story(*trades);
  trades.reset();
  node.settle(now += records::VenueRecords::kKeptUnread - kSecond);
  EXPECT_TRUE(is_logged());
  node.settle(now += 2 * kSecond);
  EXPECT_FALSE(is_logged());
  send(11, 20);
  trades = reader(Schema::kTrades, position);
  EXPECT_THAT(story(*trades), ElementsAre("missed 11-20"));
  send(21, 24);
  EXPECT_THAT(story(*trades), ElementsAre("rows 22-24"));
}

// Two units, with no label, as a real exchange sends them. Message n of a run adds order n, for that many shares.
class RecordRestarts : public RecordBreaks {
 protected:
  struct Twin {
    Script script;
    RecordNode node{
        std::make_unique<ScriptedLines>(script, Feed::kPitch, 1, 2), {}, small_engine(), {}, 2 * records::kBlockBytes};
  };

  void send(u8 unit, u64 first, u64 last, u32 run = 1) {
    const Pitch pitch{unit == 0 ? "AAA" : "BBB"};
    for (; first <= last; first += 10) {
      Messages messages;
      for (u64 id = first; id <= std::min(last, first + 9); ++id)
        messages.push_back(id == 1 ? Pitch::time(36000 + run) : pitch.add(id, 'B', run, 5000));
      Bytes packet = packet_of(Feed::kPitch, first, messages);
      packet[3] = unit + 1;
      for (Twin& twin : twins) twin.script.emplace_back(kLineA, packet, unit);
      settle();
    }
  }

  void settle() {
    now += 20 * kMillisecond;
    for (Twin& twin : twins) twin.node.settle(now);
  }

  // Such as "1 add 2-50", for channel 1.
  Words told(RecordReader& reader) {
    Words lines;
    std::string last;
    i64 first = 0;
    for (int round = 0; round < 150; ++round, settle()) {
      for (std::optional<RecordBatch> batch; (batch = reader.next(now)); position = batch->position) {
        for (const records::Gap& gap : batch->missed)
          lines.push_back(last = fmt::format("{} missed {}-{}", gap.channel, gap.first, gap.last));
        if (batch->is_snapshot) lines.push_back(last = fmt::format("snapshot of {}", batch->rows.size()));
        for (const std::vector<i64>& row : batch->is_snapshot ? decltype(batch->rows)() : batch->rows) {
          const std::string kind =
              fmt::format("{} {}", row[exports::kVenueColumn], reader.history->vocabulary.words()->at(row[6]));
          if (std::exchange(last, kind) != kind) first = row[exports::kSequenceColumn], lines.emplace_back();
          lines.back() = fmt::format("{} {}-{}", kind, first, row[exports::kSequenceColumn]);
        }
      }
    }
    return lines;
  }

  RecordReader reader_at(std::size_t twin, const std::optional<records::Position>& after = {}) {
    return {twins[twin].node.subscribe(Schema::kOrders), after, now};
  }

  std::array<Twin, 2> twins;
};

TEST_F(RecordRestarts, OneChannelsRestartClearsItAloneAndAPositionKnowsWhichRunItIsOf) {
  RecordReader reader = reader_at(0);
  RecordReader standby = reader_at(1);
  told(reader);
  send(0, 1, 100);
  send(1, 1, 2000);
  told(reader);
  const records::Position before = required(position);
  send(0, 101, 110);
  send(1, 1, 2500, 2);
  send(0, 111, 120);
  const Words expected{"0 add 101-110", "1 clear 0-0", "1 add 2-2500", "0 add 111-120"};
  EXPECT_EQ(told(reader), expected);
  const records::Position after = required(position);
  RecordReader from_before = reader_at(1, before);
  EXPECT_EQ(told(from_before), expected);
  RecordReader from_after = reader_at(1, after);
  send(1, 2501, 2510, 2);
  EXPECT_THAT(told(from_after), ElementsAre("1 add 2501-2510"));
}

TEST_F(RecordRestarts, ANodeThatKeptOnlyTheLaterRunSaysSoAndStandsByForIt) {
  RecordReader reader = reader_at(0);
  told(reader);
  send(0, 1, 100);
  send(1, 1, 2000);
  told(reader);
  const records::Position before = required(position);
  send(0, 101, 110);  // Or the whole venue would seem to have begun again.
  send(1, 1, 500, 2);
  RecordReader standby = reader_at(1);
  told(standby);
  send(1, 501, 2500, 2);
  told(reader);
  RecordReader from_after = reader_at(1, position);
  send(1, 2501, 2510, 2);
  EXPECT_THAT(told(from_after), ElementsAre("1 add 2501-2510"));
  RecordReader from_before = reader_at(1, before);
  EXPECT_THAT(told(from_before),
              ElementsAre("1 missed 2001-0", "0 missed 101-110", "1 missed 1-2510", "snapshot of 2618"));
}

TEST_F(RecordRestarts, AReaderThatSleptThroughARestartIsTold) {
  RecordReader reader = reader_at(0);
  told(reader);
  send(0, 1, 100);
  send(1, 1, 2000);
  told(reader);
  send(0, 101, 110);
  send(1, 1, 40'000, 2);
  EXPECT_THAT(told(reader),
              ElementsAre("1 missed 2001-0", "0 missed 101-110", "1 missed 1-40000", "snapshot of 40108"));
}

TEST_F(RecordRestarts, APositionKnowsWhichOfTwoSessionsOfOneNameAndDateItIsOf) {
  RecordReader reader = reader_at(0);
  RecordReader standby = reader_at(1);
  told(reader);
  send(0, 1, 1500);
  told(reader);
  const records::Position before = required(position);
  send(0, 1501, 2000);
  told(reader);
  send(0, 1, 2500, 2);
  told(reader);
  ASSERT_EQ(required(position).session, before.session);
  RecordReader from_before = reader_at(1, before);
  EXPECT_THAT(told(from_before), ElementsAre("0 add 1501-2000", "0 clear 0-0", "0 add 2-2500"));
}

}  // namespace
}  // namespace depthwall::test
