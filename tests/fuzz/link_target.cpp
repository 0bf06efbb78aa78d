// Link frames, from a subscriber to the wall's marks.
#include <deque>

#include "aggregator/aggregator.hpp"
#include "aggregator/consolidate.hpp"
#include "tests/fuzz/fuzz_target.hpp"
#include "tests/fuzz/sample_market.hpp"
#include "tests/support/staging.hpp"
#include "wall/panels/panel_message.hpp"

namespace depthwall::test {
namespace {

// The low two bits of a record's kind.
enum LinkEvent : u8 { kFromFirst, kFromSecond, kPartFromFirst, kPanelMessage };

struct QueuedUplink final : Uplink {
  explicit QueuedUplink(std::deque<TransportEvent>& queue) : events(queue) {}

  std::optional<TransportEvent> receive(Nanos /*now*/) override {
    if (events.empty()) return {};
    TransportEvent event = std::move(events.front());
    events.pop_front();
    fault.clear();
    return event;
  }
  void reconnect(const std::string& why, Nanos /*now*/) override { fault = why; }
  [[nodiscard]] u64 connections() const override { return 1; }
  [[nodiscard]] const std::string& problem() const override { return fault; }
  [[nodiscard]] std::string name() const override { return "source"; }

  std::deque<TransportEvent>& events;
  std::string fault;
};

class Downstream final : public VenueListener {
  void on_snapshot(const VenueImage& image, Nanos /*now*/) override {
    Frame frame{};
    require(decode_frame(frame_of(image), frame).empty(), "what is taken can be passed on");
  }
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*changes*/, Nanos /*received_unix*/,
                 Nanos /*now*/) override {}
};

// Each frame goes to an aggregator, which reads it on the host, and to a wall, whose kernel does.
void follow_frames(ByteView input) {
  Metrics metrics;
  Downstream downstream;
  Aggregator aggregator(downstream, metrics);
  Staging wall({});
  Metrics wall_metrics;
  Aggregator walls_market(wall.board.market(), wall_metrics);
  walls_market.ask_for({.all_depth = false, .symbols = {"ABC"}});
  std::array<std::deque<TransportEvent>, 4> queues;
  for (std::size_t queue = 0; queue < queues.size(); ++queue)
    (queue < 2 ? aggregator : walls_market).subscribe(std::make_unique<QueuedUplink>(queues[queue]));
  wall.still = false;
  for (auto& [kind, bytes] : split_records(input)) {
    if (kind % 4 == kPanelMessage) {
      std::ignore = PanelMessage::decode(bytes);
      continue;
    }
    const auto carried = kind % 4 == kPartFromFirst ? TransportEvent::Kind::kPart : TransportEvent::Kind::kMessage;
    if (kind % 4 != kPartFromFirst) reseal(bytes);  // Or nearly every change would stop at the checksum.
    for (const int first : {0, 2}) queues[first + kind % 2].push_back({carried, 0, bytes});
    aggregator.step(wall.now += kind / 4 * 20 * kMillisecond);
    walls_market.step(wall.now);
    wall.board.refresh(wall.now);
  }
  wall.board.reconsider();
  wall.board.refresh(wall.now);
  wall.draw();

  const std::vector<const VenueImage*> venues = aggregator.venues();
  for (const VenueImage* venue : venues) {
    for (const auto& [name, symbol] : venue->by_name()) std::ignore = consolidate(venues, name, kDepthMax).bars();
  }
}

std::vector<Bytes> link_seeds() {
  std::vector<Bytes> seeds;
  const Changes news = Changes().level(1, kBid, 99, 0).level(1, kAsk, 102, 7).trade(1, 101, 9, 11 * kHour);
  for (const u32 form : {0, 1}) {  // Two venues, and one with its standby.
    std::vector<FuzzRecord> records;
    for (const u8 source : {kFromFirst, kFromSecond}) {
      TestVenue venue = venue_named(source == kFromFirst || form == 1 ? "ONE" : "TWO");
      venue.apply(sample_changes());
      records.push_back({source, frame_of(venue)});
      const u32 version = venue.version;
      const u64 logged = venue.logged;
      venue.apply(news);
      records.push_back({source, frame_of(venue, version, logged, 2)});
    }
    records.push_back({kFromFirst, ClockProbe{.asked_unix = 1}.encode()});
    records.push_back({kPanelMessage, *PanelMessage{.kind = PanelMessage::Kind::kFrameByNccl}.encode()});
    seeds.push_back(join_records(records));
  }
  return seeds;
}

}  // namespace

FuzzTarget link_target() { return {"link-frames", follow_frames, link_seeds}; }

}  // namespace depthwall::test
