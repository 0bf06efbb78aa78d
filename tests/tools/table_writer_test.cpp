// What other libraries make of the Parquet is tested in tests/client/python_files_test.py.
#include <gmock/gmock.h>
#include <zstd.h>

#include <cstring>
#include <numeric>

#include "common/base/error.hpp"
#include "tests/support/files.hpp"
#include "tools/research/export/row_buffer.hpp"
#include "tools/research/table/parquet_column.hpp"
#include "tools/research/table/parquet_values.hpp"

namespace depthwall::table {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

constexpr std::array kFormats{Format::kCsv, Format::kZstdCsv, Format::kParquet, Format::kParquetStream};

std::shared_ptr<const Words> words_of(Words words) { return std::make_shared<const Words>(std::move(words)); }

std::string written(Format format, std::vector<Field> fields, std::vector<Rows> calls, bool has_fixed_prices = false) {
  const test::TempFolder folder;
  const std::unique_ptr<Writer> writer = open_writer({folder.path("t"), format, has_fixed_prices}, std::move(fields));
  for (Rows& rows : calls) writer->write(std::move(rows));
  writer->close();
  return test::read_text(folder.path("t"));
}

std::string csv_of(Type type, std::vector<i64> cells, Words words = {}) {
  return written(Format::kCsv, {{"a", type, true}}, {{{std::move(cells)}, words_of(std::move(words))}});
}

Rows counting(i64 first, std::size_t count) {
  Rows rows{{std::vector<i64>(count)}};
  std::iota(rows.columns[0].begin(), rows.columns[0].end(), first);
  return rows;
}

std::string unpacked(std::string_view frames, std::size_t bytes_max) {
  std::string text(bytes_max, '\0');
  const std::size_t size = ZSTD_decompress(text.data(), text.size(), frames.data(), frames.size());
  return ZSTD_isError(size) != 0 ? ZSTD_getErrorName(size) : text.substr(0, size);
}

std::vector<std::string> parts_of(std::string_view stream) {
  std::vector<std::string> parts;
  for (u64 length = 0; stream.size() >= sizeof length; stream = stream.substr(sizeof length + length)) {
    std::memcpy(&length, stream.data(), sizeof length);
    parts.emplace_back(stream.substr(sizeof length, length));
  }
  EXPECT_TRUE(stream.empty());
  return parts;
}

// Reads DELTA_BINARY_PACKED a bit at a time.
class DeltaReader {
 public:
  explicit DeltaReader(std::string bytes) : bytes_(std::move(bytes)) {}

  std::vector<i64> values() {
    const u64 block = varint();
    std::vector<u64> widths(varint());
    const u64 count = varint();
    std::vector values{static_cast<i64>(zigzag())};
    while (values.size() < count) {
      const u64 least = zigzag();
      for (u64& width : widths) width = bits(8);
      for (u64 at = 0; at < block; ++at) {
        const u64 delta = least + bits(widths[at / (block / widths.size())]);
        values.push_back(static_cast<i64>(values.back() + delta));
      }
    }
    EXPECT_EQ(bit_, 8 * bytes_.size());
    values.resize(count);
    return values;
  }

 private:
  u64 bits(u64 count) {
    u64 value = 0;
    for (u64 at = 0; at < count; ++at, ++bit_) value |= static_cast<u64>(bytes_.at(bit_ / 8) >> bit_ % 8 & 1) << at;
    return value;
  }

  u64 varint() {
    const u64 low = bits(7);
    return bits(1) == 0 ? low : low | varint() << 7;
  }

  u64 zigzag() {
    const u64 value = varint();
    return value >> 1 ^ (0 - (value & 1));
  }

  std::string bytes_;
  std::size_t bit_ = 0;
};

TEST(TableCsv, InstantsAreUtcToTheNanosecond) {
  EXPECT_EQ(csv_of(Type::kInstant, {1'340'285'400'004'241'176, 1'340'285'400'999'999'999, kNull, 0, -1}),
            "a\n2012-06-21T13:30:00.004241176Z\n2012-06-21T13:30:00.999999999Z\n\n"
            "1970-01-01T00:00:00.000000000Z\n1969-12-31T23:59:59.999999999Z\n");
}

TEST(TableCsv, PricesHaveFourDecimalsAndMoreOnlyWhenNeeded) {
  EXPECT_EQ(csv_of(Type::kPrice, {585'330'000'000, 1, -1'500'050'000, kNull, INT64_MAX}),
            "a\n585.3300\n0.000000001\n-1.50005\n\n9223372036.854775807\n");
}

TEST(TableCsv, FixedPricesAreIntegers) {
  EXPECT_EQ(written(Format::kCsv, {{"a", Type::kPrice}, {"b", Type::kPrice, true}}, {{{{1'500'000'000}, {kNull}}}},
                    /*has_fixed_prices=*/true),
            "a,b\n1500000000,\n");
}

TEST(TableCsv, IdsAreUnsignedAndNeverNull) {
  EXPECT_EQ(csv_of(Type::kId, {-1, kNull}), "a\n18446744073709551615\n9223372036854775808\n");
}

TEST(TableCsv, WordsStayTextInASpreadsheet) {
  EXPECT_EQ(csv_of(Type::kWord, {1, 0, 2, 3, kNull}, {"", "AAPL", "=1", "A,\"B"}), "a\nAAPL\n\n'=1\n\"A,\"\"B\"\n\n");
}

TEST(TableCsv, LaterCallsMayBringNewWords) {
  EXPECT_EQ(written(Format::kCsv, {{"a", Type::kWord}},
                    {{{std::vector<i64>{0}}, words_of({"A"})}, {{{1, 0}}, words_of({"A", "B"})}}),
            "a\nA\nB\nA\n");
}

TEST(TableWriter, CallsOfAnySizeKeepTheirOrder) {
  std::vector<Rows> calls;
  i64 count = 0;
  for (const std::size_t size : {1UL, 0UL, 2UL, 5000UL, 3UL, Writer::kGroupCells, 7UL}) {
    calls.push_back(counting(count, size));
    count += size;
  }
  const std::string text = unpacked(written(Format::kZstdCsv, {{"a", Type::kInteger}}, std::move(calls)), 8 * count);
  ASSERT_TRUE(text.starts_with("a\n"));
  i64 next = 0;
  i64 number = 0;
  for (const char letter : std::string_view(text).substr(2)) {
    if (letter == '\n' && number != next++) FAIL() << number << " is out of order";
    number = letter == '\n' ? 0 : number * 10 + letter - '0';
  }
  EXPECT_EQ(next, count);
}

TEST(TableWriter, WithoutCloseNoFileIsLeft) {
  const test::TempFolder folder;
  for (const Format format : kFormats) {
    open_writer({folder.path("t"), format, false}, {{"a", Type::kId}})->write(counting(0, 10));
  }
  open_writer({folder.path("t"), Format::kParquet, false}, {{"a", Type::kId}})->write(counting(0, Writer::kGroupCells));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("")));
}

TEST(TableWriter, AFullDiskThrows) {
  for (const Format format : kFormats) {
    for (const std::size_t count : {1, 100'000}) {
      const std::unique_ptr<Writer> writer = open_writer({"/dev/full", format, false}, {{"a", Type::kPrice}});
      writer->write(counting(0, count));
      EXPECT_THAT([&] { writer->close(); }, testing::ThrowsMessage<Failure>(HasSubstr("No space left")));
    }
  }
}

TEST(RowBuffer, SingleRowsMakeFullGroupsAndThenTheRest) {
  std::vector<Rows> groups;
  exports::Vocabulary vocabulary;
  exports::RowBuffer buffer(1, vocabulary, [&](Rows rows) { groups.push_back(std::move(rows)); });
  constexpr std::size_t kRows = Writer::kGroupCells + 3000;
  for (std::size_t row = 0; row < kRows; ++row) buffer.add(std::array{static_cast<i64>(row)});
  buffer.flush();
  ASSERT_EQ(groups.size(), 2);
  const std::size_t full = groups[0].size();
  EXPECT_THAT(full, testing::AllOf(testing::Gt(Writer::kGroupCells * 3 / 4), testing::Le(Writer::kGroupCells)));
  EXPECT_TRUE(groups[0].columns == counting(0, full).columns);
  EXPECT_TRUE(groups[1].columns == counting(full, kRows - full).columns);
}

TEST(TableParquet, EachPartOfAStreamIsAWholeFile) {
  const std::vector<Field> fields{{"a", Type::kId}};
  const Rows first = counting(0, 3000);
  const Rows second = counting(5, 5);
  EXPECT_THAT(
      parts_of(written(Format::kParquetStream, fields, {first, counting(0, 0), second})),
      testing::ElementsAre(written(Format::kParquet, fields, {first}), written(Format::kParquet, fields, {second})));
}

TEST(TableParquet, AStreamWithNoRowsStillNamesItsColumns) {
  const std::string file = written(Format::kParquet, {{"shares", Type::kInteger}}, {});
  EXPECT_THAT(file, testing::AllOf(testing::StartsWith("PAR1"), HasSubstr("shares"), testing::EndsWith("PAR1")));
  EXPECT_THAT(parts_of(written(Format::kParquetStream, {{"shares", Type::kInteger}}, {})), testing::ElementsAre(file));
}

TEST(TableParquet, ADictionaryHoldsOnlyTheWordsInUse) {
  const ColumnChunk chunk = encode_column({"a", Type::kWord}, {3, 0, 3}, {"", "AAPL", "IBM", "MSFT"});
  const std::string page = chunk.pages.substr(0, chunk.dictionary_bytes);
  EXPECT_EQ(unpacked(page.substr(page.find(plain<u32>(ZSTD_MAGICNUMBER))), 100), "\4\0\0\0MSFT\0\0\0\0"s);
}

TEST(TableParquet, StatisticsFollowTheOrderOfTheType) {
  const auto statistics = [](const Field& field, const std::vector<i64>& cells) {
    return encode_column(field, cells, {"B", "\xC3\xA9", "A"}).statistics.bytes();
  };
  const auto bounds = [](i64 nulls, const std::string& least, const std::string& most) {
    return Thrift().int64(3, nulls).binary(5, most).binary(6, least).flag(7, true).flag(8, true).bytes();
  };
  EXPECT_EQ(statistics({"a", Type::kInteger, true}, {5, kNull, -1}), bounds(1, plain<i64>(-1), plain<i64>(5)));
  EXPECT_EQ(statistics({"a", Type::kId}, {5, kNull, -1}), bounds(0, plain<u64>(5), plain(UINT64_MAX)));
  EXPECT_EQ(statistics({"a", Type::kPrice}, {0, 1'500'000'000}), bounds(0, plain(-0.0), plain(1.5)));
  EXPECT_EQ(statistics({"a", Type::kWord}, {0, 1, 2}), bounds(0, "A", "\xC3\xA9"));
  EXPECT_EQ(statistics({"a", Type::kPrice, true}, {kNull, kNull}), Thrift().int64(3, 2).bytes());
}

TEST(TableParquet, PricesAreTheNearestDoubles) {
  for (u64 number = 0; number < 10'000; ++number) {
    const i64 price = static_cast<i64>(scramble(number)) >> number % 64;
    ASSERT_EQ(dollars_of(price), std::stod(std::to_string(price) + "e-9")) << price;
  }
}

TEST(TableParquet, DeltasOfEveryWidthAndCountReadBack) {
  for (int shift = 0; shift < 64; ++shift) {
    for (const std::size_t count : {1, 2, 33, 34, 257, 258, 600}) {
      std::vector<i64> values(count);
      for (std::size_t at = 0; at < count; ++at) values[at] = static_cast<i64>(scramble(at + 1)) >> shift;
      std::string bytes;
      append_deltas(bytes, values);
      ASSERT_EQ(DeltaReader(bytes).values(), values) << count << " values, shifted by " << shift;
    }
  }
}

TEST(TableParquet, BitsArePackedAsInTheSpecificationsExample) {
  std::string bytes;
  append_hybrid(bytes, std::vector<u32>{0, 1, 2, 3, 4, 5, 6, 7}, 3);
  append_hybrid(bytes, std::vector<u32>(100, 258), 16);
  EXPECT_EQ(bytes, "\x03\x88\xC6\xFA\xC8\x01\x02\x01");
}

}  // namespace
}  // namespace depthwall::table
