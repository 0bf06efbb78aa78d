#include <gmock/gmock.h>

#include "common/base/error.hpp"
#include "common/service/text_file.hpp"
#include "tests/support/files.hpp"
#include "wall/input/symbol_map.hpp"

namespace depthwall::test {
namespace {

Spelling read_symbol_map(const std::string& path) {
  return parse_symbol_map(read_text_file(path, "--symbol-map"), path);
}

TEST(Spellings, VenuesSuffixesBecomeNasdaqs) {
  const std::map<std::string, std::string> names{{"BRK A", "BRK.A"},   {"BRK/A", "BRK.A"},      {"BRK.A", "BRK.A"},
                                                 {"BAC PRB", "BAC-B"}, {"ABC WS", "ABC+"},      {"ABC U", "ABC="},
                                                 {"ABC ", "ABC "},     {"A ODDITY", "A ODDITY"}};
  for (const auto& [theirs, ours] : names) EXPECT_EQ(common_spelling(theirs), ours);
}

TEST(Spellings, CompoundSuffixesFollowNasdaqsConvention) {
  const std::map<std::string, std::string> suffixes{
      {"PR", "-"},      {"PRWD", "-$"},   {"WD", "$"},      {"WSA", "+A"},    {"CL", "*"},   {"ACL", ".A*"},
      {"PRCL", "-*"},   {"PRACL", "-A*"}, {"PRAWI", "-A#"}, {"EC", "!"},      {"PP", "@"},   {"CV", "%"},
      {"CVCL", "%*"},   {"ACV", ".A%"},   {"PRACV", "-A%"}, {"PRAWD", "-A$"}, {"RT", "^"},   {"WI", "#"},
      {"RTWI", "^#"},   {"PRWI", "-#"},   {"AWI", ".A#"},   {"WSWI", "+#"},   {"TEST", "~"}, {"PRC", "-C"},
      {"PRCCL", "-C*"}, {"PRU", "-U"},    {"WS/A", "+A"},   {"XD", " XD"}};
  for (const auto& [theirs, ours] : suffixes) EXPECT_EQ(common_spelling("ABC " + theirs), "ABC" + ours);
}

TEST(Spellings, AMapWithUnknownHeadingsIsRefused) {
  const TempFolder folder;
  for (const char* text :
       {"exchange,ticker,alias\nXNYS,A,B\n", "Ticker;MIC;New\nA;XNYS;B\n", "venue,from,to\nXNYS,A,B\n"}) {
    EXPECT_THAT(
        [&] { read_symbol_map(folder.write("map", text)); },
        testing::ThrowsMessage<UsageError>(testing::HasSubstr("map:1: head the columns venue, symbol and name")));
  }
}

TEST(Spellings, AMapAsPeopleSaveItOverridesThem) {
  const TempFolder folder;
  for (const char* text :
       {"XNYS,BRK A,BRKA\n*,OLD,NEW", "\xEF\xBB\xBFVenue,Symbol,Name\r\n\"XNYS\",\"BRK A\",BRKA,\r\n\r\n*,OLD,NEW\r\n",
        "sep=;\r\nXNYS;BRK A;BRKA\r\n*;OLD;NEW\r\n", "XNYS\tBRK A\tBRKA\n*\tOLD\tNEW\n",
        "Name,Remarks,Symbol,Venue\nBRKA,class A,BRK.A,xnys\nNEW,,OLD,*\n",
        "venue,symbol,name\nXNYS\tBRK A\tBRKA\n*,OLD,NEW\n",
        "venue,symbol,name,note\nXNYS;BRK A;BRKA;one, two, three\n*,OLD,NEW\n",
        "sep=;a note\nXNYS;BRK A;BRKA\n*;OLD;NEW\n",
        "sep=,a,note\nname,venue,symbol\nBRKA,XNYS,BRK A\nsep=;another\nNEW,*,OLD\n",
        "# Ours\nsep=;\nXNYS;BRK A;BRKA\n*;OLD;NEW\n", "*,OLD,NEW\nvenue,symbol,name\nXNYS,BRK A,BRKA\n",
        "Our names;;;\nVenue;Remarks;Symbol;Name\nXNYS;class A, old;BRK A;BRKA\n*;;OLD;NEW\n"}) {
    const Spelling spelling = read_symbol_map(folder.write("map", text));
    EXPECT_EQ(spelling.of("XNYS", "BRK A") + spelling.of("XNAS", "BRK A") + spelling.of("IEXG", "OLD"), "BRKABRK.ANEW")
        << text;
  }
}

TEST(Spellings, AMistakeInAMapNamesItsLine) {
  const TempFolder folder;
  for (const char* text : {"*,A,B\nA,B\n", "*,A,B\n*,A,C\n", "*,A,B\nD,C,*\n", "\n*,A,B\nname,symbol,venue\n",
                           "*,A,B\n*,C,THIS-NAME-HAS-THIRTY-THREE-LETTER\n"}) {
    EXPECT_THAT([&] { read_symbol_map(folder.write("map", text)); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("map:2: ")));
  }
}

}  // namespace
}  // namespace depthwall::test
