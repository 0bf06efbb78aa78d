// A few places for symbols that come and go, such as a table's wide rows.
#pragma once

#include <set>
#include <span>

#include "common/base/portable.hpp"

namespace depthwall {

// Each place has a symbol plus one, or zero. One that is still wanted keeps its place, and the highest go without.
inline void assign_places(std::span<u32> places, std::set<u32> wanted) {
  for (u32& place : places) place = wanted.erase(place - 1) != 0 ? place : 0;
  for (u32& place : places) {
    if (place == 0 && !wanted.empty()) place = wanted.extract(wanted.begin()).value() + 1;
  }
}

}  // namespace depthwall
