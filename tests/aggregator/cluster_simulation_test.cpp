// DEPTHWALL_SEEDS=FIRST-LAST runs other seeds than the usual 1-200.
#include <gmock/gmock.h>

#include "tests/support/simulated_cluster.hpp"

namespace depthwall::test {
namespace {

// The log is shown only with a fault.
ClusterStory quietly(u64 seed, PlantedBug bug = PlantedBug::kNone) {
  testing::internal::CaptureStderr();
  ClusterStory story = simulate_cluster(seed, bug);
  const std::string log = testing::internal::GetCapturedStderr();
  if (!story.fault.empty()) story.fault += "\n" + log;
  return story;
}

TEST(ClusterSimulation, LiveBooksAreRightAtEveryStepAndAllConverge) {
  const char* setting = std::getenv("DEPTHWALL_SEEDS");
  const std::string range = setting == nullptr ? "1-200" : setting;
  const u64 first = std::stoull(range);
  const u64 last = std::stoull(range.substr(range.find('-') + 1));
  ClusterStory sum;
  for (u64 seed = first; seed <= last; ++seed) {
    const ClusterStory story = quietly(seed);
    EXPECT_TRUE(story.fault.empty()) << "seed " << seed << ": " << story.fault;
    for (const auto count :
         {&ClusterStory::checks, &ClusterStory::failovers, &ClusterStory::conflations, &ClusterStory::link_faults,
          &ClusterStory::restarts, &ClusterStory::strays, &ClusterStory::days_apart}) {
      sum.*count += story.*count;
    }
  }
  std::cout << sum.checks << " checks, " << sum.failovers << " failovers, " << sum.conflations << " conflations, "
            << sum.link_faults << " link faults, " << sum.restarts << " restarts, " << sum.strays << " strays, "
            << sum.days_apart << " checks of two dates\n";
  EXPECT_GT(sum.checks, 2000 * (last - first));
  EXPECT_GE(std::min({sum.failovers, sum.conflations, sum.link_faults, sum.restarts, sum.strays, sum.days_apart}),
            last - first);
}

// In 2767 two strays pass for a unit. In the rest, trades come again under another stamp, or name or count of their
// session.
TEST(ClusterSimulation, SeedsWithRareFaultsPass) {
  for (const u64 seed : {1518, 2127, 2767, 6367, 6962, 7418, 8105, 9502})
    EXPECT_EQ(quietly(seed).fault, "") << "seed " << seed;
}

TEST(ClusterSimulation, ASeedGivesOneHistory) {
  for (const u64 seed : {3, 4}) EXPECT_EQ(quietly(seed).digest, quietly(seed).digest);
  EXPECT_NE(quietly(3).digest, quietly(4).digest);
}

TEST(ClusterSimulation, PlantedBugsAreCaught) {
  for (const auto& [bug, sign] : {std::pair{PlantedBug::kDoubtIsHidden, "is wrong"},
                                  {PlantedBug::kTradesRepeat, "came twice"},
                                  {PlantedBug::kMidnightIsMissed, "the clock"}}) {
    std::string fault;
    for (u64 seed = 1; seed <= 200 && fault.find(sign) == std::string::npos; ++seed) {
      fault = quietly(seed, bug).fault;
      fault = fault.substr(0, fault.find('\n'));
    }
    EXPECT_THAT(fault, testing::HasSubstr(sign));
  }
}

}  // namespace
}  // namespace depthwall::test
