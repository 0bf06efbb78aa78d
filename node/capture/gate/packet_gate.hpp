// Applies a TimeGate to packets. One that reaches past its time is cut there. Channels and lines are captured out of
// step, so each has a queue for what must wait, and the file is read a little further for the others' sake.
#pragma once

#include <deque>
#include <map>

#include "node/capture/gate/time_gate.hpp"
#include "node/sequence/sequencer.hpp"

namespace depthwall {

class PacketGate {
 public:
  struct Route {
    Line line;
    u8 address;
    bool is_line_b_behind;

    // The sequencer takes it only to fill a gap that it knows of.
    [[nodiscard]] bool only_fills() const { return line == kRepair || is_line_b_behind; }
  };

  PacketGate(TimeGate& gate, Feed feed) : gate_(gate), feed_(feed) {}

  // First in each step. Offers what has become due of the queues. Until it returns zero, nothing else may be offered.
  int release(Sequencer& sequencer);

  // Whether the file's next packet may be read yet. Ask about the same one until pop().
  bool admits(const Sequencer& sequencer, ByteView packet, Route route, Nanos arrival);
  // Copies that packet into its queue, unless the source can offer it whole.
  bool keeps(ByteView packet);
  void pop() { has_front_ = false; }

  // For anything else in the file, which must follow every packet before it.
  bool admits_other(const Sequencer& sequencer, Nanos arrival);
  // The same, for its end.
  bool admits_end(const Sequencer& sequencer);

  [[nodiscard]] bool is_empty() const { return waiting_bytes_ == 0; }

 private:
  static constexpr Nanos kLookahead = kSecond;
  static constexpr Nanos kSilenceMax = 2 * kSecond;                       // Heartbeats come more often.
  static constexpr std::size_t kWaitingBytesMax = std::size_t{64} << 20;  // When full, it looks no further.

  struct Message {
    Nanos due;  // The latest stamp of the packet's so far.
    u32 end;
  };

  struct Packet {
    Route route{};
    u64 number = 0;
    u64 sequence = 0;
    u8 channel = 0;
    std::vector<Message> messages;  // One stands for a packet that cannot be cut.
    std::size_t offered = 0;
    Bytes bytes;

    [[nodiscard]] Nanos due() const { return messages[offered].due; }
  };

  struct Queue {
    std::deque<Packet> packets;
    u64 next_sequence = 0;
    Nanos second = 0;             // That its offsets count from.
    bool may_lack_second = true;  // It has had a gap since.
    Nanos latency = 0;            // From its last stamp to that one's arrival.
  };

  [[nodiscard]] Nanos estimate(Nanos arrival) const;
  void read_stamps(const Sequencer& sequencer, ByteView packet, Nanos arrival);
  Nanos instant_of(const Stamp& stamp, Nanos arrival, Origin origin);
  Nanos instant_of_offset(Nanos offset, Nanos arrival);
  Queue* first_due();
  bool offer_due_part(Sequencer& sequencer, Packet& packet);
  bool hold(const Sequencer& sequencer);
  [[nodiscard]] bool lacks_next(const Channel& channel) const;

  TimeGate& gate_;
  Feed feed_;
  std::map<std::pair<Line, u8>, Queue> queues_;  // By line and channel.
  std::size_t waiting_bytes_ = 0;
  Nanos waiting_until_ = 0;  // Every packet in a queue is due by then.
  Packet front_;
  Queue* fronts_queue_ = nullptr;
  bool has_front_ = false;
  bool has_stamp_ = false;   // The front has.
  bool keeps_time_ = false;  // The last stamp was close to its packet's arrival.
  Nanos last_stamp_ = 0;
  Nanos last_arrival_ = 0;  // Of that stamp,
  Nanos heard_at_ = 0;      // and of the last packet.
  Bytes part_;
};

}  // namespace depthwall
