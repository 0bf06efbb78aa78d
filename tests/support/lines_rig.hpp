// An ingest on a fake clock, whose lines and repair servers say only what a test tells them to.
#pragma once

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
  explicit LinesRig(const RecoveryConfig& recovery = {}, Feed feed = Feed::kItch)
      : ingest(std::make_unique<ScriptedLines>(script, feed), {}, small_engine(), nullptr, recovery) {}

  // Message n adds one share under id n, so the book's size says how many were applied.
  [[nodiscard]] Bytes packet(u64 first, u64 last, const std::string& session = "DAY1") const {
    Messages messages;
    for (u64 id = first; id <= last; ++id) messages.push_back(itch.add(id, 'B', 1, 5000));
    return mold_packet(first, messages, session);
  }

  void send(u64 first, u64 last, Line line = kLineA, const std::string& session = "DAY1") {
    deliver(packet(first, last, session), line);
  }

  void deliver(const Bytes& bytes, Line line = kLineA) {
    script.emplace_back(line, bytes);
    wait(0);
  }

  // In one jump.
  void wait(Nanos span) {
    now += span;
    while (ingest.step(now) > 0) {
    }
  }

  void tick_for(Nanos span) {
    for (const Nanos end = now + span; now < end;) wait(kMillisecond);
  }

  u64 shares() { return ingest.engine().books().at(0).sides[kBid].at(0).shares; }
  [[nodiscard]] State state() const { return ingest.state(now); }
  [[nodiscard]] const SequencerCounters& counters() const { return ingest.sequencer().counters(); }

  Itch itch;
  Nanos now = kHour;
  std::deque<std::pair<Line, Bytes>> script;
  Ingest ingest;
};

}  // namespace depthwall::test
