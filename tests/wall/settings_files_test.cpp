// Layouts, prior closes and reference files, as people write them.
#include <gmock/gmock.h>

#include "common/base/error.hpp"
#include "wall/input/prior_closes.hpp"
#include "wall/input/reference.hpp"
#include "wall/layout/layout.hpp"

namespace depthwall::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(Layouts, AMistakeNamesItsLine) {
  const std::string pane = "[[pane]]\nview = 'tape'\nat = [0, 0, 6, 6]\n";
  const std::string many = "[[pane]]\nview = 'tape'\ncount = 2\nbeside = 'ladder'\n";
  const std::string full = many + "at = [0, 7, 1, 1]\n" + many + "at = [1, 7, 1, 1]\n";
  for (const auto& [text, complaint] :
       Cases{{"rows = 4\n", "f has no [[pane]]"},
             {"\nrows = \n", "f:2:"},
             {"rows = f\x1B[2J\n", R"(saw 'f\x1B')"},
             {"\nrow = 4\n" + pane, "f:2: 'row' is not a setting here; use columns, rows"},
             {"minutes = 2.5\n" + pane, "f:1: minutes must be a whole number from 1 to 480"},
             {"[pane]\nview = 'tape'\n", "f:1: write each pane under a heading [[pane]]"},
             {pane + "[[pane]]\nview = 'heat'\n", R"(f:5: view must be one of "heatmap", "ladder")"},
             {pane + "[[pane]]\nview = 'map'\n", "f:4: this pane needs at = "},
             {pane + "[[pane]]\nat = [6, 6, 1, 1]\n", "f:4: this pane needs a view"},
             {pane + "[[pane]]\nview = 'map'\nat = [5, 5, 1, 1]\n", "f:6: the pane overlaps pane 1"},
             {pane + "[[pane]]\nview = 'map'\nat = [6, 6, 7, 1]\n", "f:6: the pane does not lie within 12 columns"},
             {pane + "[[pane]]\nview = 'map'\nat = [6, 6, 1]\n", "f:6: write at = [column, row, width, height]"},
             {pane + "symbol = 9\n", "f:4: symbol must be a whole number from 1 to 8"},
             {pane + "symbol = ''\n", "f:4: a symbol's name has 1 to 32 letters"},
             {pane + "symbol = 'F'\ncount = 2\n", "f:1: a pane that names its symbol has no count"},
             {pane + "symbol = 8\n[[pane]]\nview = 'tape'\nsymbol = 'F'\nat = [6, 6, 1, 1]\n",
              "f:5: this makes more than 8 symbols"},
             {"movers-floor = '50K'\n" + pane, "f:1: movers-floor must be 0, or a number from 1 to"},
             {"alerts = true\n" + pane, "f:1: write the rules under a heading [alerts]"},
             {pane + "[alerts]\nmove-percent = -5\n", "f:5: move-percent must be 0, or a number from 0.01 to 1000"},
             {pane + "[alerts]\ntraded = nan\n", "f:5: traded must be"},
             {pane + "[alerts]\nhalts = 1\n", "f:5: halts must be true or false"},
             {pane + "symbol = 7\ncount = 3\n", "f:5: count must be a whole number from 1 to 2"},
             {pane + "beside = 'map'\n", "f:4: beside must be one of"},
             {full + pane, "f:11: this could make more than 32"}}) {
    EXPECT_THAT([&] { parse_layout(text, "f"); }, testing::ThrowsMessage<UsageError>(testing::HasSubstr(complaint)));
  }
}

TEST(ReferenceFiles, AreReadAsPeopleSaveThem) {
  for (const std::string text :
       {"Symbol,Sector,Market Cap\nBRK/A,Finance,1250000000\nNEW,N/A,\n",
        ("Companies\r\nName,Market Cap ($),GICS Sector,Ticker\r\n"
         "\"B, Inc.\",\"$1,250,000,000\",Finance,brk.a\r\nN,#N/A,,NEW\r\n"),
        "Symbol;Sector;Market Value\nBRK A;Finance;1.250.000.000\nNEW;;-\n",
        "Symbol;Sector;Market Cap\nBRK.A;Finance;1,25B\nNEW\n", "Symbol;Sector;Market Cap\nBRK.A;Finance;1.250B\nNEW\n",
        "Symbol\tSector\tMarket Cap\nNYSE:BRK.A\tFinance\t1.25E+09\nNEW\n"}) {
    const Reference reference = parse_reference(text, "f");
    EXPECT_EQ(reference.at("BRK.A"), (Company{"Finance", 1.25e9})) << text;
    EXPECT_EQ(reference.at("NEW"), Company()) << text;
  }
  EXPECT_EQ(parse_reference("Symbol,Sector\nA,\xC3\x89nergie\nB,ENERGIE\n", "f").at("B").sector, "Energie");
  EXPECT_EQ(parse_reference("Symbol,Shares Outstanding\nF,4M\n", "f").at("F").value_at(10), 4e7);
}

TEST(ReferenceFiles, AMistakeNamesItsLine) {
  for (const auto& [text, complaint] :
       Cases{{"F,Cars\n", "f lists no companies; head its columns"},
             {"Symbol,Close\nF,1\n", "f:1: no column is headed Sector, Market Cap or"},
             {"Symbol,Market Cap\nF,large\n", "f:2: 'large' is not a company's size"},
             {"Symbol,Market Cap\nF,1,000\n", "f:2: this row has more cells"},
             {"Symbol,Sector\nF,Cars\nf,Banks\n", "f:3: F already has another sector"}}) {
    EXPECT_THAT([&] { parse_reference(text, "f"); }, testing::ThrowsMessage<UsageError>(testing::HasSubstr(complaint)));
  }
}

TEST(PriorCloses, AreReadAsPeopleSaveThem) {
  const char* titled =
      "Closes for Friday\nName,Ticker,Last,Prev. Close\n\"Apple, "
      "Inc.\",AAPL,1,\"$1,234.50\"\nFord,F,1,0.1234\nNew,IPO,1,N/A\n";
  for (const std::string text :
       {"aapl,1234.5\r\n\r\nF,0.1234\r\n", "AAPL\t1234.50\nF\t0.1234\nF\t0.1234\n", titled,
        "Symbol;Close\nAAPL;1.234,50\nF;0,1234\n", "Symbol\tClose\nAAPL\t1.234,50 $\nF\t0,1234\n",
        "sep=,\nAAPL,$ 1234.50,,\nF,0.1234,,\n", "# Friday\nsep=;\nAAPL;1234,5\nF;0,1234\n",
        "AAPL,1234.5\t\t\nF,0.1234\t\t\n", "Symbol;Note;Close\nAAPL;\"Split\n\";1234.5\nF;Cars, trucks;0.1234\n"}) {
    EXPECT_EQ(parse_prior_closes(text, "f"), (PriorCloses{{"AAPL", 1'234'500'000'000}, {"F", 123'400'000}})) << text;
  }
}

TEST(PriorCloses, NoSymbolTakesAnotherInstrumentsClose) {
  const PriorCloses closes = parse_prior_closes("TSX:T,1\n$COMP,2\nNasdaq:AAPL,3\nNYSE:F,4\nF,5\nTSX:F,6\n", "f");
  EXPECT_FALSE(closes.contains("T") || closes.contains("COMP"));
  EXPECT_EQ(std::pair(closes.at("AAPL"), closes.at("F")), std::pair(3 * kDollar, 5 * kDollar));
}

TEST(PriorCloses, ARowMeansTheSameWhateverStandsBesideIt) {
  for (const auto& [row, price] : {std::pair<std::string, Price>{"A\t1,234", 1234 * kDollar},
                                   {"A;1,234", 1'234'000'000},

                                   {"A\t1.234", 1'234'000'000},
                                   {"A;1 234,50", 1'234'500'000'000},
                                   {"A;1\xC2\xA0"
                                    "234,50",
                                    1'234'500'000'000},
                                   {"A;1\xA0"
                                    "234,50",
                                    1'234'500'000'000},
                                   {"A\t0,123", 123'000'000},
                                   {"A,\"1,234\"", 1234 * kDollar}}) {
    int refusals = 0;
    for (const char* other : {"", "\nB;5", "\nB;5,25", "\nB;5.25"}) {
      try {
        EXPECT_EQ(parse_prior_closes(row + other, "f").at("A"), price) << row << other;
      } catch (const UsageError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("is ambiguous"));
        ++refusals;
      }
    }
    EXPECT_LE(refusals, 1) << row;
  }
}

TEST(PriorCloses, AnAmbiguousPriceIsRefusedWithItsLine) {
  for (const char* text :
       {"B;12,50\nAAA;1.234", "B;12\nAAA;1.234", "B;12.50\nCCC;1,234", "Symbol\tClose\nA\t1,234\nB\t5,25",
        "B;1,234\nA;1.234", "Symbol;Close\nA;1.234\nB;1.234,5"}) {
    EXPECT_THAT([&] { parse_prior_closes(text, "f"); },
                testing::ThrowsMessage<UsageError>(testing::ContainsRegex("f:2: '1.234' is ambiguous")))
        << text;
  }
}

TEST(PriorCloses, ThreeDecimalsOpenBesideOtherDecimalPoints) {
  EXPECT_EQ(parse_prior_closes("A;1.234\nB;12.50", "f"), (PriorCloses{{"A", 1'234'000'000}, {"B", 12'500'000'000}}));
}

TEST(PriorCloses, AFormulasErrorCostsOnlyItsRow) {
  for (const char* text : {"A,1\nB,#DIV/0!\n", "A;1\nB;NaN\n", "A,1\nB,inf\n", "Close,Symbol\n#DIV/0!,B\n1,A\n"}) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(parse_prior_closes(text, "f"), (PriorCloses{{"A", kDollar}}));
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("f:2: B has no price"));
  }
}

TEST(PriorCloses, AWideHeadingTakesNoRoomInEachRow) {
  std::string text = "Symbol,Close" + std::string(100'000, ',') + "\n";
  for (int row = 0; row < 20'000; ++row) text += "A,1\n";
  EXPECT_EQ(parse_prior_closes(text, "f"), (PriorCloses{{"A", kDollar}}));
}

TEST(PriorCloses, AMistakeNamesItsLine) {
  for (const auto& [text, complaint] : Cases{{"", "f lists no prices"},
                                             {"A,1\nB,one\n", "f:2: 'one' is not a price"},
                                             {"A,1\nB,-1\n", "f:2: '-1' is not a price"},
                                             {"A,1\nB,\"12,5\"\n", "f:2: '12,5' is not a price"},
                                             {"A,1\nB,12,5\n", "f:2: this row has more cells"},
                                             {"A,1\nB,\"0,123\"\n", "f:2: '0,123' is not a price"},
                                             {"Symbol,Close\nA,\"1\nB,2\n", "f:2: a quote is never closed"},
                                             {"A,1\na,2\n", "f:2: A already has another price"},
                                             {"Symbol,Volume\nA,1\n", "f:1: no column is headed Close"}}) {
    EXPECT_THAT([&] { parse_prior_closes(text, "f"); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(complaint)));
  }
}

}  // namespace
}  // namespace depthwall::test
