// The columns of a table of rows.
#pragma once

#include <string>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall::table {

// Every cell is held as an i64.
enum class Type : u8 {
  kInstant,  // Unix nanoseconds.
  kInteger,
  kId,     // Unsigned, and never null.
  kPrice,  // Billionths of a dollar.
  kWord,   // A place in the rows' words.
};

inline constexpr i64 kNull = INT64_MIN;

struct Field {
  std::string name;
  Type type;
  bool is_nullable = false;
  bool has_zone = true;  // Whether Parquet is to say that its instants are UTC.
};

using Words = std::vector<std::string>;

}  // namespace depthwall::table
