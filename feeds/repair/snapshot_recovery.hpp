// The last step of repair: a snapshot of one channel's books, or a replay of the session. An object makes one attempt.
#pragma once

#include "feeds/repair/connection.hpp"
#include "feeds/repair/credentials.hpp"
#include "feeds/repair/snapshot.hpp"

namespace depthwall {

inline constexpr Nanos kServerAnswerMax = 3 * kSecond;
inline constexpr Nanos kServerSilenceMax = 15 * kSecond;  // Once it has answered.
inline constexpr Nanos kDownloadMax = 5 * kMinute;

struct RecoveryOutcome {
  std::string failure;  // Empty when it did its part.
  bool rebuilds_books = false;
  std::optional<Snapshot> snapshot;  // The channel is then left paused, until this has been loaded.
  bool is_refusal = false;           // Of the login. Trying often could lock the account.
};

class SnapshotRecovery {
 public:
  virtual ~SnapshotRecovery() = default;

  // Sets `outcome` when the attempt is over. It may pause the channel.
  virtual int step(RepairSink& sink, RepairedChannel& channel, Nanos now) = 0;

  // It will make good whatever is missing before this.
  [[nodiscard]] virtual u64 covers_until() const = 0;

  [[nodiscard]] virtual bool is_replay() const { return false; }

  std::optional<RecoveryOutcome> outcome;

 protected:
  // Of a snapshot that comes over a stream.
  struct Download {
    Nanos began_at;
    Nanos heard_at;
    bool is_under_way;
  };

  void fail(std::string why) { outcome = {std::move(why)}; }
  void hand_over(Snapshot snapshot, RepairedChannel& channel);

  // These fail it once its server, or the lines that must reach its end, have kept it waiting too long.
  void watch_server(const Download& download, std::string ending, Nanos now);
  void watch_lines(const Snapshot& snapshot, Nanos waited);
};

}  // namespace depthwall
