// A simulated exchange in real time: sessions sent on faulty lines, with a repair server for repairs. It knows no
// sockets. An overnight session goes out at the profile's rate, however far apart its stamps are.
#pragma once

#include "tools/sim/faults.hpp"
#include "tools/sim/repair/repair_server.hpp"

namespace depthwall::sim {

struct LiveConfig {
  Feed feed = Feed::kItch;
  ExchangeConfig exchange;  // Each further session takes the next seed.
  u64 messages = 0;         // In a session.
  u64 skipped = 0;          // Of the first session's, these count as sent before the start.
  u32 sessions = 1;
  u64 packet_messages = UINT64_MAX;  // The most.
  u32 lines = 1;
  Faults faults;
  bool serves_repairs = false;
  bool serves_snapshots = false;
  Credentials credentials;
  Nanos linger = 0;           // After the last session, it goes on saying so for this long.
  bool changes_date = false;  // Each further session is of the next weekday.

  // In place of `exchange`, one for each session. The exchange is then stepped by Unix time, and keeps to its stamps.
  std::vector<ExchangeConfig> calendar;

  [[nodiscard]] ExchangeConfig of_session(u32 index) const;  // From 0.
};

class LiveExchange {
 public:
  using Send = std::function<void(u32 line, ByteView packet, u32 channel)>;

  LiveExchange(LiveConfig config, const Send& send);

  int step(Nanos now);

  // Sends no more messages, but goes on with heartbeats and repairs.
  void fall_silent() { is_silent_ = true; }

  // Tells the lines where the feed has got to.
  void send_heartbeat(Nanos now);

  [[nodiscard]] bool finished() const { return is_finished_; }
  [[nodiscard]] u32 session() const { return session_; }  // From 1.
  [[nodiscard]] const SimFeed& feed() const { return *feed_; }
  [[nodiscard]] const std::vector<FaultyLine>& lines() const { return lines_; }

  // Valid for one session.
  RepairServer& repair_server() { return *repair_server_; }

 private:
  void begin_session();
  Packet next_packet(const PacketLimits& limits);
  void send_in_halves(FaultyLine& line, const Packet& packet, Nanos elapsed, Nanos lateness);
  void send_labels(Nanos now);
  void send(const PacketLimits& limits, Nanos now, Nanos lateness);
  bool send_if_due(Nanos now);
  void end_session(Nanos now);

  LiveConfig config_;
  std::vector<FaultyLine> lines_;
  std::unique_ptr<SimFeed> feed_;
  std::unique_ptr<RepairServer> repair_server_;
  std::array<u8, SimFeed::kPacketBytesMax> packet_{};
  u32 session_ = 0;
  std::optional<Nanos> started_at_;
  std::optional<Nanos> clock_offset_;  // From the steady clock to the session's schedule.
  std::optional<Nanos> ended_at_;
  u32 endings_sent_ = 0;
  Nanos heartbeat_at_ = 0;
  bool is_labelled_ = false;
  bool is_silent_ = false;
  bool is_finished_ = false;
};

}  // namespace depthwall::sim
