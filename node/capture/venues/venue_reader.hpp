// One venue's packets, in the order of a capture that may hold both of its lines, other venues and other traffic.
// A packet to a new address, or of a new session, waits while the capture is read ahead to see what it is.
#pragma once

#include "node/capture/venues/capture_flows.hpp"
#include "node/capture/venues/partial_datagrams.hpp"

namespace depthwall {

class VenueReader {
 public:
  // Of frames. A pipe may be a live capture, so it is waited for only so long.
  static constexpr u64 kLookaheadBytes = u64{16} << 20;
  static constexpr Nanos kPipeLookahead = kSecond;

  struct Packet {
    ByteView bytes;
    Nanos time;
    Line line;
    u8 address;
    bool is_line_b_behind;
  };

  // Reads on until it knows the venue. Throws, saying what the capture holds, if there is none.
  VenueReader(InputStream& stream, std::optional<Feed> feed, std::optional<Address> address,
              VenueWatcher on_venue = {});

  // Does a frame's worth of work towards the next packet. False when it must wait for input, and at the end.
  bool advance();

  // Valid until pop().
  [[nodiscard]] const std::optional<Packet>& front() const { return front_; }
  void pop();

  // As a source's, while the venue has just the addresses that the capture's start showed.
  [[nodiscard]] std::optional<SourcePlace> place() const;
  bool resume_at(SourcePlace place);

  // After each step. `has_gap` is whether the sequencer lacks messages for good.
  void review(bool has_gap) { partial_.review(flows_.all(), has_gap, finished()); }

  [[nodiscard]] Feed feed() const { return flows_.feed(); }
  [[nodiscard]] bool finished() const { return reader_.finished() && held_.empty() && !front_; }
  [[nodiscard]] std::string damage() const;
  [[nodiscard]] std::string notice() const;

 private:
  void find_venue(std::optional<Feed> feed, std::optional<Address> address);
  [[noreturn]] void refuse(std::optional<Feed> feed, std::optional<Address> address, std::string traffic);
  bool hold(const CapturedDatagram& datagram);
  void begin_lookahead(const HeldDatagram& from);
  bool read_ahead();
  [[nodiscard]] bool has_read_ahead() const;
  void sort_flows();
  [[nodiscard]] u64 layout() const;
  CaptureFlows::Place::Kind take(const CapturedDatagram& datagram, Lookahead* held);

  InputStream& stream_;
  DatagramReader reader_{stream_};
  CaptureFlows flows_;
  PartialDatagrams partial_;
  Lookahead held_;
  std::optional<Packet> front_;  // The first held, if any is.
  u64 first_layout_ = 0;
  bool is_reading_ahead_ = false;
  bool has_waited_enough_ = false;
  u64 lookahead_end_ = 0;              // In bytes of frames,
  Nanos lookahead_deadline_ = kNever;  // and by the steady clock.
};

}  // namespace depthwall
