#include "node/capture/gate/run_gate.hpp"

#include "feeds/decode.hpp"
#include "feeds/packet_stamp.hpp"
#include "node/sequence/time/stamp_check.hpp"

namespace depthwall {
namespace {

u32 length_of(const u8* block) { return static_cast<u32>(load_big<2>(block)); }

Nanos stamp_of(const u8* block) { return stamp_of_filed_message(block + 2, length_of(block)); }

}  // namespace

MessageRun RunGate::due_part(const u8* room, std::span<const MessageRun> runs) {
  const MessageRun& run = runs[0];
  const u8* first = room + run.offset;
  const Nanos after = runs.size() > 1 && !runs[1].starts_day ? stamp_of(room + runs[1].offset) : -1;
  // Stamps rise, so the next run's first vouches for all of this one's.
  if (const Nanos own = stamp_of(first); !gate_.is_opening() && own >= 0 && after >= own) {
    if (gate_.instant_of({own}) + (after - own) <= gate_.until()) {
      last_stamp_ = own;
      return run;
    }
  }
  MessageRun due{run.offset, 0, 0, run.starts_day};
  for (; due.count < run.count; ++due.count) {
    const u8* block = first + due.bytes;
    const u32 bytes = 2 + length_of(block);
    const Nanos own = stamp_of(block);
    const Nanos next = due.count + 1 < run.count ? stamp_of(block + bytes) : after;
    const bool is_stray = next >= last_stamp_ && next + StampCheck::kSlack < own;  // It would hold up all the rest.
    if (own >= 0 && !is_stray) {
      const bool only_prepares =
          gate_.is_opening() && decode(kMessageFileFeed, block + 2, bytes - 2).action != Action::kAdd;
      if (!gate_.passes(gate_.instant_of({own}), only_prepares)) break;
      last_stamp_ = own;
    }
    due.bytes += bytes;
  }
  return due;
}

bool RunGate::passes_next_day(const u8* room, const MessageRun& run) {
  return gate_.passes_next_session({std::max<Nanos>(stamp_of(room + run.offset), 0)});
}

}  // namespace depthwall
