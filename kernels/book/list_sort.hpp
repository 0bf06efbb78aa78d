// Sorts a linked list in place, with no room of its own. A link is nonzero, and `links` has:
//   after(link)          the word that holds the next link
//   precedes(one, other) the order
#pragma once

#include "common/base/portable.hpp"

namespace depthwall::book {

// Detaches the first `length` items, and returns what follows them.
template <class Links>
DW_HD u32 cut_after(const Links& links, u32 list, u32 length) {
  for (; list != 0 && length > 1; --length) list = links.after(list);
  if (list == 0) return 0;
  const u32 rest = links.after(list);
  links.after(list) = 0;
  return rest;
}

// Merges two sorted lists into `*tail`, and returns where the next one should go.
template <class Links>
DW_HD u32* merge_onto(const Links& links, u32* tail, u32 left, u32 right) {
  while (left != 0 || right != 0) {
    const bool from_left = right == 0 || (left != 0 && links.precedes(left, right));
    const u32 taken = from_left ? left : right;
    *tail = taken;
    tail = &links.after(taken);
    left = from_left ? *tail : left;
    right = from_left ? right : *tail;
  }
  return tail;
}

// The list must not be empty.
template <class Links>
DW_HD u32 sorted_list(const Links& links, u32 list) {
  for (u32 run = 1;; run *= 2) {
    u32* tail = &list;
    u32 merges = 0;
    for (u32 rest = list; rest != 0; ++merges) {
      const u32 left = rest;
      const u32 right = cut_after(links, left, run);
      rest = cut_after(links, right, run);
      tail = merge_onto(links, tail, left, right);
    }
    if (merges == 1) return list;
  }
}

}  // namespace depthwall::book
