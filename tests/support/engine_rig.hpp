// An engine on one of five executors, with what a receiver would make of its output.
#pragma once

#include <gmock/gmock.h>

#include "common/market/market_text.hpp"
#include "common/market/venue_image.hpp"
#include "kernels/book/engine.hpp"
#include "tests/support/order_messages.hpp"
#include "tools/bench/engine/drain.hpp"

namespace depthwall::test {

// The parameter is cpu, threads, gpu, shuffled or streamed. Threads share out even the smallest batch. Shuffled always
// batches, and streamed is the same but streams where a GPU would. The gpu case is skipped
// where there is none.
class OnBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  [[nodiscard]] static Backend backend();
};

#define DW_TEST_ON(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(__VA_ARGS__), [](const auto& test) { return test.param; })

// As a test's name may spell it.
inline std::string test_name(Feed feed) {
  std::string name(name_of(feed));
  std::ranges::replace(name, '-', '_');
  return name;
}

inline EngineConfig small_engine(Feed feed = Feed::kItch) {
  return {.feed = feed, .orders_max = 100'000, .levels_max = 100'000, .ring_bytes = std::size_t{16} << 20};
}

// Null where the backend's own is meant.
std::unique_ptr<book::Driver> make_driver(const std::string& executor, const EngineConfig& config, u64 seed = 1);
Engine make_engine(const std::string& executor, const EngineConfig& config, u64 seed = 1);

class EngineRig {
 public:
  explicit EngineRig(const std::string& executor, const EngineConfig& config = small_engine(), u64 seed = 1);

  // Queues one packet.
  void send(std::span<const Bytes> messages);
  void send_raw(const Bytes& packet, u16 count, u16 skip = 0);

  // Empties the channel, as a restart or a snapshot does.
  void reset_channel();
  void queue_reset(u8 which);

  // Everything queued so far goes into as few batches as the backend allows.
  void drain();

  void start_new_session();

  // Sends full packets, drains, and returns the one book that there should then be.
  FullBook run(const Messages& messages);

  [[nodiscard]] u64 count(Anomaly anomaly) const { return totals.anomalies[anomaly]; }
  [[nodiscard]] const VenueImage& image() const { return frames.image(); }
  [[nodiscard]] const SymbolImage& published(const std::string& name) const;

  Feed feed;
  u32 depth;
  bench::Drain frames;
  Engine engine;
  std::vector<Trade> tape;
  SessionTotals totals{};
  TableUse use{};
  u64 next_sequence = 1;  // One for all channels, since only the host follows theirs.
  u8 channel = 0;
};

}  // namespace depthwall::test
