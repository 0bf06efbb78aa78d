// Makes text safe to print, and matches what people type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace depthwall {

// Bytes outside printable ASCII become \xNN, so that feed bytes cannot steer a terminal or break UTF-8.
std::string printable(std::string_view text);

// Printable and quoted as needed, with an apostrophe before what a spreadsheet would read as a formula.
std::string csv_field(std::string_view text);

// ASCII letters only.
std::string in_capitals(std::string_view text);

// The choice that the fewest slips of typing would turn into `word`. There must be one.
std::string nearest_to(std::string_view word, const std::vector<std::string>& choices);

}  // namespace depthwall
