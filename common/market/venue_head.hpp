// What holds for a venue as a whole, at one version of its table.
#pragma once

#include <string_view>
#include <vector>

#include "common/base/calendar.hpp"
#include "common/market/table.hpp"

namespace depthwall {

struct VenueInfo {
  Name venue;
  u64 epoch;     // New whenever the books start over. Symbol numbers hold for one epoch.
  u64 sequence;  // The last message applied; with channels, the sum of theirs.
  u64 messages;  // This and the next are totals since the node started.
  u64 messages_lost;
  Nanos time;           // The latest instant in the feed.
  Nanos received_unix;  // When the node got the last packet applied.
  Date date;            // The session's trading date, if it is known.
  u32 file_session;     // Tells apart the sessions of captures, whose frames name none. Zero when unknown.
  u16 depth;
  State suspect_channel_state;  // The worst channel's state, if it is suspect and `state` is not. Otherwise live.
  u8 is_cut_short;  // It is closed because its file ended, and not its session, so it says nothing of later times.
  Feed feed;
  Origin origin;
  State state;  // What holds for every book that is not marked itself.
  u8 volume_partial;

  [[nodiscard]] State state_of(State symbols_own) const {
    return is_trusted(state) && symbols_own != State::kLive ? symbols_own : state;
  }

  // What the venue as a whole reports.
  [[nodiscard]] State worst_state() const {
    return is_trusted(state) && !is_trusted(suspect_channel_state) ? suspect_channel_state : state;
  }
};
static_assert(sizeof(VenueInfo) == 96 && std::has_unique_object_representations_v<VenueInfo>);

struct ChannelInfo {
  u64 sequence;  // The last message applied.
  State flag;    // What its symbols are marked with: live, unless it is suspect while another channel is sound.
  u8 is_spun;    // Its opening spin is over, so a symbol that has had no status is halted.
  std::array<u8, 6> reserved;
};
static_assert(sizeof(ChannelInfo) == 16 && std::has_unique_object_representations_v<ChannelInfo>);

struct VenueHead {
  VenueInfo info;
  u64 session = 0;                    // Nodes on one session of a feed agree on it; zero when unknown.
  u16 restarts = 0;                   // How often the node has seen the session start over under the same id.
  u16 hops = 0;                       // Aggregators passed through.
  std::vector<ChannelInfo> channels;  // By number, up to the highest that has been heard.

  // The rest are of this process's own table and log.
  u32 version = kFirstVersion;
  u32 changes = 0;
  u64 clears = 0;    // Times that rows were taken away. Every subscriber then needs a snapshot.
  u64 log = 0;       // New whenever the log starts over.
  u64 logged = 0;    // Trades, of which the log holds the latest.
  u64 log_gaps = 0;  // Times that trades were missed on their way here.

  [[nodiscard]] Edition edition() const { return {version, changes}; }
};

// How far each channel of one session has been followed. A standby's log can be taken up from there.
class SessionReach {
 public:
  // A replay or a snapshot takes a channel's sequence back for a while, but unsays no trade.
  void follow(const VenueHead& head) {
    if (!is_of(head) || head.restarts != restarts_) sequences_.clear();
    session_ = head.session;
    date_ = head.info.date;
    restarts_ = head.restarts;
    time_ = is_trusted(head.info.state) ? head.info.time : greater(time_, head.info.time);
    sequences_.resize(greater(sequences_.size(), head.channels.size()));
    for (std::size_t channel = 0; channel < head.channels.size(); ++channel)
      sequences_[channel] = greater(sequences_[channel], head.channels[channel].sequence);
  }

  [[nodiscard]] bool is_of(const VenueHead& head) const {
    return session_ != 0 && session_ == head.session && date_ == head.info.date;
  }

  [[nodiscard]] const std::vector<u64>& sequences() const { return sequences_; }

  // Whatever the sequences say, as when a restarted node began them again. A tape would take such a trade for a rerun.
  [[nodiscard]] bool is_long_past(const Trade& trade) const {
    return trade.kind != TradeKind::kBreak && trade.time + kMinute / 2 < time_;
  }

 private:
  u64 session_ = 0;
  Date date_ = kNoDate;
  u16 restarts_ = 0;
  Nanos time_ = 0;
  std::vector<u64> sequences_;
};

// 1 to 16 letters, digits, '-', '_' or '.'.
bool is_venue_name(std::string_view name);

}  // namespace depthwall
