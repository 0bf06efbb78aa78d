// Chooses one venue among a capture's datagrams, and says which line and channel each of its packets is of.
#pragma once

#include "common/base/address.hpp"
#include "node/capture/open_capture.hpp"
#include "node/capture/venues/flow.hpp"

namespace depthwall {

class CaptureFlows {
 public:
  static constexpr std::size_t kFlowsMax = 1024;

  CaptureFlows(std::string file, std::optional<Feed> feed, std::optional<Address> address, VenueWatcher on_venue)
      : file_(std::move(file)), wanted_feed_(feed), wanted_address_(address), on_venue_(std::move(on_venue)) {}

  // Learns from a datagram that is being read ahead. False if there is no need to hold it.
  bool learn(HeldDatagram& held);

  // Whether this may be the first packet of the venue to read.
  [[nodiscard]] bool may_open(const HeldDatagram& held) const;

  // Some held packet must pass may_open().
  void choose(Lookahead& held);

  // Sorts the flows that began by this frame, and logs the other venues among them.
  void sort(u64 last_frame);

  // Where none was chosen: every venue that the capture has.
  std::vector<std::string> list_venues();

  // Aligned, so that it is returned as one word and not pieced together on the stack.
  struct alignas(4) Place {
    enum class Kind : u8 { kSkipped, kChosen, kNeedsLookahead };

    Kind kind = Kind::kSkipped;
    Line line = kLineA;
    u8 address = 0;
    bool is_line_b_behind = false;  // And so given as a repair.
  };

  // Once for each whole datagram, and once more after reading ahead if it asks for that. It is then the first of
  // `held`.
  Place place(const CapturedDatagram& datagram, Lookahead* held);
  void count_stray(const HeldDatagram& stray);

  [[nodiscard]] Feed feed() const { return feed_; }
  [[nodiscard]] const Flows& all() const { return flows_; }
  [[nodiscard]] std::optional<u8> foreign_product() const;
  [[nodiscard]] std::string damage() const;
  [[nodiscard]] std::string notice() const;

 private:
  Place place_outside_flows(const CapturedDatagram& datagram, bool has_looked_ahead);
  u8 number_address(const Flow& flow);
  Place pass_on(Flow& flow, const PacketHeader& header, u64 frame);
  [[nodiscard]] bool is_worth_judging(const Flow& flow, const PacketHeader& header, ByteView packet) const;
  [[nodiscard]] const Flow* chosen_flow_at(u64 address) const;

  std::string file_;
  std::optional<Feed> wanted_feed_;
  std::optional<Address> wanted_address_;
  VenueWatcher on_venue_;
  Feed feed_ = kDefaultFeed;
  Flows flows_;
  std::set<SessionId> sessions_;       // That the chosen venue has had.
  std::map<u64, u8> address_numbers_;  // By line A's.
  std::set<u32> logged_venues_;
  u64 placed_ = 0;
  u64 judged_ = 0;
  u64 foreign_ = 0;
  u64 past_limit_ = 0;
  std::string first_stray_;
  bool has_too_many_channels_ = false;
};

}  // namespace depthwall
