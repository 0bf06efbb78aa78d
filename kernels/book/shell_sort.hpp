// Shell's sort, for one thread. It needs no room and is quick on what is nearly in order.
#pragma once

#include "common/base/portable.hpp"

namespace depthwall::book {

template <class Item, class KeyOf>
DW_HD void shell_sort(Item* items, u32 count, const KeyOf& key_of) {
  for (u32 gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap * 5 / 11;
    for (u32 next = gap; next < count; ++next) {
      const Item item = items[next];
      u32 at = next;
      for (; at >= gap && key_of(items[at - gap]) > key_of(item); at -= gap) items[at] = items[at - gap];
      if (at != next) items[at] = item;
    }
  }
}

}  // namespace depthwall::book
