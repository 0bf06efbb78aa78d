// What the host and the engine's loop tell one another, and where the loop stands.
#pragma once

#include "common/market/table.hpp"
#include "kernels/book/batch_records.hpp"

namespace depthwall::book {

inline constexpr u32 kResultSlots = 4;  // When the host holds them all, packets wait in the ring.

// One time round a GPU's loop: a batch, a stream or a cut.
struct Turn {
  Batch batch;
  Batch ahead;  // To be read ahead meanwhile, if it has packets.
  u32 workers;
  u32 blocks;
  u32 is_cut;
  u32 stream_tag;  // Zero unless it is one.
};

// Outlives sessions.
struct Progress {
  RingPosition tail;
  u32 batches;
  u32 cuts;
  u32 versions;     // Times that the table has changed.
  u64 messages;     // Before this batch.
  u32 stream_tag;   // The last that was opened.
  u32 last_trades;  // That the last batch listed.

  // The rest is for GPUs.
  u32 batches_at_launch;
  u64 phase_began;
  u32 last_workers;
  Batch ahead;
  RingPosition streamed;  // The length of the stream that has just ended.
  alignas(128) Turn turn;
  alignas(128) u64 call;
  alignas(128) u32 arrivals;
  alignas(128) u32 departures;
  alignas(128) u64 copied_bytes;

  [[nodiscard]] DW_HD u32 version() const { return kFirstVersion + 2 * versions; }
};

// One word, so that the loop reads both halves together.
struct alignas(8) CutCall {
  u32 number;
  u32 after;  // The cut waits while the table is at this version. Zero is none.
};

struct CutOrder {
  u32 jobs;
  u32 blocks;  // What a GPU should give it at least.
  u32 assigns_wide_rows;
  std::array<CutJob, kCutJobsMax> job;
  std::array<u32, kWideRows> wide_symbols;  // Plus one; zero frees the row.
};

struct CutReport {
  u32 batches;  // That came before it.
  u32 version;
  std::array<CutResult, kCutJobsMax> results;
};

// The cut in progress, in the backend's memory.
struct CutWork {
  CutOrder order;
  std::array<CutResult, kCutJobsMax> counted;
  std::array<CutResult, kCutJobsMax> written;
};

// In pinned memory.
struct Cursors {
  alignas(128) u64 head;  // A RingPosition.
  u64 cut_call;
  u32 results_taken;
  u32 stream_tag;  // A new one opens a stream at the tail. Its first packet is in the slots by then.
  alignas(128) u32 results_ready;
  u32 cuts_done;
  alignas(128) CutOrder cut_order;
  alignas(128) CutReport cut_report;
};

}  // namespace depthwall::book
