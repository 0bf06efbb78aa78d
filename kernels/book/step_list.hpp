// The steps that one batch takes on one order id, as a linked list through the operations.
#pragma once

#include "kernels/book/engine_view.hpp"
#include "kernels/book/list_sort.hpp"

namespace depthwall::book {

// A link is the step's number plus one, so links compare in message order.
DW_HD u32 operation_of(u32 link) { return (link - 1) / 2; }
DW_HD bool creates_replacement(u32 link) { return (link - 1) % 2 == 1; }

DW_HD u32& step_after(const EngineView& engine, u32 link) {
  return engine.operations[operation_of(link)].next_step[(link - 1) % 2];
}

struct StepLinks {
  const EngineView& engine;

  [[nodiscard]] DW_HD u32& after(u32 link) const { return step_after(engine, link); }
  DW_HD static bool precedes(u32 one, u32 other) { return one < other; }
};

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
  return sorted_list(StepLinks{engine}, list);
}

}  // namespace depthwall::book
