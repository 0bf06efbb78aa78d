// A flag whose value is N or `all`.
#pragma once

#include <charconv>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall::cli {

// UINT32_MAX for all. Throws UsageError.
inline u32 parse_count_or_all(std::string_view flag, const std::string& text) {
  if (text == "all") return UINT32_MAX;
  u32 count = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr == end && count > 0) return count;
  throw UsageError("{} '{}' is not valid; give a whole number from 1, or all", flag, printable(text));
}

}  // namespace depthwall::cli
