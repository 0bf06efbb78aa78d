#include "tests/fuzz/line_script.hpp"

#include "node/local_venue.hpp"
#include "tests/fuzz/mirror.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

LineEvent event_of(const FuzzRecord& record) { return static_cast<LineEvent>(record.kind & 15); }

class Player final : private VenueListener {
 public:
  Player(const ScriptedFeed& scripted, const EngineConfig& config, Mirror& mirror)
      : feed_(scripted.feed),
        addresses_(!names_sessions(feed_) ? kScriptAddresses : 1),
        mirror_(mirror),
        venue_("FUZZ", std::make_unique<ScriptedLines>(script_, feed_, 2, addresses_), {}, config, metrics_,
               scripted.has_repairs ? repairs() : RecoveryConfig()) {
    settle();
  }

  void play(const FuzzRecord& record) {
    const u32 address = (record.kind >> 4) % addresses_;
    switch (event_of(record)) {
      case LineEvent::kPacketOnA: script_.emplace_back(kLineA, record.bytes, address); break;
      case LineEvent::kPacketOnB: script_.emplace_back(kLineB, record.bytes, address); break;
      case LineEvent::kMessage:
        script_.emplace_back(kLineA, packet_of(feed_, ++sent_[address], {&record.bytes, 1}, address), address);
        break;
      case LineEvent::kWait: now_ += record.bytes.empty() ? 0 : kMillisecond * record.bytes[0] * record.bytes[0]; break;
      case LineEvent::kRequestServerSays: servers_[0].replies.push_back(record.bytes); return;
      case LineEvent::kSnapshotServerSays: servers_[1 + address].replies.push_back(record.bytes); return;
      case LineEvent::kRepairLineSays: servers_[3 + address].replies.push_back(record.bytes); return;
      case LineEvent::kServersToggle:
        for (ScriptedServer& server : servers_) server.is_up = !server.is_up;
        break;
      default: return;
    }
    settle();
  }

  std::vector<FullBook> finish() {
    now_ += kSecond;
    settle();
    std::ignore = venue_.ingest().suspicions();
    std::ignore = venue_.ingest().notices();
    const SequencerCounters& is = venue_.ingest().sequencer().counters();
    require(is.packets[kLineA] + is.packets[kLineB] + is.packets[kRepair] >=
                is.used + is.heartbeats + is.duplicates + is.late + is.unbuffered + is.malformed,
            "no packet is counted twice");
    std::vector<FullBook> books = engine().books();
    require_published(books, venue_.image());
    return books;
  }

 private:
  RecoveryConfig repairs() {
    RecoveryConfig config{.window = {.wait = kMillisecond}, .rerequest = servers_[0].dial(), .ids = {"DESK", 11}};
    if (names_sessions(feed_)) config.snapshot_server = servers_[1].dial();
    for (u32 address = 0; !names_sessions(feed_) && address < addresses_; ++address) {
      config.channel_snapshot_servers.push_back(servers_[1 + address].dial());
      config.repair_lines.push_back(servers_[3 + address].dial());
    }
    return config;
  }

  Engine& engine() { return const_cast<Ingest&>(venue_.ingest()).engine(); }

  void settle() {
    for (int steps = 0; venue_.step(*this, now_) > 0; ++steps) require(steps < 100'000, "the venue comes to rest");
  }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override { mirror_.start_over(); }

  void on_update(const VenueImage& /*image*/, const VenueChanges& /*changes*/, Nanos /*received*/,
                 Nanos /*now*/) override {
    const RxRing& ring = engine().ring();
    while (mirrored_ != ring.head().packets) mirror_.take(ring.packet(mirrored_++));
  }

  Feed feed_;
  u32 addresses_;
  Mirror& mirror_;
  u32 mirrored_ = 0;
  Nanos now_ = kHour;
  std::array<u64, kScriptAddresses> sent_{};
  Script script_;
  std::array<ScriptedServer, 1 + 2 * kScriptAddresses> servers_;  // For requests, then snapshots, then repair lines.
  Metrics metrics_;
  LocalVenue venue_;
};

}  // namespace

void play_lines(const ScriptedFeed& scripted, ByteView input, Mirror& mirror) {
  const std::vector<FuzzRecord> records = split_records(input);
  const bool has_small_tables = std::ranges::count(records, LineEvent::kSmallTables, event_of) != 0;
  EngineConfig config = fuzzed_engine(scripted.feed);
  if (has_small_tables) config.orders_max = config.levels_max = 8;
  Player player(scripted, config, mirror);
  for (const FuzzRecord& record : records) player.play(record);
  const std::vector<FullBook> books = player.finish();
  if (!has_small_tables) mirror.require_same(books);
}

std::vector<ScriptedFeed> scripted_feeds() {
  return {{"itch", Feed::kItch, false},
          {"iex-deep", Feed::kIexDeep, false},
          {"iex-deep-plus", Feed::kIexDeepPlus, false},
          {"pitch", Feed::kPitch, false},
          {"pillar", Feed::kPillar, false},
          {"soupbintcp", Feed::kItch, true},
          {"iex-repairs", Feed::kIexDeep, true},
          {"cboe-repairs", Feed::kPitch, true},
          {"nyse-repairs", Feed::kPillar, true}};
}

std::vector<FuzzTarget> line_targets() {
  std::vector<FuzzTarget> targets;
  for (const ScriptedFeed& scripted : scripted_feeds()) {
    const auto run = [scripted, mirrors = std::array<std::shared_ptr<Mirror>, 2>()](ByteView input) mutable {
      const std::size_t which = input.size() % 2;
      std::shared_ptr<Mirror>& mirror = mirrors[which];
      if (!mirror) mirror = std::make_shared<Mirror>(which == 0 ? "shuffled" : "streamed", scripted.feed);
      play_lines(scripted, input, *mirror);
    };
    targets.push_back({scripted.name, run, [scripted] { return line_seeds(scripted); }});
  }
  return targets;
}

}  // namespace depthwall::test
