// `depthwall ticks`, as a user runs it.
#include <fmt/format.h>

#include "common/market/market_text.hpp"
#include "node/capture/pcap_writer.hpp"
#include "tests/support/captured_messages.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tick_rig.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

std::string rows_of(const Ticks& ticks, std::size_t depth) {
  std::string text;
  for (const ReferenceTick& tick : ticks) {
    if (!tick.moved) continue;
    text += fmt::format("{}.{:09},{}", format_time(tick.time), tick.time % kSecond, tick.symbol);
    for (std::size_t level = 0; level < depth; ++level) {
      for (const ReferenceTick::Side* side : {&tick.bids, &tick.asks}) {
        const auto [price, shares] = level < side->size() ? (*side)[level] : std::pair<Millionths, u64>();
        text += shares == 0 ? ",,"
                            : fmt::format(",{}.{:04},{}", price / kMillionthsInDollar,
                                          price % kMillionthsInDollar / 100, shares);
      }
    }
    text += '\n';
  }
  return text;
}

std::string without_heading(const std::string& csv) { return csv.substr(csv.find('\n') + 1); }

class TicksCommand : public OnBackend {
 protected:
  static Outcome ticks(const Words& words) { return run(Words{"ticks", "--backend", GetParam()} + words); }

  static void expect_reference_rows(const std::string& file, Feed feed, Framing framing) {
    const Outcome outcome = ticks({file});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    const std::string expected = rows_of(reference_ticks(feed, messages_in(file, framing)), 5);
    EXPECT_GT(expected.size(), 1'000'000);
    EXPECT_TRUE(without_heading(outcome.out) == expected) << file;
  }

  const TempFolder folder;
};

TEST_P(TicksCommand, WritesTheStatedColumnsAndKeepsSymbolsText) {
  const Itch odd{1, "=A,\"B", 9 * kHour + 5 * kSecond + 7};
  const Messages day{odd.add(1, 'S', 100, 1'234'500), odd.status('H'), odd.add(2, 'B', 5, 1), odd.remove(1)};
  const Outcome outcome = ticks({folder.write("day", binary_file(day)), "--depth", "2"});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "time,symbol,bid_price_1,bid_shares_1,ask_price_1,ask_shares_1,"
            "bid_price_2,bid_shares_2,ask_price_2,ask_shares_2\n"
            "09:00:05.000000007,\"'=A,\"\"B\",,,123.4500,100,,,,\n"
            "09:00:05.000000007,\"'=A,\"\"B\",0.0001,5,123.4500,100,,,,\n"
            "09:00:05.000000007,\"'=A,\"\"B\",0.0001,5,,,,,,\n");
}

TEST_P(TicksCommand, RealCapturesEqualTheReferenceRowForRow) {
  DW_NEEDS_CAPTURES();
  expect_reference_rows(capture("itch/aapl-2012-06-21.itch.gz"), Feed::kItch, Framing::kBare);
  expect_reference_rows(capture("iex/deep-2026-07-13.pcap.zst"), Feed::kIexDeep, Framing::kIexTp);
}

TEST_P(TicksCommand, ProfileHotEqualsTheReferenceAndCompressesToTheSameRows) {
  const std::string day = folder.path("day");
  ASSERT_EQ(run({"sim", "--profile", "hot", "--messages", "400000", "--output", day}).code, 0);
  expect_reference_rows(day, Feed::kItch, Framing::kBare);

  ASSERT_EQ(ticks({day, "--output", folder.path("ticks.csv")}).code, 0);
  ASSERT_EQ(ticks({day, "--output", folder.path("ticks.csv.zst")}).code, 0);
  const std::string plain = read_text(folder.path("ticks.csv"));
  EXPECT_LT(3 * std::filesystem::file_size(folder.path("ticks.csv.zst")), plain.size());
  EXPECT_TRUE(std::ranges::equal(unpacked_file(folder.path("ticks.csv.zst")), plain));
}

TEST_P(TicksCommand, SuspectInputGivesRowsAndExitsThree) {
  const Itch abc;
  Bytes file = binary_file(Messages{abc.add(1, 'B', 1, 1), abc.remove(9), abc.remove(1)});
  file.pop_back();
  const Outcome outcome = ticks({folder.write("day", file), "--depth", "1"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(without_heading(outcome.out), "10:00:00.000000000,ABC,0.0001,1,,\n");
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("cut short"), HasSubstr("incomplete books: ABC")));
}

TEST_P(TicksCommand, ANewSessionStartsFromEmptyBooksAndKeepsTheOldOnesSuspicions) {
  const Itch first;
  const Itch second{1, "XYZ"};
  const auto header = pcap_file_header(65535);
  Bytes file(header.begin(), header.end());
  const auto add_packet = [&](const Bytes& packet, Nanos time) {
    file.resize(file.size() + kRecordHeaderBytes);
    write_record_header(&file[file.size() - kRecordHeaderBytes], packet.size(), time, {1, 1}, {2, 2});
    file.insert(file.end(), packet.begin(), packet.end());
  };
  add_packet(mold_packet(1, Messages{first.add(1, 'B', 1, 1), first.remove(9)}, "MONDAY"), kSecond);
  for (u64 sequence = 1; sequence <= 4; ++sequence) {
    const Bytes message = sequence == 1 ? second.add(1, 'B', 1, 1) : second.directory();
    add_packet(mold_packet(sequence, Messages{message}, "TUESDAY"), kDay + sequence * kSecond);
  }
  const Outcome outcome = ticks({folder.write("days", file), "--depth", "1"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(without_heading(outcome.out),
            "10:00:00.000000000,ABC,0.0001,1,,\n10:00:00.000000000,ABC,,,,\n10:00:00.000000000,XYZ,0.0001,1,,\n");
  EXPECT_THAT(outcome.err, HasSubstr("in an earlier session, messages for an unknown order"));
}

TEST_P(TicksCommand, MistakesAreNamedAndHarmNoFile) {
  const Bytes bytes = binary_file(Messages{Itch().add(1, 'B', 1, 1), Itch{2, "QUIET"}.directory()});
  const std::string day = folder.write("day", bytes);
  const std::string kept = folder.write("kept.csv", "yesterday");
  for (const auto& [words, code, hint] :
       {std::tuple{Words{}, 2, "name a capture"},
        {{day, "--depth", "0"}, 2, "--depth"},
        {{day, "--depth", "1001"}, 2, "1000"},
        {{day, "--output", day}, 2, "the capture itself"},
        {{day, "--output", folder.path("ticks.gz")}, 2, ".zst"},
        {{day, "--output", "/dev/full"}, 1, "No space left"},
        {{day, "--symbol", "NONE", "--output", kept}, 1, "unknown symbol 'NONE'"},
        {{day, "--symbol", Itch().stock, "--symbol", "NONE", "--output", kept}, 1, "unknown symbol 'NONE'"},
        {{kept, "--output", day}, 1, "not a market-data capture"}}) {
    const Outcome outcome = ticks(words);
    EXPECT_EQ(outcome.code, code) << hint;
    EXPECT_THAT(outcome.err, HasSubstr(hint));
  }
  const Outcome piped =
      Process({"-c", R"("$0" ticks - --output "$1" <"$1")", depthwall_program(), day}, "/bin/sh").wait();
  EXPECT_THAT(piped.err, HasSubstr("the capture itself"));
  EXPECT_EQ(read_text(kept), "yesterday");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path("")), {}), 2) << "no part is left behind";
  EXPECT_EQ(std::filesystem::file_size(day), bytes.size());

  const Outcome quiet = ticks({day, "--symbol", "QUIET", "--depth", "1"});
  EXPECT_EQ(quiet.code, 0);
  EXPECT_EQ(quiet.out, "time,symbol,bid_price_1,bid_shares_1,ask_price_1,ask_shares_1\n");
}

DW_TEST_ON(TicksCommand, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
