// What runs on each host of the simulated cluster. Each can be destroyed and made again, as a process is.
#pragma once

#include "aggregator/aggregator.hpp"
#include "aggregator/relay.hpp"
#include "common/market/trade_watermark.hpp"
#include "node/venue.hpp"
#include "tests/support/fake_links.hpp"
#include "tests/support/fake_network.hpp"
#include "tests/support/simulated_venue.hpp"

namespace depthwall::test {

class SimulatedProcess : public VenueListener {
 public:
  SimulatedProcess(FakeHost& host, FakeWeather& weather)
      : clock_([&] { return kDay + weather.now + host.clock_error; }),
        listener_(host, weather),
        publisher_(&listener_, metrics, clock_) {
    listener_.publisher = &publisher_;
  }

  virtual void step(Nanos now) = 0;
  [[nodiscard]] virtual std::vector<const VenueImage*> venues() const = 0;

  Metrics metrics;

 protected:
  std::function<Nanos()> clock_;
  FakeListener listener_;
  Publisher publisher_;
};

class SimulatedNode final : public SimulatedProcess {
 public:
  // `on_position` is told of each that it publishes. The market's Unix time must outlive it.
  SimulatedNode(FakeHost& host, FakeWeather& weather, const std::string& venue, FakeNetwork& network,
                const Nanos& market_time, std::function<void(u64 sum, const Position&)> on_position)
      : SimulatedProcess(host, weather),
        market_time_(market_time),
        on_position_(std::move(on_position)),
        venue_(venue, keep(network.lines()), {},
               {.depth = kSimulatedDepth, .orders_max = 4000, .levels_max = 4000, .ring_bytes = std::size_t{4} << 20},
               publisher_, metrics, network.repairs(true, true, 10 * kMillisecond)) {}

  void step(Nanos now) override {
    lines_->unix_time = market_time_;
    for (int work = 1; work > 0;) {
      work = venue_.step(now);
      on_position_(venue_.head().info.sequence, position());
      work += publisher_.step(now);
      work += subscriber_.step(*this, now);
      work += subscriber_.is_served() ? 0 : 1;
      work += subscriber_.venues().empty() ? 1 : 0;
    }
  }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*changes*/, Nanos /*received*/,
                 Nanos /*now*/) override {}

  [[nodiscard]] Position position() const {
    Position applied{};
    for (const Channel* channel : venue_.ingest().sequencer().channels()) {
      if (channel->number() < applied.size()) applied[channel->number()] = channel->applied();
    }
    return applied;
  }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return subscriber_.venues(); }

 private:
  std::unique_ptr<PacketSource> keep(std::unique_ptr<ScriptedLines> lines) {
    lines_ = lines.get();
    return lines;
  }

  const Nanos& market_time_;
  std::function<void(u64 sum, const Position&)> on_position_;
  ScriptedLines* lines_ = nullptr;
  Venue venue_;
  Metrics link_metrics_;
  Subscriber subscriber_{publisher_.connect_locally(), link_metrics_, {.spelling = nullptr, .unix_clock = clock_}};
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
  }

  [[nodiscard]] std::vector<const VenueImage*> venues() const override { return market_.venues(); }

  void on_snapshot(const VenueImage& image, Nanos now) override { relay_.on_snapshot(image, now); }

  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override {
    relay_.on_update(image, changes, received_unix, now);
    for (const Trade& trade : marks_trades_ ? marks_[image.info.venue].pass(image, changes.trades) : changes.trades) {
      // Where the market's clock has jumped, a standby can be hours behind. A tape takes over a minute for a rerun.
      std::map<u64, Nanos>& seen = tape_[{image.info.venue, image.info.date, trade.channel}];
      if (!seen.empty() && trade.time + kMinute < seen.rbegin()->second) seen.clear();
      // A miswired node that is marked may have the other market's trade under the same number.
      const auto [first, is_new] = seen.emplace(trade.sequence, trade.time);
      has_repeated_a_trade |= !is_new && (first->second == trade.time || image.name() != miswired_venue);
    }
  }

  std::string miswired_venue;
  bool has_repeated_a_trade = false;

 private:
  bool marks_trades_;
  Aggregator market_{*this, metrics};
  Relay relay_{publisher_};
  std::map<Name, TradeWatermark> marks_;
  std::map<std::tuple<Name, Date, u8>, std::map<u64, Nanos>> tape_;  // Times, by sequence.
};

}  // namespace depthwall::test
