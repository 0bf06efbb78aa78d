#include "feeds/repair/snapshot_recovery.hpp"

#include <fmt/core.h>

namespace depthwall {

void SnapshotRecovery::hand_over(Snapshot snapshot, RepairedChannel& channel) {
  channel.skip_to(snapshot.next_sequence);
  outcome = {"", true, std::move(snapshot)};
}

void SnapshotRecovery::watch_server(const Download& download, std::string ending, Nanos now) {
  if (!ending.empty()) {
    fail(std::move(ending));
  } else if (now - download.heard_at >= (download.is_under_way ? kServerSilenceMax : kServerAnswerMax)) {
    fail("the server is silent");
  } else if (now - download.began_at >= (download.is_under_way ? kDownloadMax : kDownloadMax / 10)) {
    fail("the server is too slow");
  }
}

void SnapshotRecovery::watch_lines(const Snapshot& snapshot, Nanos waited) {
  if (waited < kServerAnswerMax) return;
  fail(fmt::format("it ends at sequence {}, which the lines have not reached", snapshot.next_sequence - 1));
}

}  // namespace depthwall
