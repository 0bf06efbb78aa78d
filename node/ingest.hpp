// A source, a sequencer and an engine, joined: packets in, batches and the venue's state out.
#pragma once

#include <functional>

#include "kernels/book/engine.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

std::string_view name_of(Oddity oddity);

class Ingest {
 public:
  static constexpr Nanos kSilenceMax = 3 * kSecond;  // Feeds send a heartbeat each second.

  static constexpr Nanos kStalledAfter = kSecond;

  struct Handlers {
    std::function<void(const BatchResult&)> on_batch;
    std::function<void()> on_new_session;
  };

  // The source sets the config's feed. Without a driver, the backend's own is used.
  Ingest(std::unique_ptr<PacketSource> source, const Backend& backend, EngineConfig config,
         std::unique_ptr<book::Driver> driver = nullptr);

  int step(Nanos now, const Handlers& handlers = {});

  [[nodiscard]] State state(Nanos now) const;

  // Packets are waiting, and the engine has finished no batch for a while.
  [[nodiscard]] bool is_stalled(Nanos now) const { return waiting_since_ && now - *waiting_since_ > kStalledAfter; }

  // A finite source has ended, and everything from it has been applied.
  [[nodiscard]] bool finished() const { return source_->finished() && is_settled(); }

  // Why any book may differ from the exchange's; a sentence for each cause.
  [[nodiscard]] std::vector<std::string> doubts() const;

  // What was passed over without harm.
  [[nodiscard]] std::vector<std::string> notices() const;

  Engine& engine() { return engine_; }
  [[nodiscard]] const PacketSource& source() const { return *source_; }
  [[nodiscard]] const Sequencer& sequencer() const { return sequencer_; }
  [[nodiscard]] const SessionTotals& totals() const { return totals_; }

 private:
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] bool ends_inside_event() const;

  std::unique_ptr<PacketSource> source_;
  Engine engine_;
  RxRing& ring_;
  Sequencer sequencer_;
  SessionTotals totals_{};
  u64 feed_packets_ = 0;
  std::optional<Nanos> heard_at_;
  std::optional<Nanos> waiting_since_;
};

}  // namespace depthwall
