// Copies each batch's deltas and trades out of the engine, as the timed end of a benchmark, and keeps them for
// checking.
#pragma once

#include "kernels/book/engine.hpp"

namespace depthwall::bench {

struct BatchTally {
  u64 messages = 0;
  u64 batches = 0;
  std::array<double, kPhases> phase_seconds{};

  void add(const BatchReport& report);
  void add(const BatchTally& other);
};

class Drain {
 public:
  // Room for this many is touched now, so that page faults stay off the clock. It grows if more come.
  Drain(std::size_t deltas, std::size_t trades)
      : deltas_(deltas * sizeof(LevelDelta)), trades_(trades * sizeof(Trade)) {}

  void take(const BatchResult& batch) {
    deltas_.append(std::as_bytes(batch.deltas));
    trades_.append(std::as_bytes(batch.trades));
  }

  void clear() { deltas_.used = trades_.used = 0; }
  [[nodiscard]] std::span<const LevelDelta> deltas() const { return deltas_.as<LevelDelta>(); }
  [[nodiscard]] std::span<const Trade> trades() const { return trades_.as<Trade>(); }

 private:
  struct Pile {
    explicit Pile(std::size_t bytes);
    void append(std::span<const std::byte> bytes);

    template <class Record>
    [[nodiscard]] std::span<const Record> as() const {
      return {room.as<Record>(), used / sizeof(Record)};
    }

    Buffer room;
    std::size_t used = 0;
  };

  Pile deltas_;
  Pile trades_;
};

}  // namespace depthwall::bench
