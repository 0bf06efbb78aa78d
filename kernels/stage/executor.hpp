// What runs the phases of the wall's kernel. An executor has:
//   each(n, work)            calls work(i) for each i below n, in any order
//   each_alone(n, work)      the same, for items that are long and unlike
//   sum(n, term, total)      adds term(i) to `total`
//   each_in_group(n, work)   calls work(group, i), where the group is a smaller executor with a quicker sync()
//   in_group(n, work)        calls work(group), with the same group for the same n
//   sync()                   a barrier
// Every thread makes every call, so what decides between calls must not be written until after the next sync().
#pragma once

#include "common/market/table.hpp"

namespace depthwall::stage {

struct SerialExecutor {
  template <class Work>
  static void each(u32 count, const Work& work) {
    for (u32 item = 0; item < count; ++item) work(item);
  }
  template <class Work>
  static void each_alone(u32 count, const Work& work) {
    each(count, work);
  }
  template <class Term>
  static void sum(u32 count, const Term& term, u64& total) {
    u64 own = 0;
    for (u32 item = 0; item < count; ++item) own += term(item);
    total += own;
  }
  template <class Work>
  void each_in_group(u32 count, const Work& work) {
    for (u32 item = 0; item < count; ++item) work(*this, item);
  }
  template <class Work>
  void in_group(u32 /*number*/, const Work& work) {
    work(*this);
  }
  static void sync() {}
};

template <class Executor, class Work>
DW_HD void once(Executor& executor, const Work& work) {
  executor.each(1, [&](u32 /*item*/) { work(); });
}

template <class Executor, class T>
DW_HD void copy_words(Executor& executor, T& into, const T& from) {
  static_assert(alignof(T) >= sizeof(Word));
  executor.each(sizeof(T) / sizeof(Word),
                [&](u32 word) { reinterpret_cast<Word*>(&into)[word] = reinterpret_cast<const Word*>(&from)[word]; });
}

template <class Executor, class T>
DW_HD void zero_words(Executor& executor, T* first, u32 count = 1) {
  static_assert(alignof(T) >= sizeof(Word));
  executor.each(count * (sizeof(T) / sizeof(Word)), [&](u32 word) { reinterpret_cast<Word*>(first)[word] = {}; });
}

}  // namespace depthwall::stage
