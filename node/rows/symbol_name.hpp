// What results call a symbol that no message has named.
#pragma once

#include <string>

#include "common/base/portable.hpp"

namespace depthwall {

inline std::string name_or_locate(const std::string& name, u32 number) {
  return name.empty() ? "locate-" + std::to_string(number) : name;
}

}  // namespace depthwall
