// Rows of flat, typed columns on their way to a file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "node/rows/fields.hpp"

namespace depthwall::table {

struct Rows {
  std::vector<std::vector<i64>> columns;  // One for each field, all of one length.
  std::shared_ptr<const Words> words;     // Valid UTF-8. Later rows' words begin with earlier rows'.

  [[nodiscard]] std::size_t size() const { return columns.front().size(); }
};

enum class Format : u8 {
  kCsv,
  kZstdCsv,
  kParquet,
  kParquetStream,  // For pipes: a whole Parquet file for each group of rows, after its length in eight bytes.
};

struct WriterConfig {
  std::string path;  // "-" is standard output.
  Format format;
  bool has_fixed_prices;  // Integers of billionths, in place of dollars.
};

// One thread uses it. It encodes on others, and makes the caller wait when they are behind.
class Writer {
 public:
  // The most cells to give it at once.
  static constexpr std::size_t kGroupCells = std::size_t{4} << 20;

  virtual ~Writer() = default;

  // Each call that has rows makes one group: a Parquet row group, or a zstd frame.
  virtual void write(Rows rows) = 0;
  // Without this, no file is left.
  virtual void close() = 0;
};

std::unique_ptr<Writer> open_writer(const WriterConfig& config, std::vector<Field> fields);

}  // namespace depthwall::table
