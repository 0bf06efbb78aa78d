// Two simulated days on a fake clock, heard through faulty lines by a node that records them, and by one on sound
// lines.
#pragma once

#include <set>

#include "node/archive/archived_lines.hpp"
#include "node/archive/parts.hpp"
#include "node/ingest.hpp"
#include "tests/support/fake_network.hpp"
#include "tests/support/files.hpp"
#include "tests/support/simulated_day.hpp"

namespace depthwall::test {

inline EngineConfig engine_for_archives() {
  return {.depth = 0, .orders_max = 10'000, .levels_max = 10'000, .ring_slots = 4096, .ring_bytes = 1 << 20};
}

// Shows each packet to the tap, as a socket's source does.
class TappedLines final : public PacketSource {
 public:
  TappedLines(std::unique_ptr<ScriptedLines> lines, LinesConfig config, const Nanos& now)
      : lines_(std::move(lines)), config_(std::move(config)), now_(now) {}

  int step(Sequencer& sequencer, Nanos now) override {
    int packets = 0;
    for (; !lines_->packets.empty() && sequencer.room() != 0; ++packets) {
      ScriptedPacket& packet = lines_->packets.front();
      packet.received_unix = stamp_ = std::max(stamp_ + 1, now_);
      const Datagram datagram{packet.bytes, packet.received_unix};
      const Address& line = config_.lines[packet.line * config_.addresses + packet.address];
      config_.tap->take(line, {&datagram, 1}) ? void(lines_->step(sequencer, now)) : lines_->packets.pop_front();
    }
    return packets;
  }

  [[nodiscard]] Feed feed() const override { return config_.feed; }
  [[nodiscard]] u32 lines() const override { return config_.line_count(); }
  [[nodiscard]] u32 addresses() const override { return config_.addresses; }
  [[nodiscard]] Origin origin() const override { return Origin::kNetwork; }
  [[nodiscard]] Nanos arrival_time() const override { return now_; }

 private:
  std::unique_ptr<ScriptedLines> lines_;
  LinesConfig config_;
  const Nanos& now_;
  Nanos stamp_ = 0;
};

class ArchivedDays {
 public:
  static constexpr u64 kMessages = 4000;
  static constexpr u64 kRate = 250;
  static constexpr Nanos kLength = kMessages / kRate * kSecond;  // Of a day's trading.

  struct Repairs {
    bool by_requests;
    bool by_snapshots;
  };

  ArchivedDays(Feed feed, const sim::Faults& faults, Repairs repairs)
      : network(market(feed, faults)), feed_(feed), repairs_(repairs), sound_network_(market(feed, {})) {
    recording.path = folder.path("archive/");
    std::unique_ptr<ScriptedLines> lines = sound_network_.lines();
    sound_lines_ = lines.get();
    sound = std::make_unique<Ingest>(std::move(lines), Backend{}, engine_for_archives());
  }

  static sim::TradingDay day(u32 index) { return {sim::TradingDay::kUsualDate + 3 + static_cast<Date>(index), false}; }
  [[nodiscard]] std::string path_of(u32 index) const {
    return archive::recording_in(recording.path, venue, day(index).date()) + (recording.compresses ? ".zst" : "");
  }

  void start_node(u32 spare_addresses = 0) {
    network.drop_unread();
    LinesConfig config{
        .venue = venue, .feed = feed_, .addresses = network.exchange.feed().channels() + spare_addresses};
    for (u32 port = 1; port <= 2 * config.addresses; ++port)
      config.lines.push_back({0xEF010101, static_cast<u16>(port)});
    const RecoveryConfig recovery = network.repairs(repairs_.by_requests, repairs_.by_snapshots);
    const auto open = [&](const LinesConfig& own) { return std::make_unique<TappedLines>(network.lines(), own, now); };
    metrics_.emplace();
    node = std::make_unique<Ingest>(archive::open_archived_lines(config, open, recording, recovery.window, *metrics_),
                                    Backend{}, engine, nullptr, recovery);
  }

  // What it wrote last is lost, from the middle of a frame.
  void kill_node(u32 index) {
    node.reset();
    const std::string last =
        archive::parts_of(archive::recording_in(recording.path, venue, day(index).date())).rbegin()->second;
    std::filesystem::resize_file(last, std::filesystem::file_size(last) - 777);
  }

  // The night between the days goes by in one step.
  void run_until(u32 index, Nanos since_open) {
    const Nanos open = day(index).unix_start();
    while (now < open + since_open) {
      now += 2 * kMillisecond;
      if (index == 1 && now < open && now > day(0).unix_start() + kLength + 2 * kSecond) now = open;
      sound_lines_->unix_time = sound_network_.received_unix = now;
      sound_network_.step(now);
      network.step(now);
      while (sound->step(now) + (node ? node->step(now) : 0) > 0) {
      }
      if (!node || !is_trusted(node->state(now))) troubled_at.insert(now);
    }
  }

  TempFolder folder;
  std::string venue = "X";
  RecorderConfig recording;
  EngineConfig engine = engine_for_archives();  // The node's.
  Nanos now = day(0).unix_start() - 10 * kMillisecond;
  FakeNetwork network;
  std::set<Nanos> troubled_at;  // Whenever the node was down, or its books were marked.

 private:
  static sim::LiveConfig market(Feed feed, const sim::Faults& faults) {
    sim::LiveConfig config{.feed = feed,
                           .messages = kMessages,
                           .sessions = 2,
                           .packet_messages = 4,
                           .lines = 2,
                           .faults = faults,
                           .serves_repairs = true,
                           .serves_snapshots = feed == Feed::kItch || !names_sessions(feed),
                           .linger = kHour};
    for (const u32 index : {0, 1}) {
      config.calendar.push_back({.profile = {5, 120, kRate, {400, 380, 80, 90, 10, 20}},
                                 .seed = index + 1,
                                 .halt_every = 900,
                                 .channels = 2,
                                 .day = day(index),
                                 .poses_as_real = true});
    }
    return config;
  }

  Feed feed_;
  Repairs repairs_;
  FakeNetwork sound_network_;
  ScriptedLines* sound_lines_;
  std::optional<Metrics> metrics_;

 public:
  std::unique_ptr<Ingest> sound;
  std::unique_ptr<Ingest> node;
};

}  // namespace depthwall::test
