// Writes down all that a node's books are built from, in the order in which its sequencer had it: the lines' packets,
// repairs, snapshots, and where it stopped waiting. It gives each session its own parts.
#pragma once

#include "node/archive/recorder.hpp"
#include "node/receive/line_socket.hpp"
#include "node/receive/lines_config.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall::archive {

class Journal final : public RepairTap {
 public:
  // The config and the source of the lines must outlive it.
  Journal(const LinesConfig& config, const PacketSource& lines, Recorder& recorder)
      : config_(config), lines_(lines), recorder_(recorder) {}

  void add(const Address& line, std::span<const Datagram> datagrams);
  void add_repair(ByteView packet, u8 address) override;
  void add_snapshot(u8 channel, const Snapshot& snapshot) override;
  void add_replay(u8 channel) override;

  // Before any more packets are offered.
  void step(const Sequencer& sequencer, Date date, Nanos now);

  // Hands over all that it has, with the positions of the last step.
  void finish();

  // The records that it has not handed over.
  [[nodiscard]] std::span<u8> pending() { return pending_; }

  // What the sequencer has so far is on disk already.
  void go_on_from(const Sequencer& sequencer);

 private:
  struct Position {
    u8 channel;
    bool is_paused;
    u64 next_sequence;
    SessionId session;
  };

  void add_note(const Note& note);
  void add_positions();
  bool read_positions(const Sequencer& sequencer);
  void split_sessions(const Sequencer& sequencer, Nanos now);
  [[nodiscard]] bool is_of_next_session(const Sequencer& sequencer, const Record& record) const;

  const LinesConfig& config_;
  const PacketSource& lines_;
  Recorder& recorder_;
  Bytes pending_;
  bool is_bulk_ = false;
  std::vector<Position> positions_;
  Nanos time_ = 0;  // Of the last record.
  u64 sessions_ = 0;
  u64 gaps_ = 0;
  Date date_ = kNoDate;
  bool has_news_ = false;  // Since the last positions.
  Nanos positions_at_ = 0;
  Nanos settled_at_ = 0;  // When no packet was last in doubt.
};

}  // namespace depthwall::archive
