// One venue's frames to every subscriber: orders cuts of its table for those who have room, and sends what comes.
#pragma once

#include <functional>
#include <list>

#include "common/base/metrics.hpp"
#include "common/link/link_messages.hpp"
#include "common/link/transport.hpp"
#include "common/market/frame.hpp"
#include "common/market/table_source.hpp"

namespace depthwall {

struct Subscription {
  Transport* transport;
  PeerId peer;
  bool takes_gpu_memory = false;
  bool is_local = false;
  control::Interest interest;  // Nothing is sent until one has come.
  u64 cost_sent = 0;
  u64 cost_received = 0;
  Nanos sent_at = 0;

  [[nodiscard]] bool has_room() const { return cost_sent - cost_received < kWindowBytes; }
};

// What a publisher's streams share.
class StreamContext {
 public:
  StreamContext(Metrics& metrics, std::function<Nanos()> clock);

  BlockPool& pool(const Backend& backend, Placement placement);

  std::function<Nanos()> unix_clock;
  bool lacks_sources = false;
  bool lacks_memory = false;  // A cut has had to wait for it.
  Meter& bytes_sent;
  Meter& gpu_bytes_sent;
  Meter& snapshots_sent;

 private:
  std::map<std::pair<int, Placement>, std::shared_ptr<BlockPool>> pools_;
};

class VenueStream {
 public:
  static constexpr Nanos kHeartbeat = 100 * kMillisecond;

  // Both must outlive it, but the table's kernel must have stopped before the stream goes.
  VenueStream(TableSource& table, StreamContext& context) : table_(&table), context_(context) {}

  // Another source of the same venue. The one before must not be cutting on another thread.
  void switch_to(TableSource& table);

  void add(Subscription& subscription) { followers_.push_back({&subscription}); }
  void remove(const Subscription& subscription);

  // Its head has changed, with or without its table.
  void note_change(Nanos received_unix);

  int step(Nanos now);

 private:
  using PartJobs = std::array<int, kParts.size()>;  // Places in a cut, or -1.
  using PartBlocks = std::array<Block, kParts.size()>;

  // A follower's symbols, for the kernel and for the host.
  struct Wanted {
    Block block;
    std::shared_ptr<const WantedSymbols> on_host;
  };

  struct Follower {
    Subscription* subscription;
    u64 frames = 0;
    u64 changes = 0;  // The stream's, at its last frame.
    Nanos sent_at = 0;
    Nanos next_cut_at = 0;
    Nanos received_unix = 0;

    // The edition that it has of each column. Version zero for the listings makes its next frame a snapshot.
    std::array<Edition, kTableColumns> editions{};
    // Of each slice of the summaries, oldest first from `next_slice` round. Those above are the oldest's.
    std::array<Edition, kSummarySlices> slice_editions{};
    u32 next_slice = 0;
    Nanos figures_due_at = 0;                     // For that slice.
    std::array<u64, kParts.size()> part_bytes{};  // Of late.
    std::optional<PartJobs> jobs;                 // While it is in a cut.

    u32 interest = 0;            // The number of the one that the next five are from,
    u32 followed_interest = 0;   // and of the one that its frames follow so far.
    bool knows_symbols = false;  // Its numbers are of this epoch, or it needs none.
    bool has_all_depth = false;
    std::vector<u32> symbols;
    std::vector<u32> wide;
    Wanted wanted;
    u32 snapshots_asked = 0;

    u64 log = 0;
    u64 logged = 0;
    u64 log_gaps = 0;
    SessionReach reach;

    [[nodiscard]] bool needs_snapshot() const { return editions[kListings].version == 0; }
  };

  struct Cut {
    std::vector<CutJob> jobs;
    std::vector<HostJob> on_host;
    std::vector<Block> parts;
    std::vector<Wanted> wanted;  // Kept from a follower that leaves meanwhile.
    u64 likely_bytes = 0;
    bool waits_for_change = true;
  };

  void start_over();
  void take_interest(Follower& follower);
  [[nodiscard]] bool is_behind(const Follower& follower, Nanos now) const;
  [[nodiscard]] u32 columns_due(const Follower& follower, Nanos now) const;
  [[nodiscard]] bool may_lag(const Follower& follower) const;
  static void note_summaries(Follower& follower, const CutJob& job, Edition edition, Nanos now);
  bool assign_wide_rows();
  std::optional<int> add_job(Cut& cut, const Follower& follower, Part part, Nanos now);
  void start_cut(Nanos now);
  int finish_cut(Nanos now);
  void hurry_cut();
  int attend(Follower& follower, Nanos now);
  void deliver(Follower& follower, PartJobs jobs, const Cut& cut, std::span<const CutResult> results, Nanos now);
  void send(Follower& follower, FrameHeader header, const PartBlocks& parts, Nanos now);

  TableSource* table_;
  StreamContext& context_;
  std::list<Follower> followers_;
  std::optional<Cut> cut_;
  u64 changes_ = 0;
  u64 clears_ = 0;
  u64 log_ = 0;
  std::array<u32, kWideRows> wide_symbols_{};  // As last ordered.
  bool has_new_wide_interest_ = false;
};

}  // namespace depthwall
