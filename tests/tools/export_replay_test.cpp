// Whole days of every feed: exported orders, played through plain maps, give the books and the ticks.
#include <fmt/format.h>

#include "tests/support/capture_files.hpp"
#include "tests/support/exported_rows.hpp"
#include "tests/support/simulated_day.hpp"
#include "tests/support/tangled_flow.hpp"

namespace depthwall::test {
namespace {

// Knows nothing of feeds. Any row that does not fit the orders before it throws.
class OrderReplay {
 public:
  void play(const CsvRows& row) {
    Book& book = books_[row["symbol"]];
    const std::string& action = row["action"];
    if (action == "clear") {
      book = {};
      return;
    }
    const Order said{row["side"] == "B" ? kBid : kAsk, static_cast<Price>(row.number("price")), row.number("shares")};
    const u64 id = row.number("order_id");
    if (action == "add") {
      if (!book.orders.emplace(id, said).second) throw std::logic_error("an order was added twice");
      return book.count(said, 1);
    }
    Order& order = book.orders.at(id);
    book.count(order, -1);
    if (action != "modify" && (order.side != said.side || order.price != said.price || order.shares < said.shares))
      throw std::logic_error("a row does not fit its order");
    order = action == "modify" ? said : Order{order.side, order.price, order.shares - said.shares};
    order.shares == 0 ? void(book.orders.erase(id)) : book.count(order, 1);
  }

  [[nodiscard]] std::vector<Level> levels(const std::string& symbol, Side side) const {
    std::vector<Level> levels;
    for (const auto& [price, level] : books_.at(symbol).sides[side]) levels.push_back(level);
    if (side == kBid) std::ranges::reverse(levels);
    return levels;
  }

  // As `book --depth all --format csv` has them.
  [[nodiscard]] std::string book_csv(bool has_counts) const {
    std::string csv = "symbol,side,level,price,shares,orders\n";
    for (const auto& [symbol, book] : books_) {
      for (const Side side : {kBid, kAsk}) {
        int place = 0;
        for (const Level& level : levels(symbol, side)) {
          csv += fmt::format("{},{},{},{},{},{}\n", symbol, side == kBid ? 'B' : 'S', ++place,
                             format_price(level.price), level.shares, has_counts ? std::to_string(level.orders) : "");
        }
      }
    }
    return csv;
  }

 private:
  struct Order {
    Side side;
    Price price;
    u64 shares;
  };

  struct Book {
    std::map<u64, Order> orders;
    std::array<std::map<Price, Level>, 2> sides;

    void count(const Order& order, int sign) {
      Level& level = sides[order.side][order.price];
      level = {order.price, level.shares + sign * order.shares, level.orders + sign, 0};
      if (level.orders == 0) sides[order.side].erase(order.price);
    }
  };

  std::map<std::string, Book> books_;
};

class ExportReplay : public ExportTest {
 protected:
  static std::string replayed_books(const std::string& file, bool has_counts, int code = 0) {
    OrderReplay replay;
    for (CsvRows row(csv_of("orders", {file, "--prices", "fixed"}, code)); row.next();) replay.play(row);
    return replay.book_csv(has_counts);
  }

  [[nodiscard]] std::string simulated(Feed feed) const {
    std::string file = folder.path(test_name(feed) + ".pcap");
    EXPECT_EQ(run({"sim", "--feed", std::string(name_of(feed)), "--messages", "20000", "--halt-every", "3000",
                   "--output", file})
                  .code,
              0);
    return file;
  }

  // Of one channel, so that sequences give the order.
  static void expect_ticks_follow_orders(const std::string& file) {
    constexpr std::size_t kDepth = 3;
    OrderReplay replay;
    CsvRows order(csv_of("orders", {file, "--prices", "fixed"}));
    bool has_order = order.next();
    int ticks = 0;
    for (CsvRows tick(csv_of("ticks", {file, "--prices", "fixed", "--depth", "3"})); tick.next(); ++ticks) {
      for (; has_order && order.number("sequence") <= tick.number("sequence"); has_order = order.next())
        replay.play(order);
      for (const auto& [side, name] : {std::pair(kBid, "bid"), {kAsk, "ask"}}) {
        const std::vector<Level> levels = replay.levels(tick["symbol"], side);
        for (std::size_t place = 0; place < kDepth; ++place) {
          const auto cell = [&](const char* what) { return tick[fmt::format("{}_{}_{}", name, what, place + 1)]; };
          ASSERT_EQ(cell("price") + " " + cell("shares") + " " + cell("orders"),
                    place < levels.size()
                        ? fmt::format("{} {} {}", levels[place].price, levels[place].shares, levels[place].orders)
                        : "  ")
              << "at sequence " << tick["sequence"];
        }
      }
    }
    EXPECT_GT(ticks, 1000);
  }
};

TEST_P(ExportReplay, OrdersOfEveryFeedGiveItsBooks) {
  for (const Feed feed : kFeeds) {
    const std::string file = simulated(feed);
    const std::string books = run({"book", file, "--backend", "cpu", "--depth", "all", "--format", "csv"}).out;
    EXPECT_GT(books.size(), 1000);
    EXPECT_TRUE(replayed_books(file, counts_orders(feed)) == books) << name_of(feed);
  }
}

TEST_P(ExportReplay, TangledFlowsGiveTheReferencesBooksAndTicksWithTheirCounts) {
  for (const Feed feed : kModifyingFeeds) {
    SCOPED_TRACE(test_name(feed));
    Messages messages = TangledFlow(feed, 1).messages;
    if (feed != Feed::kIexDeepPlus)
      messages.insert(messages.begin(), feed == Feed::kPitch ? Pitch::time(36000) : Pillar().time());
    TimedPcap capture;
    for (std::size_t sent = 0; sent < messages.size(); sent += 20)
      capture.add(packet_of(feed, sent + 1,
                            std::span(messages).subspan(sent, std::min<std::size_t>(20, messages.size() - sent))));
    const std::string file = folder.write("tangled.pcap", capture);
    OrderReplay replay;
    for (CsvRows row(csv_of("orders", {file, "--prices", "fixed"})); row.next();) replay.play(row);
    for (const auto& [name, book] : ReferenceDay(feed, messages).books_after(messages.size())) {
      EXPECT_EQ(replay.levels(name, kBid), std::get<1>(book));
      EXPECT_EQ(replay.levels(name, kAsk), std::get<2>(book));
    }
    expect_ticks_follow_orders(file);
  }
}

TEST_P(ExportReplay, ItchsTicksFollowItsOrdersAndItsTradesAreTheReferences) {
  const Messages day = simulated_day(Feed::kItch, "hot", 1, 20'000);
  const std::string file = folder.write("2026-01-02.itch", binary_file(day));
  expect_ticks_follow_orders(file);
  ReferenceBook reference;
  for (const Bytes& message : day) reference.apply(Feed::kItch, message);
  std::vector<ReferenceBook::Print> tape;
  for (CsvRows row(csv_of("trades", {file, "--prices", "fixed"})); row.next();) {
    if (row["kind"] != "break")
      tape.push_back({row["symbol"], static_cast<Price>(row.number("price")), row.number("shares")});
  }
  EXPECT_GT(tape.size(), 100);
  EXPECT_TRUE(tape == reference.tape);
}

TEST_P(ExportReplay, RealCapturesGiveTheirBooksAndTheAaplHourItsTrades) {
  DW_NEEDS_CAPTURES();
  const std::string aapl = capture("itch/aapl-2012-06-21.itch.gz");
  EXPECT_EQ(columns_of(csv_of("trades", {aapl}), {"shares"}).size(), 6268);
  EXPECT_TRUE(replayed_books(aapl, true) == read_text(capture("itch/aapl-2012-06-21.book.csv")));
  EXPECT_TRUE(replayed_books(capture("iex/deep-2026-07-13.pcap.zst"), false) ==
              read_text(capture("iex/deep-2026-07-13.book.csv")));
  EXPECT_TRUE(replayed_books(capture("pitch/edge-2014-11-11.pcapng"), true, 3) ==
              read_text(capture("pitch/edge-2014-11-11.book.csv")));
}

TEST_P(ExportReplay, ARealDbnFileGivesItsBooksAndTicks) {
  DW_NEEDS_CAPTURES();
  const std::string file = capture("dbn/esh4-glbx-mdp3-20231225.mbo.dbn.zst");
  EXPECT_TRUE(replayed_books(file, true) ==
              run({"book", file, "--backend", "cpu", "--depth", "all", "--format", "csv"}).out);
  expect_ticks_follow_orders(file);
}

DW_TEST_ON(ExportReplay, "cpu", "gpu");

using ExportBackends = ExportReplay;

TEST_P(ExportBackends, WriteTheSameRows) {
  for (const Feed feed : kFeeds) {
    const std::string file = simulated(feed);
    for (const char* schema : {"orders", "trades", "ticks", "bars", "status", "imbalances"}) {
      EXPECT_TRUE(csv_of(schema, {file}) == run({"export", file, "--backend", "cpu", "--schema", schema}).out)
          << name_of(feed) << " " << schema;
    }
  }
}

DW_TEST_ON(ExportBackends, "gpu");

using AnyNumberOfThreads = ExportReplay;

TEST_P(AnyNumberOfThreads, WritesTheSameRowsAndBooks) {
  for (const Feed feed : kFeeds) {
    const std::string file = simulated(feed);
    std::vector<Words> commands{{"book", file, "--depth", "all", "--format", "csv"}};
    for (const char* schema : {"orders", "trades", "ticks"}) commands.push_back({"export", file, "--schema", schema});
    for (const Words& command : commands) {
      const Outcome alone = run(command + Words{"--backend", "cpu", "--threads", "1"});
      EXPECT_EQ(alone.code, 0) << alone.err;
      EXPECT_TRUE(run(command + Words{"--backend", "cpu", "--threads", "7"}).out == alone.out)
          << name_of(feed) << " " << command.back();
    }
  }
}

DW_TEST_ON(AnyNumberOfThreads, "cpu");

}  // namespace
}  // namespace depthwall::test
