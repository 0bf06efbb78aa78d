#include "common/service/run_loop.hpp"

#include <gtest/gtest.h>

#include "common/base/error.hpp"

namespace depthwall::test {
namespace {

[[noreturn]] void stop_by_a_failing_loop() {
  {
    const BackgroundLoop loop([](Nanos /*now*/) -> int { throw Failure("the cause"); });
    run_until_stopped([](Nanos /*now*/) { return 0; });
  }
  try {
    rethrow_background_failure();
  } catch (const Failure& failure) {
    std::fputs(failure.what(), stderr);
  }
  std::_Exit(0);
}

// In a process of its own, since a stop cannot be taken back.
TEST(BackgroundLoopDeathTest, ItsFailureIsKeptThoughNobodyFinishesIt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(stop_by_a_failing_loop(), testing::ExitedWithCode(0), "the cause");
}

}  // namespace
}  // namespace depthwall::test
