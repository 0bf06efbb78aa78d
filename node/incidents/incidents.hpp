// What the journal keeps of a session: its gaps, and totals for each line and channel.
#pragma once

#include <array>
#include <vector>

#include "common/base/calendar.hpp"
#include "feeds/packet.hpp"
#include "node/incidents/peak_gauge.hpp"
#include "node/incidents/timeline.hpp"

namespace depthwall {

// In the order of control::Inspection's.
enum class Repair : u8 { kOtherLine, kRerequest, kSnapshot, kReplay, kNone, kPending };
inline constexpr std::size_t kRepairKinds = static_cast<std::size_t>(Repair::kPending) + 1;

// Consecutive messages that the same lines missed, and that were repaired in the same way.
struct GapRecord {
  u64 first;
  u64 last;
  Nanos time;
  Nanos until;  // When it was repaired; for the other line, when that brought its last message.
  u32 restarts;
  u8 channel;
  u8 lines;  // A bit for each Line.
  Repair repair;
  bool is_late_join;

  [[nodiscard]] u64 messages() const { return last - first + 1; }
};

// A snapshot or a replay, which makes good the gaps that had been given up before it.
struct Rebuild {
  u64 below;
  Nanos time;
  u32 restarts;
  u8 channel;
  Repair repair;

  [[nodiscard]] bool mends(const GapRecord& gap) const {
    return gap.repair == Repair::kNone && gap.channel == channel && gap.restarts == restarts && gap.last < below;
  }
};

struct Tally {
  u64 gaps = 0;
  u64 messages = 0;

  void operator+=(const Tally& other) { *this = {gaps + other.gaps, messages + other.messages}; }
  void operator-=(const Tally& other) { *this = {gaps - other.gaps, messages - other.messages}; }
};

struct ChannelTotals {
  u8 channel = 0;
  u32 runs = 0;  // Of its sequence, each from 1.
  u64 sequence = 0;
  u64 sent = 0;  // Messages, as the sequences show.
  std::array<Tally, kRepairKinds> by_repair{};
  std::array<Tally, 2> lost_on{};  // By Line, as is the next.
  std::array<u64, 2> due_on{};
  u64 times_affected = 0;
  Nanos affected = 0;
  bool is_still_affected = false;
  Nanos heard_at = 0;

  Tally& of(Repair repair) { return by_repair[static_cast<u8>(repair)]; }
  [[nodiscard]] const Tally& of(Repair repair) const { return by_repair[static_cast<u8>(repair)]; }
};

struct LineTotals {
  u64 packets = 0;
  u64 messages_first = 0;
  u64 lead_samples = 0;
  Nanos lead_sum = 0;
  Nanos lead_max = 0;
  Nanos longest_gap = 0;
  Nanos longest_gap_at = 0;
  PeakGauge second{kSecond};
  PeakGauge millisecond{kMillisecond};
};

struct SessionSummary {
  u64 number = 1;
  SessionId id{};
  Date date = kNoDate;
  Nanos start = 0;  // These two are by the feed's stamps.
  Nanos end = 0;
  bool has_ended = false;
  bool is_by_receive_time = false;
  std::array<LineTotals, 2> lines;
  Timeline timeline;
  std::vector<ChannelTotals> channels;
  std::vector<GapRecord> growing_gaps;  // They may yet change.
};

// What has happened in a session since the ledger last heard.
struct SessionNews {
  SessionSummary summary;
  std::vector<GapRecord> gaps;
  std::vector<Rebuild> rebuilds;
};

}  // namespace depthwall
