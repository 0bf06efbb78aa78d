#include "wall/input/watchlist.hpp"

#include <sys/stat.h>

#include "common/base/error.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

TEST(Watchlist, ReadsFilesAsPeopleSaveThem) {
  const TempFolder folder;
  for (const std::string& text : {
           "AAPL\nBRK.A\n"s,
           "\xEF\xBB\xBF aapl \r\n\r\nBrk.a\xC2\xA0\r\nAAPL"s,
           "AAPL\rBRK.A\r"s,
           "My list\n\nAAPL\nBRK.A\n"s,
           "```csv\nAAPL, BRK.A; AAPL\n```\n"s,
           "Stock_Symbol,Last\nAAPL,1\nBRK.A,2\nTotal,3\n"s,
           "Last,Symbol\n#N/A,AAPL\n#DIV/0!,BRK.A\n"s,
           "Name, in full;Symbol\nSoci\xE9t\xE9, 12\" wide;AAPL\nB;BRK.A\n"s,
           "sep=,\r\nNASDAQ: AAPL\r\nBRK.A\r\n"s,
           "# Mine\nSEP=;\nAAPL;Apple\nBRK.A;Berkshire\n"s,
           "\"sep=;\",,\nAAPL,,\nBRK.A,,\n"s,
           "# Mine, and the desk's\n$AAPL  # Phones, mostly\nBRK.A\n"s,
           "AAPL #phones, all\n#TSLA,Tesla\nBRK.A,#big, old\n"s,
           ",AAPL,Apple\n,,Banks\n,BRK.A,Berkshire\n"s,
           "#,Name,Symbol\n1,Fund #1,AAPL\n#2,Tesla,TSLA\n3,B,BRK.A\n"s,
           "###Tech,NASDAQ:AAPL,NYSE:BRK.A"s,
           "AAPL,Apple Inc.\nBRK.A,Berkshire\n"s,
           "My list,,\n,,\nName,Ticker,Last\n\"Apple, \"\"Inc\"\"\nUSA\",AAPL,1\n,,\nBerkshire,\"BRK.A\",2\n"s,
           "sep=;\nKurs;Symbol\n1,5;AAPL\n2,5;BRK.A\n"s,
           "Name\tSYMBOL\nApple, Inc.\tAAPL\n\tBRK.A\n"s,
           "\xFF\xFE\x41\0A\0P\0L\0\r\0\n\0B\0R\0K\0.\0A\0"s,
           "\xFE\xFF\0A\0A\0P\0L\0\n\0B\0R\0K\0.\0A"s,
       }) {
    EXPECT_THAT(Watchlist(folder.write("list", text)).symbols(), ElementsAre("AAPL", "BRK.A")) << text;
  }
}

TEST(Watchlist, AMistakeNamesItsLine) {
  const TempFolder folder;
  for (const auto& [text, complaint] : {
           std::pair{"\r\n\r\n"s, "list lists no symbols"},
           {"AAPL\r\n\r\nInternational Business Machines\r\n", "list:3: 'International"},
           {"AAPL\n\"MSFT\nIBM\n", "list:2: a quote is never closed"},
           {"IBM,\"Big\" Blue\nAAPL,\"Apple\"\n", "list:1: a quote is never closed"},
           {"AAPL,MSFT\nIBM,SPY\n", "list:1: 'MSFT' may or may not be a symbol"},
           {"aapl,msft\nibm\n", "list:1: 'msft' may or may not"},
           {"$IBM\nNYSE:F,NYSE:BRK.A\n", "list:2: 'NYSE:BRK.A' may or may not"},
           {"PK\3\4\0\0"s, "is not plain text"},
           {"\xFF\xFE\x41"s, "is not plain text"},
           {std::string((1 << 20) + 1, '\n'), "over the limit of 1 MiB"},
       }) {
    const std::string path = folder.write("list", text);
    EXPECT_THAT([&] { return Watchlist(path); }, testing::ThrowsMessage<UsageError>(testing::HasSubstr(complaint)));
  }
}

class FollowedWatchlist : public testing::Test {
 protected:
  bool reload() { return list.reload(now += kSecond); }

  bool comes_to_complain(const std::string& words) {
    return eventually([&] { return !reload() && list.problem().find(words) != std::string::npos; });
  }

  TempFolder folder;
  std::string path = folder.write("list", "AAPL");
  Watchlist list{path};
  Nanos now = 0;
};

TEST_F(FollowedWatchlist, OutlivesABadSave) {
  std::ofstream(path) << "";
  EXPECT_TRUE(comes_to_complain("lists no symbols"));
  std::filesystem::remove(path);
  EXPECT_TRUE(comes_to_complain("cannot open"));
  EXPECT_THAT(list.symbols(), ElementsAre("AAPL"));
  std::filesystem::rename(folder.write("saved", "spy"), path);
  EXPECT_TRUE(eventually([&] { return reload(); }));
  EXPECT_THAT(list.symbols(), ElementsAre("SPY"));
}

TEST_F(FollowedWatchlist, NeverWaitsForAReadThatHangs) {
  std::filesystem::remove(path);
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_TRUE(comes_to_complain("is taking over 5 s"));
  std::ofstream(path) << "spy";
  EXPECT_TRUE(eventually([&] { return reload(); }));
}

}  // namespace
}  // namespace depthwall::test
