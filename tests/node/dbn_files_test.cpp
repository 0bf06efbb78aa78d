// Databento's DBN files, from their bytes to the books and what is published of them.
#include "tests/support/dbn_files.hpp"

#include <fmt/format.h>

#include "common/base/error.hpp"
#include "common/base/time_text.hpp"
#include "feeds/record_file.hpp"
#include "node/capture/open_capture.hpp"
#include "node/ingest.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/plain_dbn.hpp"

namespace depthwall::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Price kBest = 50 * kDollar;
constexpr u8 kLast = Mbo::kLast;

Bytes operator+(const Bytes& one, const Bytes& other) { return Fields().raw(one).raw(other); }

Mbo bid(u64 order, u32 size, u32 instrument = 1, Nanos time = kDbnMorning) {
  return {'A', 'B', order, size, kBest, kLast, instrument, time};
}

Mbo snapshot(char action, u64 order, u32 size, Nanos taken, u8 flags = 0) {
  return {action, 'B', order, size, kBest, static_cast<u8>(Mbo::kSnapshot | flags), 1, taken - 3 * kDay, taken};
}

std::vector<PlainDbn::Rung> rungs_of(const std::vector<Level>& levels) {
  std::vector<PlainDbn::Rung> rungs;
  rungs.reserve(levels.size());
  for (const Level& level : levels) rungs.push_back({level.price, static_cast<i64>(level.shares), level.orders});
  return rungs;
}

class DbnFiles : public OnBackend {
 protected:
  // Each book's name and the shares that it bids, with a `?` if it is marked. A `!` comes last if the venue is.
  std::string read(const Bytes& file, u32 depth = 0) { return read_path(folder.write("file", file), depth); }

  std::string read_path(const std::string& path, u32 depth = 0, std::optional<TypedTime> at = {}) {
    const Backend chosen = backend();
    EngineConfig config = small_engine();
    config.depth = depth;
    if (at) config.until = kNever;
    ingest.reset();
    frames = depth == 0 ? nullptr : std::make_unique<bench::Drain>(chosen, depth, std::size_t{1} << 20);
    ingest =
        std::make_unique<Ingest>(open_capture(path, {}, kFlatOut), chosen, config, make_driver(GetParam(), config));
    if (at) ingest->stop_at(*at);
    while (!ingest->finished()) ingest->step(0);
    while (frames && !frames->is_current(ingest->engine())) {
      frames->step(ingest->engine());
      ingest->step(0);
    }
    books = ingest->engine().books();
    std::ranges::sort(books, {}, &FullBook::name);
    std::vector<std::string> words;
    for (const FullBook& book : books) {
      u64 shares = 0;
      for (const Level& level : book.sides[kBid]) shares += level.shares;
      words.push_back(fmt::format("{}={}{}", book.name, shares, book.incomplete ? "?" : ""));
    }
    if (!is_trusted(ingest->state(0))) words.emplace_back("!");
    std::string text = fmt::format("{}", fmt::join(words, " "));
    EXPECT_EQ(ingest->suspicions().empty(), text.find_first_of("?!") == std::string::npos);
    return text;
  }

  std::string refusal(const Bytes& file) {
    try {
      return read(file);
    } catch (const Failure& failure) {
      return failure.what();
    }
  }

  const SymbolImage& published(const std::string& name) { return *frames->settle().by_name().find(name)->second; }

  TempFolder folder;
  DbnFile cme;
  DbnFile nasdaq{.publisher = 2};
  std::unique_ptr<bench::Drain> frames;
  std::unique_ptr<Ingest> ingest;
  std::vector<FullBook> books;
};
DW_TEST_ON(DbnFiles, "cpu", "threads", "gpu", "shuffled");

TEST_P(DbnFiles, EveryVersionGivesTheSameBooksWithOrWithoutSendTimes) {
  const std::vector<Mbo> day{bid(1, 100),
                             bid(1, 7, 2),
                             bid(2, 10),
                             bid(3, 1),
                             {'C', 'B', 1, 30},
                             {'M', 'B', 2, 25, kBest - kMillionth},
                             {'M', 'A', 3, 4, 2 * kBest},
                             {'T', 'A', 9, 5},
                             {'F', 'B', 1, 5},
                             {'N'}};
  for (const u8 version : {1, 2, 3}) {
    for (const bool ts_out : {false, true}) {
      const Bytes file = DbnFile{version, ts_out}.of(day);
      ASSERT_EQ(read(ts_out ? zstd(file) : file), "ABC=95 XYZ=7");
      EXPECT_THAT(books[0].sides[kBid], ElementsAre(Level{kBest, 70, 1}, Level{kBest - kMillionth, 25, 1}));
      EXPECT_THAT(books[0].sides[kAsk], ElementsAre(Level{2 * kBest, 4, 1}));
      EXPECT_EQ(ingest->totals().sequence, day.size());
      EXPECT_EQ(format_date(ingest->clock().date()), "2024-07-02");
    }
  }
}

TEST_P(DbnFiles, ATradeCountsOnceAndALadderWaitsForItsEventToEnd) {
  const std::vector<Mbo> event{{'T', 'A', 9, 30, kBest, 0}, {'F', 'B', 1, 30, kBest, 0}, {'C', 'B', 1, 30, kBest, 0}};
  const Bytes open = cme.of({bid(1, 100)}) + cme.records(event);
  EXPECT_EQ(read(open + cme.record({'N'}), 5), "ABC=70");
  EXPECT_EQ(published("ABC").volume(), 30);
  EXPECT_THAT(published("ABC").ladder(kBid), ElementsAre(Level{kBest, 70, 1}));

  EXPECT_EQ(read(open, 5), "ABC=70 !");
  EXPECT_THAT(ingest->suspicions(), Contains(HasSubstr("middle of an event")));
  EXPECT_THAT(published("ABC").ladder(kBid), testing::Not(Contains(Level{kBest, 70, 1})));
}

TEST_P(DbnFiles, ABookThatBeginsMidSessionIsMarkedUnlessItHasAClearOrASnapshot) {
  cme.start = nasdaq.start = kDbnMorning;
  EXPECT_EQ(read(cme.of({bid(1, 5), {.action = 'R', .flags = 0, .instrument = 2}, bid(1, 7, 2, kDbnMorning + 1)})),
            "ABC=5? XYZ=7");
  EXPECT_THAT(ingest->notices(), Contains(HasSubstr("mid-session")));
  EXPECT_EQ(read(cme.of({snapshot('A', 1, 5, kDbnMorning), bid(2, 1)})), "ABC=6");
  EXPECT_EQ(read(nasdaq.of({bid(1, 5)})), "ABC=5?");
  cme.start = nasdaq.start = kDbnMidnight + 8 * kHour;  // 04:00 in New York.
  EXPECT_EQ(read(nasdaq.of({bid(1, 5)})), "ABC=5");
  EXPECT_EQ(read(cme.of({bid(1, 5)})), "ABC=5?");
}

TEST_P(DbnFiles, ARecordThatIsFlaggedOrCannotBeRepresentedMarksOnlyItsBook) {
  for (const Mbo& odd : std::vector<Mbo>{{'N', 'N', 0, 0, 0, kLast | Mbo::kBadBook},
                                         {'A', 'B', 2, 1, -kDollar},
                                         {'A', 'B', 2, 1, kBest + 1},
                                         {'A', 'B', 2, 1, INT64_MAX},
                                         {'M', 'B', 1, 1, kPriceMax + kDollar},
                                         {'T', 'B', 0, 1, -kDollar},
                                         {'A', 'N', 2, 1},
                                         {'A', 'B', 0, 1, kBest, kLast | 0x40},
                                         {'A', 'B', 0, 1, kBest, kLast | 0x10},
                                         {'C', 'B', 2, 1},
                                         {'Z'}}) {
    EXPECT_EQ(read(cme.of({bid(1, 5), bid(1, 7, 2), odd})), "ABC=5? XYZ=7") << odd.action << odd.price;
  }
}

TEST_P(DbnFiles, ANameThatIsMissingTooLongOrTakenGivesWayToTheId) {
  cme.mappings = {
      {"ESH4-ESM4", 1},  {"SPY   240702C00500000", 2},  {"SPY   240702C00510000", 3}, {"ES.c.0", 4}, {"ES.c.0", 5},
      {"lower.case", 6}, {"OLD", 7, 20240601, 20240702}};
  std::vector<Mbo> orders;
  for (u32 instrument = 1; instrument <= 7; ++instrument) orders.push_back(bid(1, instrument, instrument));
  orders.push_back(bid(1, 8, UINT32_MAX));
  EXPECT_EQ(read(cme.of(orders)), "2=2 3=3 4294967295=8 5=5 6=6 7=7 ES.c.0=4 ESH4-ESM4=1");
  EXPECT_THAT(ingest->notices(), Contains(HasSubstr("6, such as 2 for SPY   240702C00500000")));

  cme.mappings = {{"2", 1}};
  EXPECT_EQ(read(cme.of({bid(1, 1), bid(2, 2, 2)})), "2=1 !");
}

TEST_P(DbnFiles, ALiveSessionIsNamedByItsRecordsAndItsOtherSchemasAreSkipped) {
  for (const u8 version : {1, 2, 3}) {
    const DbnFile live{.version = version, .ts_out = true, .schema = 0xFFFF, .mappings = {}};
    const Bytes definition = Fields()
                                 .big(version < 3 ? 184 : 222, 0)
                                 .raw(live.symbol("NQU4"))
                                 .big(version == 1   ? 2
                                      : version == 2 ? 1
                                                     : 3,
                                      0);
    EXPECT_EQ(read(live.metadata() + live.mapping_record(1, "ESU4") + live.record(0x13, 2, kDbnMorning, definition) +
                   live.record(0, 1, kDbnMorning, Bytes(32)) + live.records({bid(1, 5), bid(1, 7, 2)})),
              "ESU4=5 NQU4=7");
  }
}

TEST_P(DbnFiles, ASnapshotReplacesItsBookAtTheTimeThatItWasTaken) {
  const Nanos later = kDbnMorning + kMinute;
  const Bytes start = cme.of({snapshot('A', 1, 5, kDbnMidnight), bid(2, 1)});
  EXPECT_EQ(read(start + cme.records({snapshot('A', 1, 4, later), snapshot('A', 3, 3, later), bid(1, 7, 2, later)})),
            "ABC=7 XYZ=7");
  EXPECT_EQ(ingest->span().first, kDbnMidnight);
  EXPECT_EQ(ingest->span().last, later);
  EXPECT_EQ(read(start + cme.records({snapshot('R', 0, 0, later), snapshot('A', 1, 4, later, kLast)})), "ABC=4");
  EXPECT_EQ(read(start + cme.records({snapshot('R', 0, 0, later), snapshot('A', 1, 4, later)})), "ABC=4 !");
}

TEST_P(DbnFiles, EachDayIsASessionWhereItsBooksAreKnownToStartOver) {
  const Nanos next = kDbnMorning + kDay;
  EXPECT_EQ(read(nasdaq.of({{.action = 'R', .time = kDbnMidnight, .received = kDbnMidnight}})), "ABC=0");
  EXPECT_EQ(format_date(ingest->clock().date()), "2024-07-02");

  nasdaq.mappings = {{"ABC", 1, 20240702, 20240703}, {"XYZ", 1, 20240703, 20240704}, {"ABC", 2, 20240703, 20240704}};
  EXPECT_EQ(read(nasdaq.of({bid(1, 5), bid(1, 6, 1, next), bid(1, 7, 2, next)})), "ABC=7 XYZ=6");
  EXPECT_EQ(format_date(ingest->clock().date()), "2024-07-03");

  cme.start = kDbnMorning;
  EXPECT_EQ(read(cme.of({bid(1, 5), snapshot('A', 1, 4, kDbnMidnight + kDay), bid(2, 2, 1, next)})), "ABC=6");
  EXPECT_EQ(ingest->totals().sequence, 2);

  cme.start = kDbnMidnight;
  EXPECT_EQ(read(cme.of({bid(1, 5), bid(2, 2, 1, next)})), "ABC=7");
  cme.mappings = nasdaq.mappings;
  EXPECT_EQ(read(cme.of({bid(1, 5), bid(2, 2, 2, next)})), "ABC=7?");
}

TEST_P(DbnFiles, DamageMarksTheVenueAndSaysWhere) {
  const Bytes start = cme.of({bid(1, 5)});
  const Bytes whole = cme.record(bid(2, 1));
  const auto with = [&](std::size_t at, u8 byte) {
    Bytes record = whole;
    record[at] = byte;
    return record + whole;
  };
  const std::vector<std::pair<Bytes, std::string>> endings{
      {Bytes(whole.begin(), whole.end() - 1), "cut short"},
      {with(0, 0), "length of 0"},
      {with(0, 15), "length of 60"},
      {with(1, 0x77), "type 0x77"},
      {with(2, 9), "publishers 1 and 9"},
      {start, "joined"},
      {cme.record(0x15, 0, kDbnMorning, Fields().text("Too slow").big(4, 0)), "Too slow"},
      {cme.record({.action = 'N', .time = -1, .received = -1}), "no time"},
      {cme.record(bid(2, 1, 1, kDbnMorning - kDay)), "earlier day"},
      {cme.record(bid(2, 1, 1, kDbnMorning + 9 * kDay)), "later day"}};
  for (const auto& [ending, cause] : endings) {
    EXPECT_EQ(read(start + ending), "ABC=5 !") << cause;
    EXPECT_THAT(ingest->suspicions(),
                Contains(testing::AllOf(HasSubstr(cause), HasSubstr(fmt::format("byte {}", start.size())))));
  }
  Bytes cut = zstd(start) + zstd(whole);
  cut.pop_back();
  EXPECT_THAT(read(cut), testing::EndsWith("!"));
}

TEST_P(DbnFiles, OtherSchemasAndVersionsAndDamagedMetadataAreRefused) {
  EXPECT_THAT(refusal(DbnFile{.schema = 4}.metadata()), HasSubstr("schema trades"));
  EXPECT_THAT(refusal(DbnFile{.version = 4}.metadata()), HasSubstr("version 4"));
  Bytes metadata = cme.metadata();
  EXPECT_THAT(refusal({metadata.begin(), metadata.begin() + 20}), HasSubstr("cut short"));
  EXPECT_THAT(refusal({metadata.begin(), metadata.end() - 1}), HasSubstr("ends in its metadata"));
  metadata[115] = 0xFF;
  EXPECT_THAT(refusal(metadata), HasSubstr("damaged"));
}

TEST_P(DbnFiles, LargeMetadataIsReadAndTooManySymbolsMarkTheVenue) {
  std::vector<Mbo> orders;
  for (u32 instrument = 3; instrument <= 70'000; ++instrument) {
    cme.mappings.push_back({fmt::format("S{}", instrument), instrument});
    orders.push_back(bid(1, 1, instrument));
  }
  EXPECT_EQ(read(cme.of({orders.back()})), "S70000=1");
  if (GetParam() == "shuffled") return;
  read(cme.of(orders));
  EXPECT_EQ(ingest->state(0), State::kIncomplete);
}

TEST_P(DbnFiles, RealFuturesOrdersGiveThePlainBook) {
  DW_NEEDS_CAPTURES();
  const std::string path = capture("dbn/esh4-glbx-mdp3-20231225.mbo.dbn.zst");
  PlainDbn plain;
  for (const std::string& record : PlainDbn::records_in(path)) plain.apply(record);
  ASSERT_EQ(plain.orders.size(), 11'217);
  for (const u32 depth : {0, 10}) {
    read_path(path, depth);
    EXPECT_THAT(ingest->suspicions(), IsEmpty());
    EXPECT_EQ(ingest->totals().sequence, 68'792);
    ASSERT_EQ(books.size(), 1);
    EXPECT_EQ(rungs_of(books[0].sides[kBid]), plain.ladder('B'));
    EXPECT_EQ(rungs_of(books[0].sides[kAsk]), plain.ladder('A'));
  }
  EXPECT_EQ(published("ESH4").volume(), plain.volume);
  EXPECT_THAT(rungs_of(published("ESH4").ladder(kAsk)), testing::ElementsAreArray(plain.ladder('A').data(), 10));
  EXPECT_EQ(format_date(ingest->clock().date()), "2023-12-25");
}

TEST_P(DbnFiles, RealStockOrdersGiveDatabentosOwnLevels) {
  DW_NEEDS_CAPTURES();
  const std::vector<std::string> records = PlainDbn::records_in(capture("dbn/nvda/test_data.mbp-10.dbn.zst"));
  ASSERT_EQ(records.size(), 4);
  for (const std::string& record : records) {
    const TypedTime at = parse_time(format_time_exactly(PlainDbn::at<i64>(record, 8)), "--at");
    EXPECT_THAT(read_path(capture("dbn/nvda/test_data.mbo.dbn.zst"), 0, at), testing::MatchesRegex("NVDA=[0-9]+"));
    for (const Side side : {kBid, kAsk}) {
      std::vector<PlainDbn::Rung> levels;
      for (std::size_t level = 48; level < record.size(); level += 32) {
        const auto size = PlainDbn::at<u32>(record, level + 16 + 4 * side);
        const auto orders = PlainDbn::at<u32>(record, level + 24 + 4 * side);
        if (size != 0) levels.push_back({PlainDbn::at<i64>(record, level + 8 * side), size, orders});
      }
      EXPECT_EQ(rungs_of(books.at(0).sides[side]), levels);
    }
  }
}

TEST_P(DbnFiles, DatabentosOwnVectorsBeginMidSessionOrHaveNoOrders) {
  DW_NEEDS_CAPTURES();
  for (const int version : {1, 2, 3}) {
    const auto path = [&](const char* schema) {
      return capture(fmt::format("dbn/test_data.{}.v{}.dbn.zst", schema, version));
    };
    EXPECT_EQ(read_path(path("mbo")), "ESH1=0?");
    for (const char* schema : {"trades", "mbp-1", "mbp-10", "definition"})
      EXPECT_THAT([&] { read_path(path(schema)); },
                  testing::ThrowsMessage<Failure>(HasSubstr(fmt::format("schema {},", schema))));
  }
}

TEST(DbnMessages, SayWhoTookAndWhichCancelsAreExecutions) {
  const DbnFile file;
  const Bytes records = file.records({{'T', 'A', 9, 30},
                                      {'F', 'B', 1, 30},
                                      {'C', 'B', 2, 30},
                                      {'C', 'B', 1, 30},
                                      {'C', 'B', 1, 30},
                                      {'T', 'B', 9, 1},
                                      {'F', 'A', 3, 1},
                                      {.action = 'C', .side = 'A', .order = 3, .size = 1, .time = kDbnMorning + 1},
                                      {'T', 'N', 0, 1},
                                      {'T', 'N', 0, 1},
                                      {'F', 'N', 4, 1}});
  RecordReader reader(read_metadata(file.metadata(), "file"));
  std::vector<std::string> told;
  for (ByteView rest = records; !rest.empty(); rest = rest.subspan(56)) {
    ASSERT_EQ(reader.look(rest, true).bytes, 56);
    std::array<u8, 2 * dbn::kBlockBytes> blocks{};
    ASSERT_EQ(reader.take(rest, blocks.data()), 1);
    const Message message = dbn::decode(&blocks[2], dbn::kEntryBytes);
    if (message.action == Action::kReduce) told.emplace_back(message.is_execution ? "execute" : "cancel");
    if (message.action != Action::kTrade) continue;
    const char* kind = message.trade_kind == TradeKind::kCross ? "cross" : "hidden";
    told.push_back(message.aggressor != 0 ? std::string(1, static_cast<char>(message.aggressor)) : kind);
  }
  EXPECT_THAT(told, ElementsAre("S", "cancel", "execute", "cancel", "B", "cancel", "hidden", "cross"));
}

TEST(DbnMessages, KeepTheirReceiveTimesWhenAsked) {
  const TempFolder folder;
  const Bytes file = DbnFile().of({bid(1, 1), bid(2, 1), bid(3, 1, 1, kDbnMorning + 1)});
  Ingest ingest(open_capture(folder.write("file", file), {}, kFlatOut, {.keeps_receive_times = true}), {},
                small_engine());
  while (!ingest.finished()) ingest.step(0);
  const RxRing& ring = ingest.sequencer().ring();
  ASSERT_EQ(ring.head().packets, 2);
  EXPECT_EQ(ring.received_at(0), kDbnMorning + kMicrosecond);
  EXPECT_EQ(ring.received_at(1), kDbnMorning + kMicrosecond + 1);
}

}  // namespace
}  // namespace depthwall::test
