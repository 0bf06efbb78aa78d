// What the packets to one address have shown. No packet says whose it is, so only this can tell whether two addresses
// are one channel's lines, one venue's channels, or two venues.
#pragma once

#include <map>
#include <set>

#include "feeds/recognise.hpp"

namespace depthwall {

// One feed's packets to one address, and of one channel if they name it.
struct FlowKey {
  u64 address;
  Feed feed;
  u8 channel;

  auto operator<=>(const FlowKey&) const = default;
};

class FlowProfile {
 public:
  FlowProfile(const FlowKey& key, u32 sender, u64 frame) : key_(key), sender_(sender), first_frame_(frame) {}

  // For a well-formed packet.
  void learn(const PacketHeader& header, ByteView packet, u64 frame);

  enum class Kinship : u8 { kNone, kLikely, kProven };

  // Whether it is another line of the channel that `earlier` carries.
  [[nodiscard]] Kinship line_of(const FlowProfile& earlier) const;

  // For two that are not one channel's lines: whether they cannot be one venue's channels either,
  [[nodiscard]] bool rivals(const FlowProfile& other) const;

  // and else how unlike their addresses are.
  [[nodiscard]] u64 distance_to(const FlowProfile& other) const;

  [[nodiscard]] const FlowKey& key() const { return key_; }
  [[nodiscard]] u64 first_frame() const { return first_frame_; }
  [[nodiscard]] bool shows_feed() const { return shows_feed_; }
  [[nodiscard]] bool is_summary_channel() const { return has_summaries_ && !has_orders_; }
  [[nodiscard]] std::optional<u8> foreign_product() const { return foreign_product_; }

  // Copies of the first do not count.
  [[nodiscard]] u64 packets_of(const SessionId& session) const;

  // Those of the session that most of its packets are of.
  [[nodiscard]] const SessionId& session() const;
  [[nodiscard]] u64 end() const { return sessions_.at(session()).end; }

 private:
  struct Extent {
    u64 first;
    u64 end;
    u64 packets = 1;
  };

  struct Sample {
    u64 content;
    bool is_order;
  };

  void learn_message(const SessionId& session, u64 sequence, ByteView message);
  [[nodiscard]] bool carries(const SessionId& session) const;
  [[nodiscard]] std::optional<bool> agrees_with(const FlowProfile& other) const;
  [[nodiscard]] bool is_in_step_with(const FlowProfile& earlier) const;
  [[nodiscard]] std::size_t symbols_shared_with(const FlowProfile& other) const;

  FlowKey key_;
  u32 sender_;
  u64 first_frame_;
  u64 last_frame_ = 0;
  bool shows_feed_ = false;
  bool has_orders_ = false;
  bool has_summaries_ = false;
  std::optional<std::pair<u8, u8>> reset_;  // The product and channel that NYSE's names.
  std::optional<u8> foreign_product_;
  std::map<SessionId, Extent> sessions_;
  std::set<u64> symbols_;
  std::multimap<std::pair<SessionId, u64>, Sample> samples_;  // By sequence, which a restart uses again.
};

}  // namespace depthwall
