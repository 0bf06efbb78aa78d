// Real engines' deltas, recorded and then merged: the aggregator's merge alone, without its links.
#include "aggregator/consolidate.hpp"
#include "aggregator/merger.hpp"
#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "node/venue.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/cluster/scheduled_source.hpp"

namespace depthwall::bench {
namespace {

constexpr std::size_t kUpdateDeltas = 12'500;  // From each venue in a batch: 2 ms of 100 M a second in all.

std::unique_ptr<VenueImage> copy_of(const VenueImage& image) {
  const Bytes bytes = image.snapshot({.info = image.info});
  Frame frame{};
  auto copy = std::make_unique<VenueImage>(image.info);
  if (!decode_frame(bytes, frame).empty() || !copy->apply(frame.records)) throw Failure("a snapshot is unreadable");
  return copy;
}

struct Recording final : VenueListener {
  void make(const CyclicDayConfig& config) {
    const CyclicDay day(config);
    Metrics metrics;
    auto owned = std::make_unique<ScheduledSource>(day, metrics);
    ScheduledSource& source = *owned;
    Venue venue(day.venue_name(), std::move(owned), {},
                {.depth = config.depth, .orders_max = 2 * config.profile.resting_orders + 10'000}, metrics);
    while (venue.image().info.messages < day.opening_messages()) venue.step(*this, steady_now());
    first = copy_of(venue.image());
    source.follow({steady_now(), steady_now(), 1e9, sim::Load::kSteady});
    while (venue.image().info.state == State::kLive) venue.step(*this, steady_now());
    if (!day.agrees_at_turn(venue.image())) throw Failure("{} differs from the reference", day.venue_name());
    last = copy_of(venue.image());
  }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
  void on_update(const VenueImage& /*image*/, const FrameRecords& records, Nanos /*received*/, Nanos /*now*/) override {
    if (first) deltas.insert(deltas.end(), records.deltas.begin(), records.deltas.end());
  }

  std::unique_ptr<VenueImage> first;
  std::vector<LevelDelta> deltas;
  std::unique_ptr<VenueImage> last;
};

using Update = std::pair<const VenueImage*, FrameRecords>;

std::vector<std::vector<Update>> batches_of(std::span<const Recording> venues, const std::shared_ptr<BlockPool>& pool) {
  std::vector<std::vector<Update>> batches;
  for (const Recording& venue : venues) {
    for (std::size_t batch = 0; batch * kUpdateDeltas < venue.deltas.size(); ++batch) {
      const std::span<const LevelDelta> rest = std::span(venue.deltas).subspan(batch * kUpdateDeltas);
      FrameRecords records{.deltas = rest.first(std::min(rest.size(), kUpdateDeltas))};
      if (pool) (records.deltas_on_gpu = pool->take(records.deltas.size_bytes())).write(records.deltas.data());
      if (batch == batches.size()) batches.emplace_back();
      batches[batch].emplace_back(venue.first.get(), records);
    }
  }
  return batches;
}

void verify(std::span<const Recording> venues, const MergeFeed& feed, const std::vector<merge::Top>& tops) {
  std::vector<const VenueImage*> images(venues.size());
  std::ranges::transform(venues, images.begin(), [](const Recording& venue) { return venue.last.get(); });
  for (const auto& [name, symbol] : images.front()->by_name()) {
    const ConsolidatedBook book = consolidate(images, name, 1);
    for (const Side side : {kBid, kAsk}) {
      const Level best = book.sides[side].empty() ? Level{} : book.sides[side].front().total;
      if (tops.at(feed.row_of(name).value_or(tops.size())).sides[side] != merge::Best{best.price, best.shares}) {
        throw Failure("the merged best price of {} is wrong", name);
      }
    }
  }
}

// Gathers and merges in turn.
struct OneThread {
  OneThread() : feed(Backend{}.gpu), books({}) {}

  void hand_over() {
    feed.take(batch);
    books.apply(batch);
  }
  void finish() {}

  MergeFeed feed;
  merge::MergedBooks books;
  merge::Batch batch;
};

// As in an aggregator, the next batch gathers while the last is merged.
struct Overlapped {
  explicit Overlapped(const Backend& backend) : merger(backend, metrics) {}

  void hand_over() {
    while (feed.has_news()) merger.step(now += kMillisecond);
  }
  void finish() {
    while (!merger.is_idle()) std::this_thread::yield();
    merger.step(now += kSecond);  // Throws if the merge did.
  }

  Metrics metrics;
  Merger merger;
  MergeFeed& feed = merger.feed();
  const merge::MergedBooks& books = merger.books();
  Nanos now = 0;
};

Row time_merge(const Backend& backend, auto&& form, bool from_gpu, std::span<const Recording> venues) {
  double deltas = 0;
  double messages = 0;
  MergeFeed& feed = form.feed;
  for (const Recording& venue : venues) {
    feed.on_snapshot(*venue.first, 0);
    form.hand_over();
    form.finish();
    deltas += static_cast<double>(venue.deltas.size());
    messages += static_cast<double>(venue.last->info.messages - venue.first->info.messages);
  }
  const std::size_t pool_bytes = static_cast<std::size_t>(2 * deltas) * sizeof(LevelDelta) + 4096;
  const auto batches = batches_of(venues, from_gpu ? std::make_shared<BlockPool>(backend, pool_bytes) : nullptr);

  const Nanos start = steady_now();
  for (const std::vector<Update>& updates : batches) {
    for (const auto& [image, records] : updates) feed.on_update(*image, records, 0, 0);
    form.hand_over();
  }
  form.finish();
  const double seconds = to_seconds(steady_now() - start);
  verify(venues, feed, form.books.tops());
  return {{"form", !backend.is_gpu() ? "one core"
                   : from_gpu        ? "gpu, from gpu"
                                     : "gpu, from host"},
          {"m_deltas_per_s", deltas / seconds / 1e6},
          {"m_msg_per_s", messages / seconds / 1e6},
          {"batch_ms", 1000 * seconds / static_cast<double>(batches.size())},
          {"venues", venues.size()},
          {"symbols", venues.front().last->by_name().size()},
          {"deltas", static_cast<u64>(deltas)}};
}

}  // namespace

void run_merge(const Bench& bench) {
  sim::Profile profile = bench.profile("2019");
  if (bench.messages == 0) profile.symbols = 12'000;
  std::vector<Recording> venues(kMergedVenuesMax);
  for_each_in_parallel(venues.size(), usable_cores(), [&](std::size_t venue) {
    venues[venue].make({profile, venue, bench.length(32'000'000, 16'000'000) / venues.size(), bench.engine.depth});
  });
  bench.repeat("m_deltas_per_s", [&] { return time_merge({}, OneThread(), false, venues); });
  if (!bench.backend.is_gpu()) return;
  for (const bool from_gpu : {false, true})
    bench.repeat("m_deltas_per_s",
                 [&] { return time_merge(bench.backend, Overlapped(bench.backend), from_gpu, venues); });
}

}  // namespace depthwall::bench
