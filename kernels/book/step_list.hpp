// The steps that one batch takes on one order id, as a linked list through the operations.
#pragma once

#include "kernels/book/tables.hpp"

namespace depthwall::book {

// A link is the step's number plus one, so links compare in message order.
DW_HD u32 operation_of(u32 link) { return (link - 1) / 2; }
DW_HD bool creates_replacement(u32 link) { return (link - 1) % 2 == 1; }

DW_HD u32& step_after(const EngineView& engine, u32 link) {
  return engine.operations[operation_of(link)].next_step[(link - 1) % 2];
}

// Detaches the first `length` steps, and returns what follows them.
DW_HD u32 cut_after(const EngineView& engine, u32 list, u32 length) {
  for (; list != 0 && length > 1; --length) list = step_after(engine, list);
  if (list == 0) return 0;
  const u32 rest = step_after(engine, list);
  step_after(engine, list) = 0;
  return rest;
}

// Merges two sorted lists into `*tail`, and returns where the next one should go.
DW_HD u32* merge_onto(const EngineView& engine, u32* tail, u32 left, u32 right) {
  while (left != 0 || right != 0) {
    const bool from_left = right == 0 || (left != 0 && left < right);
    const u32 taken = from_left ? left : right;
    *tail = taken;
    tail = &step_after(engine, taken);
    left = from_left ? *tail : left;
    right = from_left ? right : *tail;
  }
  return tail;
}

// Threads join a list in any order. A merge sort, because a large order can be filled thousands of times in a batch.
DW_HD u32 in_message_order(const EngineView& engine, u32 list) {
  const u32 second = step_after(engine, list);
  if (second == 0) return list;
  if (step_after(engine, second) == 0) {
    if (list < second) return list;
    step_after(engine, second) = list;
    step_after(engine, list) = 0;
    return second;
  }
  for (u32 run = 1;; run *= 2) {
    u32* tail = &list;
    u32 merges = 0;
    for (u32 rest = list; rest != 0; ++merges) {
      const u32 left = rest;
      const u32 right = cut_after(engine, left, run);
      rest = cut_after(engine, right, run);
      tail = merge_onto(engine, tail, left, right);
    }
    if (merges == 1) return list;
  }
}

}  // namespace depthwall::book
