// How one exchange is asked for what its lines lost. An object serves all of a venue's channels.
#pragma once

#include "feeds/repair/snapshot_recovery.hpp"

namespace depthwall {

struct RequestLimits {
  u32 per_second = 1000;
  Nanos patience = kSecond;        // With a gap whose requests go unanswered.
  u64 gap_messages_max = 100'000;  // A longer gap is not asked for.
  u32 at_once = 0;                 // Requests; by default a tenth of a second's.
};

// Within what the exchange allows by default.
RequestLimits request_limits_of(Feed feed);

// Who asks NYSE's request server, and about what.
struct RequestIds {
  static constexpr u32 kSourceLetters = 10;

  std::string source;
  u8 product = 0;
  std::vector<u8> channels;  // Counted from 1 when empty.
};

// Any of the ways to reach the exchange may be empty.
struct RecoveryConfig {
  std::string venue;  // For the log.
  ReorderWindow window;
  Dial rerequest;
  Dial snapshot_server;
  RequestLimits requests;
  Credentials credentials;
  std::vector<Dial> snap_servers;  // IEX's snapshots, beside its gap fill: one for all channels, or one for each.

  // These are for feeds with channels. Of those only DEEP+ may have a `snapshot_server`, which serves them all.
  std::vector<Dial> channel_requests;          // For each of DEEP+'s, in place of `rerequest`.
  std::vector<Dial> repair_lines;              // Where requested messages arrive.
  std::vector<Dial> channel_snapshot_servers;  // For each, its spin server, refresh line or gap fill.
  Credentials request_credentials;
  RequestIds ids;

  [[nodiscard]] bool repairs() const {
    return rerequest || snapshot_server || !channel_requests.empty() || !channel_snapshot_servers.empty() ||
           !snap_servers.empty();
  }

  // These two are null for a channel that has none.
  [[nodiscard]] const Dial* snapshot_server_of(u8 channel) const {
    if (snapshot_server) return &snapshot_server;
    return channel < channel_snapshot_servers.size() ? &channel_snapshot_servers[channel] : nullptr;
  }
  [[nodiscard]] const Dial* snap_server_of(u8 channel) const {
    if (snap_servers.size() == 1) return snap_servers.data();
    return channel < snap_servers.size() ? &snap_servers[channel] : nullptr;
  }
};

class RepairProtocol {
 public:
  struct Terms {
    bool takes_requests = false;
    u64 answer_messages = 0;       // Near gaps share a request for up to this many.
    bool answers_in_full = false;  // That many come, in several packets. Otherwise an answer may stop anywhere.
    u64 gap_before_snapshot = UINT64_MAX;
    bool replays_gaps = false;  // Its snapshot recovery is a replay, which can mend a gap without rebuilding the books.
  };

  virtual ~RepairProtocol() = default;

  [[nodiscard]] virtual Terms terms() const = 0;

  // Keeps its connections going, and hands what they bring to the sink.
  virtual int receive(RepairSink& sink, Nanos now) = 0;

  // For the messages from `first` to before `end`, or as many as one request can name. It may go unanswered.
  virtual void ask(const RepairedChannel& channel, u64 first, u64 end, Nanos now) = 0;

  // No reply that was meant for a channel's last session may arrive in its next.
  virtual void forget_session() = 0;

  // Only for a channel that the config gives a snapshot server.
  virtual std::unique_ptr<SnapshotRecovery> recover(const RepairedChannel& channel, bool books_are_wrong,
                                                    Nanos now) = 0;

  // It may have another way to try next.
  virtual void note_failed_recovery(u8 /*channel*/) {}
};

// The config must outlive each of these. `snapshot_bytes_max` bounds a snapshot's memory.
std::unique_ptr<RepairProtocol> speak_protocol(Feed feed, const RecoveryConfig& config, std::size_t snapshot_bytes_max);
std::unique_ptr<RepairProtocol> speak_nasdaq(const RecoveryConfig& config, std::size_t snapshot_bytes_max);
std::unique_ptr<RepairProtocol> speak_cboe(const RecoveryConfig& config, std::size_t snapshot_bytes_max);
std::unique_ptr<RepairProtocol> speak_nyse(const RecoveryConfig& config, std::size_t snapshot_bytes_max);
std::unique_ptr<RepairProtocol> speak_iex(const RecoveryConfig& config, std::size_t snapshot_bytes_max);

}  // namespace depthwall
