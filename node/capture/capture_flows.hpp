// Works out from their content which feed a capture's datagrams are of, and which line and channel each address is.
#pragma once

#include <deque>
#include <map>

#include "node/capture/udp_frame.hpp"
#include "node/session_tracker.hpp"

namespace depthwall {

// No header has a magic number, and some carry other feeds too, so most take one of the feed's messages to be sure.
bool shows_feed(Feed feed, ByteView packet);

class CaptureFlows {
 public:
  struct Place {
    Line line;
    u8 address;
  };

  struct Deferred {
    Place place;
    Bytes packet;
  };

  explicit CaptureFlows(Feed feed) : feed_(feed) {}

  // Empty for a datagram that is not the venue's, or that has been kept until its address is understood.
  std::optional<Place> place(const UdpDatagram& datagram);

  // At the end of the capture, each address that is still not understood counts as a channel of its own.
  void settle_all();

  // Those that were kept and now have a place. They come before any later datagram.
  std::deque<Deferred>& deferred() { return deferred_; }
  [[nodiscard]] bool keeps_some() const { return !unplaced_.empty() || !deferred_.empty(); }

  [[nodiscard]] u64 foreign() const { return foreign_; }
  [[nodiscard]] bool has_too_many_channels() const { return has_too_many_channels_; }

  // One that was met, if no address is the feed's own.
  [[nodiscard]] std::optional<u8> only_product() const { return channel_count_ == 0 ? foreign_product_ : std::nullopt; }

 private:
  struct Unit {
    std::vector<u64> flows;
    u64 sequence = 0;
  };

  struct Placed {
    Place place;
    u32 packets = 0;
  };

  std::optional<Place> place_by_session(const UdpDatagram& datagram);
  std::optional<Place> place_by_unit(const UdpDatagram& datagram);
  std::optional<Place> place_by_symbols(const UdpDatagram& datagram);
  void settle(u64 flow, std::optional<u8> channel);
  void learn(u8 channel, ByteView packet);
  std::optional<Place> refuse();

  Feed feed_;
  u64 foreign_ = 0;

  SessionId session_{};
  std::array<Unit, kChannelsMax> units_;  // A feed without channels has the first.

  std::map<u64, std::optional<Placed>> placed_;  // By flow; empty for another venue's.
  std::map<u64, std::vector<Bytes>> unplaced_;
  std::map<u64, u8> channels_;  // By what marks one: a symbol's index, or a reset's ids.
  std::optional<u8> product_;
  std::optional<u8> foreign_product_;
  u32 channel_count_ = 0;
  bool has_too_many_channels_ = false;
  std::deque<Deferred> deferred_;
};

}  // namespace depthwall
