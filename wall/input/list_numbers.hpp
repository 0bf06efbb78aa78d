// Numbers in a list's cells, as people and spreadsheets write them.
#pragma once

#include <optional>
#include <string_view>

namespace depthwall {

// What spreadsheets and data libraries write where they have none.
bool stands_for_no_number(std::string_view cell);

// Not negative. A dollar sign may stand at either end. A space, or the other of '.' and ',', may part thousands.
std::optional<double> number_in(std::string_view cell, char decimal_mark);

}  // namespace depthwall
