// What runs on each host of the simulated cluster. Each can be destroyed and made again, as a process is.
#pragma once

#include "aggregator/aggregator.hpp"
#include "aggregator/merge_feed.hpp"
#include "common/link/trade_mark.hpp"
#include "kernels/merge/merged_books.hpp"
#include "node/venue.hpp"
#include "tests/support/fake_links.hpp"
#include "tests/support/fake_network.hpp"

namespace depthwall::test {

inline constexpr u32 kSimulatedDepth = 6;

class SimulatedProcess : public VenueListener {
 public:
  SimulatedProcess(FakeHost& host, FakeWeather& weather)
      : clock_([&] { return kDay + weather.now + host.clock_error; }),
        listener_(host, weather),
        publisher_(listener_, metrics, clock_) {
    listener_.publisher = &publisher_;
  }

  virtual void step(Nanos now) = 0;
  [[nodiscard]] virtual std::vector<const VenueImage*> venues() const = 0;

  void on_snapshot(const VenueImage& image, Nanos now) override { publisher_.on_snapshot(image, now); }
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override {
    image.ladders().settled();  // Otherwise a thread's timing would decide which frames have a checksum.
    publisher_.on_update(image, records, received_unix, now);
  }

  Metrics metrics;

 protected:
  std::function<Nanos()> clock_;
  FakeListener listener_;
  Publisher publisher_;
};

class SimulatedNode final : public SimulatedProcess {
 public:
  SimulatedNode(FakeHost& host, FakeWeather& weather, const std::string& venue, FakeNetwork& network)
      : SimulatedProcess(host, weather),
        venue_(venue, network.lines(), {},
               {.depth = kSimulatedDepth, .orders_max = 4000, .levels_max = 4000, .ring_bytes = std::size_t{4} << 20},
               metrics, network.repairs(true, true, 10 * kMillisecond)) {}

  void step(Nanos now) override {
    while (venue_.step(*this, now) > 0) {
    }
    publisher_.step(now);
  }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return {&venue_.image()}; }

 private:
  Venue venue_;
};

// An aggregator, or the one inside a wall.
class SimulatedAggregator final : public SimulatedProcess {
 public:
  SimulatedAggregator(FakeHost& host, FakeWeather& weather, const std::vector<const FakeHost*>& sources,
                      bool marks_trades)
      : SimulatedProcess(host, weather), marks_trades_(marks_trades) {
    for (const FakeHost* source : sources)
      market_.subscribe(std::make_unique<FakeUplink>(host, *source, weather), {.unix_clock = clock_});
  }

  void step(Nanos now) override {
    market_.step(now);
    publisher_.step(now);
    feed_.take(batch_);
    books_.apply(batch_);
  }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return market_.venues(); }

  [[nodiscard]] merge::Top top(const std::string& symbol) const {
    const std::optional<u32> row = feed_.row_of(symbol);
    return row ? books_.tops().at(*row) : merge::Top{};
  }

  void on_snapshot(const VenueImage& image, Nanos now) override {
    SimulatedProcess::on_snapshot(image, now);
    feed_.on_snapshot(image, now);
  }

  void on_update(const VenueImage& image, const FrameRecords& records, Nanos received_unix, Nanos now) override {
    SimulatedProcess::on_update(image, records, received_unix, now);
    feed_.on_update(image, records, received_unix, now);
    for (const Trade& trade : marks_trades_ ? marks_[image.info.venue].pass(image, records.trades) : records.trades) {
      has_repeated_a_trade |= !tape_.emplace(image.info.venue, image.session, trade.sequence).second;
    }
  }

  bool has_repeated_a_trade = false;

 private:
  bool marks_trades_;
  Aggregator market_{*this, metrics};
  MergeFeed feed_{-1};
  merge::Batch batch_;
  merge::MergedBooks books_{{}};
  std::map<Name, TradeMark> marks_;
  std::set<std::tuple<Name, u64, u64>> tape_;
};

}  // namespace depthwall::test
