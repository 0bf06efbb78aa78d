// An ingest on a fake clock, whose lines and repair servers say only what a test tells them to.
#pragma once

#include "feeds/own_packets.hpp"
#include "node/ingest.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/scripted_lines.hpp"

namespace depthwall::test {

struct ScriptedServer {
  struct Client final : Connection {
    explicit Client(ScriptedServer& dialled) : server(dialled) {}

    bool is_open() override { return server.is_up; }
    void send(ByteView bytes) override { server.heard.emplace_back(bytes.begin(), bytes.end()); }
    std::size_t receive(std::span<u8> into) override {
      if (server.replies.empty()) return 0;
      const Bytes reply = std::move(server.replies.front());
      server.replies.pop_front();
      if (reply.size() > into.size()) throw std::length_error("a scripted reply is too long");
      std::ranges::copy(reply, into.begin());
      return reply.size();
    }
    [[nodiscard]] std::string ending() const override { return server.is_up ? "" : "connection refused"; }

    ScriptedServer& server;
  };

  Dial dial() {
    return [this] {
      ++dials;
      return std::make_unique<Client>(*this);
    };
  }

  bool is_up = true;
  int dials = 0;
  std::vector<Bytes> heard;
  std::deque<Bytes> replies;
};

struct LinesRig {
  explicit LinesRig(const RecoveryConfig& recovery = {}, Feed spoken = Feed::kItch, u32 addresses = 1, u32 lines = 1)
      : feed(spoken),
        ingest(std::make_unique<ScriptedLines>(script, feed, lines, addresses), {}, small_engine(), nullptr, recovery) {
  }

  // Message n adds one share under id n, so the book's size says how many were applied. Pillar's orders need an earlier
  // message, so there it lists symbol n. Each changes with the time of `itch`.
  [[nodiscard]] Bytes message(u64 id) const {
    const auto minute = static_cast<u32>(itch.time / kMinute);
    const DeepPlus iex{{.unix_time = Deep().unix_time + itch.time}};
    switch (feed) {
      case Feed::kItch: return itch.add(id, 'B', 1, 5000);
      case Feed::kIexDeep: return iex.level(kBid, 1, id);
      case Feed::kIexDeepPlus: return iex.add(id, 'B', 1, 5000);
      case Feed::kPitch: return Pitch{.offset = minute}.add(id, 'B', 1, 5000);
      default: return Pillar{static_cast<u32>(id), std::to_string(id)}.mapping(4, minute);
    }
  }

  // With `last` before `first`, a heartbeat.
  [[nodiscard]] Bytes packet(u64 first, u64 last, const std::string& session = "DAY1") const {
    Messages messages;
    for (u64 id = first; id <= last; ++id) messages.push_back(message(id));
    if (feed == Feed::kItch) return mold_packet(first, messages, session);
    return !names_sessions(feed) ? packet_of(feed, first, messages)
                                 : iex_packet(first, messages, iex_protocol(feed), number_of(session));
  }

  // Where packets name no session, a label goes before them.
  void send(u64 first, u64 last, Line line = kLineA, const std::string& session = "DAY1") {
    if (!names_sessions(feed) && std::exchange(sessions[line], session) != session) {
      deliver(session_label(feed, 0, Origin::kSimulated, number_of(session)), line);
      ++labels[line];
    }
    deliver(packet(first, last, session), line);
  }

  void beat(u64 next, const std::string& session = "DAY1") { send(next, next - 1, kLineA, session); }

  void deliver(const Bytes& bytes, Line line = kLineA, u8 address = 0) {
    script.emplace_back(line, bytes, address);
    wait(0);
  }

  static u32 number_of(const std::string& session) { return session == "DAY1" ? 77 : session.back(); }

  // In one jump.
  void wait(Nanos span) {
    now += span;
    while (ingest.step(now) > 0) {
    }
  }

  void tick_for(Nanos span) {
    for (const Nanos end = now + span; now < end;) wait(kMillisecond);
  }

  u64 shares() {
    const std::vector<FullBook> books = ingest.engine().books();
    if (feed == Feed::kPillar) return books.size() == ingest.totals().messages ? books.size() : UINT64_MAX;
    u64 sum = 0;
    for (const Level& level : books.at(0).sides[kBid]) sum += level.shares;
    return sum;
  }

  [[nodiscard]] State state() const { return ingest.state(now); }
  [[nodiscard]] const SequencerCounters& counters() const { return ingest.sequencer().counters(); }

  Feed feed;
  Itch itch;
  std::array<std::string, 2> sessions;
  std::array<u64, 2> labels{};
  Nanos now = kHour;
  Script script;
  Ingest ingest;
};

}  // namespace depthwall::test
