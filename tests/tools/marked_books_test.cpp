// What `book` and a node make of halts, of crossed books and of input that they do not understand.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/dated_captures.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class MarkedBooks : public OnBackend {
 protected:
  [[nodiscard]] Outcome book(const Bytes& file, const Words& flags = {}, const std::string& name = "day") const {
    return run(Words{"book", folder.write(name, file), "--backend", GetParam(), "--max-orders", "1000"} + flags);
  }

  [[nodiscard]] Process node(const Bytes& file, const Words& flags = {}) const {
    return Process(Words{"node", "--venue", "V", "--file", folder.write("served", file), "--speed", "max", "--listen",
                         ":0", "--backend", GetParam(), "--max-orders", "1000"} +
                   flags);
  }

  // The state of each row.
  static std::string states(const Outcome& json) {
    std::string text;
    for (const auto& row : nlohmann::json::parse(json.out))
      text += fmt::format("{} {};", row["symbol"].get<std::string>(), row["state"].get<std::string>());
    return text;
  }

  static Bytes capture_of(const Messages& packets) {
    DatedCapture file;
    for (const Bytes& packet : packets) file.packet(Pillar::kTenOClock * kSecond, packet);
    return file;
  }

  TempFolder folder;
  Words json{"--format", "json"};
  Itch abc;
  Itch xyz{2, "XYZ"};
};

TEST_P(MarkedBooks, AnotherDialectIsAFailureAndNeverRight) {
  Messages packets{mold_packet(1, Messages{abc.start('S').letter('O')})};
  for (u64 n = 2; n < 40; ++n) packets.push_back(mold_packet(n, Messages{abc.start(n % 2 == 0 ? 'a' : 'A').big(8, n)}));
  const Outcome outcome = book(capture_of(packets), {"--feed", "itch"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("another version or dialect"));
  const Process served = node(capture_of(packets), {"--feed", "itch"});
  EXPECT_TRUE(reaches(served, "V incomplete"));
}

TEST_P(MarkedBooks, AFeedThatTurnsIntoAnotherDialectIsSuspect) {
  Messages day(2000, abc.directory());
  day.push_back(abc.add(1, 'B', 1, 1));
  day.insert(day.end(), 1500, abc.start('a').big(8, 1));
  const Outcome outcome = book(binary_file(day));
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("another version or dialect"));
}

TEST_P(MarkedBooks, Itch52IsRead) {
  const auto in_session = [](u8 session, const Bytes& message) -> Bytes {
    return Fields().big(1, session).raw(message);
  };
  const Outcome outcome =
      book(capture_of({mold_packet(1, Messages{in_session(1, Fields().raw(abc.directory()).letter('N')),
                                               in_session(1, abc.add(1, 'B', 100, 1'000'000)),
                                               in_session(2, abc.replace(1, 2, 70, 1'000'000)),
                                               in_session(2, abc.add(3, 'B', 5, 1'000'000))})}),
           {"--format", "csv"});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("ABC,B,1,100.0000,75,2"));
}

TEST_P(MarkedBooks, AnOperationalHaltIsOfOneMarket) {
  const auto halt = [&](char market, char code) -> Bytes {
    return abc.start('h').text(abc.stock, 8).letter(market).letter(code);
  };
  const Bytes order = abc.add(1, 'B', 1, 1);
  EXPECT_EQ(states(book(binary_file(Messages{order, halt('X', 'H')}), json)), "ABC closed;");
  EXPECT_EQ(states(book(binary_file(Messages{order, halt('Q', 'H'), halt('X', 'T')}), json)), "ABC halted;");
  const Bytes on_bx = binary_file(Messages{order, halt('B', 'H')});
  EXPECT_EQ(states(book(on_bx, json + Words{"--market", "bx"})), "ABC halted;");
  EXPECT_EQ(states(book(on_bx, json, "20191230.BX_ITCH_50")), "ABC halted;");
}

TEST_P(MarkedBooks, ASymbolAbsentFromTheOpeningSpinIsHalted) {
  Messages day{abc.start('S').letter('O'), abc.directory(),       xyz.directory(),      abc.status('T'),
               abc.start('S').letter('S'), abc.add(1, 'B', 1, 1), xyz.add(2, 'B', 1, 1)};
  EXPECT_EQ(states(book(binary_file(day), json)), "ABC closed;XYZ halted;");
  const Process served = node(binary_file(day));
  ASSERT_TRUE(reaches(served, "V closed"));
  EXPECT_EQ(states(run(Words{"book", "--from", served.address()} + json)), "ABC closed;XYZ halted;");
  day.push_back(xyz.status('T'));
  EXPECT_EQ(states(book(binary_file(day), json)), "ABC closed;XYZ closed;");
}

TEST_P(MarkedBooks, ACrossedBookSaysSo) {
  EXPECT_THAT(book(binary_file(Messages{abc.add(1, 'B', 1, 20), abc.add(2, 'S', 1, 10)})).out,
              HasSubstr("ABC (crossed)"));
}

TEST_P(MarkedBooks, EverySuspectBookIsListed) {
  Messages day;
  std::string names;
  for (u16 locate = 10; locate < 40; ++locate) {
    const Itch stock{locate, fmt::format("S{}", locate)};
    day.insert(day.end(), {stock.add(locate, 'B', 1, 1), stock.remove(100 + locate)});
    names += " " + stock.stock;
  }
  const Outcome outcome = book(binary_file(day), json);
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("incomplete books:" + names));
  EXPECT_THAT(states(outcome), AllOf(HasSubstr("S39 incomplete;"), Not(HasSubstr("closed"))));
}

TEST_P(MarkedBooks, MissingPillarMappingsAreSaidTheSameWayEachTime) {
  const Pillar one;
  const Pillar other{.index = 9};
  const Bytes slice =
      capture_of({pillar_packet(500, Messages{one.time(), one.add(1, 'B', 1, 1), other.add(2, 'B', 1, 1)})});
  const Outcome first = book(slice, {"--feed", "pillar"});
  EXPECT_EQ(first.code, 3);
  EXPECT_THAT(first.err, HasSubstr("symbol mapping is missing"));
  const Outcome second = book(slice, {"--feed", "pillar"});
  EXPECT_EQ(first.out, second.out);
  EXPECT_EQ(first.err.substr(first.err.find("incomplete books")),
            second.err.substr(second.err.find("incomplete books")));
}

TEST_P(MarkedBooks, BooksThatAreSuspectThroughTheirVenueOrChannelAreCounted) {
  const auto count_in = [&](const Messages& packets) {
    const Process served = node(capture_of(packets));
    EXPECT_TRUE(reaches(served, "V incomplete"));
    nlohmann::json venue;
    EXPECT_TRUE(eventually([&] {
      venue = nlohmann::json::parse(run(Words{"status", "--from", served.address()} + json).out)["venues"][0];
      return venue["symbols"] == 3;
    }));
    return venue["symbols_incomplete"];
  };
  EXPECT_EQ(count_in({mold_packet(1, Messages{abc.directory(), xyz.directory()}),
                      mold_packet(9, Messages{Itch{3, "QQQ"}.directory()})}),
            3);
  const auto order = [](const std::string& stock, u64 id) { return Messages{Pitch{stock}.add(id, 'B', 1, 1)}; };
  EXPECT_EQ(count_in({pitch_packet(1, order("ABC", 1)), pitch_packet(1, order("XYZ", 1), 2),
                      pitch_packet(9, order("ABD", 2))}),
            2);
}

TEST_P(MarkedBooks, ABookCutToThePublishedDepthSaysSo) {
  const Process served = node(
      binary_file(Messages{abc.add(1, 'B', 1, 1), abc.add(2, 'B', 1, 2), abc.add(3, 'B', 1, 3)}), {"--depth", "2"});
  ASSERT_TRUE(reaches(served, "V closed"));
  EXPECT_THAT(run({"book", "--from", served.address(), "--depth", "all"}).err, HasSubstr("published depth of 2"));
  EXPECT_EQ(run({"book", "--from", served.address(), "--depth", "2"}).err, "");
}

DW_TEST_ON(MarkedBooks, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
