#include "common/base/thread_pool.hpp"

#include <gmock/gmock.h>

#include <latch>

namespace depthwall::test {
namespace {

TEST(ThreadPool, RunsEveryItemOfEveryJobOnce) {
  for (const u32 threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    for (u32 job = 0; job < 2000; ++job) {
      std::vector<u32> runs(job % (ThreadPool::kItemsMax + 1));
      pool.for_each(runs.size(), [&](u32 item, u32 /*thread*/) { ++runs[item]; });
      ASSERT_THAT(runs, testing::Each(1)) << threads << " threads, job " << job;
    }
  }
}

TEST(ThreadPool, GivesItemsThatRunTogetherThreadNumbersOfTheirOwn) {
  ThreadPool pool(4);
  std::latch all_running(4);
  std::vector<u32> numbers(4);
  pool.for_each(4, [&](u32 item, u32 thread) {
    numbers[item] = thread;
    all_running.arrive_and_wait();
  });
  EXPECT_THAT(numbers, testing::UnorderedElementsAre(0, 1, 2, 3));
}

TEST(ThreadPool, RethrowsOnceTheOtherItemsHaveEndedAndCanBeUsedAgain) {
  ThreadPool pool(3);
  std::atomic<u32> ended = 0;
  const auto work = [&](u32 item, u32 /*thread*/) {
    if (item == 7) throw std::bad_alloc();
    ++ended;
  };
  EXPECT_THROW(pool.for_each(50, work), std::bad_alloc);
  EXPECT_EQ(ended, 49);
  pool.for_each(7, work);
  EXPECT_EQ(ended, 56);
}

}  // namespace
}  // namespace depthwall::test
