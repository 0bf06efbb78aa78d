// Channels that appear on an address beside the venue's known ones. One is believed once its packets follow each other,
// or it opens with the others on both lines.
#pragma once

#include "node/sequence/sessions/quarantine.hpp"

namespace depthwall {

class NewChannels {
 public:
  explicit NewChannels(Sequencing& venue) : venue_(venue) {}

  // Returns its packets so far once they show the channel to be real, if it `may_join`.
  std::vector<Suspect> add(u8 channel, const Arrival& arrival, ByteView packet, bool may_join, bool opens_with_others);

  // Counts as foreign those that have stopped. With `no_more_input`, returns the packets of those that had gone on.
  std::vector<Suspect> review(bool no_more_input);

  [[nodiscard]] bool is_empty() const { return waiting_.empty(); }
  [[nodiscard]] bool has(u8 channel) const { return waiting_.contains(channel); }

  // One of them has gone on, so the venue may lack its books.
  [[nodiscard]] bool is_any_likely() const;

 private:
  struct Newcomer {
    Newcomer(Sequencing& venue, const Arrival& first)
        : since(first.at), opens(first.header.sequence == 1), kept(venue) {}

    Nanos since;
    bool opens;
    Quarantine kept;
    Nanos heard_at = 0;
    std::array<u64, 2> next{};  // By Line.
    std::array<u64, 2> unreported{};
    u32 leaps = 0;  // Packets that came later in the sequence, but not next.
    u32 confirmations = 0;
    bool has_gone_on = false;
  };

  void report(u8 channel, Newcomer& newcomer);

  Sequencing& venue_;
  std::map<u8, Newcomer> waiting_;
};

}  // namespace depthwall
